// New particles on a wall, as a Maxwellian gas behind it would send them.
#pragma once

#include <sinter/particles/dice.hpp>
#include <sinter/particles/polynomial.hpp>

namespace sinter::particles {

/// For each new particle. Its goal is where it has come to by the end of the step.
template <class Geometry>
struct Emit : EmitData {
  static constexpr int dim = Geometry::dim;
  using Point = Vec<double, dim>;

  SINTER_POINT double operator()(long long index) const {
    constexpr int most_tries = 100;
    const long long i = first + index;
    const Face& on = faces[face[index]];
    Dice dice(id[i], 0);
    Point normal{};
    // A place is as likely as the area around it is large.
    for (int tries = 0; tries < most_tries; tries++) {
      double s = dice.uniform(), t = dice.uniform();
      if (on.is_triangle != 0 && s + t > 1) s = 1 - s, t = 1 - t;
      const Point at = load<dim>(on.origin, 0) + s * load<dim>(on.first, 0) + t * load<dim>(on.second, 0);
      const Map<Geometry> map(mesh, cell[i], at);
      normal = transpose(map.inverse) * load<dim>(on.normal, 0);
      store(reference, i, at);
      store(position, i, map.x);
      if (dice.uniform() * on.most <= sinter::abs(map.determinant) * sinter::sqrt(dot(normal, normal))) break;
    }
    const Vec<double, 3> inward =
        generate<3>([&](int d) { return d < dim ? normal[d] : 0.0; }) / sinter::sqrt(dot(normal, normal));
    Vec<double, 3> v = thermal_speed * dice.normals();
    v = v + (normal_speed(dice.uniform()) - dot(v, inward)) * inward;
    const double age = step * dice.uniform();
    store(velocity, i, v);
    store(goals, i, load<dim>(position, i) + generate<dim>([&](int d) { return age * v[d]; }));
    weight[i] = each_weight;
    return 0;
  }

 private:
  /// Fast particles reach a wall more often, so the flux has the Maxwellian times the speed. This is the speed that a
  /// share of it exceeds.
  [[nodiscard]] SINTER_POINT double normal_speed(double share) const {
    if (thermal_speed == 0) return drift;
    if (drift == 0) return thermal_speed * sinter::sqrt(-2 * sinter::log(share));
    constexpr double root_of_half = 0.7071067811865476, root_of_half_pi = 1.2533141373155003, tail = 9;
    const double mean = drift / thermal_speed;
    const auto flux_above = [&](double z) {
      return sinter::exp(-z * z / 2) + mean * root_of_half_pi * SINTER_LIBM(erfc)(z * root_of_half);
    };
    const double wanted = share * flux_above(-mean);
    double low = sinter::max(-mean, -tail), high = sinter::max(-mean, 0.0) + tail;
    for (int halving = 0; halving < 32; halving++) {
      const double middle = (low + high) / 2;
      (flux_above(middle) > wanted ? low : high) = middle;
    }
    return drift + thermal_speed * (low + high) / 2;
  }
};

}  // namespace sinter::particles
