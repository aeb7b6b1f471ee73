// Polynomials on a reference cell, as coefficients of products of Chebyshev polynomials, and the map of a cell.
#pragma once

#include <sinter/kernel/shapes.hpp>
#include <sinter/particles/data.hpp>

namespace sinter::particles {

using kernel::repeat;

template <int n>
SINTER_POINT Vec<double, n> load(const double* from, long long index) {
  return generate<n>([&](int d) { return from[index * n + d]; });
}
template <int n>
SINTER_POINT void store(double* to, long long index, const Vec<double, n>& value) {
  repeat<n>([&](int d) { to[index * n + d] = value[d]; });
}

/// The modes of a Basis at one point, or at one in each lane of T.
template <int dim_, bool simplex_, int degree_, class T = double>
struct Modes {
  static constexpr int dim = dim_, degree = degree_, P = degree + 1, rows = dim > 1 ? P : 1, layers = dim > 2 ? P : 1;
  static constexpr bool simplex = simplex_;
  static constexpr int count = simplex ? P * (dim > 1 ? P + 1 : 2) * (dim > 2 ? P + 2 : 3) / 6 : kernel::to_the(P, dim);
  static constexpr bool unrolled = count <= 64;
  using Number = T;
  using Point = Vec<T, dim>;
  template <class Other>
  using With = Modes<dim, simplex, degree, Other>;

  /// [direction][differentiated][degree]
  Matrix<T, 2, P> t[3];

  SINTER_POINT explicit Modes(const Point& at) {
    repeat<dim>([&](int d) { t[d] = kernel::chebyshev<degree>(simplex ? 2.0 * at[d] - 1.0 : at[d]); });
    repeat<3 - dim>([&](int d) { t[2 - d] = kernel::chebyshev<degree>(T(0.0)); });
  }

  /// The value of a polynomial, and its derivatives.
  SINTER_POINT T evaluate(const double* coefficients, Point& slope) const {
    T cell[4] = {};
    repeat<layers, unrolled>([&](int k) {
      T layer[3] = {};
      repeat<rows, unrolled>([&](int j) {
        if (simplex && j + k > degree) return;
        T row[2] = {target::read(coefficients++), 0.0};
        repeat<degree>([&](int n) {
          if (simplex && n + 1 + j + k > degree) return;
          const T c = target::read(coefficients++);
          row[0] += c * t[0][0][n + 1];
          row[1] = n == 0 ? c : row[1] + c * t[0][1][n + 1];
        });
        extend<2>(layer, row, t[1], j);
      });
      extend<3>(cell, layer, t[2], k);
    });
    repeat<dim>([&](int d) { slope[d] = (simplex ? 2.0 : 1.0) * cell[1 + d]; });
    return cell[0];
  }

  /// Adds `weight` times each mode.
  SINTER_POINT void accumulate(const T& weight, T* sums) const {
    repeat<layers, unrolled>([&](int k) {
      repeat<rows, unrolled>([&](int j) {
        const T factor = weight * t[2][0][k] * t[1][0][j];
        repeat<P>([&](int i) {
          if (!simplex || i + j + k <= degree) *sums++ += factor * t[0][0][i];
        });
      });
    });
  }

 private:
  /// Adds term m of a sum over one more direction, from the value and the derivatives in the earlier ones.
  template <int n>
  SINTER_POINT static void extend(T* sum, const T* term, const Matrix<T, 2, P>& line, int m) {
    repeat<n>([&](int i) { sum[i] = m == 0 ? term[i] : sum[i] + term[i] * line[0][m]; });
    if (m > 0) sum[n] = m == 1 ? term[0] : sum[n] + term[0] * line[1][m];
  }
};

/// A cell's map at one reference point.
template <class Geometry>
struct Map {
  static constexpr int dim = Geometry::dim;
  using T = typename Geometry::Number;
  Vec<T, dim> x;
  /// Row i is the gradient of reference coordinate i.
  Matrix<T, dim> inverse;
  T determinant;

  Map() = default;
  SINTER_POINT Map(const MeshData& mesh, long long cell, const Vec<T, dim>& at) {
    const Geometry modes(at);
    Matrix<T, dim> jacobian;
    repeat<dim>(
        [&](int d) { x[d] = modes.evaluate(mesh.geometry + (d * mesh.cells + cell) * Geometry::count, jacobian[d]); });
    const Matrix<T, dim> cofactors = cofactor(jacobian);
    determinant = dot(jacobian[0], cofactors[0]);
    inverse = target::reciprocal(determinant) * transpose(cofactors);
  }
};

/// The gradient in space of a cell's polynomial.
template <class Field, class Geometry>
SINTER_POINT typename Field::Point gradient(const double* modes, long long cell, const typename Field::Point& at,
                                            const Map<Geometry>& map) {
  typename Field::Point slope;
  Field(at).evaluate(modes + cell * Field::count, slope);
  return transpose(map.inverse) * slope;
}

}  // namespace sinter::particles
