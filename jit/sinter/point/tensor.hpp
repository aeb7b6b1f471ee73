// Small vectors and matrices.
#pragma once

#include <sinter/point/number.hpp>

namespace sinter {

/// n entries. `Vec<T, n>{}` is zero.
template <class T, int n>
struct Vec {
  T entry[n];
  SINTER_POINT T& operator[](int i) { return entry[i]; }
  SINTER_POINT const T& operator[](int i) const { return entry[i]; }
};

/// A vector of rows: `a[i][j]`.
template <class T, int rows, int columns = rows>
using Matrix = Vec<Vec<T, columns>, rows>;

/// The vector with entries `f(i)`.
template <int n, class F>
SINTER_FLATTEN SINTER_POINT auto generate(const F& f) {
  Vec<decltype(f(0)), n> result;
  SINTER_FOR(i, n, result[i] = f(i));
  return result;
}

template <class T, int n>
SINTER_POINT Vec<T, n> operator+(const Vec<T, n>& a, const Vec<T, n>& b) {
  return generate<n>([&](int i) { return a[i] + b[i]; });
}
template <class T, int n>
SINTER_POINT Vec<T, n> operator-(const Vec<T, n>& a, const Vec<T, n>& b) {
  return generate<n>([&](int i) { return a[i] - b[i]; });
}
template <class T, int n>
SINTER_POINT Vec<T, n> operator-(const Vec<T, n>& a) {
  return generate<n>([&](int i) { return -a[i]; });
}
template <Number S, class T, int n>
SINTER_POINT auto operator*(const S& scale, const Vec<T, n>& a) {
  return generate<n>([&](int i) { return scale * a[i]; });
}
template <Number S, class T, int n>
SINTER_POINT auto operator*(const Vec<T, n>& a, const S& scale) {
  return scale * a;
}
template <Number S, class T, int n>
SINTER_POINT auto operator/(const Vec<T, n>& a, const S& scale) {
  return (1.0 / scale) * a;
}

/// The sum of the products of all entries, of vectors or of matrices.
template <class A, class B, int n>
SINTER_POINT auto dot(const Vec<A, n>& a, const Vec<B, n>& b) {
  const auto term = [&](int i) {
    if constexpr (Number<A>) {
      return a[i] * b[i];
    } else {
      return dot(a[i], b[i]);
    }
  };
  auto sum = term(0);
  SINTER_FOR(i, n - 1, sum = sum + term(i + 1));
  return sum;
}

template <class T>
SINTER_POINT Vec<T, 3> cross(const Vec<T, 3>& a, const Vec<T, 3>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

template <class T, int rows, int columns>
SINTER_POINT Matrix<T, columns, rows> transpose(const Matrix<T, rows, columns>& a) {
  return generate<columns>([&](int j) { return generate<rows>([&](int i) { return a[i][j]; }); });
}

template <class A, Number B, int rows, int columns>
SINTER_POINT auto operator*(const Matrix<A, rows, columns>& a, const Vec<B, columns>& x) {
  return generate<rows>([&](int i) { return dot(a[i], x); });
}
template <class A, class B, int rows, int inner, int columns>
SINTER_POINT auto operator*(const Matrix<A, rows, inner>& a, const Matrix<B, inner, columns>& b) {
  const auto flipped = transpose(b);
  return generate<rows>([&](int i) { return flipped * a[i]; });
}

template <class T, int n>
SINTER_POINT Matrix<T, n> identity() {
  return generate<n>([](int i) { return generate<n>([&](int j) { return T(i == j ? 1.0 : 0.0); }); });
}

/// The symmetric part.
template <class T, int n>
SINTER_POINT Matrix<T, n> symmetric(const Matrix<T, n>& a) {
  return 0.5 * (a + transpose(a));
}

template <class T, int n>
SINTER_POINT T trace(const Matrix<T, n>& a) {
  T sum = a[0][0];
  SINTER_FOR(i, n - 1, sum = sum + a[i + 1][i + 1]);
  return sum;
}

/// The part without a trace.
template <class T, int n>
SINTER_POINT Matrix<T, n> deviator(const Matrix<T, n>& a) {
  return a - (trace(a) / static_cast<double>(n)) * identity<T, n>();
}

/// det(a) times the transposed inverse.
template <class T, int n>
SINTER_POINT Matrix<T, n> cofactor(const Matrix<T, n>& a) {
  static_assert(n <= 3);
  if constexpr (n == 1) {
    return identity<T, 1>();
  } else if constexpr (n == 2) {
    return {Vec<T, 2>{a[1][1], -a[1][0]}, Vec<T, 2>{-a[0][1], a[0][0]}};
  } else {
    return {cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1])};
  }
}

template <class T, int n>
SINTER_POINT T det(const Matrix<T, n>& a) {
  return dot(a[n - 1], cofactor(a)[n - 1]);
}

template <class T, int n>
SINTER_POINT Matrix<T, n> inverse(const Matrix<T, n>& a) {
  return transpose(cofactor(a)) / det(a);
}

}  // namespace sinter
