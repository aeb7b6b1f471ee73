#include "point_motion.hpp"

#include <cmath>

namespace elasticity {
namespace {

using sinter::call, sinter::Handle;

/// The first acceleration is that of a step this much shorter than the others.
constexpr double instant = 1e-3;

}  // namespace

PointMotion::PointMotion(const sinter::App& app, const Problem& problem, sinter::Form form, Points& points,
                         std::vector<Mass> masses)
    : Motion(app, problem, std::move(form), std::move(masses)), options_(app.options()), points_(points) {
  for (sinter::Particles& set : points.sets) {
    for (const char* field : {"velocity", "acceleration", "lagging_acceleration", "inertia", "motion"})
      set.add_field(field, points.dim);
  }
  set_factors(0, 0);
}

Handle<Vec> PointMotion::get(const std::string& field) const {
  std::vector<Handle<Vec>> copies;
  std::vector<Vec> parts;
  parts.reserve(points_.sets.size());
  for (const sinter::Particles& set : points_.sets) parts.push_back(copies.emplace_back(set.vector(field)));
  Handle<Vec> nested;
  call(VecCreateNest(PETSC_COMM_WORLD, static_cast<PetscInt>(parts.size()), nullptr, parts.data(), nested.out()));
  return nested;
}

void PointMotion::put(const std::string& field, Vec nested) {
  for (PetscInt i = 0; sinter::Particles& set : points_.sets) {
    Vec part = nullptr;
    call(VecNestGetSubVec(nested, i++, &part));
    set.set(field, part);
  }
}

const Alpha::State& PointMotion::state() {
  state_ = {get("displacement"), get("velocity"), get("acceleration"), get("lagging_acceleration")};
  return state_;
}

void PointMotion::keep_state() {
  put("velocity", state_.velocity);
  put("acceleration", state_.acceleration);
  put("lagging_acceleration", state_.lagging);
}

Handle<Vec> PointMotion::motion_in(Vec u) {
  const Handle<Vec> part = form_.space().part(0, u);
  for (sinter::Particles& set : points_.sets) set.interpolate(form_.space()[0], part, "motion");
  return get("motion");
}

void PointMotion::find_displacement(Vec u, Vec into) { call(VecWAXPY(into, 1, motion_in(u), get("displacement"))); }

void PointMotion::set_initial_velocity() {
  const std::vector<sinter::Formula> formulas = problem_.ramped(dynamics_.velocity, points_.dim);
  for (sinter::Particles& set : points_.sets) {
    const std::vector<double> origins = set.get("origin");
    std::vector<double> velocities(origins.size());
    for (std::size_t i = 0; i < origins.size(); i++)
      velocities[i] = points_.value_at(formulas[i % points_.dim], &origins[i - i % points_.dim], 0);
    set.set("velocity", velocities);
    if (!std::isfinite(set.sum("velocity", 0) + set.sum("velocity", 1) + set.sum("velocity", points_.dim - 1)))
      options_.reject("initial_velocity", "it is NaN or infinite in the body.");
  }
}

void PointMotion::start(Vec u, const Solve& solve) {
  set_initial_velocity();
  form_.space().set_part(0, at_nodes(dynamics_.displacement), u);
  points_.begin_step(u, 0);
  // The points' mass matrix is singular where cells are empty, but the equations of a step are not. In a very short
  // one, the motion is in proportion to the acceleration.
  const double factor = std::pow(instant * problem_.time_at(1), -2);
  const Alpha::State& first = state();
  call(VecAXPBY(first.acceleration, -factor, 0, first.displacement));
  pose(factor, first.acceleration, 0, first.velocity);
  if (const std::string failure = solve(); !failure.empty()) throw sinter::Error("at t = 0, " + failure + ".");
  call(VecAXPBY(first.acceleration, factor, 0, motion_in(u)));
  call(VecCopy(first.acceleration, first.lagging));
  keep_state();
  form_.space().set_part(0, form_.space()[0].create_vector(), u);
}

}  // namespace elasticity
