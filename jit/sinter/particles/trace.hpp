// Follows a particle along its straight path, through each face that it crosses and off each mirror that it meets.
// A particle that has no cell to start from is looked up in the tree of boxes.
//
// A particle crosses a face only when it is slightly beyond it, by less than the mesh's tolerance. So rounding cannot
// pass it to and fro between two cells, and a path through an edge or a vertex needs no special case.
#pragma once

#include <sinter/particles/probe.hpp>

namespace sinter::particles {

/// For each particle.
template <class Geometry>
struct Trace : TraceData {
  using Cell = Probe<Geometry>;
  static constexpr int dim = Geometry::dim, faces = Cell::faces;
  using Point = Vec<double, dim>;

  SINTER_POINT double operator()(long long index) const {
    const long long i = listed != nullptr ? listed[index] : first + index;
    int where = cell[i];
    Point x = load<dim>(position, i), goal = x;
    Cell probe;
    if (where >= 0) {
      goal = goals != nullptr ? load<dim>(goals, i)
                              : x + generate<dim>([&](int d) { return drift * velocity[3 * i + d]; });
      where = follow(i, where, x, goal, probe);
    }
    if (Away::is_stray(where)) {
      x = goal;
      where = search(x, probe, where);
    }

    cell[i] = where < 0 && !Away::leaves(where) ? Away::gone : where;
    store(position, i, x);
    // The host keeps notes of its own in a stray's reference coordinates.
    if (!Away::is_stray(where)) store(reference, i, where >= 0 ? probe.at : goal);
    if (Away::leaves(where)) {
      leavers[target::increment(counters + Counter::leavers)] = static_cast<int>(i);
    } else if (where < 0) {
      target::increment(counters + (where == Away::gone ? Counter::absorbed : Counter::lost));
    }
    return 0;
  }

 private:
  /// Moves x to the goal, which seams shift and mirrors reflect. Returns the cell, or what became of the particle.
  SINTER_POINT int follow(long long i, int where, Point& x, Point& goal, Cell& probe) const {
    // Far more than any path that is not refused for its length takes. It only keeps a device from hanging.
    constexpr int most_stretches = 1 << 28;
    if (!(dot(goal - x, goal - x) <= mesh.longest_path * mesh.longest_path)) {
      const bool finite = dot(goal, 0.0 * goal) == 0;
      return finite && mesh.has_walls != 0 ? Away::lost : Away::stray;
    }
    // The reference coordinates of a particle from another rank hold its goal.
    bool entering = goals == reference;
    if (!entering) {
      probe.start(mesh, where, load<dim>(reference, i));
      probe.at = probe.base;
    }
    auto dice = static_cast<unsigned>(round);
    SINTER_ROLLED
    for (int stretch = 0, crossings = 0; stretch < most_stretches; stretch++) {
      if (entering && !enter(where, x, probe)) break;
      entering = false;
      const Point path = goal - x;
      const double share = advance(where, x, goal, probe);
      if (share == 0) break;
      dice = dice * 1664525U + 1013904223U;
      const int face = face_reached(where, path, share == 1, dice >> 16U, probe);
      if (face < 0) {
        if (share == 1) return where;
        continue;
      }

      const int behind = behind_face(where, face);
      if (behind == Behind::reflector) {
        reflect(i, where, face, x, goal, probe);
        continue;
      }
      if (behind == Behind::absorber) {
        target::add(collected + mesh.collectors[static_cast<long long>(where) * faces + face],
                    weight != nullptr ? weight[i] : 1.0);
        return Away::gone;
      }
      if (behind == Behind::nothing || (mesh.has_walls == 0 && ++crossings > patience)) return Away::stray;
      where = behind;
      entering = true;
      if (behind >= 0) continue;
      const int link = Behind::first_link - behind;
      x = x + load<dim>(mesh.shifts, link);
      goal = goal + load<dim>(mesh.shifts, link);
      where = mesh.link_cells[link];
      if (where < 0) return Away::by_link(link);
    }
    return mesh.has_walls != 0 ? Away::lost : Away::stray;
  }

  [[nodiscard]] SINTER_POINT int behind_face(int where, int face) const {
    return target::read(mesh.behind + static_cast<long long>(where) * faces + face);
  }

  /// Finds the reference coordinates of a point that is on the cell's boundary.
  SINTER_POINT bool enter(int where, const Point& x, Cell& probe) const {
    // The point is a margin beyond the last cell's face, and that cell may be far larger than this one.
    constexpr double slack = 1e-3;
    SINTER_ROLLED
    for (int attempt = 0; attempt < Cell::attempts; attempt++) {
      if (probe.find(mesh, where, x, attempt, slack) || Cell::affine) return true;
    }
    return false;
  }

