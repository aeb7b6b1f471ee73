// Functions on a reference cell, as coefficients of the modes of src/basis/modes.hpp, and the map of a cell.
#pragma once

#include <sinter/kernel/outline.hpp>
#include <sinter/kernel/shapes.hpp>
#include <sinter/particles/data.hpp>

namespace sinter::particles {

using kernel::each_shape;
using kernel::Outline;
using kernel::repeat;
using kernel::Shapes;

template <int n>
SINTER_POINT Vec<double, n> load(const double* from, long long index) {
  return generate<n>([&](int d) { return from[index * n + d]; });
}
template <int n>
SINTER_POINT void store(double* to, long long index, const Vec<double, n>& value) {
  repeat<n>([&](int d) { to[index * n + d] = value[d]; });
}

/// Whether a shape has the mode (i, j, k), for indices up to the degree.
SINTER_POINT constexpr bool has_mode(unsigned shape, int degree, int i, int j, int k) {
  if (shape == Shapes::pyramid) return kernel::largest(i, j) + k <= degree;
  return (shape & Shapes::tensor) != 0 || i + j + (shape == Shapes::prism ? 0 : k) <= degree;
}

/// The most modes that any shape of a set has.
SINTER_POINT constexpr int mode_count(unsigned set, int degree) {
  const int n = degree + 1;
  if ((set & Shapes::tensor) != 0) return kernel::to_the(n, Shapes::dimension(set));
  if ((set & Shapes::prism) != 0) return n * n * (n + 1) / 2;
  if ((set & Shapes::pyramid) != 0) return n * (n + 1) * (2 * n + 1) / 6;
  return set == Shapes::triangle ? n * (n + 1) / 2 : n * (n + 1) * (n + 2) / 6;
}

/// The modes of one cell of a mesh that has a set of shapes, at one point or at one in each lane of T. With
/// `parallel`, they are those of the map of a parallelogram or a parallelepiped.
template <unsigned set, int degree_, bool parallel_ = false, class T = double>
struct Modes {
  static constexpr unsigned shapes = set;
  static constexpr bool parallel = parallel_;
  static constexpr int dim = Shapes::dimension(set), degree = degree_, P = degree + 1;
  static constexpr int rows = dim > 1 ? P : 1, layers = dim > 2 ? P : 1, count = mode_count(set, degree);
  static constexpr bool unrolled = count <= 64;
  using Number = T;
  using Point = Vec<T, dim>;
  template <class Other>
  using With = Modes<set, degree, parallel, Other>;

  Outline<set> outline;
  /// [direction][differentiated][degree]
  Matrix<T, 2, P> t[3];
  /// For a pyramid: the point in the cube that shrinks to it, what is left of x and y, and the powers of 1 - z.
  Point in_cube, rest;
  Vec<T, P> widths;

  SINTER_POINT Modes(const MeshData& mesh, long long cell, const Point& at)
      : outline(Outline<set>::of(mesh, cell)), in_cube(at) {
    if constexpr ((set & Shapes::pyramid) != 0) {
      if (outline.is(Shapes::pyramid)) unshrink(at);
    }
    repeat<dim>([&](int d) {
      t[d] = kernel::chebyshev<degree>(outline.is(Shapes::tensor) ? in_cube[d] : 2.0 * in_cube[d] - 1.0);
    });
    repeat<3 - dim>([&](int d) { t[2 - d] = kernel::chebyshev<degree>(T(0.0)); });
  }

  /// Where a cell's coefficients start, if those of all cells follow each other.
  SINTER_POINT static long long first([[maybe_unused]] const MeshData& mesh, long long cell) {
    long long start = 0, before = 0;
    each_shape<set>([&](auto one) {
      constexpr int block = Shapes::block(set, decltype(one)::shape), size = mode_count(decltype(one)::shape, degree);
      const long long past = block == 0 ? cell : cell - mesh.block_starts[block];
      if (block == 0 || past > 0) start += past * (size - before);
      before = size;
    });
    return start;
  }
  /// How many of the `count` a cell has.
  SINTER_POINT static int size(const MeshData& mesh, long long cell) {
    return mode_count(Outline<set>::of(mesh, cell).shape, degree);
  }

  /// The coefficients of a cell, in an array of all cells'. Where they are known to lie in whole pairs, a GPU loads
  /// them two at a time.
  SINTER_POINT static const double* of_cell(const double* all, const MeshData& mesh, long long cell) {
    const double* own = all + first(mesh, cell);
    constexpr bool in_pairs = (set & (set - 1)) == 0 && count % 2 == 0;
    return in_pairs ? static_cast<const double*>(__builtin_assume_aligned(own, 2 * sizeof(double))) : own;
  }

  /// The value of a function, and its derivatives.
  SINTER_POINT T evaluate(const double* coefficients, Point& slope) const {
    T value = 0.0;
    slope = Point{};
    each_shape<set>([&](auto one) {
      constexpr unsigned shape = decltype(one)::shape;
      if (!outline.is(shape)) return;
      if constexpr (shape == Shapes::pyramid) {
        value = rational(coefficients, slope);
      } else {
        value = polynomial<shape>(coefficients, slope);
      }
    });
    return value;
  }

