// m du/dt - div(k grad u) + c u = f, where k is a number or a symmetric tensor.
#pragma once

#include <sinter/point/physics.hpp>

namespace sinter::physics {

/// k grad u. From the coefficient `first` on, k is one number, or its entries xx, yy, zz, xy, yz and xz.
template <bool anisotropic, class T, int dim>
SINTER_POINT Vec<T, dim> conducted(const Vec<T, dim>& gradient, const Site<T, dim>& at, int first) {
  if constexpr (anisotropic) {
    const auto entry = [&](int i, int j) {
      return at.coefficient[first + (i == j ? i : i + j == 1 ? 3 : i + j == 3 ? 4 : 5)];
    };
    return generate<dim>([&](int i) { return dot(generate<dim>([&](int j) { return entry(i, j); }), gradient); });
  } else {
    return at.coefficient[first] * gradient;
  }
}

/// The steady equation, with the coefficients {c, f, m, k}, of which m is not read. On faces, {h, g} gives the
/// condition n . k grad u + h u = g.
template <bool anisotropic>
struct Conduction {
  static constexpr const char* header = "sinter/physics/conduction.hpp";
  static constexpr bool symmetric = true;
  /// The unknown is u less this constant, which keeps the digits of a small variation about a high level.
  double level = 0;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim> operator()(const State<T, dim>& u, const Site<T, dim>& at) const {
    const T source = at.coefficient[1] - level * at.coefficient[0];
    return {.value = at.coefficient[0] * u.value - source, .gradient = conducted<anisotropic>(u.gradient, at, 3)};
  }
};

/// The whole equation, with the same coefficients.
template <bool anisotropic>
struct TransientConduction {
  static constexpr const char* header = "sinter/physics/conduction.hpp";
  static constexpr bool symmetric = true;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim> operator()(const State<T, dim>& u, const Rate<T, dim>& rate, const Site<T, dim>& at) const {
    return {.value = at.coefficient[2] * rate.value + at.coefficient[0] * u.value - at.coefficient[1],
            .gradient = conducted<anisotropic>(u.gradient, at, 3)};
  }
};

/// The integrands w, w grad u . k grad u and w u, with the coefficients {w, k}.
template <bool anisotropic>
struct ConductionEnergy {
  static constexpr const char* header = "sinter/physics/conduction.hpp";

  template <class T, int dim>
  SINTER_POINT Vec<T, 3> operator()(const State<T, dim>& u, const Site<T, dim>& at) const {
    return {at.coefficient[0], at.coefficient[0] * dot(u.gradient, conducted<anisotropic>(u.gradient, at, 1)),
            at.coefficient[0] * u.value};
  }
};

/// The flux -k grad u along x, y and z, and then u, with the coefficients {k}.
template <bool anisotropic>
struct ConductionFields {
  static constexpr const char* header = "sinter/physics/conduction.hpp";

  template <class T, int dim>
  SINTER_POINT Vec<T, 4> operator()(const State<T, dim>& u, const Site<T, dim>& at) const {
    const Vec<T, dim> flux = -conducted<anisotropic>(u.gradient, at, 0);
    return generate<4>([&](int i) { return i == 3 ? u.value : i < dim ? flux[i] : T(0.0); });
  }
};

}  // namespace sinter::physics
