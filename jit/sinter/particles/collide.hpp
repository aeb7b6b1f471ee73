// Monte Carlo collisions with a gas, by the method of null collisions. Free flights are drawn one after another, so a
// particle may collide several times in a step.
#pragma once

#include <sinter/particles/dice.hpp>
#include <sinter/particles/polynomial.hpp>

namespace sinter::particles {

struct Collide : CollideData {
  using Velocity = Vec<double, 3>;

  SINTER_POINT double operator()(long long i) const {
    if (gives_birth != 0) {
      give_birth(i);
      return 0;
    }
    Dice dice(own.id[i], key);
    Velocity v = load<3>(own.velocity, i);
    double bound = most_frequent(v);
    const double first = dice.uniform();
    // Most particles are done here, with no logarithm.
    if (first > bound * step) return 0;
    for (double left = step + sinter::log1p(-first) / bound; left > 0; left += sinter::log(dice.uniform()) / bound) {
      const Velocity atom = thermal_speed * dice.normals(), relative = v - atom;
      const double square = dot(relative, relative);
      const Process* process = choose(square, dice.uniform() * bound / sinter::sqrt(square));
      if (process == nullptr) continue;
      target::increment(counters + Counter::collisions);
      // Two electrons share what an ionisation leaves.
      const bool ionizes = process->kind == Process::Kind::ionizing;
      const double speed = sinter::sqrt((square - process->threshold) * (ionizes ? 0.5 : 1));
      const Velocity after = process->kind == Process::Kind::backward ? -1.0 * relative : speed * dice.direction();
      v = v + gas_share * (after - relative);
      store(own.velocity, i, v);
      if (ionizes) {
        parents[target::increment(counters + Counter::births)] = static_cast<int>(i);
        break;
      }
      bound = most_frequent(v);
    }
    return 0;
  }

 private:
  /// A bound on the frequency of collisions, with any atom that is likely ever to be drawn.
  [[nodiscard]] SINTER_POINT double most_frequent(const Velocity& v) const {
    const double speed = sinter::sqrt(dot(v, v)) + 7 * thermal_speed;
    return sinter::min(greatest * speed, sinter::max(top_frequency, last * speed));
  }

  /// The first process with which the sum of the cross sections reaches a level, or null.
  [[nodiscard]] SINTER_POINT const Process* choose(double energy, double level) const {
    for (const Process* process = processes; process < processes + process_count; process++) {
      if (energy <= process->threshold) continue;
      level -= cross_section(*process, energy);
      if (level < 0) return process;
    }
    return nullptr;
  }

  /// It is linear between the rows, and level beyond them.
  [[nodiscard]] SINTER_POINT double cross_section(const Process& process, double energy) const {
    long long low = process.first, high = process.end - 1;
    if (energy <= table[2 * low]) return table[2 * low + 1];
    if (energy >= table[2 * high]) return table[2 * high + 1];
    while (high - low > 1) {
      const long long middle = (low + high) / 2;
      (table[2 * middle] <= energy ? low : high) = middle;
    }
    const double share = (energy - table[2 * low]) / (table[2 * high] - table[2 * low]);
    return table[2 * low + 1] + share * (table[2 * high + 1] - table[2 * low + 1]);
  }

  SINTER_POINT void give_birth(long long index) const {
    const long long parent = parents[index], id = new_id(own.id[parent], key);
    Dice dice(id, key);
    const Velocity v = load<3>(own.velocity, parent);
    add_at(parent, own, index, id, sinter::sqrt(dot(v, v)) * dice.direction());
    add_at(parent, ions, index, id, thermal_speed * dice.normals());
  }

  SINTER_POINT void add_at(long long parent, const Set& set, long long index, long long id, const Velocity& v) const {
    const long long i = set.first + index;
    set.id[i] = id;
    set.cell[i] = own.cell[parent];
    set.weight[i] = own.weight[parent];
    store(set.velocity, i, v);
    for (long long d = 0; d < dim; d++) {
      set.position[i * dim + d] = own.position[parent * dim + d];
      set.reference[i * dim + d] = own.reference[parent * dim + d];
    }
  }
};

}  // namespace sinter::particles
