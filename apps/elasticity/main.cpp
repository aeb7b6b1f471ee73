// sinter-elasticity: see docs/elasticity.md.
#include <cmath>
#include <iomanip>
#include <optional>
#include <sstream>

#include "frequencies.hpp"
#include "results.hpp"
#include "saved_state.hpp"
#include "stepper.hpp"

namespace elasticity {
namespace {

class Run {
 public:
  /// Refuses all that can be refused before the first step. It writes no file.
  Run(const sinter::App& app, Problem& problem)
      : app_(app),
        problem_(problem),
        body_(app, problem),
        forecast_(forecast_state(problem, body_)),
        stepper_(app, problem, body_),
        saved_(body_, !problem.files.checkpoint.empty() || !problem.files.restart.empty()) {
    check_probes(app.options(), problem, body_);
    for (const char* key : {problem.dynamics ? "steps" : "load", "snes_iterations", "cutbacks", "imbalance"})
      app.report().announce(key);
    announce_state(app.report(), problem, body_);
    const sinter::Checkpoints::Run run{problem.steps,
                                       problem.dynamics ? problem.time_at(1) : 1,
                                       problem.dynamics ? "max_time" : "num_steps",
                                       {},
                                       record()};
    log_.emplace(app, problem.files, run, saved_.fields, saved_.histories, saved_.points);
    if (body_.points) app.report().announce("late_compilations");
    if (problem.modes > 0) frequencies_.emplace(app, problem, body_, stepper_.linear_solver());
    if (log().step() > 0) saved_.put_back();
    if (log().step() > 0 && body_.points) body_.points->origin = log().number("origin");
    stepper_.resume(problem.time_at(log().step()));
    if (log().step() == 0) return;
    for (const auto& [name, count] : counts()) *count = std::llround(log().number(name));
    stepper_.imbalance = log().number("imbalance");
  }

  void solve(std::optional<sinter::Output>& output) {
    app_.begin_solve();
    if (log().step() == 0) stepper_.start();
    app_.end_solve();
    log().begin();
    const bool has_series = output && problem_.steps > 1;
    const double first = stepper_.load();
    bool has_started_series = false;
    std::string failure;
    std::optional<std::int64_t> compilations;
    try {
      // A single step has no earlier result to report, so SIGTERM may as well end it at once.
      while (log().step() < problem_.steps && (problem_.steps == 1 || !app_.stop_requested()) &&
             (failure = take_step()).empty()) {
        if (has_series && ((log().step() + 1) % problem_.output_interval == 0 || log().step() + 1 == problem_.steps)) {
          // An older series is removed only once there is something to put in its place.
          if (!std::exchange(has_started_series, true)) output->start_series(log().series(first));
          output->write_step(nodal_fields(), stress_fields(body_), stepper_.load(),
                             log().step() + (body_.motion ? 1 : 0));
        }
        if (log().needs_report()) keep_state();
        log().finish_step(stepper_.load());
        if (!compilations) compilations = app_.context().compilations();
      }
    } catch (const sinter::Error&) {
      // Such as a full disk. The steps so far still have their results.
      if (stepper_.load() > 0) fill_report(false);
      log().save();
      throw;
    }
    const bool converged = log().step() == problem_.steps;
    if (body_.points) app_.report_compilations_since(compilations.value_or(app_.context().compilations()));
    fill_report(converged);
    log().save();
    if (!failure.empty()) throw sinter::Error("the run did not converge: " + failure + ".");
    if (converged && frequencies_) find_frequencies(*frequencies_);
    if (!converged || !output) return;
    output->write(nodal_fields(), stress_fields(body_));
    app_.print("Wrote " + problem_.output.string() +
               (has_series ? ", and each step in " + problem_.output.string() + ".series" : ""));
  }

 private:
  sinter::StepLog& log() { return log_.value(); }

  std::array<std::pair<const char*, std::int64_t*>, 3> counts() {
    return {{{"snes_iterations", &stepper_.newton_iterations},
             {"ksp_iterations", &stepper_.krylov_iterations},
             {"cutbacks", &stepper_.cutbacks}}};
  }

