// Mathematical functions of any number type: doubles, SIMD lanes and dual numbers.
#pragma once

#include <sinter/point/config.hpp>

namespace sinter {

/// A number type other than double. It lifts a function F of doubles by `map<F>`, and has `select`.
template <class T>
concept Lifted = T::is_number;
template <class T>
concept Number = Lifted<T> || is_same<T, double> || is_same<T, float> || is_same<T, int>;
template <class T>
using Real = Either<Lifted<T>, T, double>;
template <class A, class B>
using Common = Real<decltype(A() + B())>;

/// `condition ? a : b`. Physics cannot branch on a number, since a number may be many lanes.
template <class Condition, Number A, Number B>
SINTER_POINT Common<A, B> select(const Condition& condition, const A& a, const B& b) {
  using T = Common<A, B>;
  if constexpr (is_same<Condition, bool>) {
    return condition ? T(a) : T(b);
  } else {
    return T::select(condition, T(a), T(b));
  }
}

template <class F, class T, class... More>
SINTER_POINT T lift(const T& x, const More&... more) {
  if constexpr (Lifted<T>) {
    return T::template map<F>(x, more...);
  } else {
    return F::value(x, more...);
  }
}

// `slope` is the derivative in terms of the argument x and the result y.
#define SINTER_FUNCTION(name, libm, slope)                                                       \
  namespace function {                                                                           \
  struct name##_of {                                                                             \
    SINTER_POINT static double value(double x) { return SINTER_LIBM(libm)(x); }                  \
    template <class T>                                                                           \
    SINTER_POINT static T derivative([[maybe_unused]] const T& x, [[maybe_unused]] const T& y) { \
      return slope;                                                                              \
    }                                                                                            \
  };                                                                                             \
  }                                                                                              \
  template <Number T>                                                                            \
  SINTER_POINT Real<T> name(const T& x) {                                                        \
    return lift<function::name##_of>(Real<T>(x));                                                \
  }

// Their slopes name each other.
template <Number T>
SINTER_POINT Real<T> cos(const T& x);
template <Number T>
SINTER_POINT Real<T> cosh(const T& x);

SINTER_FUNCTION(abs, fabs, select(x < 0.0, T(-1.0), T(1.0)))
SINTER_FUNCTION(floor, floor, T(0.0))
SINTER_FUNCTION(ceil, ceil, T(0.0))
SINTER_FUNCTION(sqrt, sqrt, 0.5 / y)
SINTER_FUNCTION(cbrt, cbrt, y / (3.0 * x))
SINTER_FUNCTION(exp, exp, y)
SINTER_FUNCTION(expm1, expm1, y + 1.0)
SINTER_FUNCTION(log, log, 1.0 / x)
SINTER_FUNCTION(log1p, log1p, 1.0 / (1.0 + x))
SINTER_FUNCTION(log10, log10, 0.4342944819032518 / x)
SINTER_FUNCTION(sin, sin, sinter::cos(x))
SINTER_FUNCTION(cos, cos, -sinter::sin(x))
SINTER_FUNCTION(tan, tan, 1.0 + y * y)
SINTER_FUNCTION(asin, asin, 1.0 / sinter::sqrt(1.0 - x * x))
SINTER_FUNCTION(acos, acos, -1.0 / sinter::sqrt(1.0 - x * x))
SINTER_FUNCTION(atan, atan, 1.0 / (1.0 + x * x))
SINTER_FUNCTION(sinh, sinh, sinter::cosh(x))
SINTER_FUNCTION(cosh, cosh, sinter::sinh(x))
SINTER_FUNCTION(tanh, tanh, 1.0 - y * y)
SINTER_FUNCTION(erf, erf, 1.1283791670955126 * sinter::exp(-x * x))
#undef SINTER_FUNCTION

namespace function {
struct pow_of {
  SINTER_POINT static double value(double a, double b) { return SINTER_LIBM(pow)(a, b); }
  template <class T>
  SINTER_POINT static T by_first(const T& a, const T& b, const T& /*y*/) {
    return b * lift<pow_of>(a, b - 1.0);
  }
  template <class T>
  SINTER_POINT static T by_second(const T& a, const T& /*b*/, const T& y) {
    return y * sinter::log(a);
  }
};
struct atan2_of {
  SINTER_POINT static double value(double a, double b) { return SINTER_LIBM(atan2)(a, b); }
  template <class T>
  SINTER_POINT static T by_first(const T& a, const T& b, const T& /*y*/) {
    return b / (a * a + b * b);
  }
  template <class T>
  SINTER_POINT static T by_second(const T& a, const T& b, const T& /*y*/) {
    return -a / (a * a + b * b);
  }
};
}  // namespace function

template <Number A, Number B>
SINTER_POINT Common<A, B> pow(const A& a, const B& b) {
  return lift<function::pow_of>(Common<A, B>(a), Common<A, B>(b));
}
template <Number A, Number B>
SINTER_POINT Common<A, B> atan2(const A& a, const B& b) {
  return lift<function::atan2_of>(Common<A, B>(a), Common<A, B>(b));
}
template <Number A, Number B>
SINTER_POINT Common<A, B> min(const A& a, const B& b) {
  return select(b < a, b, a);
}
template <Number A, Number B>
SINTER_POINT Common<A, B> max(const A& a, const B& b) {
  return select(a < b, b, a);
}

/// A whole power, by multiplication.
template <int n, Number T>
SINTER_POINT Real<T> power(const T& x) {
  if constexpr (n < 0) {
    return 1.0 / power<-n>(x);
  } else if constexpr (n <= 1) {
    return n == 0 ? Real<T>(1.0) : Real<T>(x);
  } else {
    const Real<T> half = power<n / 2>(x);
    return n % 2 == 0 ? half * half : half * half * x;
  }
}

/// Gives a number type its compound assignments.
template <class T>
struct Arithmetic {
  static constexpr bool is_number = true;
  template <Number U>
  SINTER_POINT friend T& operator+=(T& a, const U& b) {
    return a = a + b;
  }
  template <Number U>
  SINTER_POINT friend T& operator-=(T& a, const U& b) {
    return a = a - b;
  }
  template <Number U>
  SINTER_POINT friend T& operator*=(T& a, const U& b) {
    return a = a * b;
  }
  template <Number U>
  SINTER_POINT friend T& operator/=(T& a, const U& b) {
    return a = a / b;
  }
};

}  // namespace sinter
