#include "nodal_motion.hpp"

#include <sinter/physics/motion.hpp>

#include "mass_solver.hpp"

namespace elasticity {
namespace {

using sinter::call, sinter::Handle;

/// The supports' first velocity and acceleration are differences over this share of a step.
constexpr double instant = 1e-3;

sinter::SpaceOptions without_conditions(sinter::SpaceOptions options) {
  options.dirichlet.clear();
  return options;
}

}  // namespace

NodalMotion::NodalMotion(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh, sinter::Form form,
                         const sinter::SpaceOptions& settings, std::vector<Mass> masses)
    : Motion(app, problem, std::move(form), std::move(masses)),
      supports_move_(any_moves(settings.dirichlet)),
      whole_(supports_move_ ? sinter::Space(app.context(), mesh, without_conditions(settings)) : form_.space()[0]) {
  for (Handle<Vec>* vector :
       {&state_.displacement, &state_.velocity, &state_.acceleration, &state_.lagging, &of_inertia_, &of_velocity_})
    *vector = whole_.create_vector();
  set_factors(0, 0);
}

void NodalMotion::find_displacement(Vec u, Vec into) {
  const Handle<Vec> part = form_.space().part(0, u);
  if (!supports_move_) return call(VecCopy(part, into));
  whole_.interpolate({sinter::Given(form_.space()[0], part)}, into);
}

void NodalMotion::set_known(Vec of_inertia, Vec of_velocity) {
  call(VecCopy(of_inertia, of_inertia_));
  call(VecCopy(of_velocity, of_velocity_));
}

void NodalMotion::start(Vec u, const Solve& /*solve*/) {
  const sinter::MixedSpace unknowns = form_.space();
  const Handle<Vec> first = at_nodes(dynamics_.displacement), rate = at_nodes(dynamics_.velocity);
  // The supports' values take the place of those, so their own rates come from three instants.
  const double h = instant * problem_.time_at(1);
  const std::array<Handle<Vec>, 3> held{whole_.create_vector(), whole_.create_vector(), whole_.create_vector()};
  call(VecZeroEntries(u));
  for (const int i : {2, 1, 0}) {
    unknowns.set_time(i * h);
    find_displacement(u, held[i]);
  }
  unknowns.set_part(0, rate, u);
  find_displacement(u, state_.velocity);
  call(VecAXPBYPCZ(state_.velocity, -1 - 1.5 / h, 2 / h, 1, held[0], held[1]));
  call(VecAXPY(state_.velocity, -0.5 / h, held[2]));
  call(VecAXPBYPCZ(state_.acceleration, 1 / (h * h), -2 / (h * h), 0, held[0], held[1]));
  call(VecAXPY(state_.acceleration, 1 / (h * h), held[2]));
  unknowns.set_part(0, first, u);
  find_displacement(u, state_.displacement);
  find_acceleration(u);
}

void NodalMotion::find_acceleration(Vec u) {
  const sinter::MixedSpace unknowns = form_.space();
  const Handle<Vec> forces = unknowns.create_vector(), rest = whole_.create_vector();
  resume();
  form_.residual(u, forces);
  sinter::Form mass(unknowns[0]);
  for (const Mass& part : masses_)
    mass.add({sinter::physics::Inertia{}, {problem_.weighted(part.density), 0.0, 0.0, 0.0}}, part.region);
  const Handle<KSP> ksp = mass_solver(1e-13);
  mass.attach(ksp);
  const Handle<Vec> free = unknowns.part(0, forces);
  call(KSPSolve(ksp, free, free));
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  call(KSPGetConvergedReason(ksp, &reason));
  if (reason < 0)
    throw sinter::Error(
        "the forces at t = 0 are not finite: a load is not, or the initial displacement inverts a cell.");
  // A displacement has the supports' values too, which the second call takes away again.
  unknowns.set_part(0, free, forces);
  find_displacement(forces, rest);
  call(VecAXPY(state_.acceleration, -1, rest));
  call(VecZeroEntries(forces));
  find_displacement(forces, rest);
  call(VecAXPY(state_.acceleration, 1, rest));
  call(VecCopy(state_.acceleration, state_.lagging));
}

void NodalMotion::coast(Vec u, double step) const {
  if (supports_move_) return;
  const Handle<Vec> moved = whole_.create_vector();
  call(VecWAXPY(moved, step, state_.velocity, state_.displacement));
  form_.space().set_part(0, moved, u);
}

std::vector<sinter::NamedField> NodalMotion::fields() const {
  return {{"velocity", whole_, state_.velocity},
          {"acceleration", whole_, state_.acceleration},
          {"lagging_acceleration", whole_, state_.lagging},
          {"whole_displacement", whole_, state_.displacement}};
}

}  // namespace elasticity