  [[nodiscard]] sinter::CaseRecord record() const {
    sinter::CaseRecord made;
    made.set_given(app_.options(), {"analysis", "degree", "initial_", "labels", "method", "num_steps", "plane",
                                    "points_per_cell", "probe", "region", "voxels"});
    for (const auto& [key, summary] : problem_.fields.summaries()) made.set(key, summary);
    if (problem_.files.checkpoint.empty() && problem_.files.restart.empty()) return made;
    for (const sinter::Dirichlet& support : body_.settings.dirichlet) made.add_group(body_.space, support.group);
    for (const std::vector<Load>* loads : {&problem_.tractions, &problem_.pressures, &problem_.forces}) {
      for (const Load& load : *loads) made.add_group(body_.space, load.group);
    }
    for (const Contact& contact : problem_.contacts) made.add_group(body_.space, contact.group);
    return made;
  }

  /// Takes one step of the load, and prints its line. Returns why it failed, or nothing.
  std::string take_step() {
    const int step = log().step() + 1;
    const std::int64_t newton = stepper_.newton_iterations, krylov = stepper_.krylov_iterations;
    app_.begin_solve();
    std::string failure = stepper_.step_to(problem_.time_at(step));
    app_.end_solve();
    if (!failure.empty()) return failure;
    std::ostringstream line;
    line << std::left << "step " << std::setw(7) << std::to_string(step) + "/" + std::to_string(problem_.steps)
         << (body_.motion ? " time " : " load ") << std::setw(9) << stepper_.load() << " Newton " << std::setw(3)
         << stepper_.newton_iterations - newton << " Krylov " << std::setw(5) << stepper_.krylov_iterations - krylov
         << " strain energy " << body_.totals().energy;
    app_.print(line.str());
    return "";
  }

  void find_frequencies(Frequencies& frequencies) {
    app_.report().set("converged", false);
    app_.begin_solve();
    stepper_.linearize();
    stepper_.krylov_iterations += frequencies.find();
    app_.end_solve();
    app_.report().set("converged", true);
    app_.report().set("ksp_iterations", stepper_.krylov_iterations);
  }

  /// For the history and the checkpoint.
  void keep_state() {
    fill_report(false);
    saved_.take();
    for (const auto& [name, count] : counts()) log().number(name) = static_cast<double>(*count);
    log().number("imbalance") = stepper_.imbalance;
    if (body_.points) log().number("origin") = body_.points->origin;
  }

  std::vector<sinter::NamedField> nodal_fields() {
    displacement_ = body_.unknowns.part(0, body_.u);
    std::vector<sinter::NamedField> fields{{"displacement", body_.space, displacement_}};
    if (body_.motion && !body_.points) fields.push_back(body_.motion->fields()[0]);
    if (frequencies_) std::ranges::copy(frequencies_->shapes(), std::back_inserter(fields));
    if (body_.contacts) fields.push_back(body_.contacts->pressure());
    return fields;
  }

  void fill_report(bool converged) {
    const sinter::Report& report = app_.report();
    report.set("converged", converged);
    if (body_.motion) {
      report.set("steps", std::llround(std::floor(stepper_.load() / problem_.time_at(1) + 1e-6)));
    } else {
      report.set("load", stepper_.load());
    }
    for (const auto& [name, count] : counts()) report.set(name, *count);
    report.set("imbalance", stepper_.imbalance);
    report_state(report, problem_, body_);
  }

  const sinter::App& app_;
  const Problem& problem_;
  Body body_;
  sinter::Forecast forecast_;
  Stepper stepper_;
  SavedState saved_;
  sinter::Handle<Vec> displacement_;
  std::optional<sinter::StepLog> log_;
  std::optional<Frequencies> frequencies_;
};

void run(const sinter::App& app) {
  Problem problem(app.options());
  app.begin_setup();
  std::optional<sinter::Output> output;
  if (!problem.output.empty()) output.emplace(PETSC_COMM_WORLD, problem.output);
  Run(app, problem).solve(output);
}

}  // namespace
}  // namespace elasticity

int main(int argc, char** argv) {
  return sinter::App::main(argc, argv,
                           "Solves for the equilibrium, the motion or the modes of a solid, with matrix-free finite "
                           "elements or material points.",
                           elasticity::run);
}
