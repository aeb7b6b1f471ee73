// Physics that takes all that a weak form can: two fields, rates, history and data.
#pragma once

#include <sinter/point/physics.hpp>

namespace sinter::testing {

struct Everything {
  static constexpr const char* header = __FILE__;
  double a = 0.5;

  template <class T, int dim>
  SINTER_POINT auto operator()(const State<T, dim, 2>& u, const State<T, dim>& p, const Rate<T, dim, 2>& rate,
                               const History<T, 2>& old, const Site<T, dim>& at) const {
    const T stiffness = at.coefficient[0] + a * p.value * old[0];
    Flux<T, dim, 2> of_u{.value = at.coefficient[1] * rate.value, .gradient = stiffness * u.gradient};
    of_u.value[1] += sinter::sin(u.value[0]) * dot(p.gradient, at.x + at.normal);
    of_u.gradient[0] = of_u.gradient[0] + old[1] * rate.gradient[1];
    const Flux<T, dim> of_p{.value = at.coefficient[2] * u.gradient[1][0] + at.coefficient[3]};
    return fluxes(of_u, of_p, History<T, 2>{{old[0] + p.value * u.value[1], at.coefficient[2]}});
  }
};

}  // namespace sinter::testing
