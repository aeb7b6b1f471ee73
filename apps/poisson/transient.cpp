#include <cmath>
#include <sstream>

#include "runs.hpp"

namespace poisson {
namespace {

using sinter::call;
using sinter::Handle;

bool has_type(auto* object, const char* type) {
  PetscBool same = PETSC_FALSE;
  call(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(object), type, &same));
  return same;
}

class Transient {
 public:
  Transient(const sinter::App& app, const Problem& problem, Model& model)
      : app_(app),
        problem_(problem),
        model_(model),
        before_(model.space.create_vector()),
        slope_(model.space.create_vector()),
        rate_(model.space.create_vector()) {
    create_stepper();
    for (const char* key : {"steps", "snes_iterations"}) app.report().announce(key);
    log_.emplace(app, problem.files, sinter::Checkpoints::Run{problem.steps, problem.dt, "max_time", {}, record()},
                 std::vector<sinter::NamedField>{
                     {"u", model.space, model.u}, {"slope", model.space, slope_}, {"rate", model.space, rate_}});
    app.report().announce("late_compilations");
    call(TSSetSolution(ts_, model.u));
    call(TSSetStepNumber(ts_, log().step()));
    call(TSSetTime(ts_, time()));
    call(TSRestartStep(ts_));
    model.space.set_time(time());
  }

  void run(std::optional<sinter::Output>& output) {
    app_.begin_solve();
    log().begin();
    if (output) output->start_series(log().series(time()));
    if (output && log().step() == 0) output->write_step(model_.solution(), model_.flux(), 0);
    std::string failure;
    std::optional<std::int64_t> compilations;
    double shown = MPI_Wtime();
    try {
      while (log().step() < problem_.steps && !app_.stop_requested() && (failure = take_step()).empty()) {
        const int step = log().step() + 1;
        if (output && (step % problem_.output_interval == 0 || step == problem_.steps))
          output->write_step(model_.solution(), model_.flux(), step * problem_.dt, step);
        if (log().needs_report()) report(step);
        log().finish_step(step * problem_.dt);
        if (!compilations) compilations = app_.context().compilations();
        if (MPI_Wtime() - shown < seconds_between_lines) continue;
        shown = MPI_Wtime();
        app_.print("Step " + std::to_string(step) + " of " + std::to_string(problem_.steps) +
                   ", t = " + sinter::CaseRecord::spelling(time()));
      }
    } catch (const sinter::Error&) {
      // Such as a full disk. The steps so far still have their results.
      report(std::max(taken_, log().step()));
      throw;
    }
    app_.report_compilations_since(compilations.value_or(app_.context().compilations()));
    app_.end_solve();
    app_.report().set("converged", log().step() == problem_.steps);
    report(log().step());
    log().save();
    if (!failure.empty()) throw sinter::Error("the run did not converge: " + failure + ".");
    if (!output || log().step() < problem_.steps) return;
    output->write(model_.solution(), model_.flux());
    app_.print("Wrote " + problem_.output.string() + ", and its course in " + problem_.output.string() + ".series");
  }

 private:
  static constexpr double seconds_between_lines = 2;

  sinter::StepLog& log() { return log_.value(); }
  double time() { return log().step() * problem_.dt; }

  void create_stepper() {
    for (const char* key :
         {"ts_dt", "ts_time_step", "ts_max_time", "ts_max_steps", "ts_init_time", "ts_exact_final_time"}) {
      if (app_.options().has(key)) app_.options().reject(key, "the steps are set by -dt and -max_time.");
    }
    SNES snes = nullptr;
    KSP ksp = nullptr;
    TSAdapt adapt = nullptr;
    call(TSCreate(PETSC_COMM_WORLD, ts_.out()));
    // TR-BDF2 is of second order and damps what a jump at the start excites. It has no memory, so a restart is exact.
    call(TSSetType(ts_, TSDIRK));
    call(TSDIRKSetType(ts_, TSDIRKES213SAL));
    call(TSGetAdapt(ts_, &adapt));
    call(TSAdaptSetType(adapt, TSADAPTNONE));
    call(TSSetErrorIfStepFails(ts_, PETSC_FALSE));
    call(TSGetSNES(ts_, &snes));
    call(SNESGetKSP(snes, &ksp));
    configure(ksp, problem_, problem_.nonlinear ? 1e-5 : 1e-9);
    call(KSPSetFromOptions(ksp));
    // One solve is enough for a linear stage, if that solve tests its result.
    KSPNormType norm = KSP_NORM_DEFAULT;
    const bool untested = has_type(ksp, KSPPREONLY) || has_type(ksp, KSPNONE) ||
                          (KSPGetNormType(ksp, &norm) == PETSC_SUCCESS && norm == KSP_NORM_NONE);
    call(SNESSetType(snes, problem_.nonlinear || untested ? SNESNEWTONLS : SNESKSPONLY));
    call(SNESSetTolerances(snes, 0, 1e-9, 1e-12, PETSC_CURRENT, PETSC_CURRENT));
    call(TSSetFromOptions(ts_));
    if (has_type(static_cast<TS>(ts_), TSROSW)) {
      call(SNESSetType(snes, SNESKSPONLY));
    } else if ((problem_.nonlinear || untested) && has_type(snes, SNESKSPONLY)) {
      app_.options().reject("snes_type", "one linear solve would leave each step out of balance.");
    }
    adapts_ = !has_type(adapt, TSADAPTNONE);
    call(TSSetExactFinalTime(ts_, adapts_ ? TS_EXACTFINALTIME_MATCHSTEP : TS_EXACTFINALTIME_STEPOVER));
    call(TSSetMaxTime(ts_, PETSC_MAX_REAL / 2));
    call(TSSetTimeStep(ts_, problem_.dt));
    if (adapts_) call(TSSetMaxSNESFailures(ts_, PETSC_UNLIMITED));
    model_.form.attach(ts_);
  }

