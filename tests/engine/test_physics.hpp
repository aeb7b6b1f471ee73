#pragma once

#include <sinter/point/physics.hpp>

namespace sinter::testing {

/// Linear, but with no symmetry: it couples every component and row, and varies in space.
template <int n>
struct Coupled {
  static constexpr const char* header = __FILE__;
  static constexpr int components = n;
  double drift = 0.7;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim, n> operator()(const State<T, dim, n>& u, const Site<T, dim>& at) const {
    Flux<T, dim, n> flux;
    for (int c = 0; c < n; c++) {
      const int next = (c + 1) % n;
      flux.value[c] = (2.0 + at.x[0]) * u.value[c] + drift * u.gradient[next][dim - 1] - 0.3 * u.value[next];
      flux.gradient[c] = at.coefficient[0] * u.gradient[c] + u.value[next] * at.normal;
      flux.gradient[c][0] += 0.2 * u.gradient[next][dim - 1] + 0.4 * u.value[c];
    }
    return flux;
  }
};

struct Nonlinear {
  static constexpr const char* header = __FILE__;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim> operator()(const State<T, dim>& u, const Site<T, dim>& at) const {
    // The source is infinite at x = 0, which is what a kernel would see if it left out an input that it needs.
    return {.value = sinter::sin(u.value) * sinter::max(u.value, 0.1) + sinter::pow(2.0 + u.value, 1.5) - 1.0 / at.x[0],
            .gradient = u.gradient / sinter::sqrt(1.0 + dot(u.gradient, u.gradient))};
  }
};

/// Its conductivity jumps where the history passes 1, as a stiffness does at a yield surface.
struct Kinked {
  static constexpr const char* header = __FILE__;

  template <class T, int dim>
  SINTER_POINT auto operator()(const State<T, dim>& u, const History<T, 1>& past) const {
    return tangent(linearize(u, past), u, past);
  }
  template <class T, int dim>
  SINTER_POINT Vec<T, 1> linearize(const State<T, dim>& /*u*/, const History<T, 1>& past) const {
    return {select(past[0] > 1.0, T(0.1), T(1.0))};
  }
  template <class T, int dim>
  SINTER_POINT auto tangent(const Vec<T, 1>& conductivity, const State<T, dim>& du, const History<T, 1>& past) const {
    return fluxes(Flux<T, dim>{.gradient = conductivity[0] * du.gradient}, past);
  }
};

/// Its integral over a closed surface is the volume inside, times the dimension.
struct Outflow {
  static constexpr const char* header = __FILE__;

  template <class T, int dim>
  SINTER_POINT T operator()(const State<T, dim>& /*u*/, const Site<T, dim>& at) const {
    return dot(at.x, at.normal);
  }
};

}  // namespace sinter::testing
