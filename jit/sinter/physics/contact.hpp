// Contact of faces with a rigid obstacle, with Coulomb's friction, by the method of augmented Lagrangians.
#pragma once

#include <sinter/point/physics.hpp>

namespace sinter::physics {

/// A half-space, or what lies within a radius of a point or of an axis.
struct Obstacle {
  Vec<double, 3> center{};
  /// Of unit length: out of a half-space, or along a cylinder. It is zero for a sphere.
  Vec<double, 3> direction{};
  /// Zero for a half-space.
  double radius = 0;
  double friction = 0;
};

struct ContactCoefficient {
  /// 1, or 2 pi x on a body of revolution, where `hoop` is 1 / x. The obstacle has moved by three from `motion` on.
  static constexpr int weight = 0, hoop = 1, penalty = 2, motion = 3, count = 6;
};

/// The multiplier of the pressure and that of the friction; the displacement relative to the obstacle when the step
/// began; and, for output, the pressure on the deformed face.
struct ContactHistory {
  static constexpr int pressure = 0, friction = 1, start = 4, true_pressure = 7, count = 8;
};

/// The force of an obstacle on a point, for each unit of undeformed area.
template <class T>
struct Touch {
  Vec<T, 3> normal, friction;
  T pressure;

  /// `relative` is the displacement less the obstacle's. The other numbers are of type P, which may lack T's slopes.
  template <class P, int dim>
  SINTER_POINT Touch(const Obstacle& obstacle, const Vec<T, 3>& relative, const History<P, ContactHistory::count>& past,
                     const Site<P, dim>& at) {
    using In = ContactHistory;
    const T penalty = raised(at.coefficient[ContactCoefficient::penalty]);
    // The large parts cancel first, so that a tiny displacement keeps its digits on a half-space.
    const auto rest = generate<3>([&](int i) { return raised((i < dim ? at.x[i] : P(0.0)) - obstacle.center[i]); });
    const auto direction = generate<3>([&](int i) { return T(obstacle.direction[i]); });
    const T height = dot(rest, direction), rise = dot(relative, direction);
    const Vec<T, 3> arm = rest - height * direction, swing = relative - rise * direction;
    const auto is_round = T(obstacle.radius) > 0.0;
    const T before = sinter::sqrt(dot(arm, arm) + 1e-60),
            distance = sinter::sqrt(dot(arm + swing, arm + swing) + 1e-60);
    const T gap =
        select(is_round, before - obstacle.radius + dot(swing, 2.0 * arm + swing) / (before + distance), height + rise);
    normal = generate<3>([&](int i) { return select(is_round, (arm[i] + swing[i]) / distance, direction[i]); });
    // A face that just touches has the penalty's stiffness.
    const T push = raised(past[In::pressure]) - penalty * gap;
    pressure = select(push < 0.0, T(0.0), push);

    Vec<T, 3> trial = generate<3>(
        [&](int i) { return raised(past[In::friction + i]) - penalty * (relative[i] - raised(past[In::start + i])); });
    trial = trial - dot(trial, normal) * normal;
    const T limit = obstacle.friction * pressure, square = dot(trial, trial);
    const auto slides = square > limit * limit;
    const T share = select(slides, limit / sinter::sqrt(select(slides, square, T(1.0))), T(1.0));
    friction = select(obstacle.friction * select(push < 0.0, T(0.0), T(1.0)) > 0.0, share, T(0.0)) * trial;
  }

  [[nodiscard]] SINTER_POINT Vec<T, 3> force() const { return pressure * normal + friction; }

 private:
  template <class P>
  SINTER_POINT static T raised(const P& number) {
    if constexpr (is_same<P, T>) {
      return number;
    } else {
      return T::constant(number);
    }
  }
};

template <class T, int dim>
SINTER_POINT Vec<T, 3> relative_to_obstacle(const State<T, dim, dim>& u, const Site<T, dim>& at) {
  return generate<3>(
      [&](int i) { return i < dim ? u.value[i] - at.coefficient[ContactCoefficient::motion + i] : T(0.0); });
}

/// A commit makes the forces the new multipliers. Repeating that and the solve drives the penetration to zero.
template <bool rough>
struct Contact {
  static constexpr const char* header = "sinter/physics/contact.hpp";
  static constexpr bool symmetric = !rough;
  Obstacle obstacle;
  /// Whether a commit ends the step instead, after which the forces are what they were. Slip counts from there.
  bool ends_step = false;
  /// The share of the penalty that all points have in the Jacobian alone, so that a body which only contact will hold
  /// is not singular until then.
  double hold = 0;

