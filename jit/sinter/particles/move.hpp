// The push, and the location of a particle: by walking from its last cell, or else by the tree of boxes.
#pragma once

#include <sinter/particles/polynomial.hpp>

namespace sinter::particles {

/// A point, as one cell sees it.
template <class Geometry>
struct Probe {
  static constexpr int dim = Geometry::dim, faces = Geometry::simplex ? dim + 1 : 2 * dim;
  using Point = Vec<double, dim>;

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
  SINTER_POINT static Point normal(int face) {
    return generate<dim>([&](int d) {
      if (Geometry::simplex) return face == dim ? 1.0 : (face == d ? -1.0 : 0.0);
      return face == 2 * d ? -1.0 : (face == 2 * d + 1 ? 1.0 : 0.0);
    });
  }
  /// How far the point is beyond a face, which must be a constant.
  [[nodiscard]] SINTER_POINT double beyond(int face) const {
    if (!Geometry::simplex) return (face % 2 == 0 ? -at[face / 2] : at[face / 2]) - 1;
    return face < dim ? -at[face] : dot(normal(dim), at) - 1;
  }

  /// Newton's method, kept to the cell, since outside it the map may fold. Returns whether the point is in the cell.
  /// Unless `thorough`, it stops as soon as the point is much further outside than the last step was long.
  SINTER_POINT bool solve(const MeshData& mesh, int cell, const Point& x, bool thorough) {
    constexpr int most_iterations = 24;
    // The error after a step is about its square.
    constexpr double last_step = 1e-7;
    SINTER_ROLLED
    for (int iteration = 0; iteration < most_iterations; iteration++) {
      at = base + map.inverse * (x - map.x);
      const Point next = clamped();
      double step = 0, outside = beyond(0);
      repeat<dim>([&](int d) { step = larger(sinter::abs(next[d] - base[d]), step); });
      repeat<faces - 1>([&](int f) { outside = larger(beyond(f + 1), outside); });
      if (step < last_step || (Geometry::degree == 1 && (Geometry::simplex || dim == 1)))
        return outside <= mesh.tolerance;
      if (!thorough && outside > mesh.tolerance + 4 * step) break;
      start(mesh, cell, next);
    }
    return false;
  }

 private:
  SINTER_POINT static double larger(double a, double b) { return a > b ? a : b; }

  /// Stays just inside the faces, where the map of a collapsed cell can still be inverted.
  [[nodiscard]] SINTER_POINT Point clamped() const {
    constexpr double high = 1 - 1e-9, low = Geometry::simplex ? 1 - high : -high;
    const Point inside = generate<dim>([&](int d) { return larger(at[d], low); });
    if (!Geometry::simplex) return generate<dim>([&](int d) { return inside[d] < high ? inside[d] : high; });
    return inside * (high / larger(dot(normal(dim), inside), high));
  }
};

/// With no Field, it only locates.
template <class Geometry, class Field = void>
struct Move : MoveData {
  static constexpr int dim = Geometry::dim, faces = Probe<Geometry>::faces, most_hops = 64;
  using Point = Vec<double, dim>;

  /// Returns the particle's kinetic energy for unit mass, in the middle of the kick.
  SINTER_POINT double operator()(long long index) const {
    const long long i = first + index;
    int where = cell[i];
    Point x = load<dim>(position, i);
    Probe<Geometry> probe;
    double energy = 0;
    if constexpr (is_same<Field, void>) {
      if (where >= 0) probe.start(mesh, where);
    } else {
      probe.start(mesh, where, load<dim>(reference, i));
      Vec<double, 3> v = load<3>(velocity, i);
      energy = weight[i] * kick(v, gradient<Field>(potential, where, probe.base, probe.map));
      store(velocity, i, v);
      if (drift == 0) return energy;
      repeat<dim>([&](int d) { x[d] += drift * v[d]; });
    }
    if (where >= 0) where = walk(i, where, x, probe);
    if (where <= Away::stray && where % 2 == 0) where = search(x, probe, where);

    cell[i] = where;
    store(position, i, x);
    if (where >= 0) {
      store(reference, i, probe.at);
    } else if (where == Away::gone) {
      target::increment(counters + 1);
    } else {
      leavers[target::increment(counters)] = static_cast<int>(i);
    }
    return energy;
  }