  /// Adds `weight` times each mode.
  SINTER_POINT void accumulate(const T& weight, T* sums) const {
    each_shape<set>([&](auto one) {
      constexpr unsigned shape = decltype(one)::shape;
      if (!outline.is(shape)) return;
      T* sum = sums;
      repeat<layers, unrolled>([&](int k) {
        repeat<rows, unrolled>([&](int j) {
          const T factor = weight * t[2][0][k] * t[1][0][j];
          repeat<P>([&](int i) {
            if (!has_mode(shape, degree, i, j, k)) return;
            *sum++ += (shape == Shapes::pyramid ? factor * widths[kernel::largest(i, j)] : factor) * t[0][0][i];
          });
        });
      });
    });
  }

 private:
  /// The rational modes have a pole in the plane of the apex, outside the cell. So from a cone around the cell
  /// outwards, a function is continued along its tangent.
  SINTER_POINT void unshrink(const Point& at) {
    const T width = 1.0 - at[2];
    repeat<2>([&](int d) {
      in_cube[d] = select(sinter::abs(width) < 1e-14, 0.5, kernel::clamp(at[d] / width, -1.0, 2.0));
      rest[d] = at[d] - in_cube[d] * width;
    });
    repeat<P>([&](int n) { widths[n] = n == 0 ? T(1.0) : width * widths[kernel::largest(n - 1, 0)]; });
  }

  SINTER_POINT T rational(const double* coefficients, Point& slope) const {
    T value = 0.0, narrowing = 0.0;
    repeat<P, unrolled>([&](int k) {
      repeat<P, unrolled>([&](int j) {
        repeat<P>([&](int i) {
          if (!has_mode(Shapes::pyramid, degree, i, j, k)) return;
          const int m = kernel::largest(i, j);
          const T c = *coefficients++, section = c * t[0][0][i] * t[1][0][j];
          value += section * widths[m] * t[2][0][k];
          if (k > 0) slope[2] += section * widths[m] * t[2][1][k];
          if (m == 0) return;
          const T height = widths[m - 1] * t[2][0][k];
          if (i > 0) slope[0] += c * t[0][1][i] * t[1][0][j] * height;
          if (j > 0) slope[1] += c * t[0][0][i] * t[1][1][j] * height;
          narrowing += static_cast<double>(m) * section * height;
        });
      });
    });
    slope = 2.0 * slope;
    slope[2] += in_cube[0] * slope[0] + in_cube[1] * slope[1] - narrowing;
    return value + rest[0] * slope[0] + rest[1] * slope[1];
  }

  template <unsigned shape>
  SINTER_POINT T polynomial(const double* coefficients, Point& slope) const {
    T cell[4] = {};
    repeat<layers, unrolled>([&](int k) {
      T layer[3] = {};
      repeat<rows, unrolled>([&](int j) {
        if (!has_mode(shape, degree, 0, j, k)) return;
        T row[2] = {*coefficients++, 0.0};
        repeat<degree>([&](int n) {
          if (!has_mode(shape, degree, n + 1, j, k)) return;
          const T c = *coefficients++;
          row[0] += c * t[0][0][n + 1];
          row[1] = n == 0 ? c : row[1] + c * t[0][1][n + 1];
        });
        extend<2>(layer, row, t[1], j);
      });
      extend<3>(cell, layer, t[2], k);
    });
    repeat<dim>([&](int d) { slope[d] = ((shape & Shapes::tensor) != 0 ? 1.0 : 2.0) * cell[1 + d]; });
    return cell[0];
  }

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
    const Geometry modes(mesh, cell, at);
    Matrix<T, dim> jacobian;
    repeat<dim>([&](int d) {
      const double* coefficients = Geometry::of_cell(mesh.geometry + d * Geometry::first(mesh, mesh.cells), mesh, cell);
      if constexpr (Geometry::parallel) {
        jacobian[d] = generate<dim>([&](int e) { return T(coefficients[1 << e]); });
        x[d] = coefficients[0] + dot(jacobian[d], at);
      } else {
        x[d] = modes.evaluate(coefficients, jacobian[d]);
      }
    });
    const Matrix<T, dim> cofactors = cofactor(jacobian);
    determinant = dot(jacobian[0], cofactors[0]);
    inverse = target::reciprocal(determinant) * transpose(cofactors);
  }
};

/// The gradient in space of a cell's function.
template <class Field, class Geometry>
SINTER_POINT typename Field::Point gradient(const MeshData& mesh, const double* modes, long long cell,
                                            const typename Field::Point& at, const Map<Geometry>& map) {
  typename Field::Point slope;
  Field(mesh, cell, at).evaluate(Field::of_cell(modes, mesh, cell), slope);
  return transpose(map.inverse) * slope;
}

}  // namespace sinter::particles
