#pragma once

#include <sinter/point/physics.hpp>

namespace sinter::physics {

/// The integrands 1 and u.
struct Moments {
  static constexpr const char* header = "sinter/physics/integrands.hpp";

  template <class T, int dim>
  SINTER_POINT Vec<T, 2> operator()(const State<T, dim>& u) const {
    return {T(1.0), u.value};
  }
};

/// For checking the coefficient {a} on a scalar space: the integrands |a|, and 1 where a is not positive.
struct CoefficientChecks {
  static constexpr const char* header = "sinter/physics/integrands.hpp";

  template <class T, int dim>
  SINTER_POINT Vec<T, 2> operator()(const State<T, dim>& /*u*/, const Site<T, dim>& at) const {
    return {sinter::abs(at.coefficient[0]), select(at.coefficient[0] > 0.0, T(0.0), T(1.0))};
  }
};

}  // namespace sinter::physics
