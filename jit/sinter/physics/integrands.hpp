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

/// The integrands u, or its gradient as [component][direction], of a scalar (0) or a vector (per_dimension).
template <int count, bool gradient>
struct Itself {
  static constexpr const char* header = "sinter/physics/integrands.hpp";
  static constexpr int components = count;

  template <class T, int dim, int n>
  SINTER_POINT auto operator()(const State<T, dim, n>& u) const {
    if constexpr (gradient && n > 0) {
      return generate<n * dim>([&](int i) { return u.gradient[i / dim][i % dim]; });
    } else if constexpr (gradient) {
      return u.gradient;
    } else {
      return u.value;
    }
  }
};

/// The integrand a, with the coefficient {a}.
struct FirstCoefficient {
  static constexpr const char* header = "sinter/physics/integrands.hpp";

  template <class T, int dim>
  SINTER_POINT T operator()(const State<T, dim>& /*u*/, const Site<T, dim>& at) const {
    return at.coefficient[0];
  }
};

/// For checking the coefficient {a} on a scalar space: the integrands |a|, 1 where a is not positive, a, 1 / |a| and 1.
struct CoefficientChecks {
  static constexpr const char* header = "sinter/physics/integrands.hpp";

  template <class T, int dim>
  SINTER_POINT Vec<T, 5> operator()(const State<T, dim>& /*u*/, const Site<T, dim>& at) const {
    const T a = at.coefficient[0];
    return {sinter::abs(a), select(a > 0.0, T(0.0), T(1.0)), a, 1.0 / sinter::abs(a), T(1.0)};
  }
};

/// The integrand (u + level - exact)^2, with the coefficient {exact}.
struct SquaredError {
  static constexpr const char* header = "sinter/physics/integrands.hpp";
  double level = 0;

  template <class T, int dim>
  SINTER_POINT T operator()(const State<T, dim>& u, const Site<T, dim>& at) const {
    return power<2>(u.value - (at.coefficient[0] - level));
  }
};

}  // namespace sinter::physics
