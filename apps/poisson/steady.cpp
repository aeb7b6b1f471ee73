#include <cmath>

#include "runs.hpp"

namespace poisson {
namespace {

using sinter::call;
using sinter::Handle;

/// A level is taken out of u only if it dwarfs the rest by this much, since it may also make a small u large.
constexpr double high_level = 1e3;
/// An absorption under this share of the conductance is lost in the rounding of a matrix.
constexpr double negligible_absorption = 1e-12;

struct Load {
  double net = 0, magnitude = 0;
};

/// At u = 0, for a null `u`. Throws an Error that names the formula if it is not finite.
Load load_of(const Model& model, Vec u = nullptr) {
  const Handle<Vec> nodal = model.space.create_vector();
  Load sums;
  model.form.residual(u, nodal);
  call(VecScale(nodal, -1));
  call(VecSum(nodal, &sums.net));
  call(VecNorm(nodal, NORM_1, &sums.magnitude));
  if (!std::isfinite(sums.magnitude)) model.coefficients.name_formula_at_fault();
  return sums;
}

void report_solve(const sinter::Report& report, const sinter::Equilibrium::Result& result) {
  report.set("converged", result.failure.empty());
  report.set("ksp_iterations", result.krylov_iterations);
  report.set("imbalance", result.imbalance);
}

class Linear {
 public:
  Linear(const sinter::App& app, const Problem& problem, Model& model) : app_(app), problem_(problem), model_(model) {
    call(KSPCreate(PETSC_COMM_WORLD, ksp_.out()));
    configure(ksp_, problem, 1e-10);
    call(KSPSetFromOptions(ksp_));
    settle_level();
    model.form.attach(ksp_);
  }

  /// Returns why it failed, or nothing.
  [[nodiscard]] std::string solve() {
    const sinter::Equilibrium::Result result = model_.equilibrium.value().solve(ksp_, model_.u);
    if (!std::isfinite(result.imbalance)) (void)load_of(model_);
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    call(KSPGetConvergedReason(ksp_, &reason));
    report_solve(app_.report(), result);
    if (singular_) fix_constant();
    if (reason > 0) return result.failure;
    app_.report().set("ksp_reason", KSPConvergedReasons[reason]);
    if (reason == KSP_DIVERGED_ITS) return result.failure;
    return result.failure +
           ". A negative reaction may need -ksp_type gmres, and conductivities that differ by over 1e14 " +
           "may be beyond double precision";
  }

 private:
  /// Chooses the constant that the unknown is measured from: that of the Dirichlet values, or else the one at which the
  /// body as a whole is in balance.
  void settle_level() {
    const Coefficients& coefficients = model_.coefficients;
    if (model_.space.prescribed() > 0 && problem_.dirichlet_level == 0) return;
    const Load at_zero = load_of(model_);
    if (model_.space.prescribed() > 0) {
      model_.set_level(problem_.dirichlet_level);
    } else if (absorption_ = coefficients.absorption(); absorption_ > 0) {
      model_.set_level(at_zero.net / absorption_);
      if (absorption_ < negligible_absorption * coefficients.conductance()) leave_constant_free();
      if (high_level * absorption_ < coefficients.conductance()) return;
    } else {
      coefficients.check_that_sources_cancel(app_.context(), at_zero.net, at_zero.magnitude);
      app_.print("Nothing fixes the constant in u, so this is the solution whose mean is zero.");
      leave_constant_free();
    }
    if (model_.level() != 0 && high_level * load_of(model_).magnitude > at_zero.magnitude) model_.set_level(0);
  }

  void leave_constant_free() {
    singular_ = true;
    Handle<MatNullSpace> constants;
    call(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.out()));
    call(MatSetNullSpace(model_.form.jacobian(), constants));
  }

  /// Chooses that constant so that as much is absorbed as comes in; or, if nothing is, so that the mean is zero.
  void fix_constant() {
    if (absorption_ == 0) return call(VecShift(model_.u, -model_.mean()));
    model_.set_level(model_.level() - model_.loss() / absorption_);
  }

  const sinter::App& app_;
  const Problem& problem_;
  Model& model_;
  Handle<KSP> ksp_;
  double absorption_ = 0;
  bool singular_ = false;
};

class Nonlinear {
 public:
  Nonlinear(const sinter::App& app, const Problem& problem, Model& model) : app_(app), model_(model) {
    KSP ksp = nullptr;
    SNESLineSearch search = nullptr;
    call(SNESCreate(PETSC_COMM_WORLD, snes_.out()));
    call(SNESSetTolerances(snes_, 0, 1e-9, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
    call(SNESGetLineSearch(snes_, &search));
    // An absolute tolerance has units.
    call(SNESLineSearchSetTolerances(search, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, 0, PETSC_DEFAULT,
                                     PETSC_DEFAULT));
    call(SNESGetKSP(snes_, &ksp));
    configure(ksp, problem, 1e-5);
    call(SNESSetFromOptions(snes_));
    (void)load_of(model, model.u);
    model.form.attach(snes_);
    app.report().announce("snes_iterations");
  }

  [[nodiscard]] std::string solve() {
    const sinter::Equilibrium::Result result = model_.equilibrium.value().solve(snes_, model_.u);
    report_solve(app_.report(), result);
    app_.report().set("snes_iterations", result.newton_iterations);
    if (!result.failure.empty())
      return result.failure + ". There may be no steady state, or -initial may have to be nearer to it";
    model_.coefficients.check_varying();
    return "";
  }

 private:
  const sinter::App& app_;
  Model& model_;
  Handle<SNES> snes_;
};

template <class Solver>
std::string solve(const sinter::App& app, const Problem& problem, Model& model) {
  Solver solver(app, problem, model);
  app.begin_solve();
  std::string failure = solver.solve();
  app.end_solve();
  return failure;
}

}  // namespace

void run_steady(const sinter::App& app, const Problem& problem, Model& model,
                const std::optional<sinter::Output>& output) {
  app.report().announce("imbalance");
  const std::string failure = (problem.nonlinear ? solve<Nonlinear> : solve<Linear>)(app, problem, model);
  model.report(nullptr);
  if (!failure.empty()) throw sinter::Error("the run did not converge: " + failure + ".");
  if (!output) return;
  call(VecShift(model.u, model.level()));
  model.set_level(0);
  output->write(model.solution(), model.flux());
  app.print("Wrote " + problem.output.string());
}

}  // namespace poisson
