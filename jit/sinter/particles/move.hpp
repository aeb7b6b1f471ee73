// The push, for the common step: one that cannot meet a wall and that ends on this rank. Only the end of such a step
// has to be located. Every other step is left to trace.hpp.
#pragma once

#include <sinter/particles/probe.hpp>

namespace sinter::particles {

/// Fields from outside that vary in space have `at(variables, numbers, fields)`, which sets the electric field and then
/// the magnetic one.
struct Uniform {};

/// For each particle.
template <class Geometry, class Field, class Outside = Uniform>
struct Move : MoveData {
  static constexpr int dim = Geometry::dim, faces = Probe<Geometry>::faces, most_hops = 64;
  using Point = Vec<double, dim>;

  /// Returns the particle's kinetic energy for unit mass, in the middle of the kick.
  SINTER_POINT double operator()(long long i) const {
    const int where = cell[i];
    Probe<Geometry> probe;
    probe.start(mesh, where, load<dim>(reference, i));
    Vec<double, 3> v = load<3>(velocity, i);
    const double energy =
        weight[i] * kick(v, gradient<Field>(mesh, potential, where, probe.base, probe.map), probe.map.x);
    store(velocity, i, v);
    if (drift == 0) return energy;

    const Point path = generate<dim>([&](int d) { return drift * v[d]; }), goal = load<dim>(position, i) + path;
    if (is_within_reach(where, path)) {
      walk(i, where, goal, probe);
    } else if (stays_in_cell(where, goal, path, false, probe)) {
      store(position, i, goal);
      store(reference, i, probe.at);
    } else {
      defer(i);
    }
    return energy;
  }

 protected:
  /// Boris's method.
  template <class T>
  SINTER_POINT T kick(Vec<T, 3>& v, const Vec<T, dim>& slope, [[maybe_unused]] const Vec<T, dim>& x) const {
    Vec<T, 3> gain{pull[0], pull[1], pull[2]}, t{turn[0], turn[1], turn[2]};
    T scale = turn_scale;
    repeat<dim>([&](int d) { gain[d] -= half_kick * slope[d]; });
    if constexpr (!is_same<Outside, Uniform>) {
      T fields[6];
      Outside::at(generate<4>([&](int d) { return d < dim ? x[d] : T(d == 3 ? time : 0.0); }).entry, numbers, fields);
      repeat<3>([&](int d) {
        gain[d] += half_kick * fields[d];
        t[d] += half_kick * fields[3 + d];
      });
      scale = 2.0 / (1.0 + dot(t, t));
    }
    v = v + gain;
    const T energy = 0.5 * dot(v, v);
    if (!is_same<Outside, Uniform> || turn_scale != 0) v = v + cross(v + cross(v, t), t * scale);
    v = v + gain;
    return energy;
  }

  /// Whether a path from this cell is too short to leave the mesh and come back into it.
  template <class T>
  [[nodiscard]] SINTER_POINT auto is_within_reach(int where, const Vec<T, dim>& path) const {
    constexpr double unbounded = 1e300;
    return dot(path, path) < (mesh.squared_reach != nullptr ? target::read(mesh.squared_reach + where) : unbounded);
  }

  /// Moves the probe from the start of a path to its goal. Returns whether the goal is in the cell and, unless the
  /// path is `within_reach`, all of the path too.
  template <class Shape, class Condition>
  SINTER_POINT Condition stays_in_cell(int where, const typename Shape::Point& goal, const typename Shape::Point& path,
                                       const Condition& within_reach, Probe<Shape>& probe) const {
    // In reference coordinates the path is a curve. It keeps to the hull of its ends and of these points on their
    // tangents, which has room to spare: those of a cubic would be at a third.
    const auto holds = [&](const typename Shape::Point& end, double towards) {
      return probe.outline.outside(end + towards * (probe.map.inverse * path)) <= mesh.tolerance;
    };
    const bool end_decides = Probe<Shape>::convex || everywhere(within_reach);
    const Condition starts_inside = end_decides ? within_reach : holds(probe.base, 0.5);
    const Condition ends_inside = probe.solve(mesh, where, goal, false);
    if (end_decides) return ends_inside;
    return ends_inside && (within_reach || (starts_inside && holds(probe.at, -0.5)));
  }

  /// Looks for the goal from cell to cell. Newton's steps and the hops share one loop, so that on a GPU the particles
  /// that hop do not wait for those that iterate.
  SINTER_POINT void walk(long long i, int where, Point goal, Probe<Geometry>& probe) const {
    SINTER_ROLLED
    for (int hops = 0, steps = 0, previous = -1; where >= 0;) {
      // A hop that proves wrong only leaves the particle to be traced, so a small margin will do.
      const auto step = probe.step(mesh, goal, 0.75);
      if (step.inside) break;
      const bool hopping = step.ended || ++steps == probe.most_steps;
      if (hopping) {
        steps = 0;
        where = ++hops < most_hops ? hop(where, previous, goal, probe) : Behind::nothing;
      }
      if (where >= 0)
        probe.start(mesh, where, hopping ? Outline<Geometry::shapes>::of(mesh, where).centre() : step.next);
    }
    if (where < 0) return defer(i);
    cell[i] = where;
    store(position, i, goal);
    store(reference, i, probe.at);
  }

  /// Returns the cell behind the face that the goal is furthest beyond, unless that leads back to the `previous` one.
  /// It is negative if this rank has none there.
  SINTER_POINT int hop(int where, int& previous, Point& goal, const Probe<Geometry>& probe) const {
    int next = Behind::nothing;
    double furthest = mesh.tolerance;
    repeat<faces>([&](int f) {
      const double past = probe.outline.beyond(probe.at, f);
      if (!(past > furthest)) return;
      const int behind = target::read(mesh.behind + static_cast<long long>(where) * faces + f);
      if (behind < 0 || behind != previous) furthest = past, next = behind;
    });
    previous = where;
    if (next > Behind::first_link) return next;
    const int link = Behind::first_link - next;
    goal = goal + load<dim>(mesh.shifts, link);
    // A particle may cross a narrow periodic mesh several times.
    previous = -1;
    return mesh.link_cells[link];
  }

  /// The particle stays where it was, with its new velocity.
  SINTER_POINT void defer(long long i) const {
    deferred[target::increment(counters + Counter::deferred)] = static_cast<int>(i);
  }
};

}  // namespace sinter::particles