 private:
  /// Boris's method.
  SINTER_POINT double kick(Vec<double, 3>& v, const Point& slope) const {
    repeat<dim>([&](int d) { v[d] -= half_kick * slope[d]; });
    const double energy = dot(v, v) / 2;
    const Vec<double, 3> t{turn[0], turn[1], turn[2]};
    if (dot(t, t) > 0) v = v + cross(v + cross(v, t), t * (2 / (1 + dot(t, t))));
    repeat<dim>([&](int d) { v[d] -= half_kick * slope[d]; });
    return energy;
  }

  /// Returns the cell, or what became of the particle.
  SINTER_POINT int walk(long long i, int where, Point& x, Probe<Geometry>& probe) const {
    int previous = -1;
    bool thorough = false;
    SINTER_ROLLED
    for (int hop = 0; hop < most_hops; hop++) {
      if (probe.solve(mesh, where, x, thorough)) return where;
      // At a re-entrant corner, a point that is beyond a wall may be in the next cell; so other faces come first.
      int door = -1, wall = -1, next = 0, kind = Behind::nothing;
      double past_door = mesh.tolerance, past_wall = mesh.tolerance;
      repeat<faces>([&](int f) {
        const double past = probe.beyond(f);
        if (!(past > mesh.tolerance)) return;
        const int behind = target::read(mesh.behind + static_cast<long long>(where) * faces + f);
        if (behind < 0 && behind > Behind::first_link) {
          if (past > past_wall) past_wall = past, wall = f, kind = behind;
        } else if (past > past_door && behind != previous) {
          past_door = past, door = f, next = behind;
        }
      });
      if (door >= 0 && (wall < 0 || hop < patience)) {
        if (next < 0) {
          const int link = Behind::first_link - next;
          x = x + load<dim>(mesh.shifts, link);
          next = mesh.link_cells[link];
          if (next < 0) return Away::linked - 2 * link;
          // A particle may cross a narrow periodic mesh several times.
          where = -1;
        }
        previous = where;
        where = next;
      } else if (!thorough) {
        // A wrong door costs a detour, but a wrong wall would be a wrong answer.
        thorough = true;
        continue;
      } else if (kind == Behind::reflector) {
        reflect(i, where, wall, x, probe);
        previous = -1;
      } else {
        return kind == Behind::absorber ? Away::gone : Away::stray;
      }
      thorough = false;
      probe.start(mesh, where);
    }
    return Away::stray;
  }

  /// Mirrors the particle in the wall's tangent plane.
  SINTER_POINT void reflect(long long i, int where, int wall, Point& x, Probe<Geometry>& probe) const {
    const Point outward = Probe<Geometry>::normal(wall);
    const double gap = (Geometry::simplex && wall < dim ? 0 : 1) - dot(outward, probe.base);
    probe.start(mesh, where, probe.base + outward * (gap / dot(outward, outward)));
    const Point normal = transpose(probe.map.inverse) * outward, twice = normal * (2 / dot(normal, normal));
    x = x - twice * dot(normal, x - probe.map.x);
    if (velocity == nullptr) return;
    double speed = 0;
    repeat<dim>([&](int d) { speed += velocity[3 * i + d] * normal[d]; });
    if (speed > 0) repeat<dim>([&](int d) { velocity[3 * i + d] -= speed * twice[d]; });
  }

  /// The first cell that holds the point, or else `otherwise`.
  SINTER_POINT int search(const Point& x, Probe<Geometry>& probe, int otherwise) const {
    long long node = 1;
    while (true) {
      const double* box = mesh.boxes + node * 2 * dim;
      bool within = true;
      repeat<dim>([&](int d) { within = within && x[d] >= box[d] && x[d] <= box[dim + d]; });
      if (within && node < mesh.leaves) {
        node *= 2;
        continue;
      }
      if (within) {
        const int candidate = static_cast<int>(node - mesh.leaves);
        probe.start(mesh, candidate);
        if (probe.solve(mesh, candidate, x, true)) return candidate;
      }
      while (node % 2 == 1) node /= 2;
      if (node++ == 0) return otherwise;
    }
  }
};

}  // namespace sinter::particles
