#include "field.hpp"

#include <sinter/physics/diffusion.hpp>

namespace pic {

using sinter::call;
using sinter::physics::Diffusion;

Field::Field(const sinter::Space& space, const Problem& problem)
    : space_(space),
      form_(space, {Diffusion{}, {1.0, 0.0, 0.0}}),
      potential_(space.create_vector()),
      load_(space.create_vector()),
      part_(space.create_vector()),
      fixed_(space.create_vector()),
      floats_(space.prescribed() == 0) {
  constexpr int time_variable = 3;
  for (const sinter::Dirichlet& electrode : problem.space.dirichlet)
    driven_ = driven_ || electrode.values[0].uses(time_variable);
  PC pc = nullptr;
  call(KSPCreate(PETSC_COMM_WORLD, ksp_.out()));
  call(KSPGetPC(ksp_, &pc));
  call(PCSetType(pc, "pmg"));
  call(KSPSetType(ksp_, KSPCG));
  call(KSPSetInitialGuessNonzero(ksp_, PETSC_TRUE));
  // Where the charge passes through zero, the last potential is a far worse guess than none.
  call(KSPSetTolerances(ksp_, 1e-10, PETSC_CURRENT, PETSC_UNLIMITED, PETSC_CURRENT));
  call(KSPSetFromOptions(ksp_));
  if (floats_) {
    sinter::Form(space, {Diffusion{}, {0.0, 0.0, -1.0}}).residual(nullptr, fixed_);
    call(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants_.out()));
    call(MatSetNullSpace(form_.jacobian(), constants_));
    call(PCFactorSetShiftType(pc, MAT_SHIFT_NONZERO));
  } else {
    form_.residual(nullptr, fixed_);
  }
  form_.attach(ksp_);
  const std::vector<double> at_zero = norms();
  volume_ = at_zero[0];
  electrodes_energy_ = at_zero[1] / 2;
}

double Field::energy() {
  if (driven_) return norms()[1] / 2;
  double own = 0, mixed = 0;
  call(MatMult(form_.jacobian(), potential_, part_));
  call(VecDot(potential_, part_, &own));
  if (!floats_) call(VecDot(potential_, fixed_, &mixed));
  const double sum = own / 2 + mixed + electrodes_energy_;
  return sum >= 1e-4 * electrodes_energy_ ? sum : norms()[1] / 2;
}

void Field::deposit(const Problem& problem, const sinter::Checkpoint& state) {
  call(VecZeroEntries(load_));
  for (const Species& species : problem.species) {
    state.particles.at(species.name).deposit(space_, part_, "weight");
    call(VecAXPY(load_, species.charge, part_));
  }
  call(VecSum(load_, &charge_));
}

KSPConvergedReason Field::solve(double time) {
  if (driven_) {
    space_.set_time(time);
    form_.residual(nullptr, fixed_);
  }
  call(VecAXPY(load_, floats_ ? -charge_ / volume_ : -1, fixed_));
  if (floats_) call(MatNullSpaceRemove(constants_, load_));
  call(KSPSolve(ksp_, load_, potential_));
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iterations = 0;
  call(KSPGetConvergedReason(ksp_, &reason));
  call(KSPGetIterationNumber(ksp_, &iterations));
  iterations_ += iterations;
  return reason;
}

std::vector<double> Field::norms() const {
  return sinter::integrate(space_, {sinter::physics::DiffusionNorms{}, {1.0, 0.0}}, potential_);
}

}  // namespace pic
