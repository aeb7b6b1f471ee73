// Functions of a symmetric matrix through its eigenvalues, such as its logarithm.
#pragma once

#include <sinter/point/dual.hpp>
#include <sinter/point/tensor.hpp>

namespace sinter {

/// The eigenvalues of a symmetric 3 by 3 matrix, in no order. Derivatives are right where some are equal too, for
/// `map` and for any function of `values` that treats them alike.
template <class T>
struct Spectrum {
  Vec<T, 3> values;
  /// Its rows are the eigenvectors. They are for a `linearize` of your own, since their derivatives are left out.
  Matrix<T, 3> axes = identity<T, 3>();

  /// Jacobi's method, with as many sweeps as the worst matrix takes, since physics cannot branch.
  SINTER_POINT explicit Spectrum(const Matrix<T, 3>& a) : values{a[0][0], a[1][1], a[2][2]} {
    // Entry k of these joins the two directions other than k.
    Vec<T, 3> off{a[1][2], a[0][2], a[0][1]};
    SINTER_ROLLED
    for (int sweep = 0; sweep < 5; sweep++) {
      SINTER_UNROLL
      for (int k = 0; k < 3; k++) rotate(k, (k + 1) % 3, (k + 2) % 3, off);
    }
  }

  /// The matrix with the same eigenvectors and other eigenvalues.
  [[nodiscard]] SINTER_POINT Matrix<T, 3> with(const Vec<T, 3>& others) const {
    return transpose(axes) * generate<3>([&](int i) { return others[i] * axes[i]; });
  }
  /// That for `f(values)`. Exchanging two arguments of f must exchange its results.
  template <class F>
  [[nodiscard]] SINTER_POINT Matrix<T, 3> map(const F& f) const {
    return with(f(values));
  }

 private:
  SINTER_POINT void rotate(int k, int p, int q, Vec<T, 3>& off) {
    const T half = 0.5 * (values[q] - values[p]),
            size = sinter::abs(half) + sinter::sqrt(half * half + off[k] * off[k]);
    const T t = select(half < 0.0, -off[k], off[k]) / select(size > 0.0, size, T(1.0));
    const T c = 1.0 / sinter::sqrt(1.0 + t * t), s = t * c, of_p = off[q];
    values[p] -= t * off[k];
    values[q] += t * off[k];
    off[k] = 0.0;
    off[q] = c * of_p - s * off[p];
    off[p] = s * of_p + c * off[p];
    const Vec<T, 3> axis = axes[p];
    axes[p] = c * axis - s * axes[q];
    axes[q] = s * axis + c * axes[q];
  }
};

/// Eigenvectors have no derivative where eigenvalues meet, so dual numbers do not go through the iteration.
template <class T>
struct Spectrum<Dual<T>> {
  Vec<Dual<T>, 3> values;
  /// With no slopes.
  Matrix<Dual<T>, 3> axes;

  SINTER_POINT explicit Spectrum(const Matrix<Dual<T>, 3>& a) : plain_(part(a, &Dual<T>::value)) {
    change_ = plain_.axes * part(a, &Dual<T>::slope) * transpose(plain_.axes);
    values = generate<3>([&](int i) { return Dual<T>(plain_.values[i], change_[i][i]); });
    axes = generate<3>([&](int i) { return generate<3>([&](int j) { return Dual<T>::constant(plain_.axes[i][j]); }); });
  }

  template <class F>
  [[nodiscard]] SINTER_POINT Matrix<Dual<T>, 3> map(const F& f) const {
    const Vec<Dual<T>, 3> y = f(values);
    Matrix<T, 3> change;
    SINTER_UNROLL
    for (int p = 0; p < 3; p++) {
      const int q = (p + 1) % 3;
      change[p][p] = y[p].slope;
      change[p][q] = change[q][p] = quotient(f, y, p, q) * change_[p][q];
    }
    const Matrix<T, 3> value = plain_.with(generate<3>([&](int i) { return y[i].value; })),
                       slope = transpose(plain_.axes) * change * plain_.axes;
    return generate<3>([&](int i) { return generate<3>([&](int j) { return Dual<T>(value[i][j], slope[i][j]); }); });
  }

 private:
  SINTER_POINT static Matrix<T, 3> part(const Matrix<Dual<T>, 3>& a, T Dual<T>::* member) {
    return generate<3>([&](int i) { return generate<3>([&](int j) { return a[i][j].*member; }); });
  }

  /// (y_p - y_q) / (x_p - x_q), or its limit.
  template <class F>
  SINTER_POINT T quotient(const F& f, const Vec<Dual<T>, 3>& y, int p, int q) const {
    const Vec<T, 3>& x = plain_.values;
    const Vec<Dual<T>, 3> apart = f(generate<3>([&](int i) {
      return Dual<T>(x[i], T(i == p ? 0.5 : i == q ? -0.5 : 0.0));
    }));
    const auto distinct = power<2>(x[p] - x[q]) > 1e-10 * dot(x, x) + 1e-20;
    return select(distinct, (y[p].value - y[q].value) / select(distinct, x[p] - x[q], T(1.0)),
                  apart[p].slope - apart[q].slope);
  }

  Spectrum<T> plain_;
  /// The matrix's slope along its own axes.
  Matrix<T, 3> change_;
};

}  // namespace sinter
