// Physics of several fields, with rates and with history, as a user writes it.
#pragma once

#include <sinter/point/physics.hpp>

namespace test {

using sinter::Flux;
using sinter::History;
using sinter::Rate;
using sinter::Site;
using sinter::State;

/// Stokes' equations, with the force {f}. Without `strain`, the viscous term is the Laplacian.
template <bool strain>
struct Stokes {
  static constexpr const char* header = "tests/petsc/fields.hpp";
  static constexpr bool symmetric = true;
  double viscosity = 1;

  template <class T, int dim>
  SINTER_POINT auto operator()(const State<T, dim, dim>& u, const State<T, dim>& p, const Site<T, dim>& at) const {
    const auto rate = strain ? u.gradient + transpose(u.gradient) : u.gradient;
    return fluxes(Flux<T, dim, dim>{sinter::generate<dim>([&](int d) { return -at.coefficient[d]; }),
                                    viscosity * rate - p.value * sinter::identity<T, dim>()},
                  Flux<T, dim>{.value = -trace(u.gradient)});
  }
};

/// The integrands 1, p, the squared errors against the coefficients {p, u}, the dissipation, and u.
struct FlowMeasures {
  static constexpr const char* header = "tests/petsc/fields.hpp";

  template <class T, int dim>
  SINTER_POINT auto operator()(const State<T, dim, dim>& u, const State<T, dim>& p, const Site<T, dim>& at) const {
    const auto error = u.value - sinter::generate<dim>([&](int d) { return at.coefficient[1 + d]; });
    const auto strain = sinter::symmetric(u.gradient);
    return sinter::Vec<T, 7>{T(1.0),
                             p.value,
                             sinter::power<2>(p.value - at.coefficient[0]),
                             dot(error, error),
                             2.0 * dot(strain, strain),
                             u.value[0],
                             u.value[dim - 1]};
  }
};

/// A vector and a scalar that act on each other nonlinearly, with the coefficients {a, b}.
struct Entangled {
  static constexpr const char* header = "tests/petsc/fields.hpp";

  template <class T, int dim>
  SINTER_POINT auto operator()(const State<T, dim, dim>& u, const State<T, dim>& s, const Site<T, dim>& at) const {
    const T stiffness = 1.0 + s.value * s.value + at.coefficient[0] * at.coefficient[0];
    return fluxes(Flux<T, dim, dim>{u.value + at.coefficient[1] * s.gradient, stiffness * u.gradient},
                  Flux<T, dim>{s.value + 0.3 * trace(u.gradient) * u.value[0], s.gradient + 0.2 * u.value});
  }
};

/// du/dt = div(k grad u) + f, with the coefficients {k, f}.
template <int n = 0>
struct Heat {
  static constexpr const char* header = "tests/petsc/fields.hpp";
  static constexpr bool symmetric = true;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim, n> operator()(const State<T, dim, n>& u, const Rate<T, dim, n>& rate,
                                          const Site<T, dim>& at) const {
    Flux<T, dim, n> flux{rate.value, at.coefficient[0] * u.gradient};
    if constexpr (n == 0) {
      flux.value -= at.coefficient[1];
    } else {
      for (int c = 0; c < n; c++) flux.value[c] -= at.coefficient[1];
    }
    return flux;
  }
};

/// A ratchet: du/dt + u = f + the greatest u that has been committed, with the coefficients {m, f}; m multiplies du/dt.
struct Ratchet {
  static constexpr const char* header = "tests/petsc/fields.hpp";
  static constexpr bool symmetric = true;

  template <class T, int dim>
  SINTER_POINT auto operator()(const State<T, dim>& u, const Rate<T, dim>& rate, const History<T, 2>& past,
                               const Site<T, dim>& at) const {
    return fluxes(Flux<T, dim>{at.coefficient[0] * rate.value + u.value - at.coefficient[1] - past[0], u.gradient},
                  History<T, 2>{sinter::max(past[0], u.value), past[1] + 1.0});
  }
};

/// Nitsche's terms for u = g under the Laplacian, with the coefficient {g}.
struct Nitsche {
  static constexpr const char* header = "tests/petsc/fields.hpp";
  static constexpr bool symmetric = true, whole_gradient = true;
  double penalty = 0;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim> operator()(const State<T, dim>& u, const Site<T, dim>& at) const {
    const T gap = u.value - at.coefficient[0];
    return {penalty * gap - dot(u.gradient, at.normal), -gap * at.normal};
  }
};

}  // namespace test
