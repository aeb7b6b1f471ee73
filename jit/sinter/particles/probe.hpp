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
  using Reference = Outline<Geometry::shapes>;
  static constexpr int dim = Geometry::dim, faces = Reference::faces;
  static constexpr bool affine =
      Geometry::parallel || (Geometry::degree == 1 && ((Geometry::shapes & ~Shapes::simplex) == 0 || dim == 1));
  /// Whether every such cell is. The faces of a hexahedron need not be flat.
  static constexpr bool convex = affine || dim == 1 || (Geometry::degree == 1 && dim == 2);
  /// See `find`.
  static constexpr int attempts = affine ? 1 : 2 + faces;
  using T = typename Geometry::Number;
  using Point = Vec<T, dim>;

  Reference outline;
  /// Where in the cell `map` was taken, and the point's coordinates by the tangent there.
  Point base, at;
  Map<Geometry> map;

  SINTER_POINT void start(const MeshData& mesh, int cell, const Point& from) {
    outline = Reference::of(mesh, cell);
    base = from;
    map = Map<Geometry>(mesh, cell, base);
  }
  SINTER_POINT void aim(const Point& x) { at = base + map.inverse * (x - map.x); }

  using Condition = decltype(T(1.0) < 0.0);
  /// The outcome of a step of Newton's method. Unless that has `ended`, the next step starts from `next`.
  struct Step {
    Point next;
    Condition inside;
    bool ended;
  };
  static constexpr int most_steps = 24;

  /// Newton's method is kept to the cell, since outside it the map may fold. Unless `thorough`, it ends as soon as the
  /// point is much further outside than the step is long.
  SINTER_POINT Step step(const MeshData& mesh, const Point& x, bool thorough) {
    aim(x);
    const Point next = outline.clamped(at);
    T length = 0.0;
    if (!affine) repeat<dim>([&](int d) { length = kernel::larger(sinter::abs(next[d] - base[d]), length); });
    const T past = outline.outside(at);
    const Condition converged = length < last_step;
    return {next, converged && past <= mesh.tolerance,
            everywhere(thorough ? converged : converged || past > mesh.tolerance + 4.0 * length)};
  }

  /// Takes such steps to their end. Returns whether the point is in the cell.
  SINTER_POINT Condition solve(const MeshData& mesh, int cell, const Point& x, bool thorough) {
    SINTER_ROLLED
    for (int steps = 1;; steps++) {
      const Step last = step(mesh, x, thorough);
      if (last.ended || steps == most_steps) return last.inside;
      start(mesh, cell, last.next);
    }
  }

  /// Newton's method that may leave the cell, and so may not end in it. Returns whether it converged.
  SINTER_POINT bool solve_freely(const MeshData& mesh, int cell, const Point& x) {
    constexpr int most_iterations = 12;
    SINTER_ROLLED
    for (int iteration = 0; iteration < most_iterations; iteration++) {
      aim(x);
      if (affine || dot(at - base, at - base) < last_step * last_step) return true;
      start(mesh, cell, at);
    }
    return false;
  }

  /// Looks for a point from scratch. Returns whether it is in the cell, or outside by no more than `slack`. In a cell
  /// that is thin and curved the first attempt can fail. The others go freely, from the centre and from each face.
  SINTER_POINT bool find(const MeshData& mesh, int cell, const Point& x, int attempt, double slack) {
    outline = Reference::of(mesh, cell);
    if (attempt >= 2 + outline.face_count()) return false;
    const Point centre = outline.centre();
    start(mesh, cell, attempt < 2 ? centre : 0.1 * centre + 0.9 * outline.onto(centre, attempt - 2));
    if (attempt == 0) {
      if (solve(mesh, cell, x, true)) return true;
      if (!(outline.outside(at) <= slack)) return false;
    }
    return solve_freely(mesh, cell, x) && outline.outside(at) <= slack;
  }

 private:
  /// The error after a step of Newton's method is about its square.
  static constexpr double last_step = 1e-7;
};

}  // namespace sinter::particles
