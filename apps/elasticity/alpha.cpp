#include "alpha.hpp"

#include <petscdmshell.h>

#include <cmath>

namespace elasticity {

using sinter::call;

Alpha::Alpha(const sinter::Options& options, double spectral_radius) {
  for (const char* key : {"ts_type", "ts_adapt_type", "ts_dt", "ts_time_step", "ts_max_time", "ts_max_steps",
                          "ts_init_time", "ts_exact_final_time", "ts_alpha_radius"}) {
    if (options.has(key)) options.reject(key, "the method is alpha2, and has -dt, -max_time and -spectral_radius.");
  }
  call(TSCreate(PETSC_COMM_WORLD, ts_.out()));
  call(TSSetType(ts_, TSALPHA2));
  call(TSAlpha2SetRadius(ts_, spectral_radius));
  call(TSSetErrorIfStepFails(ts_, PETSC_FALSE));
  call(TSSetMaxTime(ts_, PETSC_MAX_REAL / 2));
  call(TSSetExactFinalTime(ts_, TS_EXACTFINALTIME_STEPOVER));
  SNES snes = nullptr;
  call(TSGetSNES(ts_, &snes));
  // The options of the body's own solver are not for the shell.
  call(SNESSetOptionsPrefix(snes, "stage_"));
  call(TSSetFromOptions(ts_));
  call(TSAlpha2GetParams(ts_, &alpha_m_, &alpha_f_, &gamma_, &beta_));
}

/// Material points change their number on a rank from step to step.
void Alpha::fit(const State& state) {
  Vec known = nullptr;
  call(TSGetSolution(ts_, &known));
  if (known == state.displacement) return;
  SNES snes = nullptr;
  sinter::Handle<DM> dm;
  call(TSReset(ts_));
  call(DMShellCreate(PETSC_COMM_WORLD, dm.out()));
  call(TSSetDM(ts_, dm));
  for (sinter::Handle<Vec>* vector : {&stage_.velocity, &stage_.acceleration, &work_})
    call(VecDuplicate(state.displacement, vector->out()));
  call(TS2SetSolution(ts_, state.displacement, state.velocity));
  call(TSSetI2Function(ts_, work_, take_stage, this));
  call(TSAlpha2SetPredictor(ts_, give_lagging, this));
  call(TSGetSNES(ts_, &snes));
  call(SNESSetType(snes, SNESSHELL));
  call(SNESShellSetContext(snes, this));
  call(SNESShellSetSolve(snes, solve_stage));
  TSAdapt adapt = nullptr;
  call(TSGetAdapt(ts_, &adapt));
  call(TSAdaptSetCheckStage(adapt, judge_stage));
  call(TSSetApplicationContext(ts_, this));
}

bool Alpha::step(const State& state, double from, double to, const Solve& solve) {
  fit(state);
  state_ = &state;
  solve_ = &solve;
  // Steps that differ by rounding alone keep the preconditioner.
  if (std::abs(to - from - step_) > 1e-6 * step_) step_ = to - from;
  stage_.of_velocity = gamma_ / (beta_ * step_);
  stage_.of_acceleration = alpha_m_ / (alpha_f_ * beta_ * step_ * step_);
  call(TSSetTime(ts_, from));
  call(TSSetTimeStep(ts_, step_));
  call(TSSetConvergedReason(ts_, TS_CONVERGED_ITERATING));
  call(TSStep(ts_));
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  TSConvergedReason reason = TS_CONVERGED_ITERATING;
  call(TSGetConvergedReason(ts_, &reason));
  if (reason < 0) return false;

  // Both accelerations have the same weighted mean over the step.
  call(VecAXPBYPCZ(state.lagging, (1 - alpha_f_) / alpha_m_, alpha_f_ / alpha_m_, 1 - 1 / alpha_m_, state.acceleration,
                   stage_.acceleration));
  call(VecCopy(stage_.acceleration, state.acceleration));
  PetscInt number = 0;
  call(TSGetStepNumber(ts_, &number));
  call(TSMonitor(ts_, number, to, state.displacement));
  return true;
}

/// This is the one place where the TS can be given its acceleration, which a checkpoint or a new order of the points
/// has replaced.
PetscErrorCode Alpha::give_lagging(TS /*ts*/, Vec /*displacement*/, Vec /*velocity*/, Vec lagging, Vec guess,
                                   void* context) {
  PetscCall(VecCopy(static_cast<Alpha*>(context)->state_->lagging, lagging));
  return VecZeroEntries(guess);
}

/// From the means over a step, which the TS has, to the values at its end.
PetscErrorCode Alpha::take_stage(TS /*ts*/, PetscReal /*time*/, Vec /*displacement*/, Vec velocity, Vec acceleration,
                                 Vec forces, void* context) {
  const auto& self = *static_cast<Alpha*>(context);
  const double of_mean = 1 / self.alpha_f_;
  PetscCall(VecAXPBYPCZ(self.stage_.velocity, of_mean, 1 - of_mean, 0, velocity, self.state_->velocity));
  PetscCall(VecAXPBYPCZ(self.stage_.acceleration, of_mean, 1 - of_mean, 0, acceleration, self.state_->acceleration));
  return VecZeroEntries(forces);
}

PetscErrorCode Alpha::solve_stage(SNES snes, Vec displacement) {
  Alpha* self = nullptr;
  PetscCall(SNESShellGetContext(snes, static_cast<void*>(&self)));
  // Before its first step the TS takes two of half the length, to estimate an acceleration that `give_lagging` then
  // replaces. The body is not solved for those.
  PetscReal step = 0;
  PetscCall(TSGetTimeStep(self->ts_, &step));
  self->solved_ = step < self->step_;
  if (self->solved_) return PETSC_SUCCESS;
  // The guess is zero, so this gives the stage's two vectors.
  PetscCall(SNESComputeFunction(snes, displacement, self->work_));
  bool solved = false;
  try {
    solved = (*self->solve_)(self->stage_, displacement);
  } catch (...) {
    self->error_ = std::current_exception();
  }
  if (solved) PetscCall(SNESComputeFunction(snes, displacement, self->work_));
  // A shell always claims to have converged, so `judge_stage` tells the TS instead.
  self->solved_ = solved;
  return PETSC_SUCCESS;
}

PetscErrorCode Alpha::judge_stage(TSAdapt /*adapt*/, TS ts, PetscReal /*time*/, Vec /*displacement*/,
                                  PetscBool* accept) {
  Alpha* self = nullptr;
  PetscCall(TSGetApplicationContext(ts, static_cast<void*>(&self)));
  *accept = self->solved_ ? PETSC_TRUE : PETSC_FALSE;
  return self->solved_ ? PETSC_SUCCESS : TSSetConvergedReason(ts, TS_DIVERGED_NONLINEAR_SOLVE);
}

}  // namespace elasticity