  template <class T, int dim>
    requires(dim > 1)
  SINTER_POINT auto operator()(const State<T, dim, dim>& u, const History<T, ContactHistory::count>& past,
                               const Site<T, dim>& at) const {
    using In = ContactHistory;
    const Vec<T, 3> relative = relative_to_obstacle(u, at);
    const Touch<T> touch(obstacle, relative, past, at);
    const Vec<T, dim> area = cofactor(identity<T, dim>() + u.gradient) * at.normal;
    History<T, ContactHistory::count> next;
    // With a select in place of an if, both kinds of commit read the same and so share a kernel.
    next[In::pressure] = select(T(ends_step ? 1.0 : 0.0) > 0.0, past[In::pressure], touch.pressure);
    next[In::true_pressure] = touch.pressure / (sinter::sqrt(dot(area, area)) *
                                                (1.0 + at.coefficient[ContactCoefficient::hoop] * u.value[0]));
    SINTER_UNROLL
    for (int i = 0; i < 3; i++) {
      next[In::friction + i] = touch.friction[i];
      next[In::start + i] = select(T(ends_step ? 1.0 : 0.0) > 0.0, relative[i], past[In::start + i]);
    }
    const Vec<T, 3> force = at.coefficient[ContactCoefficient::weight] * touch.force();
    return fluxes(Flux<T, dim, dim>{.value = generate<dim>([&](int i) { return -force[i]; })}, next);
  }

  /// The stiffness as [direction of the motion][direction of the force].
  template <class T, int dim>
  SINTER_POINT Vec<T, dim * dim> linearize(const State<T, dim, dim>& u, const History<T, ContactHistory::count>& past,
                                           const Site<T, dim>& at) const {
    const Vec<T, 3> relative = relative_to_obstacle(u, at);
    Vec<T, dim * dim> stiffness;
    SINTER_UNROLL
    for (int j = 0; j < dim; j++) {
      const auto moved =
          generate<3>([&](int i) { return i == j ? Dual<T>(relative[i], T(1.0)) : Dual<T>::constant(relative[i]); });
      const Vec<Dual<T>, 3> force = Touch<Dual<T>>(obstacle, moved, past, at).force();
      SINTER_UNROLL
      for (int i = 0; i < dim; i++) {
        const T held = i == j ? hold * at.coefficient[ContactCoefficient::penalty] : T(0.0);
        stiffness[j * dim + i] = at.coefficient[ContactCoefficient::weight] * (held - force[i].slope);
      }
    }
    return stiffness;
  }

  template <class T, int dim>
  SINTER_POINT auto tangent(const Vec<T, dim * dim>& stiffness, const State<T, dim, dim>& du,
                            const History<T, ContactHistory::count>& /*none*/) const {
    const auto row = [&](int i) { return dot(generate<dim>([&](int j) { return stiffness[j * dim + i]; }), du.value); };
    return fluxes(Flux<T, dim, dim>{.value = generate<dim>(row)}, History<T, ContactHistory::count>{});
  }
};

/// Integrands with that term's history: the force (x, y, z), its square, and the square of its difference from the
/// multipliers.
struct ContactSums {
  static constexpr const char* header = "sinter/physics/contact.hpp";
  Obstacle obstacle;

  template <class T, int dim>
    requires(dim > 1)
  SINTER_POINT Vec<T, 5> operator()(const State<T, dim, dim>& u, const History<T, ContactHistory::count>& past,
                                    const Site<T, dim>& at) const {
    using In = ContactHistory;
    const Touch<T> touch(obstacle, relative_to_obstacle(u, at), past, at);
    const Vec<T, 3> force = touch.force(),
                    slip = generate<3>([&](int i) { return touch.friction[i] - past[In::friction + i]; });
    return at.coefficient[ContactCoefficient::weight] *
           Vec<T, 5>{force[0], force[1], force[2], dot(force, force),
                     power<2>(touch.pressure - past[In::pressure]) + dot(slip, slip)};
  }
};

}  // namespace sinter::physics
