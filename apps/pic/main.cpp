// sinter-pic: see docs/pic.md.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "averages.hpp"
#include "case_record.hpp"
#include "energy_watch.hpp"
#include "field.hpp"
#include "fit.hpp"
#include "snapshots.hpp"
#include "sources.hpp"
#include "stability.hpp"
#include "support.hpp"

namespace pic {
namespace {

sinter::Checkpoint empty_state(const Problem& problem, const sinter::Space& space) {
  sinter::Checkpoint state;
  for (const Species& species : problem.species) state.particles.try_emplace(species.name, space, problem.particles);
  return state;
}

class Run {
 public:
  /// Seeds or loads the particles, and refuses all that can be refused before the first step. It writes no file.
  Run(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh)
      : app_(app),
        problem_(problem),
        field_(app.context(), mesh, problem),
        space_(field_.space()),
        state_(empty_state(problem, space_)),
        stability_(app.options(), problem, state_),
        averages_(app, problem, field_, state_),
        checkpoints_(
            app, problem.files,
            {problem.steps, problem.dt, "max_time", {columns.begin(), columns.end()}, case_record(problem, space_)},
            state_),
        resumed_at_(checkpoints_.resume()),
        step_(resumed_at_.value_or(0)),
        history_(problem.files.history, {columns.begin(), columns.end()}, state_.numbers["history"]) {
    if (!problem.output.empty()) snapshots_.emplace(problem, space_, state_);
    const int dim = mesh.dimension();
    if (!resumed_at_) {
      seed_species(dim);
    } else {
      if (!checkpoints_.physics_is_confirmed()) stability_.check_formulas();
      stability_.check_particles(step_);
    }
    averages_.begin(step_);
    sources_.emplace(app.options(), problem, state_);
    energy_watch_.emplace(app.options(), problem, state_, field_.volume(), dim);
    if (checkpoints_.physics_is_confirmed() && !state_.texts.contains("changes"))
      energy_watch_->recall(state_.numbers["history"]);
    for (const char* key :
         {"particles", "absorbed", "charge", "field_energy", "kinetic_energy", "steps", "late_compilations"})
      app.report().announce(key);
    if (problem.gas.density > 0) app.report().announce("collisions");
    if (problem.steps - step_ > 1) app.report().announce("particles_per_second");
  }

  /// Runs to the end, or until SIGTERM or a failure, and fills the report in any case.
  void evolve() {
    app_.begin_solve();
    try {
      take_steps();
    } catch (const std::exception&) {
      // Other ranks may not have come here, so nothing collective can follow.
      report_progress(false);
      throw;
    }
    app_.end_solve();
    const bool finished = reason_ > 0 && step_ == problem_.steps && !unstable_;
    report_progress(finished);
    app_.report().set(
        "charge", total([](const Species& of, const sinter::Particles& set) { return of.charge * set.sum("weight"); }));
    app_.report_compilations_since(compilations_);
    if (reason_ > 0) averages_.report();
    if (problem_.gas.density > 0) app_.report().set("collisions", sources_.value().collisions());
    if (finished) attempt([&] { report_fit(app_, problem_, state_.numbers["history"]); });
    if (!failures_.empty()) throw sinter::Error(failures_);
    if (snapshots_ && reason_ > 0) app_.print("Wrote " + problem_.output.string() + ".series, which ParaView opens");
  }

 private:
  void seed_species(PetscInt dim) {
    std::vector<double> highest_densities;
    highest_densities.reserve(problem_.species.size());
    for (const Species& species : problem_.species)
      highest_densities.push_back(seed(app_.options(), species, space_.cells(), state_.particles.at(species.name)));
    const double cell_width = std::pow(field_.volume() / static_cast<double>(space_.cells()), 1.0 / dim);
    stability_.check_start(highest_densities, cell_width / problem_.space.degree);
  }

  void take_steps() {
    const int first = step_;
    double began = 0, shown = 0;
    compilations_ = app_.context().compilations();
    field_.deposit(state_);
    for (;; step_++) {
      reason_ = field_.solve(step_ * problem_.dt, averages_.charges());
      if (reason_ <= 0) return;
      // The leapfrog keeps velocities half a step behind.
      if (step_ == 0 && !resumed_at_) push(-problem_.dt / 2, 0);
      if (step_ == first) attempt([&] { begin_files(); });
      if (step_ > first && !unstable_ && stability_.is_due(step_))
        unstable_ = !attempt([&] { stability_.check_particles(step_); });
      const bool last = write_files();
      field_energy_ = field_.energy();

      const double particles = total([](const Species&, const sinter::Particles& set) { return set.count(); });
      advance(last);
      if (!last && step_ > first) particles_moved_ += particles;
      const std::array row{step_ * problem_.dt, field_energy_, kinetic_energy_, particles};
      attempt([&] { history_.add(row); });
      if (!unstable_) unstable_ = !attempt([&] { energy_watch_->check(row); });
      if (step_ == first) {
        compilations_ = app_.context().compilations();
        began = shown = MPI_Wtime();
        seconds_moving_ = 0;
      }
      if (last) return;
      if (MPI_Wtime() - shown < 2) continue;
      shown = MPI_Wtime();
      const double seconds_left = (shown - began) / (step_ - first) * (problem_.steps - step_ - 1);
      app_.print(text("Step ", step_ + 1, " of ", problem_.steps, ", t = ", (step_ + 1) * problem_.dt, ": about ",
                      std::llround(seconds_left), " s left"));
    }
  }

