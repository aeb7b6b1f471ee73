#include "motion.hpp"

#include <sinter/physics/motion.hpp>

namespace elasticity {

namespace physics = sinter::physics;
using sinter::call, sinter::Handle;

Motion::Motion(const sinter::App& app, const Problem& problem, sinter::Form form, std::vector<Mass> masses)
    : problem_(problem),
      dynamics_(problem.dynamics.value()),
      form_(std::move(form)),
      masses_(std::move(masses)),
      alpha_(app.options(), dynamics_.spectral_radius) {}

void Motion::set_factors(double of_acceleration, double of_velocity) {
  const std::array factors{of_acceleration, of_velocity};
  if (std::exchange(factors_, factors) == factors && !terms_.empty()) return;
  std::size_t next = 0;
  const auto set = [&](const sinter::Physics& physics, const sinter::Region& region) {
    if (next < terms_.size()) {
      form_.set(terms_[next], physics);
    } else {
      terms_.push_back(form_.add(physics, region, {0}));
    }
    next++;
  };
  for (std::size_t i = 0; i < masses_.size(); i++) {
    const auto& [density, region, damping, finite_strain] = masses_[i];
    set({physics::Inertia{of_acceleration + dynamics_.mass_damping * of_velocity},
         {problem_.weighted(density), known_inertia(i)}},
        region);
    if (damping.empty()) continue;
    std::vector<sinter::Coefficient> list = damping;
    std::ranges::copy(known_velocity(), std::back_inserter(list));
    set(finite_strain ? sinter::Physics(physics::Viscosity<true>{of_velocity}, list)
                      : sinter::Physics(physics::Viscosity<false>{of_velocity}, list),
        region);
  }
}

void Motion::pose(double of_acceleration, Vec acceleration, double of_velocity, Vec velocity) {
  set_factors(of_acceleration, of_velocity);
  Handle<Vec> inertia, rate;
  call(VecDuplicate(velocity, inertia.out()));
  call(VecDuplicate(velocity, rate.out()));
  call(VecAXPBYPCZ(inertia, -1, -dynamics_.mass_damping, 0, acceleration, velocity));
  call(VecAXPBY(rate, -1, 0, velocity));
  set_known(inertia, rate);
}

void Motion::resume() {
  const Alpha::State& last = state();
  pose(0, last.acceleration, 0, last.velocity);
}

std::string Motion::step(Vec u, double from, double to, const Solve& solve) {
  std::string failure;
  const auto solve_stage = [&](const Alpha::Stage& stage, Vec displacement) {
    pose(stage.of_acceleration, stage.acceleration, stage.of_velocity, stage.velocity);
    failure = solve();
    if (failure.empty()) find_displacement(u, displacement);
    return failure.empty();
  };
  if (alpha_.step(state(), from, to, solve_stage)) keep_state();
  return failure;
}

Handle<Vec> Motion::at_nodes(const Given& given) const {
  const sinter::Space space = form_.space()[0];
  Handle<Vec> values = space.create_vector();
  PetscInt dim = 0;
  call(VecGetBlockSize(values, &dim));
  std::vector<sinter::Coefficient> list;
  for (const sinter::Formula& formula : problem_.ramped(given, static_cast<int>(dim)))
    list.push_back(problem_.at_points(formula));
  space.interpolate(list, values);
  return values;
}

}  // namespace elasticity
