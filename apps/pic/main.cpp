// sinter-pic: see docs/pic.md.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "field.hpp"
#include "records.hpp"

namespace pic {
namespace {

using sinter::call;

class Run {
 public:
  Run(const sinter::App& app, const Problem& problem, DM dm)
      : app_(app), problem_(problem), space_(app.context(), dm, problem.space), field_(space_, problem) {
    for (const Species& species : problem.species)
      state_.particles.try_emplace(species.name, space_, problem.particles);
    if (!problem.output.empty())
      snapshots_.emplace(problem, sinter::Space(app.context(), dm, {problem.space.degree}), state_);
    call(DMGetDimension(dm, &dim_));
  }

  void evolve() {
    const int first = problem_.restart.empty() ? start() : restart();
    History history(problem_.history, state_.numbers["history"]);
    double began = 0, shown = 0, moving = 0, moved = 0, field_energy = 0, kinetic_energy = 0;
    std::int64_t compilations = app_.context().compilations();
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    field_.deposit(problem_, state_);
    int step = first;
    for (;; step++) {
      const bool last = step == problem_.steps;
      reason = field_.solve(step * problem_.dt);
      if (reason <= 0) break;
      // The leapfrog keeps velocities half a step behind.
      if (step == 0 && problem_.restart.empty()) push(-problem_.dt / 2, 0);
      if (snapshots_ && (step == first || last || step % problem_.output_interval == 0))
        snapshots_->write(step, {"potential", space_, field_.potential()}, state_.numbers["output_steps"]);
      if (!problem_.checkpoint.empty() && (last || (step > first && step % problem_.checkpoint_interval == 0)))
        save(step, history);
      field_energy = field_.energy();

      const double particles = total([](const Species&, const sinter::Particles& set) { return set.count(); });
      const double before = MPI_Wtime();
      kinetic_energy = push(problem_.dt, last ? 0 : problem_.dt);
      if (!last) field_.deposit(problem_, state_);
      if (!last && step > first) {
        moving += MPI_Wtime() - before;
        moved += particles;
      }
      history.add(step * problem_.dt, field_energy, kinetic_energy, particles);
      if (step == first) {
        compilations = app_.context().compilations();
        began = shown = MPI_Wtime();
      }
      if (last) break;
      if (MPI_Wtime() - shown < 2) continue;
      shown = MPI_Wtime();
      show_progress(step + 1, (shown - began) / (step - first));
    }

    const sinter::Report& report = app_.report();
    report_totals();
    report.set("converged", reason > 0);
    if (reason <= 0) report.set("ksp_reason", KSPConvergedReasons[reason]);
    report.set("field_energy", field_energy);
    report.set("kinetic_energy", kinetic_energy);
    report.set("steps", step);
    std::int64_t late = app_.context().compilations() - compilations;
    MPI_Allreduce(MPI_IN_PLACE, &late, 1, MPI_INT64_T, MPI_SUM, PETSC_COMM_WORLD);
    report.set("late_compilations", late);
    if (moving > 0) report.set("particles_per_second", moved / moving);
    if (reason > 0) history.fit(app_, problem_);
  }

 private:
  /// These two return the first step.
  int start() {
    double frequency_squared = 0, screening = 0;
    for (const Species& species : problem_.species) {
      const double density = seed(app_.options(), species, state_.particles.at(species.name));
      const double own = density * species.charge * species.charge / species.mass;
      frequency_squared += own;
      if (species.thermal_speed > 0) screening += own / (species.thermal_speed * species.thermal_speed);
    }
    const double phase = std::sqrt(frequency_squared) * problem_.dt;
    const double spacing =
        std::pow(field_.volume() / static_cast<double>(space_.cells()), 1.0 / dim_) / problem_.space.degree;
    if (PetscGlobalRank == 0 && phase > 0.5) {
      std::cerr << "Warning: the step does not resolve the plasma frequency: their product is " << phase
                << ". Keep it under 0.5; over 2 the run is unstable.\n";
    }
    if (PetscGlobalRank == 0 && spacing * std::sqrt(screening) > 1) {
      std::cerr << "Warning: the cells do not resolve the Debye length, " << 1 / std::sqrt(screening) << ": nodes are "
                << spacing << " apart on average. Refine the mesh or raise the degree.\n";
    }
    return 0;
  }

  int restart() {
    state_.load(problem_.restart);
    const std::vector<double>&step = state_.numbers["step"], &dt = state_.numbers["dt"];
    const auto refuse = [&](const std::string& fault) {
      app_.options().reject("restart", "the checkpoint " + problem_.restart.string() + " " + fault);
    };
    if (step.size() != 1 || dt.size() != 1) refuse("is not one of sinter-pic's");
    std::ostringstream text;
    text << std::setprecision(15) << "is at step " << step[0] << " with -dt " << dt[0];
    if (std::abs(dt[0] - problem_.dt) > 1e-14 * dt[0]) refuse(text.str() + ", and the step cannot change");
    if (step[0] > problem_.steps) refuse(text.str() + ", which is past -max_time");
    return static_cast<int>(step[0]);
  }

  void save(int step, const History& history) {
    state_.numbers["step"] = {static_cast<double>(step)};
    state_.numbers["dt"] = {problem_.dt};
    state_.numbers["history"] = history.rows();
    state_.save(problem_.checkpoint);
  }

  template <class Term>
  double total(const Term& term) {
    double sum = 0;
    for (const Species& species : problem_.species)
      sum += static_cast<double>(term(species, state_.particles.at(species.name)));
    return sum;
  }

  /// Returns the kinetic energy.
  double push(double kick, double drift) {
    return total([&](const Species& species, sinter::Particles& set) {
      return species.mass * set.push(space_, field_.potential(),
                                     {species.charge / species.mass, problem_.magnetic_field, kick, drift});
    });
  }

  void show_progress(int done, double seconds_a_step) const {
    std::ostringstream line;
    line << "Step " << done << " of " << problem_.steps << ", t = " << done * problem_.dt << ": about "
         << std::llround(seconds_a_step * (problem_.steps - done)) << " s left";
    app_.print(line.str());
  }

  void report_totals() {
    using sinter::Particles;
    const sinter::Report& report = app_.report();
    report.set("cells", space_.cells());
    report.set("dofs", space_.dofs());
    report.set("volume", field_.volume());
    report.set("ksp_iterations", field_.iterations());
    report.set("particles", std::llround(total([](const Species&, const Particles& set) { return set.count(); })));
    report.set("absorbed", std::llround(total([](const Species&, const Particles& set) { return set.absorbed(); })));
    report.set("charge", total([](const Species& of, const Particles& set) { return of.charge * set.sum("weight"); }));
  }

  const sinter::App& app_;
  const Problem& problem_;
  sinter::Space space_;
  Field field_;
  sinter::Checkpoint state_;
  std::optional<Snapshots> snapshots_;
  PetscInt dim_ = 0;
};

void run(const sinter::App& app) {
  const Problem problem(app.options());
  app.begin_setup();
  Run run(app, problem, sinter::mesh_from_options(PETSC_COMM_WORLD, problem.space.degree));
  app.begin_solve();
  run.evolve();
  app.end_solve();
  if (!problem.output.empty()) app.print("Wrote " + problem.output.string() + ".series, which ParaView opens");
}

}  // namespace
}  // namespace pic

int main(int argc, char** argv) {
  return sinter::App::main(argc, argv, "Follows an electrostatic plasma with particles in cells.", pic::run);
}