  /// Moves x towards the goal by one stretch that does not pass a face. Returns the share of the way that it went, or
  /// zero if the cell's map could not be inverted.
  SINTER_POINT double advance(int where, Point& x, const Point& goal, Cell& probe) const {
    // In a cell that is not affine, the path is a curve. A stretch is short enough for a cubic to describe it.
    const auto outline = probe.outline;
    const double stride = outline.width() / (1 + Geometry::degree), largest_bend = outline.width() / 8;
    constexpr int most_trials = 100;
    const double margin = mesh.tolerance / 2;
    const Point path = goal - x, from = probe.at, tangent = probe.map.inverse * path;

    // The stretch aims to end a margin beyond a face, or a margin further if the particle has reached that face.
    double share = 1;
    Vec<double, faces> level;
    repeat<faces>([&](int f) {
      const double past = outline.beyond(from, f), rise = dot(outline.normal(f), tangent);
      level[f] = margin + (past < margin / 2 ? 0 : past);
      if (share * rise > level[f] - past) share = (level[f] - past) / rise;
    });
    const double length = sinter::sqrt(dot(tangent, tangent));
    if (!Cell::affine && share * length > stride) share = stride / length;

    SINTER_ROLLED
    for (int trial = 0; trial < most_trials; trial++) {
      const Point end = share == 1 ? goal : x + share * path;
      const bool solved = probe.solve_freely(mesh, where, end);
      const Point bend = probe.at - from - share * tangent, last_tangent = probe.map.inverse * path;
      double shorter = share;
      if (!solved || dot(bend, bend) > largest_bend * largest_bend) {
        shorter = share / 2;
        probe.start(mesh, where, from);
      } else if (!Cell::affine) {
        repeat<faces>([&](int f) {
          const double over = outline.beyond(probe.at, f) - level[f],
                       rise = share * dot(outline.normal(f), last_tangent);
          if (over > margin && rise > over) {
            // Newton's method leads back to the face.
            shorter = sinter::min(shorter, share * (1 - over / rise));
          } else if (over > margin || over - rise / 3 > margin) {
            // The cubic may have left the cell on the way.
            shorter = sinter::min(shorter, share / 2);
          }
        });
      }
      if (shorter == share) {
        x = end;
        return share;
      }
      share = shorter;
    }
    return 0;
  }

  /// A face that the particle has reached on its way out of the cell, or -1. At an edge, a wall comes first. The
  /// choice among other faces is random, since any fixed one can lead round a vertex for ever.
  [[nodiscard]] SINTER_POINT int face_reached(int where, const Point& path, bool at_goal, unsigned dice,
                                              const Cell& probe) const {
    const Point tangent = probe.map.inverse * path;
    int face = -1, best = -1;
    repeat<faces>([&](int f) {
      const bool reached = probe.outline.beyond(probe.at, f) >= mesh.tolerance * (at_goal ? 1 : 0.25);
      if (!reached || !(dot(probe.outline.normal(f), tangent) > 0)) return;
      const int behind = behind_face(where, f);
      const bool is_wall = behind == Behind::reflector || behind == Behind::absorber;
      const int priority = is_wall ? faces : static_cast<int>((dice + f) % faces);
      if (priority > best) best = priority, face = f;
    });
    return face;
  }

  /// Mirrors the particle and the rest of its path in the wall's tangent plane, where it meets the wall.
  SINTER_POINT void reflect(long long i, int where, int wall, Point& x, Point& goal, Cell& probe) const {
    probe.start(mesh, where, probe.outline.onto(probe.at, wall));
    const Point normal = transpose(probe.map.inverse) * probe.outline.normal(wall),
                twice = normal * (2 / dot(normal, normal));
    x = x - twice * dot(normal, x - probe.map.x);
    goal = goal - twice * dot(normal, goal - probe.map.x);
    probe.aim(x);
    if (velocity == nullptr) return;
    double speed = 0;
    repeat<dim>([&](int d) { speed += velocity[3 * i + d] * normal[d]; });
    // A step back in time meets a wall that the velocity points away from.
    if ((speed > 0) == (drift >= 0)) repeat<dim>([&](int d) { velocity[3 * i + d] -= speed * twice[d]; });
  }

  /// The first cell that holds the point, or else `otherwise`.
  SINTER_POINT int search(const Point& x, Cell& probe, int otherwise) const {
    const Point offset = generate<dim>([&](int d) { return x[d] - mesh.origin[d]; });
    SINTER_ROLLED
    for (int attempt = 0; attempt < Cell::attempts; attempt++) {
      for (long long node = 1; node > 0;) {
        const float* box = mesh.boxes + node * 2 * dim;
        bool within = true;
        repeat<dim>([&](int d) { within = within && offset[d] >= box[d] && offset[d] <= box[dim + d]; });
        if (within && node < mesh.leaves) {
          node *= 2;
          continue;
        }
        const int candidate = static_cast<int>(node - mesh.leaves);
        if (within && probe.find(mesh, candidate, x, attempt, mesh.tolerance)) return candidate;
        while (node % 2 == 1) node /= 2;
        if (node > 0) node++;
      }
    }
    return otherwise;
  }
};

}  // namespace sinter::particles
