#pragma once

#include <sinter/point/number.hpp>

namespace sinter {

/// A value and its derivative in one direction.
template <class T>
struct Dual : Arithmetic<Dual<T>> {
  T value, slope;

  Dual() = default;
  SINTER_POINT Dual(double constant) : value(constant), slope(0.0) {}  // NOLINT(google-explicit-constructor)
  SINTER_POINT Dual(const T& v, const T& s) : value(v), slope(s) {}

  SINTER_POINT friend Dual operator-(const Dual& a) { return {-a.value, -a.slope}; }
  SINTER_POINT friend Dual operator+(const Dual& a, const Dual& b) { return {a.value + b.value, a.slope + b.slope}; }
  SINTER_POINT friend Dual operator-(const Dual& a, const Dual& b) { return {a.value - b.value, a.slope - b.slope}; }
  SINTER_POINT friend Dual operator*(const Dual& a, const Dual& b) {
    return {a.value * b.value, a.value * b.slope + a.slope * b.value};
  }
  SINTER_POINT friend Dual operator/(const Dual& a, const Dual& b) {
    const T quotient = a.value / b.value;
    return {quotient, (a.slope - quotient * b.slope) / b.value};
  }
  // A compiler may not drop a product with zero, so constants get their own overloads.
  SINTER_POINT friend Dual operator*(double a, const Dual& b) { return {a * b.value, a * b.slope}; }
  SINTER_POINT friend Dual operator*(const Dual& a, double b) { return b * a; }
  SINTER_POINT friend Dual operator/(const Dual& a, double b) { return {a.value / b, a.slope / b}; }

  SINTER_POINT friend auto operator<(const Dual& a, const Dual& b) { return a.value < b.value; }
  SINTER_POINT friend auto operator>(const Dual& a, const Dual& b) { return a.value > b.value; }
  SINTER_POINT friend auto operator<=(const Dual& a, const Dual& b) { return a.value <= b.value; }
  SINTER_POINT friend auto operator>=(const Dual& a, const Dual& b) { return a.value >= b.value; }
  SINTER_POINT friend auto operator==(const Dual& a, const Dual& b) { return a.value == b.value; }
  SINTER_POINT friend auto operator!=(const Dual& a, const Dual& b) { return a.value != b.value; }

  template <class Condition>
  SINTER_POINT static Dual select(const Condition& condition, const Dual& a, const Dual& b) {
    return {sinter::select(condition, a.value, b.value), sinter::select(condition, a.slope, b.slope)};
  }
  template <class F>
  SINTER_POINT static Dual map(const Dual& x) {
    const T y = lift<F>(x.value);
    // What does not vary has no slope, even where the function's is infinite: sqrt of a zero coefficient, say.
    return {y, sinter::select(x.slope == 0.0, x.slope, F::derivative(x.value, y) * x.slope)};
  }
  template <class F>
  SINTER_POINT static Dual map(const Dual& a, const Dual& b) {
    const T y = lift<F>(a.value, b.value);
    const T fixed = a.slope * a.slope + b.slope * b.slope;
    return {y, sinter::select(fixed == 0.0, fixed, F::differential(a.value, a.slope, b.value, b.slope, y))};
  }
};

}  // namespace sinter
