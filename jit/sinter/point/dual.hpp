#pragma once

#include <sinter/point/number.hpp>

namespace sinter {

/// A value and its derivative in one direction.
template <class T>
struct Dual : Arithmetic<Dual<T>> {
  T value, slope;
  /// Known when a kernel is compiled, so no slope of a constant is computed. That saves the products with zero, which
  /// a compiler may not drop and which would turn an infinite factor into a NaN.
  bool varies;

  Dual() = default;
  SINTER_POINT Dual(double number) : value(number), slope(0.0), varies(false) {}  // NOLINT(google-explicit-constructor)
  SINTER_POINT Dual(const T& v, const T& s, bool varying = true) : value(v), slope(s), varies(varying) {}
  SINTER_POINT static Dual constant(const T& v) { return {v, T(0.0), false}; }

  SINTER_POINT friend Dual operator-(const Dual& a) { return {-a.value, -a.slope, a.varies}; }
  SINTER_POINT friend Dual operator+(const Dual& a, const Dual& b) {
    return chain(a.value + b.value, a, a.slope, b, b.slope);
  }
  SINTER_POINT friend Dual operator-(const Dual& a, const Dual& b) { return a + -b; }
  SINTER_POINT friend Dual operator*(const Dual& a, const Dual& b) {
    return chain(a.value * b.value, a, a.slope * b.value, b, a.value * b.slope);
  }
  SINTER_POINT friend Dual operator/(const Dual& a, const Dual& b) {
    const T quotient = a.value / b.value, inverse = 1.0 / b.value;
    return chain(quotient, a, a.slope * inverse, b, -quotient * inverse * b.slope);
  }
  SINTER_POINT friend Dual operator*(double a, const Dual& b) { return b.through(a * b.value, a * b.slope); }
  SINTER_POINT friend Dual operator*(const Dual& a, double b) { return b * a; }

  SINTER_POINT friend auto operator<(const Dual& a, const Dual& b) { return a.value < b.value; }
  SINTER_POINT friend auto operator>(const Dual& a, const Dual& b) { return a.value > b.value; }
  SINTER_POINT friend auto operator<=(const Dual& a, const Dual& b) { return a.value <= b.value; }
  SINTER_POINT friend auto operator>=(const Dual& a, const Dual& b) { return a.value >= b.value; }
  SINTER_POINT friend auto operator==(const Dual& a, const Dual& b) { return a.value == b.value; }
  SINTER_POINT friend auto operator!=(const Dual& a, const Dual& b) { return a.value != b.value; }

  template <class Condition>
  SINTER_POINT static Dual select(const Condition& condition, const Dual& a, const Dual& b) {
    return {sinter::select(condition, a.value, b.value), sinter::select(condition, a.slope, b.slope),
            a.varies || b.varies};
  }
  template <class F>
  SINTER_POINT static Dual map(const Dual& x) {
    const T y = lift<F>(x.value);
    return x.through(y, F::derivative(x.value, y) * x.slope);
  }
  template <class F>
  SINTER_POINT static Dual map(const Dual& a, const Dual& b) {
    const T y = lift<F>(a.value, b.value);
    return chain(y, a, F::by_first(a.value, b.value, y) * a.slope, b, F::by_second(a.value, b.value, y) * b.slope);
  }

 private:
  [[nodiscard]] SINTER_POINT Dual through(const T& y, const T& dy) const { return varies ? Dual(y, dy) : constant(y); }
  /// y, whose slope has a part from each argument that varies.
  SINTER_POINT static Dual chain(const T& y, const Dual& a, const T& from_a, const Dual& b, const T& from_b) {
    return a.varies ? Dual(y, b.varies ? from_a + from_b : from_a) : b.through(y, from_b);
  }
};

}  // namespace sinter
