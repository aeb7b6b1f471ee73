#include "field.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>
#include <sinter/physics/diffusion.hpp>

#include "field_solver.hpp"

namespace pic {
namespace {

using sinter::call;
using sinter::physics::Diffusion;

/// The solver's own tolerance is on the potential. The fluxes at the nodes are less accurate, and get this.
constexpr double tightest_balance = 1e-8;
/// The residual that rounding leaves, as a share of the flux that each node's whole potential would drive.
constexpr double rounding = 64 * std::numeric_limits<double>::epsilon();
/// A solver with no test of its own may correct its answer only if it is as near as this, as a direct one is.
constexpr double nearly_exact = 1e-12;
/// Each correction gains four digits, so these cover a charge that falls to rounding within a step.
constexpr int most_corrections = 6;
constexpr double correction_rtol = 1e-4;

std::vector<sinter::Piece> norm_integrand() { return {{{sinter::physics::DiffusionNorms{}, {1.0, 0.0}}}}; }

}  // namespace

Field::Field(const sinter::Context& context, const sinter::Mesh& mesh, const Problem& problem)
    : problem_(problem),
      dimension_(mesh.space_dimension()),
      space_(context, mesh, {.degree = problem.space.degree, .q_extra = problem.space.q_extra}),
      inner_(problem.space.dirichlet.empty() ? space_ : sinter::Space(context, mesh, problem.space)),
      form_(inner_, {Diffusion{}, {1.0, 0.0, 0.0}}),
      singular_(inner_.prescribed() == 0) {
  forecast_.integral(inner_, norm_integrand());
  for (auto* vector : {&whole_potential_, &whole_load_}) *vector = space_.create_vector();
  for (auto* vector : {&potential_, &load_, &residual_, &work_, &diagonal_, &inverse_diagonal_, &fixed_})
    *vector = inner_.create_vector();
  for (std::size_t s = 0; s < problem.species.size(); s++) weights_.push_back(space_.create_vector());
  load_as_field_ = {sinter::Given(space_, whole_load_)};
  potential_as_field_ = {sinter::Given(inner_, potential_)};
  constexpr int time_variable = 3;
  for (const sinter::Dirichlet& electrode : problem.space.dirichlet)
    driven_ = driven_ || electrode.values[0].uses(time_variable);
  if (problem.background_charge.constant() != 0.0) {
    background_ = space_.create_vector();
    sinter::Form(space_, {Diffusion{}, {0.0, 0.0, problem.background_charge}}).residual(nullptr, background_);
  }
  if (singular_) {
    sinter::Form(inner_, {Diffusion{}, {0.0, 0.0, -1.0}}).residual(nullptr, fixed_);
    call(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants_.out()));
    call(MatSetNullSpace(form_.jacobian(), constants_));
  } else {
    form_.residual(nullptr, fixed_);
  }
  ksp_ = create_field_solver(context, form_, mesh.dimension(), singular_);
  call(MatGetDiagonal(form_.jacobian(), diagonal_));
  call(VecAbs(diagonal_));
  // This leaves zeros alone, which a periodic mesh of one cell has.
  call(VecCopy(diagonal_, inverse_diagonal_));
  call(VecReciprocal(inverse_diagonal_));
  const std::vector<double> at_zero = norms();
  volume_ = at_zero[0];
  electrodes_energy_ = at_zero[1] / 2;
  if (!problem.floating.empty())
    floating_.emplace(context, mesh, problem, space_,
                      [&](Vec load, Vec potential) { solve_grounded(load, potential); });
}

void Field::solve_grounded(Vec load, Vec potential) {
  inner_.interpolate({sinter::Given(space_, load)}, load_);
  call(VecZeroEntries(work_));
  if (const KSPConvergedReason reason = run_solver(load_, work_); reason <= 0)
    throw sinter::Error(std::string("the field of a floating electrode cannot be found: ") +
                        KSPConvergedReasons[reason]);
  // The difference of two functions of the inner space is 0 on the electrodes.
  const sinter::Handle<Vec> electrodes = space_.create_vector();
  space_.interpolate({sinter::Given(inner_, work_)}, potential);
  space_.interpolate({sinter::Given(inner_, inner_.create_vector())}, electrodes);
  call(VecAXPY(potential, -1, electrodes));
}

void Field::deposit(const sinter::Checkpoint& state) {
  for (std::size_t s = 0; s < weights_.size(); s++)
    state.particles.at(problem_.species[s].name).deposit(space_, weights_[s], "weight");
}

