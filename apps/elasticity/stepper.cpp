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

/// Unlike CG, GMRES stops gaining where the rounding of a cycle in floats sets in, and a linear solve must go past
/// that.
void keep_cycle_in_double() {
  constexpr const char* option = "-pc_hpmg_precision";
  PetscBool has = PETSC_FALSE;
  call(PetscOptionsSetValue(nullptr, option, "double"));
  // Under another preconditioner, PETSc would warn that nothing has read it.
  call(PetscOptionsHasName(nullptr, nullptr, option, &has));
}

}  // namespace

Stepper::Stepper(const sinter::App& app, const Problem& problem, Body& body)
    : app_(app),
      body_(body),
      turns_(problem, body),
      max_cutbacks_(problem.max_cutbacks),
      predicts_(body.nonlinear() && any_moves(body.settings.dirichlet)),
      solved_(body.unknowns.create_vector()),
      residual_(body.unknowns.create_vector()),
      change_(body.unknowns.create_vector()) {
  call(SNESCreate(PETSC_COMM_WORLD, snes_.out()));
  call(SNESSetType(snes_, body.nonlinear() ? SNESNEWTONLS : SNESKSPONLY));
  call(SNESSetTolerances(snes_, PETSC_CURRENT, 1e-9, PETSC_CURRENT, body.contacts ? 50 : 25, PETSC_CURRENT));
  // When a slender body bends, a good step may raise the residual by orders of magnitude, so that is no sign of
  // failure.
  call(SNESSetDivergenceTolerance(snes_, PETSC_UNLIMITED));
  // Each iteration may add only one ring of points to a contact.
  progress_.patience = body.contacts ? 20 : 6;
  choose_line_search(snes_, body.remembers() ? &progress_ : nullptr);
  call(SNESGetKSP(snes_, &ksp_));
  call(KSPSetType(ksp_, body.definite ? KSPCG : KSPGMRES));
  call(KSPGMRESSetRestart(ksp_, restart));
  // A thermal stress is a small difference of large ones, so it needs more digits.
  const bool heated =
      std::ranges::any_of(problem.parts, [](const Part& part) { return !part.temperature.formulas.empty(); });
  call(KSPSetTolerances(ksp_, body.nonlinear() ? 1e-5 : heated ? 1e-12 : 1e-10, 0, PETSC_CURRENT, PETSC_CURRENT));
  call(SNESSetFromOptions(snes_));
  finish_line_search(snes_, body.remembers());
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
  if (one_solve || !body.nonlinear()) max_cutbacks_ = 0;
  if (body.motion) {
    advice_ = ". The report is of the last time that was solved for";
  } else if (!body.nonlinear()) {
    advice_ =
        ". Parts that are joined at just a point or an edge make the problem singular. For a large, thin "
        "body, try -pc_type lu";
  } else if (!one_solve && body.remembers()) {
    advice_ = std::string(". The report is of the last load that was solved for, which is probably the limit load: ") +
              (!body.contacts ? "the body collapses there"
               : body.tension ? "the body collapses there, or slips off its obstacles"
                              : "the body slips off its obstacles there, or buckles");
  } else if (!one_solve) {
    advice_ =
        ". The report is of the last load that was solved for. The body may buckle or burst there, or the mesh may be "
        "too coarse for the strain";
  }
  // The Jacobian of a linear body is the same in every step.
  if (body.motion && !body.nonlinear() && !body.points) call(SNESSetLagJacobian(snes_, -2));
  body.form.attach(snes_);
  if (!body.nonlinear() && body.unknowns.size() > 1 && !app.options().has("pc_hpmg_precision")) keep_cycle_in_double();
}

void Stepper::resume(double load) {
  load_ = load;
  body_.unknowns.set_time(load);
  call(VecCopy(body_.u, solved_));
  if (body_.contacts) body_.contacts->resume();
  if (body_.points) body_.points->resume();
  if (body_.motion) body_.motion->resume();
}

void Stepper::start() {
  if (body_.points && !body_.motion) {
    // This makes the kernels that move the points, so that no later step waits for a compiler.
    const sinter::Space unheld(app_.context(), body_.mesh, {.degree = body_.settings.degree, .components = body_.dim});
    for (sinter::Particles& set : body_.points->sets) set.carry(unheld, unheld.create_vector());
  }
  if (!body_.motion) return;
  body_.motion->start(body_.u, [&] { return solve(); });
  resume(0);
}

void Stepper::linearize() {
  // A point that has just flowed counts as elastic, as it is in a small vibration.
  body_.form.linearize(body_.u);
  give_operators();
}

void Stepper::give_operators() {
  Mat preconditioning = nullptr;
  call(SNESGetJacobian(snes_, nullptr, &preconditioning, nullptr, nullptr));
  call(KSPSetOperators(ksp_, body_.form.jacobian(), preconditioning));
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
      if (body_.tension && !body_.motion) trend_.remember(solved_, body_.u);
      body_.commit();
      call(VecCopy(body_.u, solved_));
      load_ = load;
      done = next;
      if (halvings_ > 0 && newton_iterations - before <= easy_iterations * (body_.remembers() ? 2 : 1)) halvings_--;
      continue;
    }
    call(VecCopy(solved_, body_.u));
    body_.unknowns.set_time(load_);
    if (body_.contacts) body_.contacts->restore();
    if (body_.motion) body_.motion->resume();
    while (std::ldexp(1.0, -halvings_) >= next - done) halvings_++;
    std::ostringstream line;
    line << (body_.motion ? "from time " : "from load ") << load_ << " to " << load << ", " << failure;
    if (halvings_ > max_cutbacks_) return line.str() + advice_;
    app_.print("  " + line.str() + ": halving the step");
    cutbacks++;
  }
  return "";
}

std::string Stepper::attempt(double load) {
  if (body_.points && load_ > std::max(body_.points->origin, 0.0)) {
    body_.points->begin_step(body_.u, load_);
    call(VecCopy(body_.u, solved_));
  }
  return body_.motion ? body_.motion->step(body_.u, load_, load, [&] { return reach(load); }) : reach(load);
}

std::string Stepper::reach(double load) {
  // The first guess is elastic, since any point may unload.
  if (predicts_) body_.set_yielding(false);
  std::string failure = guess(load);
  if (predicts_) body_.set_yielding(true);
  if (failure.empty()) failure = solve();
  while (failure.empty() && body_.contacts && body_.contacts->augment(body_.u)) failure = solve();
  return failure;
}

std::string Stepper::guess(double load) {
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
  if (body_.motion) {
    body_.motion->coast(body_.u, load - load_);
  } else if (body_.tension && trend_.extrapolate(residual_, solved_, body_.u)) {
    return "";
  }
  return predicts_ ? predict() : "";
}

std::string Stepper::solve() {
  const sinter::Equilibrium::Result result = body_.equilibrium->solve(snes_, body_.u);
  newton_iterations += result.newton_iterations;
  krylov_iterations += result.krylov_iterations;
  imbalance = result.imbalance;
  if (body_.points && !body_.motion && result.failure.empty() && body_.points->has_fallen(body_.u))
    throw sinter::Error("the body is not held: its points do not reach the supports, or those leave it free to move.");
  if (body_.finite_strain && !std::isfinite(imbalance)) return "a cell inverted, or left the domain of its energy";
  if (body_.finite_strain && result.failure.empty() && result.unstable) return "the equilibrium is not stable";
  return result.failure;
}

std::string Stepper::predict() {
  give_operators();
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
