#include "stepper.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace elasticity {
namespace {

using sinter::call;

/// A shortened step that takes no more of them is doubled.
constexpr int easy_iterations = 4;

std::string failure_of(KSP ksp) {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  call(KSPGetConvergedReason(ksp, &reason));
  return reason >= 0 ? "" : std::string("the linear solver failed (") + KSPConvergedReasons[reason] + ")";
}

}  // namespace

Stepper::Stepper(const sinter::App& app, Body& body, int max_cutbacks)
    : app_(app),
      body_(body),
      max_cutbacks_(body.finite_strain ? max_cutbacks : 0),
      predicts_(body.finite_strain && std::ranges::any_of(body.settings.dirichlet,
                                                          [](const auto& support) { return !support.values.empty(); })),
      solved_(body.space.create_vector()),
      residual_(body.space.create_vector()),
      change_(body.space.create_vector()) {
  call(SNESCreate(PETSC_COMM_WORLD, snes_.out()));
  call(SNESSetType(snes_, body.finite_strain ? SNESNEWTONLS : SNESKSPONLY));
  call(SNESSetTolerances(snes_, PETSC_CURRENT, 1e-9, PETSC_CURRENT, 25, PETSC_CURRENT));
  // When a slender body bends, a good step may raise the residual by orders of magnitude. So that is no sign of
  // failure, and the line search looks at the energy's slope instead.
  call(SNESSetDivergenceTolerance(snes_, PETSC_UNLIMITED));
  if (body.finite_strain) {
    SNESLineSearch search = nullptr;
    call(SNESGetLineSearch(snes_, &search));
    call(SNESLineSearchSetType(search, SNESLINESEARCHCP));
  }
  call(SNESGetKSP(snes_, &ksp_));
  call(KSPSetType(ksp_, body.symmetric ? KSPCG : KSPGMRES));
  call(KSPGMRESSetRestart(ksp_, 100));
  call(KSPSetTolerances(ksp_, body.finite_strain ? 1e-5 : 1e-10, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
  call(SNESSetFromOptions(snes_));
  call(SNESGetTolerances(snes_, &atol_, &rtol_, nullptr, nullptr, nullptr));
  body.form.attach(snes_);
}

bool Stepper::step_to(double target) {
  const double start = load_;
  // Sums of powers of two are exact.
  for (double done = 0; done < 1;) {
    const double next = std::min(1.0, done + std::ldexp(1.0, -halvings_));
    const double load = next == 1 ? target : start + next * (target - start);
    const std::int64_t before = newton_iterations;
    const std::string failure = attempt(load);
    if (failure.empty()) {
      call(VecCopy(body_.u, solved_));
      load_ = load;
      done = next;
      if (halvings_ > 0 && newton_iterations - before <= easy_iterations) halvings_--;
      continue;
    }
    call(VecCopy(solved_, body_.u));
    body_.space.set_time(load_);
    while (std::ldexp(1.0, -halvings_) >= next - done) halvings_++;
    const bool gives_up = halvings_ > max_cutbacks_;
    std::ostringstream line;
    line << "  from load " << load_ << " to " << load << ", " << failure << (gives_up ? "" : ": halving the step");
    app_.print(line.str());
    if (gives_up) return false;
    cutbacks++;
  }
  return true;
}

std::string Stepper::attempt(double load) {
  if (predicts_) {
    body_.form.advance(load, body_.u, residual_);
  } else {
    body_.space.set_time(load);
    body_.form.residual(body_.u, residual_);
  }
  PetscReal imbalance = 0;
  call(VecNorm(residual_, NORM_2, &imbalance));
  if (!std::isfinite(imbalance)) {
    body_.check_loads(app_, load);
    throw sinter::Error("the forces overflow: a load, a displacement or a modulus is too large.");
  }
  if (predicts_) {
    if (std::string failure = predict(); !failure.empty()) return failure;
    // The tolerance is relative to the imbalance before that first iteration.
    call(SNESSetTolerances(snes_, std::max(atol_, rtol_ * imbalance), PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT,
                           PETSC_CURRENT));
  }

  call(SNESSolve(snes_, nullptr, body_.u));
  SNESConvergedReason reason = SNES_CONVERGED_ITERATING;
  PetscInt newton = 0, krylov = 0;
  call(SNESGetConvergedReason(snes_, &reason));
  call(SNESGetIterationNumber(snes_, &newton));
  call(SNESGetLinearSolveIterations(snes_, &krylov));
  newton_iterations += newton;
  krylov_iterations += krylov;
  if (reason == SNES_DIVERGED_LINEAR_SOLVE)
    return failure_of(ksp_).empty() ? "the linear solver failed" : failure_of(ksp_);
  // Not every solver looks at the last residual.
  body_.form.residual(body_.u, residual_);
  call(VecNorm(residual_, NORM_2, &imbalance));
  if (!std::isfinite(imbalance)) return "a cell inverted, or left the domain of its energy";
  return reason > 0 ? "" : std::string("Newton's method failed (") + SNESConvergedReasons[reason] + ")";
}

std::string Stepper::predict() {
  Mat preconditioning = nullptr;
  call(SNESGetJacobian(snes_, nullptr, &preconditioning, nullptr, nullptr));
  call(KSPSetOperators(ksp_, body_.form.jacobian(), preconditioning));
  call(KSPSolve(ksp_, residual_, change_));
  call(VecAXPY(body_.u, -1, change_));
  PetscInt krylov = 0;
  call(KSPGetIterationNumber(ksp_, &krylov));
  newton_iterations++;
  krylov_iterations += krylov;
  return failure_of(ksp_);
}

}  // namespace elasticity