KSPConvergedReason Field::solve(double time, std::vector<double> charges) {
  const double permittivity = problem_.units.permittivity;
  Vec load = singular_ ? load_ : whole_load_;
  call(VecZeroEntries(load));
  if (background_ != nullptr) call(VecAXPY(load, -1 / permittivity, background_));
  for (std::size_t s = 0; s < weights_.size() && problem_.space_charge; s++)
    call(VecAXPY(load, problem_.species[s].charge / permittivity, weights_[s]));
  if (singular_) {
    double charge = 0;
    call(VecSum(load_, &charge));
    call(VecAXPY(load_, -charge / volume_, fixed_));
    call(MatNullSpaceRemove(constants_, load_));
    const KSPConvergedReason reason = balance(time);
    call(VecCopy(potential_, whole_potential_));
    return reason;
  }
  if (driven_) {
    inner_.set_time(time);
    form_.residual(nullptr, fixed_);
  }
  inner_.interpolate(load_as_field_, load_);
  call(VecAXPY(load_, -1, fixed_));
  const KSPConvergedReason reason = balance(time);
  space_.interpolate(potential_as_field_, whole_potential_);
  for (double& charge : charges) charge /= permittivity;
  if (floating_) energy_ += floating_->add_to(whole_potential_, whole_load_, charges);
  return reason;
}

KSPConvergedReason Field::balance(double time) {
  double rtol = 0;
  call(KSPGetTolerances(ksp_, &rtol, nullptr, nullptr, nullptr));
  const double tolerance = std::max(rtol, tightest_balance);

  KSPConvergedReason reason = run_solver(load_, potential_);
  for (int corrections = 0; reason > 0; corrections++) {
    // The field's energy measures the fluxes that act. Unlike the load, it does not grow with a potential that all
    // electrodes share.
    const double unbalanced = find_residual_and_energy(), acting = std::sqrt(2 * std::abs(energy_));
    if (unbalanced <= tolerance * acting) break;
    const double level = weighted_norm(potential_, diagonal_);
    if (unbalanced <= rounding * level) break;
    const bool untested = reason == KSP_CONVERGED_ITS && !(unbalanced <= nearly_exact * level);
    if (untested || corrections == most_corrections) {
      if (PetscGlobalRank == 0) {
        std::cerr << "The field's solver stopped at t = " << time << " with the charges out of balance, by "
                  << unbalanced / acting << " of the fluxes that act."
                  << (untested ? " One pass is enough only for a direct solver, such as -pc_type lu.\n" : "\n");
      }
      return KSP_DIVERGED_ITS;
    }
    reason = correct();
  }
  return reason;
}

KSPConvergedReason Field::run_solver(Vec load, Vec solution) {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iterations = 0;
  call(KSPSolve(ksp_, load, solution));
  call(KSPGetConvergedReason(ksp_, &reason));
  call(KSPGetIterationNumber(ksp_, &iterations));
  iterations_ += iterations;
  return reason;
}

/// One step of iterative refinement.
KSPConvergedReason Field::correct() {
  double rtol = 0, atol = 0, load = 0;
  // No number of corrections would bring the last potential to zero.
  call(VecNorm(load_, NORM_INFINITY, &load));
  if (load == 0) {
    call(VecZeroEntries(potential_));
    return KSP_CONVERGED_ATOL;
  }
  if (singular_) call(MatNullSpaceRemove(constants_, residual_));
  call(KSPGetTolerances(ksp_, &rtol, &atol, nullptr, nullptr));
  call(KSPSetTolerances(ksp_, correction_rtol, 0, PETSC_CURRENT, PETSC_CURRENT));
  call(VecZeroEntries(work_));
  const KSPConvergedReason reason = run_solver(residual_, work_);
  call(KSPSetTolerances(ksp_, rtol, atol, PETSC_CURRENT, PETSC_CURRENT));
  call(VecAXPY(potential_, 1, work_));
  return reason;
}

/// Both come from one product with the matrix. Returns the size of the residual, in the units of the root of an energy.
double Field::find_residual_and_energy() {
  double own = 0, mixed = 0;
  call(MatMult(form_.jacobian(), potential_, residual_));
  call(VecDot(potential_, residual_, &own));
  if (!singular_) call(VecDot(potential_, fixed_, &mixed));
  energy_ = own / 2 + mixed + electrodes_energy_;
  // An integral is far dearer, but it is needed if the electrodes change or their part cancels.
  if (driven_ || energy_ < 1e-4 * electrodes_energy_) energy_ = norms()[1] / 2;
  call(VecAYPX(residual_, -1, load_));
  return weighted_norm(residual_, inverse_diagonal_);
}

double Field::weighted_norm(Vec nodal, Vec weights) {
  double square = 0;
  call(VecPointwiseMult(work_, nodal, weights));
  call(VecDot(work_, nodal, &square));
  return std::sqrt(square);
}

std::vector<double> Field::norms() const { return sinter::integrate(inner_, norm_integrand(), potential_); }

}  // namespace pic
