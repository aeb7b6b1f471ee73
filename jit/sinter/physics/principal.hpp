// The tangent of a finite-strain law that gives Kirchhoff's principal stresses for the principal logarithmic strains.
#pragma once

#include <sinter/point/physics.hpp>
#include <sinter/point/spectrum.hpp>

namespace sinter::physics {

/// Such a law at a point. Entry p of `shear` is for the directions p and p + 1.
template <class T>
struct Principal {
  Vec<T, 3> strain, stress;
  /// The stresses' derivatives by the strains; and the differences of two stresses over those of their strains.
  Matrix<T, 3> stiffness;
  Vec<T, 3> shear;
};

struct PrincipalTangent {
  static constexpr int size = 30;

  /// `axes` has the principal directions as its rows. The result has those, and their products with F^-T; then the
  /// stresses, the shear terms, and the diagonal and the other entries of the stiffness.
  template <class T>
  SINTER_POINT static Vec<T, size> store(const Matrix<T, 3>& axes, const Matrix<T, 3>& f, const Principal<T>& law) {
    const Matrix<T, 3> pulled = axes * cofactor(f) / det(f);
    Vec<T, size> stored;
    SINTER_UNROLL
    for (int p = 0; p < 3; p++) {
      const int q = (p + 1) % 3;
      SINTER_UNROLL
      for (int j = 0; j < 3; j++) {
        stored[3 * p + j] = axes[p][j];
        stored[9 + 3 * p + j] = pulled[p][j];
      }
      const T gap = law.strain[p] - law.strain[q];
      const auto apart = gap * gap > 1e-24;
      stored[18 + p] = law.stress[p];
      stored[21 + p] = law.shear[p] * select(apart, gap / sinter::expm1(2.0 * select(apart, gap, T(1.0))), T(0.5));
      stored[24 + p] = law.stiffness[p][p];
      stored[27 + p] = law.stiffness[p][q];
    }
    return stored;
  }

  /// The change of the first stress of Piola and Kirchhoff for one of F.
  template <class T>
  SINTER_POINT static Matrix<T, 3> change(const Vec<T, size>& stored, const Matrix<T, 3>& df) {
    const Matrix<T, 3> axes = matrix_at(stored, 0), pulled = matrix_at(stored, 9), l = axes * df * transpose(pulled);
    Matrix<T, 3> m;
    SINTER_UNROLL
    for (int p = 0; p < 3; p++) {
      const int q = (p + 1) % 3, r = (p + 2) % 3;
      m[p][p] = (stored[24 + p] - stored[18 + p]) * l[p][p] + stored[27 + p] * l[q][q] + stored[27 + r] * l[r][r];
      const T both = stored[21 + p] * (l[p][q] + l[q][p]);
      m[p][q] = both - stored[18 + q] * l[q][p];
      m[q][p] = both + (stored[18 + p] - stored[18 + q]) * l[q][p] - stored[18 + q] * l[p][q];
    }
    return transpose(axes) * m * pulled;
  }

  /// Adds the energy p J, all of whose derivatives by the strains are p J.
  template <class T>
  SINTER_POINT static void add_pressure(Vec<T, size>& stored, const T& pj) {
    SINTER_UNROLL
    for (int i = 18; i < size; i++) {
      if (i < 21 || i >= 24) stored[i] += pj;
    }
  }

  template <class T>
  SINTER_POINT static Matrix<T, 3> inverse_transpose(const Vec<T, size>& stored) {
    return transpose(matrix_at(stored, 0)) * matrix_at(stored, 9);
  }

 private:
  template <class T>
  SINTER_POINT static Matrix<T, 3> matrix_at(const Vec<T, size>& stored, int first) {
    return generate<3>([&](int i) { return generate<3>([&](int j) { return stored[first + 3 * i + j]; }); });
  }
};

}  // namespace sinter::physics
