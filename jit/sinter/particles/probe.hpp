// The inverse of a cell's map.
#pragma once

#include <sinter/particles/polynomial.hpp>

namespace sinter::particles {

/// Whether a condition holds, in every lane if it has lanes.
template <class Condition>
SINTER_POINT bool everywhere(const Condition& condition) {
  if constexpr (is_same<Condition, bool>) {
    return condition;
  } else {
    long long all = -1;
    repeat<sizeof condition / sizeof all>([&](int l) { all &= condition.lane[l]; });
    return all != 0;
  }
}

/// A point, or one in each lane, as one cell sees it.
template <class Geometry>
struct Probe {
  static constexpr int dim = Geometry::dim, faces = Geometry::simplex ? dim + 1 : 2 * dim;
  using T = typename Geometry::Number;
  using Point = Vec<T, dim>;

  /// Where in the cell `map` was taken, and the point's coordinates by the tangent there.
  Point base, at;
  Map<Geometry> map;

  SINTER_POINT void start(const MeshData& mesh, int cell, const Point& from) {
    base = from;
    map = Map<Geometry>(mesh, cell, base);
  }
  SINTER_POINT void start(const MeshData& mesh, int cell) {
    start(mesh, cell, generate<dim>([](int) { return Geometry::simplex ? 1.0 / (dim + 1) : 0.0; }));
  }

  /// The outward normal of a face of the reference cell.
  SINTER_POINT static Vec<double, dim> normal(int face) {
    return generate<dim>([&](int d) {
      if (Geometry::simplex) return face == dim ? 1.0 : (face == d ? -1.0 : 0.0);
      return face == 2 * d ? -1.0 : (face == 2 * d + 1 ? 1.0 : 0.0);
    });
  }
  /// How far the point is beyond a face, which must be a constant.
  [[nodiscard]] SINTER_POINT T beyond(int face) const {
    if (!Geometry::simplex) return (face % 2 == 0 ? -at[face / 2] : at[face / 2]) - 1.0;
    return face < dim ? -at[face] : dot(normal(dim), at) - 1.0;
  }

  /// Newton's method, kept to the cell, since outside it the map may fold. Returns whether the point is in the cell.
  /// Unless `thorough`, it stops as soon as the point is much further outside than the last step was long.
  SINTER_POINT auto solve(const MeshData& mesh, int cell, const Point& x, bool thorough) {
    constexpr int most_iterations = 24;
    constexpr bool affine = Geometry::degree == 1 && (Geometry::simplex || dim == 1);
    // The error after a step is about its square.
    constexpr double last_step = 1e-7;
    auto inside = T(1.0) < 0.0;
    SINTER_ROLLED
    for (int iteration = 0; iteration < most_iterations; iteration++) {
      at = base + map.inverse * (x - map.x);
      const Point next = clamped();
      T step = 0.0, outside = beyond(0);
      if (!affine) repeat<dim>([&](int d) { step = larger(sinter::abs(next[d] - base[d]), step); });
      repeat<faces - 1>([&](int f) { outside = larger(beyond(f + 1), outside); });
      const auto converged = step < last_step;
      inside = converged && outside <= mesh.tolerance;
      if (everywhere(thorough ? converged : converged || outside > mesh.tolerance + 4.0 * step)) break;
      start(mesh, cell, next);
    }
    return inside;
  }

 private:
  SINTER_POINT static T larger(const T& a, const T& b) { return select(a > b, a, b); }

  /// Stays just inside the faces, where the map of a collapsed cell can still be inverted.
  [[nodiscard]] SINTER_POINT Point clamped() const {
    constexpr double high = 1 - 1e-9, low = Geometry::simplex ? 1 - high : -high;
    const Point inside = generate<dim>([&](int d) { return larger(at[d], low); });
    if (!Geometry::simplex) return generate<dim>([&](int d) { return select(inside[d] < high, inside[d], high); });
    return inside * (high / larger(dot(normal(dim), inside), high));
  }
};

}  // namespace sinter::particles
