// The reference cells, by the planes of their faces. Kernels are compiled for the set of shapes that a mesh has, and if
// that is just one, every question about the shape is answered at compile time.
#pragma once

#include <sinter/kernel/basics.hpp>

namespace sinter::kernel {

/// A set of shapes has these bits, which are in the order of src/basis/shape.hpp.
struct Shapes {
  static constexpr unsigned line = 2, triangle = 4, quadrilateral = 8, tetrahedron = 16, hexahedron = 32, prism = 64,
                            pyramid = 128;
  static constexpr unsigned tensor = line | quadrilateral | hexahedron, simplex = triangle | tetrahedron;

  SINTER_POINT static constexpr int dimension(unsigned set) { return set >= tetrahedron ? 3 : set >= triangle ? 2 : 1; }
  /// Of a mesh with these shapes, the block that has one of them.
  SINTER_POINT static constexpr int block(unsigned set, unsigned shape) {
    int before = 0;
    for (unsigned bit = line; bit < shape; bit *= 2) before += (set & bit) != 0 ? 1 : 0;
    return before;
  }
};

template <unsigned value>
struct OneShape {
  static constexpr unsigned shape = value;
};

/// Calls `f(OneShape<shape>())` for each shape of a set, in order.
template <unsigned set, class F>
SINTER_POINT void each_shape([[maybe_unused]] const F& f) {
  if constexpr (set != 0) {
    f(OneShape<set & ~(set - 1)>());
    each_shape<set&(set - 1)>(f);
  }
}

template <class T>
SINTER_POINT T larger(const T& a, const NotDeduced<T>& b) {
  return select(a > b, a, b);
}
template <class T>
SINTER_POINT T clamp(const T& x, const NotDeduced<T>& low, const NotDeduced<T>& high) {
  const T raised = larger(x, low);
  return select(raised < high, raised, high);
}

/// One reference cell out of a set of shapes. Its faces are numbered so:
///   tensor cell   2 d and 2 d + 1 at the ends of direction d
///   the others    d where that coordinate is 0, and then those that do not touch the origin
template <unsigned set>
struct Outline {
  static constexpr int dim = Shapes::dimension(set);
  /// The most that any of the shapes has. For a face that a cell lacks, no point is ever beyond it.
  static constexpr int faces = (set & Shapes::tensor) != 0 ? 2 * dim : (set & ~Shapes::simplex) != 0 ? 5 : dim + 1;
  using Point = Vec<double, dim>;

  unsigned shape = set;

  /// `mesh.block_starts` has the first cell of each of the set's shapes.
  SINTER_POINT static Outline of([[maybe_unused]] const auto& mesh, [[maybe_unused]] long long cell) {
    Outline found{set & ~(set - 1)};
    each_shape<set&(set - 1)>([&](auto one) {
      if (cell >= mesh.block_starts[Shapes::block(set, decltype(one)::shape)]) found.shape = decltype(one)::shape;
    });
    return found;
  }

  [[nodiscard]] SINTER_POINT bool is(unsigned some) const {
    return (set & ~some) == 0 || ((set & some) != 0 && (shape & some) != 0);
  }
  [[nodiscard]] SINTER_POINT int face_count() const {
    return is(Shapes::tensor) ? 2 * dim : is(Shapes::simplex) ? dim + 1 : 5;
  }
  [[nodiscard]] SINTER_POINT double width() const { return is(Shapes::tensor) ? 2 : 1; }

  [[nodiscard]] SINTER_POINT Point centre() const {
    return generate<dim>([&](int d) {
      if (is(Shapes::prism)) return d < 2 ? 1.0 / 3 : 0.5;
      if (is(Shapes::pyramid)) return d < 2 ? 0.375 : 0.25;
      return is(Shapes::simplex) ? 1.0 / (dim + 1) : 0.0;
    });
  }

  /// It points outwards, and need not be of unit length.
  [[nodiscard]] SINTER_POINT Point normal(int face) const {
    return generate<dim>([&](int d) {
      if (is(Shapes::tensor)) return face == 2 * d ? -1.0 : (face == 2 * d + 1 ? 1.0 : 0.0);
      if (face < dim) return face == d ? -1.0 : 0.0;
      if (face >= face_count()) return 0.0;
      if (is(Shapes::prism)) return (face == 3) == (d < 2) ? 1.0 : 0.0;
      return is(Shapes::simplex) || d == 2 || d == face - 3 ? 1.0 : 0.0;
    });
  }
  /// The nearest point in the plane of a face.
  [[nodiscard]] SINTER_POINT Point onto(const Point& point, int face) const {
    const Point outward = normal(face);
    const double past = dot(outward, point) - (!is(Shapes::tensor) && face < dim ? 0 : 1);
    return point - outward * (past / dot(outward, outward));
  }
  /// How far a point is beyond a face, which must be a constant.
  template <class T>
  [[nodiscard]] SINTER_POINT T beyond(const Vec<T, dim>& point, int face) const {
    if (is(Shapes::tensor)) return (face % 2 == 0 ? -point[face / 2] : point[face / 2]) - 1.0;
    return face < dim ? -point[face % dim] : dot(normal(face), point) - 1.0;
  }
  /// The largest of those.
  template <class T>
  [[nodiscard]] SINTER_POINT T outside(const Vec<T, dim>& point) const {
    T furthest = beyond(point, 0);
    repeat<faces - 1>([&](int f) { furthest = larger(beyond(point, f + 1), furthest); });
    return furthest;
  }

  /// A point nearby that is just inside the faces, where the map of a collapsed cell can still be inverted.
  template <class T>
  [[nodiscard]] SINTER_POINT Vec<T, dim> clamped(const Vec<T, dim>& at) const {
    constexpr double high = 1 - 1e-9, low = 1 - high;
    if (is(Shapes::tensor)) return generate<dim>([&](int d) { return clamp(at[d], -high, high); });
    const T z = clamp(at[dim - 1], low, high);
    if (is(Shapes::pyramid)) {
      return generate<dim>([&](int d) { return d == 2 ? z : clamp(at[d], low * (1.0 - z), high * (1.0 - z)); });
    }
    Vec<T, dim> inside = generate<dim>([&](int d) { return larger(at[d], low); });
    inside = inside * (high / larger(dot(normal(dim), inside), high));
    if (is(Shapes::prism)) inside[dim - 1] = z;
    return inside;
  }
};

}  // namespace sinter::kernel
