// Gives a form to PETSc's solvers.
#include <sinter/form.hpp>

#include "form/form_state.hpp"
#include "petsc/compat/stage_time.hpp"
#include "solvers/preconditioner.hpp"

namespace sinter {
namespace petsc {
namespace {

/// The matrix that a solver's preconditioner is made from.
Mat matrix_for(FormState& form, KSP ksp, bool within_snes) {
  Handle<Mat> sparse = form.create_sparse();
  if (!settle_preconditioner(ksp, form.matrix(), sparse)) return form.matrix();
  return form.keep_assembled(std::move(sparse), within_snes);
}

Mat matrix_for(FormState& form, SNES snes) {
  KSP ksp = nullptr;
  call(SNESGetKSP(snes, &ksp));
  return matrix_for(form, ksp, true);
}

/// With -snes_mf_operator, this moves the base of the differences.
void assemble_other(const FormState& form, Mat applied) {
  if (applied == form.matrix()) return;
  call(MatAssemblyBegin(applied, MAT_FINAL_ASSEMBLY));
  call(MatAssemblyEnd(applied, MAT_FINAL_ASSEMBLY));
}

PetscErrorCode snes_residual(SNES /*snes*/, Vec u, Vec f, void* form) {
  return guard([&] { static_cast<FormState*>(form)->residual(u, {}, f); });
}

PetscErrorCode snes_jacobian(SNES /*snes*/, Vec u, Mat applied, Mat /*preconditioning*/, void* form) {
  return guard([&] {
    static_cast<FormState*>(form)->linearize(u);
    assemble_other(*static_cast<FormState*>(form), applied);
  });
}

/// A form under a time stepper. It finds out about finished steps by itself, since the hooks for that are the user's.
class Stepping {
 public:
  explicit Stepping(std::shared_ptr<FormState> state) : form(std::move(state)) {}

  const std::shared_ptr<FormState> form;

  /// Goes to the time of a stage.
  Rates enter(TS ts, double time, Vec rate, double shift) {
    follow(ts);
    form->space->set_time(stage_time(ts, time));
    double step = 0;
    call(TSGetTimeStep(ts, &step));
    return {rate, shift, step};
  }

  /// Commits the histories if the stepper has finished a step since the last call, and undoes that if it went back.
  void follow(TS ts) {
    PetscInt number = 0;
    double time = 0;
    Vec u = nullptr;
    call(TSGetStepNumber(ts, &number));
    if (number == number_ || !form->has_history()) return;
    call(TSGetTime(ts, &time));
    call(TSGetSolution(ts, &u));
    if (u == nullptr) return;
    if (last_ == nullptr) {
      last_ = form->space->layout()->create_vector();
    } else if (number > number_ && time != times_[0]) {
      call(VecAXPBY(last_, 1 / (time - times_[0]), -1 / (time - times_[0]), u));
      form->space->set_time(time);
      form->commit(u, {last_, 0, time - times_[0]});
    } else if (number == number_ - 1 && time == times_[1]) {
      form->rollback();
    }
    call(VecCopy(u, last_));
    times_ = {time, number > number_ ? times_[0] : NAN};
    number_ = number;
  }

 private:
  /// The last step that was seen, its solution, and the times of it and of the one before.
  PetscInt number_ = -1;
  Handle<Vec> last_;
  std::array<double, 2> times_{NAN, NAN};
};

PetscErrorCode ts_residual(TS ts, PetscReal time, Vec u, Vec rate, Vec f, void* context) {
  return guard([&] {
    auto& stepping = *static_cast<Stepping*>(context);
    stepping.form->residual(u, stepping.enter(ts, time, rate, 0), f);
  });
}

PetscErrorCode ts_jacobian(TS ts, PetscReal time, Vec u, Vec rate, PetscReal shift, Mat applied,
                           Mat /*preconditioning*/, void* context) {
  return guard([&] {
    auto& stepping = *static_cast<Stepping*>(context);
    stepping.form->linearize(u, stepping.enter(ts, time, rate, shift), true);
    assemble_other(*stepping.form, applied);
  });
}

constexpr const char* stepping_key = "sinter_stepping";

PetscErrorCode ts_monitor(TS ts, PetscInt /*step*/, PetscReal time, Vec u, void* /*context*/) {
  return guard([&] {
    auto& stepping = *static_cast<Stepping*>(kept_by(object(ts), stepping_key));
    stepping.follow(ts);
    stepping.form->space->set_time(time);
    // No equation reads the prescribed entries, so setting them to their exact values disturbs no method.
    call(VecLockReadPop(u));
    stepping.form->prescribe(u);
    call(VecLockReadPush(u));
  });
}

}  // namespace
}  // namespace petsc

void Form::attach(KSP ksp) { call(KSPSetOperators(ksp, state_->matrix(), petsc::matrix_for(*state_, ksp, false))); }

void Form::attach(SNES snes) {
  Mat preconditioning = petsc::matrix_for(*state_, snes);
  petsc::keep_alive(petsc::object(snes), "sinter_form", state_);
  call(SNESSetFunction(snes, state_->space->layout()->create_vector(), petsc::snes_residual, state_.get()));
  call(SNESSetJacobian(snes, state_->matrix(), preconditioning, petsc::snes_jacobian, state_.get()));
}

void Form::attach(TS ts) {
  SNES snes = nullptr;
  call(TSGetSNES(ts, &snes));
  Mat preconditioning = petsc::matrix_for(*state_, snes);
  const auto stepping = std::make_shared<petsc::Stepping>(state_);
  petsc::keep_alive(petsc::object(ts), petsc::stepping_key, stepping);
  // Otherwise some methods take the matrix of the rates to be the identity.
  call(TSSetEquationType(ts, TS_EQ_IMPLICIT));
  call(TSSetIFunction(ts, state_->space->layout()->create_vector(), petsc::ts_residual, stepping.get()));
  call(TSSetIJacobian(ts, state_->matrix(), preconditioning, petsc::ts_jacobian, stepping.get()));
  call(TSMonitorSet(ts, petsc::ts_monitor, nullptr, nullptr));
}

}  // namespace sinter
