// The push, and the location of a particle: by walking from its last cell, or else by the tree of boxes.
#pragma once

#include <sinter/particles/probe.hpp>

namespace sinter::particles {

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
    place(i, where, x, probe);
    return energy;
  }

 protected:
  /// Finds the cell of a particle that was last in `where`, and stores all that says where it is.
  SINTER_POINT void place(long long i, int where, Point x, Probe<Geometry>& probe) const {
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
  }

  /// Boris's method.
  template <class T>
  SINTER_POINT T kick(Vec<T, 3>& v, const Vec<T, dim>& slope) const {
    repeat<dim>([&](int d) { v[d] -= half_kick * slope[d]; });
    const T energy = 0.5 * dot(v, v);
    const Vec<T, 3> t{turn[0], turn[1], turn[2]};
    if (turn_scale != 0) v = v + cross(v + cross(v, t), t * turn_scale);
    repeat<dim>([&](int d) { v[d] -= half_kick * slope[d]; });
    return energy;
  }

 private:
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
