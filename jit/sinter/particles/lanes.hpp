// The step on a CPU. A job is a cell, whose particles share its coefficients and so fill the SIMD lanes.
#pragma once

#include <sinter/kernel/cpu/simd.hpp>
#include <sinter/particles/move.hpp>

namespace sinter::particles {

/// Some particles that follow each other. Lanes past the last repeat it.
template <int lanes>
struct Batch {
  using T = kernel::Simd<lanes>;
  long long first;
  int count;

  SINTER_POINT Batch(long long from, long long end)
      : first(from), count(end - from < lanes ? static_cast<int>(end - from) : lanes) {}

  template <int n>
  [[nodiscard]] SINTER_POINT Vec<T, n> load(const double* from, long long width = n) const {
    return generate<n>(
        [&](int d) { return T::from([&](int l) { return from[(first + (l < count ? l : count - 1)) * width + d]; }); });
  }
  /// Zero in the lanes past the last.
  [[nodiscard]] SINTER_POINT T weights(const double* from, long long width) const {
    const T number = T::from([](int l) { return static_cast<double>(l); });
    return select(number < static_cast<double>(count), load<1>(from, width)[0], 0.0);
  }

  template <int n>
  SINTER_POINT static Vec<double, n> lane(const Vec<T, n>& all, int l) {
    return generate<n>([&](int d) -> double { return all[d].lane[l]; });
  }
  SINTER_POINT static double sum(const T& all) {
    double total = 0;
    repeat<lanes>([&](int l) { total += all.lane[l]; });
    return total;
  }
};

/// Only the particles that leave the cell go on one by one.
template <class Geometry, class Field, class Outside, int lanes>
struct PushInLanes : Move<Geometry, Field, Outside> {
  static constexpr int dim = Geometry::dim;
  using Some = Batch<lanes>;
  using T = typename Some::T;

  SINTER_POINT double operator()(long long index) const {
    const MoveData& data = *this;
    const int where = static_cast<int>(index);
    T energy = 0.0;
    for (long long i = data.starts[where], end = data.starts[where + 1]; i < end; i += lanes) {
      const Some some(i, end);
      Probe<typename Geometry::template With<T>> probe;
      probe.start(data.mesh, where, some.template load<dim>(data.reference));
      Vec<T, 3> v = some.template load<3>(data.velocity);
      energy += some.weights(data.weight, 1) * this->kick(v,
                                                          gradient<typename Field::template With<T>>(
                                                              data.mesh, data.potential, where, probe.base, probe.map),
                                                          probe.map.x);
      for (int l = 0; l < some.count; l++) store(data.velocity, i + l, Some::lane(v, l));
      if (data.drift == 0) continue;

      const Vec<T, dim> from = probe.base, x = some.template load<dim>(data.position);
      const Vec<T, dim> path = generate<dim>([&](int d) { return data.drift * v[d]; }), goal = x + path;
      const auto within_reach = this->is_within_reach(where, path);
      const auto stays = this->stays_in_cell(where, goal, path, within_reach, probe);
      // Those that leave keep their start, in case their paths must be traced.
      const auto new_x = generate<dim>([&](int d) { return select(stays, goal[d], x[d]); });
      const auto new_at = generate<dim>([&](int d) { return select(stays, probe.at[d], from[d]); });
      unsigned leaving = 0;
      for (int l = 0; l < some.count; l++) {
        store(data.position, i + l, Some::lane(new_x, l));
        store(data.reference, i + l, Some::lane(new_at, l));
        leaving |= (stays.lane[l] == 0 ? 1U : 0U) << l;
      }
      for (; leaving != 0; leaving &= leaving - 1) {
        const int l = __builtin_ctz(leaving);
        if (within_reach.lane[l] == 0) {
          this->defer(i + l);
          continue;
        }
        Probe<Geometry> alone;
        alone.start(data.mesh, where, Some::lane(probe.base, l));
        this->walk(i + l, where, Some::lane(goal, l), alone);
      }
    }
    return Some::sum(energy);
  }
};

template <class Field, int lanes>
struct DepositInLanes : DepositData {
  using Some = Batch<lanes>;
  using T = typename Some::T;

  SINTER_POINT double operator()(long long where) const {
    if (starts[where] == starts[where + 1]) return 0;
    T sums[Field::count] = {};
    for (long long i = starts[where], end = starts[where + 1]; i < end; i += lanes) {
      const Some some(i, end);
      typename Field::template With<T>(mesh, where, some.template load<Field::dim>(reference))
          .accumulate(some.weights(values, width), sums);
    }
    repeat<Field::count, Field::unrolled>([&](int m) {
      if (m < Field::size(mesh, where)) modes[Field::first(mesh, where) + m] = Some::sum(sums[m]);
    });
    return 0;
  }
};

}  // namespace sinter::particles
