// sinter-pic: see docs/pic.md.
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <sinter/physics/diffusion.hpp>
#include <sstream>

#include "records.hpp"

namespace pic {
namespace {

using sinter::call;
using sinter::Handle;
using sinter::physics::Diffusion;

/// -div grad potential = charge
class Field {
 public:
  Field(const sinter::Space& space, const Problem& problem)
      : space_(space),
        form_(space, {Diffusion{}, {1.0, 0.0, 0.0}}),
        potential_(space.create_vector()),
        load_(space.create_vector()),
        part_(space.create_vector()),
        fixed_(space.create_vector()),
        floats_(space.prescribed() == 0) {
    constexpr int time_variable = 3;
    for (const sinter::Dirichlet& electrode : problem.space.dirichlet)
      driven_ = driven_ || electrode.values[0].uses(time_variable);
    PC pc = nullptr;
    call(KSPCreate(PETSC_COMM_WORLD, ksp_.out()));
    call(KSPGetPC(ksp_, &pc));
    call(PCSetType(pc, "pmg"));
    call(KSPSetType(ksp_, KSPCG));
    call(KSPSetInitialGuessNonzero(ksp_, PETSC_TRUE));
    // Where the charge passes through zero, the last potential is a far worse guess than none.
    call(KSPSetTolerances(ksp_, 1e-10, PETSC_CURRENT, PETSC_UNLIMITED, PETSC_CURRENT));
    call(KSPSetFromOptions(ksp_));
    if (floats_) {
      sinter::Form(space, {Diffusion{}, {0.0, 0.0, -1.0}}).residual(nullptr, fixed_);
      call(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants_.out()));
      call(MatSetNullSpace(form_.jacobian(), constants_));
      call(PCFactorSetShiftType(pc, MAT_SHIFT_NONZERO));
    } else {
      form_.residual(nullptr, fixed_);
    }
    form_.attach(ksp_);
    const std::vector<double> at_zero = norms();
    volume_ = at_zero[0];
    electrodes_energy_ = at_zero[1] / 2;
  }

  [[nodiscard]] Vec potential() const { return potential_; }
  [[nodiscard]] double volume() const { return volume_; }
  [[nodiscard]] std::int64_t iterations() const { return iterations_; }

  /// From the matrix, which is far cheaper than an integral, unless the electrodes change or their part cancels.
  double energy() {
    if (driven_) return norms()[1] / 2;
    double own = 0, mixed = 0;
    call(MatMult(form_.jacobian(), potential_, part_));
    call(VecDot(potential_, part_, &own));
    if (!floats_) call(VecDot(potential_, fixed_, &mixed));
    const double sum = own / 2 + mixed + electrodes_energy_;
    return sum >= 1e-4 * electrodes_energy_ ? sum : norms()[1] / 2;
  }

  void deposit(const Problem& problem, const sinter::Checkpoint& state) {
    call(VecZeroEntries(load_));
    for (const Species& species : problem.species) {
      state.particles.at(species.name).deposit(space_, part_, "weight");
      call(VecAXPY(load_, species.charge, part_));
    }
    call(VecSum(load_, &charge_));
  }

  KSPConvergedReason solve(double time) {
    if (driven_) {
      space_.set_time(time);
      form_.residual(nullptr, fixed_);
    }
    call(VecAXPY(load_, floats_ ? -charge_ / volume_ : -1, fixed_));
    if (floats_) call(MatNullSpaceRemove(constants_, load_));
    call(KSPSolve(ksp_, load_, potential_));
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    PetscInt iterations = 0;
    call(KSPGetConvergedReason(ksp_, &reason));
    call(KSPGetIterationNumber(ksp_, &iterations));
    iterations_ += iterations;
    return reason;
  }

 private:
  [[nodiscard]] std::vector<double> norms() const {
    return sinter::integrate(space_, {sinter::physics::DiffusionNorms{}, {1.0, 0.0}}, potential_);
  }

  sinter::Space space_;
  sinter::Form form_;
  /// The last is the load of a unit background if the potential floats, and else the electrodes' residual.
  Handle<Vec> potential_, load_, part_, fixed_;
  Handle<MatNullSpace> constants_;
  Handle<KSP> ksp_;
  bool floats_, driven_ = false;
  double volume_ = 0, charge_ = 0, electrodes_energy_ = 0;
  std::int64_t iterations_ = 0;
};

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