  [[nodiscard]] sinter::CaseRecord record() const {
    sinter::CaseRecord made;
    made.set_given(app_.options(), {"degree", "initial", "plane", "probe"});
    for (const auto& [key, summary] : problem_.fields.summaries()) made.set(key, summary);
    if (problem_.files.checkpoint.empty() && problem_.files.restart.empty()) return made;
    for (const sinter::Dirichlet& condition : problem_.space.dirichlet) made.add_group(model_.space, condition.group);
    for (const Part& part : problem_.faces) made.add_group(model_.space, part.region.group);
    return made;
  }

  /// Returns why it failed, or nothing. After a failure, the state is that of the step before.
  std::string take_step() {
    const double end = (log().step() + 1) * problem_.dt;
    std::array<PetscInt, 4> counts{};
    call(TSGetKSPIterations(ts_, counts.data()));
    call(TSGetSNESIterations(ts_, &counts[1]));
    call(VecCopy(model_.u, before_));
    if (adapts_) {
      call(TSSetMaxTime(ts_, end));
      call(TSSolve(ts_, nullptr));
    } else {
      call(TSStep(ts_));
      call(TSSetTime(ts_, end));
      call(TSMonitor(ts_, log().step() + 1, end, model_.u));
    }
    call(TSGetKSPIterations(ts_, &counts[2]));
    call(TSGetSNESIterations(ts_, &counts[3]));
    log().number("ksp_iterations") += counts[2] - counts[0];
    log().number("snes_iterations") += counts[3] - counts[1];
    if (std::string failure = fault(end); !failure.empty()) {
      call(VecCopy(before_, model_.u));
      model_.space.set_time(time());
      return failure;
    }
    model_.space.set_time(end);
    model_.coefficients.check_varying();

    // The heat that the cells beside a held face store is part of the flow through it. Its rate is of second order.
    call(VecAXPBY(before_, 1 / problem_.dt, -1 / problem_.dt, model_.u));
    call(log().step() == 0 ? VecCopy(before_, rate_) : VecAXPBYPCZ(rate_, 1.5, -0.5, 0, before_, slope_));
    call(VecCopy(before_, slope_));
    taken_ = log().step() + 1;
    return "";
  }

  std::string fault(double end) {
    TSConvergedReason reason = TS_CONVERGED_ITERATING;
    SNES snes = nullptr;
    SNESConvergedReason newton = SNES_CONVERGED_ITERATING;
    double size = 0;
    call(TSGetConvergedReason(ts_, &reason));
    call(TSGetSNES(ts_, &snes));
    call(SNESGetConvergedReason(snes, &newton));
    call(VecNorm(model_.u, NORM_1, &size));
    if (reason >= 0 && newton >= 0 && std::isfinite(size)) return "";
    if (!std::isfinite(size) || newton == SNES_DIVERGED_FUNCTION_NANORINF) {
      call(VecCopy(before_, model_.u));
      model_.coefficients.name_formula_at_fault();
    }
    std::ostringstream message;
    message << "the step from t = " << time() << " to " << end << " failed ("
            << (newton < 0 ? SNESConvergedReasons[newton] : TSConvergedReasons[reason])
            << "). Try a shorter -dt, or -ts_adapt_type basic";
    return message.str();
  }

  void report(int step) {
    app_.report().set("steps", step);
    for (const char* key : {"ksp_iterations", "snes_iterations"})
      app_.report().set(key, std::llround(log().number(key)));
    model_.report(rate_);
  }

  const sinter::App& app_;
  const Problem& problem_;
  Model& model_;
  /// u before the step, the mean of du/dt over the last step, and du/dt at its end.
  Handle<Vec> before_, slope_, rate_;
  Handle<TS> ts_;
  bool adapts_ = false;
  int taken_ = 0;
  std::optional<sinter::StepLog> log_;
};

}  // namespace

void run_transient(const sinter::App& app, const Problem& problem, Model& model,
                   std::optional<sinter::Output>& output) {
  Transient(app, problem, model).run(output);
}

}  // namespace poisson
