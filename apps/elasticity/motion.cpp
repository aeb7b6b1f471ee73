#include "motion.hpp"

#include <algorithm>
#include <cmath>
#include <sinter/physics/motion.hpp>

#include "mass_solver.hpp"

namespace elasticity {
namespace {

namespace physics = sinter::physics;
using sinter::call, sinter::Handle;

/// The supports' first velocity and acceleration are differences over this share of a step.
constexpr double instant = 1e-3;

sinter::SpaceOptions without_conditions(sinter::SpaceOptions options) {
  options.dirichlet.clear();
  return options;
}

/// Sets a vector to a sum of multiples of others.
void combine(Vec sum, std::initializer_list<std::pair<double, Vec>> terms) {
  call(VecZeroEntries(sum));
  for (const auto& [factor, vector] : terms) call(VecAXPY(sum, factor, vector));
}

}  // namespace

Motion::Motion(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh, sinter::Form form,
               const sinter::SpaceOptions& settings, std::vector<Mass> masses)
    : problem_(problem),
      dynamics_(problem.dynamics.value()),
      form_(std::move(form)),
      dim_(mesh.dimension()),
      masses_(std::move(masses)),
      supports_move_(any_moves(settings.dirichlet)),
      whole_(supports_move_ ? sinter::Space(app.context(), mesh, without_conditions(settings)) : form_.space()[0]),
      alpha_m_((2 * dynamics_.spectral_radius - 1) / (dynamics_.spectral_radius + 1)),
      alpha_f_(dynamics_.spectral_radius / (dynamics_.spectral_radius + 1)),
      gamma_(0.5 + alpha_f_ - alpha_m_),
      beta_(std::pow(gamma_ + 0.5, 2) / 4) {
  for (Handle<Vec>* vector :
       {&displacement_, &velocity_, &acceleration_, &lagging_, &of_inertia_, &of_velocity_, &predicted_})
    *vector = whole_.create_vector();
  set_factors(0, 0);
}

void Motion::set_factors(double of_acceleration, double of_velocity) {
  std::size_t next = 0;
  const auto pose = [&](const sinter::Physics& physics, const sinter::Region& region) {
    if (next < terms_.size()) {
      form_.set(terms_[next], physics);
    } else {
      terms_.push_back(form_.add(physics, region, {0}));
    }
    next++;
  };
  for (const auto& [density, region, damping, finite_strain] : masses_) {
    pose({physics::Inertia{of_acceleration + dynamics_.mass_damping * of_velocity},
          {problem_.weighted(density), sinter::Given(whole_, of_inertia_)}},
         region);
    if (damping.empty()) continue;
    std::vector<sinter::Coefficient> list = damping;
    list.insert(list.end(), {sinter::Given(whole_, of_velocity_), sinter::Given::gradient(whole_, of_velocity_)});
    pose(finite_strain ? sinter::Physics(physics::Viscosity<true>{of_velocity}, list)
                       : sinter::Physics(physics::Viscosity<false>{of_velocity}, list),
         region);
  }
}

void Motion::widen(Vec u, Vec into) const {
  const Handle<Vec> part = form_.space().part(0, u);
  if (!supports_move_) return call(VecCopy(part, into));
  whole_.interpolate({sinter::Given(form_.space()[0], part)}, into);
}

void Motion::start(Vec u) {
  const sinter::MixedSpace unknowns = form_.space();
  const auto at_nodes = [&](const Given& given) {
    std::vector<sinter::Coefficient> list;
    for (const sinter::Formula& formula : problem_.ramped(given, dim_)) list.push_back(problem_.at_points(formula));
    Handle<Vec> values = unknowns[0].create_vector();
    unknowns[0].interpolate(list, values);
    return values;
  };
  const Handle<Vec> first = at_nodes(dynamics_.displacement), rate = at_nodes(dynamics_.velocity);
  // The supports' values take the place of those, so their own rates come from three instants.
  const double h = instant * problem_.time_at(1);
  const std::array<Handle<Vec>, 3> held{whole_.create_vector(), whole_.create_vector(), whole_.create_vector()};
  call(VecZeroEntries(u));
  for (const int i : {2, 1, 0}) {
    unknowns.set_time(i * h);
    widen(u, held[i]);
  }
  unknowns.set_part(0, rate, u);
  widen(u, velocity_);
  call(VecAXPBYPCZ(velocity_, -1 - 1.5 / h, 2 / h, 1, held[0], held[1]));
  call(VecAXPY(velocity_, -0.5 / h, held[2]));
  combine(acceleration_, {{1 / (h * h), held[0]}, {-2 / (h * h), held[1]}, {1 / (h * h), held[2]}});
  unknowns.set_part(0, first, u);
  widen(u, displacement_);
  find_acceleration(u);
}

void Motion::find_acceleration(Vec u) {
  const sinter::MixedSpace unknowns = form_.space();
  const Handle<Vec> forces = unknowns.create_vector(), rest = whole_.create_vector();
  resume();
  form_.residual(u, forces);
  sinter::Form mass(unknowns[0]);
  for (const Mass& part : masses_)
    mass.add({physics::Inertia{}, {problem_.weighted(part.density), 0.0, 0.0, 0.0}}, part.region);
  const Handle<KSP> ksp = mass_solver(1e-13);
  mass.attach(ksp);
  const Handle<Vec> free = unknowns.part(0, forces);
  call(KSPSolve(ksp, free, free));
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  call(KSPGetConvergedReason(ksp, &reason));
  if (reason < 0)
    throw sinter::Error(
        "the forces at t = 0 are not finite: a load is not, or the initial displacement inverts a cell.");
  // Widening adds the supports' values, which the second call takes away again.
  unknowns.set_part(0, free, forces);
  widen(forces, rest);
  call(VecAXPY(acceleration_, -1, rest));
  call(VecZeroEntries(forces));
  widen(forces, rest);
  call(VecAXPY(acceleration_, 1, rest));
  call(VecCopy(acceleration_, lagging_));
  resume();
}

void Motion::resume() {
  combine(of_inertia_, {{-1, acceleration_}, {-dynamics_.mass_damping, velocity_}});
  combine(of_velocity_, {{-1, velocity_}});
  if (std::exchange(step_, 0) != 0) set_factors(0, 0);
}

void Motion::aim(double step) {
  // Steps that differ by rounding alone keep the preconditioner.
  const bool same = std::abs(step - step_) <= 1e-6 * step;
  const double h = step_ = same ? step_ : step;
  const double of_velocity = gamma_ / (beta_ * h), of_acceleration = (1 - alpha_m_) / ((1 - alpha_f_) * beta_ * h * h);
  if (!same) set_factors(of_acceleration, of_velocity);
  combine(predicted_, {{1, displacement_}, {h, velocity_}, {(0.5 - beta_) * h * h, lagging_}});
  combine(of_velocity_, {{of_velocity, predicted_}, {-1, velocity_}, {-(1 - gamma_) * h, lagging_}});
  combine(of_inertia_, {{of_acceleration, predicted_},
                        {-alpha_m_ / (1 - alpha_f_), lagging_},
                        {alpha_f_ / (1 - alpha_f_), acceleration_},
                        {dynamics_.mass_damping, of_velocity_}});
}

void Motion::coast(Vec u) const {
  if (supports_move_) return;
  const Handle<Vec> moved = whole_.create_vector();
  call(VecWAXPY(moved, step_, velocity_, displacement_));
  form_.space().set_part(0, moved, u);
}

void Motion::commit(Vec u) {
  const double h = step_;
  const Handle<Vec> next = whole_.create_vector();
  widen(u, displacement_);
  call(VecWAXPY(next, -1, predicted_, displacement_));
  call(VecScale(next, 1 / (beta_ * h * h)));
  call(VecAXPBYPCZ(velocity_, (1 - gamma_) * h, gamma_ * h, 1, lagging_, next));
  call(VecAXPBYPCZ(acceleration_, alpha_m_ / (1 - alpha_f_), (1 - alpha_m_) / (1 - alpha_f_),
                   -alpha_f_ / (1 - alpha_f_), lagging_, next));
  call(VecCopy(next, lagging_));
}

std::vector<sinter::NamedField> Motion::fields() const {
  return {{"velocity", whole_, velocity_},
          {"acceleration", whole_, acceleration_},
          {"lagging_acceleration", whole_, lagging_},
          {"whole_displacement", whole_, displacement_}};
}

Motion::Totals Motion::totals() const {
  std::vector<sinter::Piece> pieces;
  pieces.reserve(masses_.size());
  for (const Mass& part : masses_)
    pieces.push_back({{physics::Momentum{}, {problem_.weighted(part.density)}}, part.region});
  const std::vector<double> moved = sinter::integrate(whole_, pieces, displacement_),
                            moving = sinter::integrate(whole_, pieces, velocity_);
  Totals totals{.kinetic_energy = moving[4]};
  for (int d = 0; d < 3; d++) {
    totals.mean_displacement[d] = moved[1 + d] / moved[0];
    totals.mean_velocity[d] = moving[1 + d] / moving[0];
  }
  return totals;
}

std::vector<double> Motion::velocity_at(std::span<const double> point) const {
  const std::vector<double> all = sinter::sample(whole_, {{{physics::Momentum{}, {1.0}}}}, velocity_, point);
  return {all.begin() + 1, all.begin() + 1 + dim_};
}

}  // namespace elasticity
