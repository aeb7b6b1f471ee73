#include "stepper.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace elasticity {
namespace {

using sinter::call;

/// A shortened step that takes no more of them is doubled.
constexpr int easy_iterations = 4;
/// Of GMRES.
constexpr PetscInt restart = 100;

/// A step that turns a slender part stretches it too, which the next step undoes. The line search sees only the
/// stretch, and would crawl. So where it would take less than this share of a step, the whole step is taken.
constexpr double least_share = 0.05;

PetscErrorCode leap(SNESLineSearch search, Vec from, Vec step, Vec to, PetscBool* changed_step, PetscBool* changed_end,
                    void* /*context*/) {
  PetscReal share = 1;
  PetscCall(SNESLineSearchGetLambda(search, &share));
  *changed_step = PETSC_FALSE;
  *changed_end = share > 0 && share < least_share ? PETSC_TRUE : PETSC_FALSE;
  return *changed_end ? VecWAXPY(to, -1, step, from) : PETSC_SUCCESS;
}

}  // namespace

Stepper::Stepper(const sinter::App& app, const Problem& problem, Body& body)
    : app_(app),
      body_(body),
      turns_(problem, body),
      max_cutbacks_(problem.max_cutbacks),
      predicts_(body.finite_strain && std::ranges::any_of(body.settings.dirichlet,
                                                          [](const auto& support) { return !support.values.empty(); })),
      solved_(body.unknowns.create_vector()),
      residual_(body.unknowns.create_vector()),
      change_(body.unknowns.create_vector()) {
  call(SNESCreate(PETSC_COMM_WORLD, snes_.out()));
  call(SNESSetType(snes_, body.finite_strain ? SNESNEWTONLS : SNESKSPONLY));
  call(SNESSetTolerances(snes_, PETSC_CURRENT, 1e-9, PETSC_CURRENT, 25, PETSC_CURRENT));
  // When a slender body bends, a good step may raise the residual by orders of magnitude. So that is no sign of
  // failure, and the line search looks at the energy's slope instead.
  call(SNESSetDivergenceTolerance(snes_, PETSC_UNLIMITED));
  SNESLineSearch search = nullptr;
  call(SNESGetLineSearch(snes_, &search));
  if (body.finite_strain) call(SNESLineSearchSetType(search, SNESLINESEARCHCP));
  // An absolute tolerance is a force, and in some units every force is under it.
  call(SNESLineSearchSetTolerances(search, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, 0, PETSC_DEFAULT,
                                   PETSC_DEFAULT));
  call(SNESGetKSP(snes_, &ksp_));
  call(KSPSetType(ksp_, body.definite ? KSPCG : KSPGMRES));
  call(KSPGMRESSetRestart(ksp_, restart));
  // A thermal stress is a small difference of large ones, so it needs more digits.
  const bool heated =
      std::ranges::any_of(problem.parts, [](const Part& part) { return !part.temperature.formulas.empty(); });
  call(KSPSetTolerances(ksp_, body.finite_strain ? 1e-5 : heated ? 1e-12 : 1e-10, 0, PETSC_CURRENT, PETSC_CURRENT));
  call(SNESSetFromOptions(snes_));
  PetscBool by_slope = PETSC_FALSE;
  call(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(search), SNESLINESEARCHCP, &by_slope));
  if (by_slope) call(SNESLineSearchSetPostCheck(search, leap, nullptr));
  // A case may name the method for definite matrices, and get a pressure by default.
  PetscBool needs_definite = PETSC_FALSE;
  call(PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(ksp_), &needs_definite, KSPCG, KSPPIPECG, KSPCR, ""));
  if (needs_definite && body.unknowns.size() > 1) {
    app.print("The mixed formulation is not definite, so GMRES takes the place of the method that -ksp_type names.");
    call(KSPSetType(ksp_, KSPGMRES));
    call(KSPGMRESSetRestart(ksp_, restart));
  }
  // A shorter step cannot mend a linear problem, and would only hide that one linear solve is not enough for another.
  PetscBool one_solve = PETSC_FALSE;
  call(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(static_cast<SNES>(snes_)), SNESKSPONLY, &one_solve));
  if (one_solve || !body.finite_strain) max_cutbacks_ = 0;
  if (!body.finite_strain) {
    advice_ =
        ". Parts that are joined at just a point or an edge make the problem singular. For a large, thin "
        "body, try -pc_type lu";
  } else if (!one_solve) {
    advice_ =
        ". The report is of the last load that was solved for. The body may buckle or burst there, or the mesh may be "
        "too coarse for the strain";
  }
  body.form.attach(snes_);
}

void Stepper::resume(double load) {
  load_ = load;
  body_.unknowns.set_time(load);
  call(VecCopy(body_.u, solved_));
}

std::string Stepper::step_to(double target) {
  for (const double stop : turns_.stops(load_, target)) {
    if (std::string failure = halve_until_at(stop); !failure.empty()) return failure;
    if (std::string failure = linear_part_turned_too_far(body_); !failure.empty()) return failure;
  }
  return "";
}

std::string Stepper::halve_until_at(double target) {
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
    body_.unknowns.set_time(load_);
    while (std::ldexp(1.0, -halvings_) >= next - done) halvings_++;
    std::ostringstream line;
    line << "from load " << load_ << " to " << load << ", " << failure;
    if (halvings_ > max_cutbacks_) return line.str() + advice_;
    app_.print("  " + line.str() + ": halving the step");
    cutbacks++;
  }
  return "";
}

std::string Stepper::attempt(double load) {
  if (predicts_) {
    body_.form.advance(load, body_.u, residual_);
  } else {
    body_.unknowns.set_time(load);
    body_.form.residual(body_.u, residual_);
  }
  PetscReal size = 0;
  call(VecNorm(residual_, NORM_2, &size));
  if (!std::isfinite(size)) {
    body_.check_loads(load);
    throw sinter::Error("the forces overflow: a load, a displacement or a modulus is too large.");
  }
  if (predicts_) {
    if (std::string failure = predict(); !failure.empty()) return failure;
  }

  const sinter::Equilibrium::Result result = body_.equilibrium->solve(snes_, body_.u);
  newton_iterations += result.newton_iterations;
  krylov_iterations += result.krylov_iterations;
  imbalance = result.imbalance;
  if (body_.finite_strain && !std::isfinite(imbalance)) return "a cell inverted, or left the domain of its energy";
  if (body_.finite_strain && result.failure.empty() && result.unstable) return "the equilibrium is not stable";
  return result.failure;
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
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  call(KSPGetConvergedReason(ksp_, &reason));
  return reason >= 0 ? "" : std::string("the linear solver failed (") + KSPConvergedReasons[reason] + ")";
}

}  // namespace elasticity
