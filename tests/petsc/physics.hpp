// Physics as a user writes it.
#pragma once

#include <sinter/point/physics.hpp>

namespace test {

using sinter::Flux;
using sinter::Site;
using sinter::State;

/// Couples two components, unsymmetrically and nonlinearly, with the source {f}.
struct Coupled {
  // Relative to the working folder, so that the tests can be moved.
  static constexpr const char* header = "tests/petsc/physics.hpp";
  static constexpr int components = 2;
  double speed = 1;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim, 2> operator()(const State<T, dim, 2>& u, const Site<T, dim>& at) const {
    return {.value = {speed * u.gradient[1][0] + u.value[0] * u.value[0] * u.value[0] - at.coefficient[0],
                      2.0 * u.value[1] + 0.5 * u.value[0]},
            .gradient = (1.0 + u.value[1] * u.value[1]) * u.gradient};
  }
};

/// -div(kappa grad u) + sigma u^3 = f, with the coefficient {f}.
struct Reaction {
  static constexpr const char* header = "tests/petsc/physics.hpp";
  static constexpr bool symmetric = true;
  double kappa = 1, sigma = 0;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim> operator()(const State<T, dim>& u, const Site<T, dim>& at) const {
    return {.value = sigma * u.value * u.value * u.value - at.coefficient[0], .gradient = kappa * u.gradient};
  }
};

/// Linear elasticity at a Poisson's ratio of 0.3, with the coefficients {weight, springs}. Weight pulls along the last
/// axis.
struct Hooke {
  static constexpr const char* header = "tests/petsc/physics.hpp";
  static constexpr int components = sinter::per_dimension;
  static constexpr bool symmetric = true;
  double mu = 1;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim, dim> operator()(const State<T, dim, dim>& u, const Site<T, dim>& at) const {
    Flux<T, dim, dim> flux{.value = at.coefficient[1] * u.value, .gradient = mu * (u.gradient + transpose(u.gradient))};
    for (int i = 0; i < dim; i++) flux.gradient[i][i] = flux.gradient[i][i] + 1.5 * mu * trace(u.gradient);
    flux.value[dim - 1] = flux.value[dim - 1] + at.coefficient[0];
    return flux;
  }
};

/// The integrands x . n and 1.
struct Outflow {
  static constexpr const char* header = "tests/petsc/physics.hpp";

  template <class T, int dim>
  SINTER_POINT sinter::Vec<T, 2> operator()(const State<T, dim>& /*u*/, const Site<T, dim>& at) const {
    return {dot(at.x, at.normal), T(1.0)};
  }
};

}  // namespace test