  /// From the field at this step to the charge at the next. The last step only finds the kinetic energy.
  void advance(bool last) {
    averages_.before_push(step_, last);
    double start = MPI_Wtime();
    const std::vector<double> energies = push(problem_.dt, last ? 0 : problem_.dt);
    kinetic_energy_ = std::accumulate(energies.begin(), energies.end(), 0.0);
    // A GPU has only queued the regrouping, as it will the deposit.
    app_.context().synchronize();
    if (!last) seconds_moving_ += MPI_Wtime() - start;
    averages_.after_push(step_, last, energies);
    if (last) return;
    averages_.take_walls(step_, sources_.value().act(step_));
    start = MPI_Wtime();
    field_.deposit(state_);
    app_.context().synchronize();
    seconds_moving_ += MPI_Wtime() - start;
  }

  /// Runs collective work whose failure, such as a full disk, should end the run in good order, with a checkpoint if
  /// one can still be written. Returns whether it succeeded.
  bool attempt(const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const sinter::Error& error) {
      failures_ += text(failures_.empty() ? "" : "\n", error.what());
      return false;
    }
  }

  void begin_files() {
    checkpoints_.claim(step_);
    owns_files_ = true;
    history_.begin();
    if (snapshots_) snapshots_->begin(checkpoints_.run_label(), resumed_at_);
  }

  /// Writes the snapshot and the checkpoint that are due, and returns whether this step is the last.
  bool write_files() {
    if (!owns_files_) return true;
    if (snapshots_ && snapshots_->is_due(step_)) attempt([&] { snapshots_->write(step_, field_, averages_); });
    const bool last = step_ == problem_.steps || !failures_.empty() || app_.stop_requested();
    return !attempt([&] { checkpoints_.save(step_, last); }) || last;
  }

  template <class Term>
  double total(const Term& term) {
    double sum = 0;
    for (const Species& species : problem_.species)
      sum += static_cast<double>(term(species, state_.particles.at(species.name)));
    return sum;
  }

  /// Returns each species' kinetic energy.
  std::vector<double> push(double kick, double drift) {
    std::vector<double> energies;
    for (const Species& species : problem_.species) {
      const sinter::Push step{.charge_over_mass = species.charge / species.mass,
                              .kick = kick,
                              .drift = drift,
                              .outer_electric_field = problem_.electric_field,
                              .outer_magnetic_field = problem_.magnetic_field,
                              .time = step_ * problem_.dt};
      energies.push_back(species.mass * state_.particles.at(species.name).push(space_, field_.potential(), step));
    }
    return energies;
  }

  /// Not collective.
  void report_progress(bool finished) {
    using sinter::Particles;
    const sinter::Report& report = app_.report();
    report.set("cells", space_.cells());
    report.set("dofs", field_.unknowns());
    report.set("volume", field_.volume());
    report.set("converged", finished);
    if (reason_ < 0) report.set("ksp_reason", KSPConvergedReasons[reason_]);
    report.set("ksp_iterations", field_.iterations());
    report.set("steps", step_);
    report.set("field_energy", field_energy_);
    report.set("kinetic_energy", kinetic_energy_);
    report.set("particles", std::llround(total([](const Species&, const Particles& set) { return set.count(); })));
    report.set("absorbed", std::llround(total([](const Species&, const Particles& set) { return set.absorbed(); })));
    if (seconds_moving_ > 0) report.set("particles_per_second", particles_moved_ / seconds_moving_);
  }

  const sinter::App& app_;
  const Problem& problem_;
  Field field_;
  const sinter::Space& space_;
  sinter::Checkpoint state_;
  Stability stability_;
  Averages averages_;
  sinter::Checkpoints checkpoints_;
  const std::optional<int> resumed_at_;
  int step_;
  sinter::HistoryFile history_;
  std::optional<Snapshots> snapshots_;
  std::optional<Sources> sources_;
  std::optional<EnergyWatch> energy_watch_;

  KSPConvergedReason reason_ = KSP_CONVERGED_ITERATING;
  bool owns_files_ = false, unstable_ = false;
  /// The messages of the attempts that failed, a line each.
  std::string failures_;
  double field_energy_ = 0, kinetic_energy_ = 0, seconds_moving_ = 0, particles_moved_ = 0;
  /// The count after the first step.
  std::int64_t compilations_ = 0;
};

void run(const sinter::App& app) {
  const Problem problem(app.options());
  Snapshots::reserve(app.options(), problem);
  app.begin_setup();
  announce_fit(app, problem);
  // From this call on, SIGTERM waits for a step at which the run can be saved.
  static_cast<void>(app.stop_requested());
  const sinter::Mesh mesh = sinter::Mesh::from_options(PETSC_COMM_WORLD, problem.space.degree);
  // A restart may go on for longer, and should get the kernels, and so the rounding, of a run that never stopped.
  app.expect_solves(mesh, std::max(problem.steps, 1000), problem.particles_a_cell());
  Run(app, problem, mesh).evolve();
}

}  // namespace
}  // namespace pic

int main(int argc, char** argv) {
  return sinter::App::main(argc, argv, "Follows an electrostatic plasma with particles in cells.", pic::run);
}
