// The terms that time adds to a solid. In an implicit step, the velocity and the acceleration are each a multiple of
// the displacement less a known field.
#pragma once

#include <sinter/physics/general_solid.hpp>

namespace sinter::physics {

/// The coefficients are the density, and then that field.
struct Inertia {
  static constexpr const char* header = "sinter/physics/motion.hpp";
  static constexpr int components = per_dimension;
  static constexpr bool symmetric = true;
  double factor = 1;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim, dim> operator()(const State<T, dim, dim>& u, const Site<T, dim>& at) const {
    return {.value = generate<dim>(
                [&](int i) { return at.coefficient[0] * (factor * u.value[i] - at.coefficient[1 + i]); })};
  }
};

/// Hooke's law for the rate of strain. The coefficients are those of a GradedHooke with no expansion, and then the
/// velocity's known field and its gradient. At finite strain the rate is that of Green's strain, so a turn is not
/// damped.
template <bool finite_strain>
struct Viscosity {
  static constexpr const char* header = "sinter/physics/motion.hpp";
  static constexpr int components = per_dimension;
  static constexpr bool symmetric = !finite_strain;
  double factor = 1;

  template <class T, int dim>
    requires(dim > 1)
  SINTER_POINT Flux<T, dim, dim> operator()(const State<T, dim, dim>& u, const Site<T, dim>& at) const {
    const T* known = &at.coefficient[SolidCoefficient::count];
    const State<T, dim, dim> velocity{
        generate<dim>([&](int i) { return factor * u.value[i] - known[i]; }), generate<dim>([&](int i) {
          return generate<dim>([&](int j) { return factor * u.gradient[i][j] - known[dim + i * dim + j]; });
        })};
    const SolidPoint<GradedHooke, T, dim> point(at);
    if constexpr (finite_strain) {
      const Matrix<T, 3> f = identity<T, 3>() + point.change(u);
      return point.flux(f * GradedHooke().respond(transpose(f) * point.change(velocity), at).stress);
    } else {
      return point.flux(GradedHooke().respond(point.change(velocity), at).stress);
    }
  }
};

/// Integrands of a displacement, with the coefficients {density, velocity}: the density, its products with the
/// displacement (x, y, z) and with the velocity (x, y, z), and the kinetic energy.
struct Momentum {
  static constexpr const char* header = "sinter/physics/motion.hpp";
  static constexpr int components = per_dimension;

  template <class T, int dim>
  SINTER_POINT Vec<T, 8> operator()(const State<T, dim, dim>& u, const Site<T, dim>& at) const {
    const auto moved = generate<3>([&](int i) { return i < dim ? u.value[i] : T(0.0); });
    const auto v = generate<3>([&](int i) { return i < dim ? at.coefficient[1 + i] : T(0.0); });
    return at.coefficient[0] * Vec<T, 8>{T(1.0), moved[0], moved[1], moved[2], v[0], v[1], v[2], 0.5 * dot(v, v)};
  }
};

/// The integrand of the displacement at a place nearby, to first order.
struct DisplacementNear {
  static constexpr const char* header = "sinter/physics/motion.hpp";
  static constexpr int components = per_dimension;
  Vec<double, 3> place{};

  template <class T, int dim>
  SINTER_POINT Vec<T, dim> operator()(const State<T, dim, dim>& u, const Site<T, dim>& at) const {
    return u.value + u.gradient * generate<dim>([&](int d) { return place[d] - at.x[d]; });
  }
};

}  // namespace sinter::physics
