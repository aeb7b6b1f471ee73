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

  /// Newton's method is kept to the cell, since outside it the map may fold. It ends early once the point is outside
  /// by `margin` times the length of the step.
  SINTER_POINT Step step(const MeshData& mesh, const Point& x, double margin) {
    aim(x);
    const Point next = outline.clamped(at);
    T length = 0.0;
    if (!affine) repeat<dim>([&](int d) { length = kernel::larger(sinter::abs(next[d] - base[d]), length); });
    const T past = outline.outside(at);
    const Condition converged = length < last_step;
    return {next, converged && past <= mesh.tolerance,
            everywhere(converged || past > mesh.tolerance + margin * length)};
  }

  /// Takes such steps to their end. Returns whether the point is in the cell. Unless `thorough`, it gives up on one
  /// that is well outside.
  SINTER_POINT Condition solve(const MeshData& mesh, int cell, const Point& x, bool thorough) {
    auto inside = T(1.0) < 0.0;
    SINTER_ROLLED
    for (int steps = 0; steps < most_steps; steps++) {
      const Step last = step(mesh, x, thorough ? 1e300 : 4);
      inside = last.inside;
      if (last.ended) break;
      start(mesh, cell, last.next);
    }
    return inside;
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
