#include "records.hpp"

#include <cmath>
#include <iomanip>
#include <numbers>
#include <sinter/physics/diffusion.hpp>

namespace pic {
namespace {

using sinter::call;

constexpr std::size_t columns = 4;

/// Throws on all ranks if rank 0, which alone writes, could not.
void check_written(const std::ofstream& file, const std::filesystem::path& path) {
  int good = file.good() ? 1 : 0;
  MPI_Bcast(&good, 1, MPI_INT, 0, PETSC_COMM_WORLD);
  if (good == 0) throw sinter::Error("cannot write " + path.string());
}

/// Of the least-squares line.
double slope(const std::vector<double>& x, const std::vector<double>& y) {
  double mean = 0, above = 0, below = 0;
  for (const double value : x) mean += value / static_cast<double>(x.size());
  for (std::size_t i = 0; i < x.size(); i++) {
    above += (x[i] - mean) * y[i];
    below += (x[i] - mean) * (x[i] - mean);
  }
  return above / below;
}

}  // namespace

History::History(std::filesystem::path path, const std::vector<double>& earlier)
    : path_(std::move(path)), rows_(earlier) {
  if (!path_.empty() && PetscGlobalRank == 0) {
    file_.open(path_);
    file_ << "time,field_energy,kinetic_energy,particles\n" << std::setprecision(15);
  }
  write_from(0);
}

void History::add(double time, double field_energy, double kinetic_energy, double particles) {
  rows_.insert(rows_.end(), {time, field_energy, kinetic_energy, particles});
  write_from(rows_.size() - columns);
}

void History::write_from(std::size_t first) {
  if (path_.empty()) return;
  if (PetscGlobalRank == 0) {
    for (std::size_t i = first; i < rows_.size(); i++) file_ << rows_[i] << ((i + 1) % columns == 0 ? '\n' : ',');
    file_.flush();
  }
  check_written(file_, path_);
}

void History::fit(const sinter::App& app, const Problem& problem) const {
  if (problem.fit == "none") return;
  const bool peaks = problem.fit == "peaks";
  const auto amplitude = [&](std::size_t row) { return std::log(rows_[row * columns + 1]) / 2; };
  std::vector<double> numbers, times, logs;
  for (std::size_t row = 0, count = rows_.size() / columns; row < count; row++) {
    double time = rows_[row * columns], log = amplitude(row);
    if (peaks) {
      // Noise makes lesser peaks of a step or two.
      constexpr std::size_t reach = 3;
      bool highest = row >= reach && row + reach < count;
      for (std::size_t n = 1; highest && n <= reach; n++)
        highest = log > amplitude(row - n) && log >= amplitude(row + n);
      if (!highest) continue;
      // The top of the parabola through three rows.
      const double rise = (amplitude(row + 1) - amplitude(row - 1)) / 2;
      const double shift = rise / (2 * log - amplitude(row + 1) - amplitude(row - 1));
      time += shift * problem.dt;
      log += shift * rise / 2;
    }
    if (time < problem.fit_window[0] || time > problem.fit_window[1]) continue;
    numbers.push_back(static_cast<double>(times.size()));
    times.push_back(time);
    logs.push_back(log);
  }
  if (times.size() < 2)
    app.options().reject("fit", std::string("there are fewer than two ") + (peaks ? "peaks" : "steps") + " to fit");
  app.report().set({"fit", "rate"}, slope(times, logs));
  if (peaks) app.report().set({"fit", "frequency"}, std::numbers::pi / slope(numbers, times));
}

Snapshots::Snapshots(const Problem& problem, const sinter::Space& space, const sinter::Checkpoint& state)
    : problem_(problem), space_(space), mass_(space, {sinter::physics::Diffusion{}, {0.0, 1.0, 0.0}}) {
  const sinter::Output checked(PETSC_COMM_WORLD, problem.output);
  for (const auto& [name, particles] : state.particles)
    species_.try_emplace(name, particles, sinter::Projection(particles, space));
  PC pc = nullptr;
  call(KSPCreate(PETSC_COMM_WORLD, ksp_.out()));
  call(KSPSetType(ksp_, KSPCG));
  call(KSPSetTolerances(ksp_, 1e-10, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
  call(KSPSetErrorIfNotConverged(ksp_, PETSC_TRUE));
  call(KSPGetPC(ksp_, &pc));
  call(PCSetType(pc, PCJACOBI));
  mass_.attach(ksp_);
}

std::filesystem::path Snapshots::file(const std::string& part, std::optional<int> step) const {
  std::ostringstream name;
  name << problem_.output.stem().string() << part;
  if (step) name << '_' << std::setfill('0') << std::setw(6) << *step;
  name << problem_.output.extension().string() << (step ? "" : ".series");
  return problem_.output.parent_path() / name.str();
}

void Snapshots::list(const std::string& part, const std::vector<double>& steps) const {
  std::ofstream series;
  if (PetscGlobalRank == 0) {
    // Through a draft, so that a run that is killed or fills the disk leaves the last list.
    const std::filesystem::path draft = file(part, {}) += ".partial";
    series.open(draft);
    series << R"({"file-series-version": "1.0", "files": [)" << std::setprecision(15);
    const char* separator = "\n";
    for (const double step : steps) {
      // A restart may write to another place than the run before it.
      const std::filesystem::path path = file(part, static_cast<int>(step));
      if (!std::filesystem::exists(path)) continue;
      series << std::exchange(separator, ",\n") << R"(  {"name": )" << path.filename() << R"(, "time": )"
             << step * problem_.dt << '}';
    }
    series << "\n]}\n";
    series.close();
    std::error_code error;
    if (series.good()) std::filesystem::rename(draft, file(part, {}), error);
    if (error) series.setstate(std::ios::failbit);
    std::filesystem::remove(draft, error);
  }
  check_written(series, file(part, {}));
}

void Snapshots::write(int step, const sinter::NamedField& potential, std::vector<double>& steps) {
  if (steps.empty() || steps.back() != step) steps.push_back(step);
  std::vector<sinter::NamedField> fields{potential};
  std::vector<sinter::Handle<Vec>> vectors;
  const auto add_field = [&](const std::string& name) -> Vec {
    fields.push_back({name, space_, vectors.emplace_back(space_.create_vector())});
    return vectors.back();
  };
  const sinter::Handle<Vec> load = space_.create_vector();
  for (auto& [name, species] : species_) {
    auto& [particles, projection] = species;
    particles.deposit(space_, load, "weight");
    call(KSPSolve(ksp_, load, add_field(name + "_density")));
    for (int d = 0; d < 3; d++) projection.project("velocity", d, add_field(name + "_velocity_" + "xyz"[d]));
    if (!problem_.output_particles) continue;
    particles.write(file("_" + name, step));
    list("_" + name, steps);
  }
  sinter::Output(PETSC_COMM_WORLD, file("", step)).write(fields);
  list("", steps);
}

}  // namespace pic
