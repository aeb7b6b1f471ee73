#include <algorithm>
#include <cmath>
#include <sinter/equilibrium.hpp>

#include "solvers/balance.hpp"
#include "solvers/hpmg.hpp"

namespace sinter {
namespace petsc {
namespace {

/// Each gains many digits, so only a problem that is singular to rounding uses them up.
constexpr int max_solves = 8;
/// No linear solve is asked to gain more than this, which rounding might not allow.
constexpr double tightest_solve = 1e-12;
/// A correction of at most this share of u has forces that are linear in it.
constexpr double tiny_correction = 1e-9;
/// One of at most this share is mostly rounding, and adding it to u would only round that anew.
constexpr double last_digits = 1e-14;
/// Newton's method hands over to linear corrections once its step is this small beside u. It could only chase rounding.
constexpr double last_newton_step = 1e-10;
/// A solver that has no test of its own is called again only if it was nearly exact, as a direct one is.
constexpr double nearly_exact = 1e-12;
/// Jacobi's step is smaller than the error that it shows, so it must be this much under the tolerance of the forces.
constexpr double jacobi_margin = 0.1;

/// The linear solve of a Newton step gains at least this much. Rougher steps lead slender bodies astray.
constexpr double roughest_step = 1e-3;

/// A Krylov method's rtol bounds the error in u, and the forces on the nodes are some orders less accurate than that.
double tolerance_of(KSP ksp) {
  double rtol = 0;
  call(KSPGetTolerances(ksp, &rtol, nullptr, nullptr, nullptr));
  return std::max(std::min(1e3 * rtol, std::sqrt(rtol)), tightest_solve);
}

double tolerance_of(SNES snes) {
  double rtol = 0;
  call(SNESGetTolerances(snes, nullptr, &rtol, nullptr, nullptr, nullptr));
  return std::max(rtol < 1e-4 ? 10 * rtol : rtol, 0.01 * tightest_solve);
}

bool is_balanced(Balance& balance, Vec u, Vec correction, double tolerance, double& imbalance) {
  imbalance = balance.imbalance(u, correction, tolerance);
  return imbalance <= tolerance && balance.jacobi_step(u) <= jacobi_margin * tolerance;
}

KSPConvergedReason reason_of(KSP ksp) {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  call(KSPGetConvergedReason(ksp, &reason));
  return reason;
}

std::string failure_of(KSP ksp) {
  return fmt::format("the linear solver failed ({})", KSPConvergedReasons[reason_of(ksp)]);
}

std::string out_of_balance(const char* how, double imbalance) {
  return fmt::format("{} the equations out of balance, by {:.2g} of the forces or fluxes that act", how, imbalance);
}

/// Overwrites `correction` with the step that removes `residual`. Returns the iterations.
PetscInt solve_for(KSP ksp, Vec residual, Vec correction) {
  PetscInt iterations = 0;
  call(VecZeroEntries(correction));
  call(KSPSolve(ksp, residual, correction));
  call(VecScale(correction, -1));
  call(KSPGetIterationNumber(ksp, &iterations));
  return iterations;
}

/// Solves to a relative tolerance of its own, and to no absolute one, which would have units.
PetscInt solve_to(KSP ksp, double rtol, Vec residual, Vec correction) {
  double own_rtol = 0, own_atol = 0;
  call(KSPGetTolerances(ksp, &own_rtol, &own_atol, nullptr, nullptr));
  call(KSPSetTolerances(ksp, rtol, 0, PETSC_CURRENT, PETSC_CURRENT));
  const PetscInt iterations = solve_for(ksp, residual, correction);
  call(KSPSetTolerances(ksp, own_rtol, own_atol, PETSC_CURRENT, PETSC_CURRENT));
  return iterations;
}

struct NewtonTest {
  Balance& balance;
  double tolerance;
  /// The tightest tolerance of an inexact step; 0 if the linear solver keeps its own.
  double tightest_step = 0;
};

/// Newton's method squares the imbalance, so a linear solve that gains more than that, or than is left to gain, is
/// wasted.
double step_tolerance(const NewtonTest& test, double imbalance) {
  return std::max(test.tightest_step, std::min(roughest_step, std::max(imbalance, 0.01 * test.tolerance / imbalance)));
}

bool has_own_tolerance(SNES snes, KSP ksp) {
  const char* prefix = nullptr;
  PetscBool given = PETSC_FALSE, varies = PETSC_FALSE;
  call(KSPGetOptionsPrefix(ksp, &prefix));
  call(PetscOptionsHasName(nullptr, prefix, "-ksp_rtol", &given));
  call(SNESKSPGetUseEW(snes, &varies));
  return given || varies;
}

PetscErrorCode test_newton(SNES snes, PetscInt iteration, PetscReal size, PetscReal step, PetscReal residual,
                           SNESConvergedReason* reason, void* context) {
  return guard([&] {
    const auto& test = *static_cast<NewtonTest*>(context);
    Vec u = nullptr;
    double imbalance = 0;
    KSP ksp = nullptr;
    PetscBool solves = PETSC_FALSE;
    call(SNESGetSolution(snes, &u));
    call(SNESGetKSP(snes, &ksp));
    call(KSPGetOperatorsSet(ksp, &solves, nullptr));
    *reason = SNES_CONVERGED_ITERATING;
    if (!std::isfinite(residual)) {
      *reason = SNES_DIVERGED_FUNCTION_NANORINF;
    } else if (is_balanced(test.balance, u, nullptr, test.tolerance, imbalance)) {
      *reason = SNES_CONVERGED_FNORM_RELATIVE;
    } else if (iteration > 0 && solves && step <= last_newton_step * size) {
      *reason = SNES_CONVERGED_SNORM_RELATIVE;
    } else if (test.tightest_step > 0) {
      call(KSPSetTolerances(ksp, step_tolerance(test, imbalance), PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
    }
  });
}

}  // namespace
}  // namespace petsc

Equilibrium::Equilibrium(const Form& form, const std::vector<int>& penalties, const std::vector<int>& inertia)
    : balance_(std::make_unique<petsc::Balance>(form.state(), penalties, inertia)) {}

Equilibrium::~Equilibrium() = default;

Equilibrium::Result Equilibrium::solve(KSP ksp, ::Vec u) {
  check(balance_->form().is_linear(), "the form is not linear, so it needs a SNES");
  Result result;
  balance_->form().prescribe(u);
  balance_->evaluate(u);
  double guess = 0, load = 0;
  call(VecNorm(balance_->residual(), NORM_1, &load));
  if (!std::isfinite(load)) return {.failure = "the residual is not finite", .imbalance = load};
  call(VecNorm(u, NORM_INFINITY, &guess));
  if (guess == 0) {
    result.krylov_iterations = petsc::solve_for(ksp, balance_->residual(), u);
  } else {
    const Handle<::Vec> step = balance_->form().space->layout()->create_vector();
    result.krylov_iterations = petsc::solve_for(ksp, balance_->residual(), step);
    call(VecAXPY(u, 1, step));
  }
  if (petsc::reason_of(ksp) > 0) return refine(ksp, u, petsc::tolerance_of(ksp), result);
  result.failure = petsc::failure_of(ksp);
  result.imbalance = balance_->imbalance(u, nullptr, 0);
  return result;
}

Equilibrium::Result Equilibrium::solve(SNES snes, ::Vec u) {
  KSP ksp = nullptr;
  PetscBool one_step = PETSC_FALSE;
  call(SNESGetKSP(snes, &ksp));
  call(PetscObjectTypeCompare(petsc::object(snes), SNESKSPONLY, &one_step));
  const bool linear = balance_->form().is_linear();
  petsc::NewtonTest test{*balance_, one_step && linear ? petsc::tolerance_of(ksp) : petsc::tolerance_of(snes)};
  balance_->form().prescribe(u);

  if (!one_step) call(SNESSetConvergenceTest(snes, petsc::test_newton, &test, nullptr));
  if (!one_step && !linear && !petsc::has_own_tolerance(snes, ksp))
    call(KSPGetTolerances(ksp, &test.tightest_step, nullptr, nullptr, nullptr));
  const PetscErrorCode code = SNESSolve(snes, nullptr, u);
  if (test.tightest_step > 0)
    call(KSPSetTolerances(ksp, test.tightest_step, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
  if (!one_step) call(SNESSetConvergenceTest(snes, SNESConvergedDefault, nullptr, nullptr));
  call(code);
  SNESConvergedReason reason = SNES_CONVERGED_ITERATING;
  PetscInt newton = 0, krylov = 0;
  call(SNESGetConvergedReason(snes, &reason));
  call(SNESGetIterationNumber(snes, &newton));
  call(SNESGetLinearSolveIterations(snes, &krylov));
  Result result{.newton_iterations = newton, .krylov_iterations = krylov};
  if (reason > 0 && newton > 0) {
    PC pc = nullptr;
    call(KSPGetPC(ksp, &pc));
    result.unstable = petsc::is_known_to_be_indefinite(pc);
  }
  if (reason > 0 && (linear || reason == SNES_CONVERGED_SNORM_RELATIVE)) return refine(ksp, u, test.tolerance, result);

  // Not every way out of PETSc's solvers looks at the last residual.
  const bool balanced = petsc::is_balanced(*balance_, u, nullptr, test.tolerance, result.imbalance);
  if (reason == SNES_DIVERGED_LINEAR_SOLVE) {
    result.failure = petsc::failure_of(ksp);
  } else if (!std::isfinite(result.imbalance)) {
    result.failure = "the residual is not finite";
  } else if (reason <= 0) {
    result.failure = fmt::format("Newton's method failed ({})", SNESConvergedReasons[reason]);
  } else if (!balanced) {
    result.failure = petsc::out_of_balance(
        one_step ? "one linear solve (-snes_type ksponly) left" : "Newton's method left", result.imbalance);
  } else {
    base_ = {};
    correction_ = {};
  }
  return result;
}

/// Iterative refinement.
Equilibrium::Result Equilibrium::refine(KSP ksp, ::Vec u, double tolerance, Result result) {
  petsc::Unknowns& space = *balance_->form().space;
  const petsc::VectorLayout& layout = *space.layout();
  const auto is_under = [&](::Vec step, double share) {
    double size = 0;
    call(VecNorm(space.part(0, step), NORM_INFINITY, &size));
    return size <= share * balance_->magnitude(u);
  };
  Handle<::Vec> correction;
  const auto add_correction = [&] {
    call(VecAXPY(u, 1, correction));
    correction = {};
  };
  for (int solves = 1; !petsc::is_balanced(*balance_, u, correction, tolerance, result.imbalance); solves++) {
    if (petsc::reason_of(ksp) == KSP_CONVERGED_ITS && !(balance_->jacobi_step(u) <= petsc::nearly_exact)) {
      result.failure = petsc::out_of_balance("the linear solver stopped untested, and left", result.imbalance);
    } else if (solves == petsc::max_solves || !std::isfinite(result.imbalance)) {
      result.failure = petsc::out_of_balance("rounding errors keep", result.imbalance);
    }
    if (!result.failure.empty()) return result;
    if (correction != nullptr && !is_under(correction, petsc::last_digits)) {
      add_correction();
      result.imbalance = balance_->imbalance(u, nullptr, tolerance);
    }

    // The aim is far under the tolerance, since the solver measures its progress in another norm.
    const double rtol = std::clamp(1e-3 * tolerance / result.imbalance, petsc::tightest_solve, 1e-3);
    Handle<::Vec> step = layout.create_vector();
    result.krylov_iterations += petsc::solve_to(ksp, rtol, balance_->residual(), step);
    if (petsc::reason_of(ksp) <= 0) {
      result.failure = petsc::failure_of(ksp);
      return result;
    }
    if (correction != nullptr) call(VecAXPY(step, 1, correction));
    correction = std::move(step);
    if (!is_under(correction, petsc::tiny_correction)) add_correction();
  }
  base_ = correction != nullptr ? layout.create_vector() : Handle<::Vec>();
  correction_ = std::move(correction);
  if (base_ == nullptr) return result;
  call(VecCopy(u, base_));
  call(VecAXPY(u, 1, correction_));
  return result;
}

std::vector<std::vector<double>> Equilibrium::reactions(::Vec u, ::Vec rate) const {
  if (rate != nullptr) return balance_->reactions(u, nullptr, rate);
  return balance_->reactions(base_ != nullptr ? static_cast<::Vec>(base_) : u, correction_);
}

}  // namespace sinter
