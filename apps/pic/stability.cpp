#include "stability.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>

#include "support.hpp"

namespace pic {
namespace {

/// Of the step times the plasma frequency. From the second on, oscillations are over 1% too fast.
constexpr double unstable_phase = 2, coarse_phase = 0.5;

/// Its squared plasma frequency for a unit of density.
double stiffness(const Problem& problem, const Species& species) {
  return problem.space_charge ? species.charge * species.charge / (species.mass * problem.units.permittivity) : 0;
}

/// The sum of particles' terms, and the sum of their squares, which is the variance that chance gives the first.
struct Tally {
  double sum = 0, squares = 0;

  void add(double term) {
    sum += term;
    squares += term * term;
  }
  /// Less three standard deviations, so that a few particles that meet in a small cell are no dense plasma.
  [[nodiscard]] double certain() const { return sum - 3 * std::sqrt(squares); }
};

}  // namespace

Stability::Stability(const sinter::Options& options, const Problem& problem, sinter::Checkpoint& state)
    : options_(options), problem_(problem), state_(state) {
  // A cell's only particle weighs as much as its volume.
  sinter::Particles& particles = state.particles.begin()->second;
  particles.fill(1);
  const std::vector<PetscInt> cells = particles.cells();
  const std::vector<double> weights = particles.get("weight");
  volumes_.resize(cells.empty() ? 0 : std::ranges::max(cells) + 1);
  for (std::size_t i = 0; i < cells.size(); i++) volumes_[cells[i]] = weights[i];
}

void Stability::check(double frequency_squared, const std::string& when) const {
  const double frequency = std::sqrt(frequency_squared);
  if (frequency * problem_.dt < unstable_phase) return;
  options_.reject(
      "dt", text("the step ", problem_.dt, " is unstable", when, ": the plasma frequency reaches ", frequency,
                 ", and their product must be under 2. A step of ", coarse_phase / frequency, " or less resolves it."));
}

double Stability::highest_of_formulas() const {
  double highest = 0;
  for (const auto& [name, particles] : state_.particles) {
    const std::vector<double> positions = particles.get("position");
    const std::size_t count = particles.cells().size(), dim = count == 0 ? 0 : positions.size() / count;
    for (std::size_t i = 0; i < count; i++) {
      std::array<double, 4> at{};
      std::copy_n(&positions[i * dim], dim, at.begin());
      double sum = 0;
      for (const Species& species : problem_.species) {
        if (!species.starts_empty()) sum += species.density(at) * stiffness(problem_, species);
      }
      highest = std::max(highest, sum);
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD);
  return highest;
}

void Stability::check_formulas() const { check(highest_of_formulas(), ""); }

void Stability::check_start(const std::vector<double>& highest_densities, double spacing) const {
  // Ions are too slow to screen what the electrons do, however cold they are.
  constexpr double slow = 0.1;
  double frequency_squared = 0, screening = 0, quickest = 0;
  for (const Species& species : problem_.species) {
    if (!species.starts_empty()) quickest = std::max(quickest, std::abs(species.charge) / species.mass);
  }
  for (std::size_t s = 0; s < highest_densities.size(); s++) {
    const Species& species = problem_.species[s];
    const double own = highest_densities[s] * stiffness(problem_, species);
    frequency_squared += own;
    if (species.thermal_speed > 0 && std::abs(species.charge) / species.mass > slow * quickest)
      screening += own / (species.thermal_speed * species.thermal_speed);
  }
  // That sum is too high if the species are densest in different places. The host takes longer to find the true one.
  if (highest_densities.size() > 1 && std::sqrt(frequency_squared) * problem_.dt > coarse_phase)
    frequency_squared = highest_of_formulas();
  check(frequency_squared, "");

  if (PetscGlobalRank != 0) return;
  if (const double phase = std::sqrt(frequency_squared) * problem_.dt; phase > coarse_phase) {
    std::cerr << text(std::setprecision(3), "Note: the step times the highest plasma frequency is ", phase,
                      ", so the leapfrog's error in this frequency is ", 100 * (2 * std::asin(phase / 2) / phase - 1),
                      "%.\n");
  }
  if (spacing * std::sqrt(screening) > 1) {
    std::cerr << text(std::setprecision(3), "Note: the Debye length is ", 1 / std::sqrt(screening), ", and nodes are ",
                      spacing, " apart on average. To see sheaths and waves that short, refine the mesh.\n");
  }
}

void Stability::check_particles(int step) const {
  std::vector<Tally> cells(volumes_.size());
  for (const Species& species : problem_.species) {
    const sinter::Particles& particles = state_.particles.at(species.name);
    const std::vector<PetscInt> places = particles.cells();
    const std::vector<double> weights = particles.get("weight");
    for (std::size_t i = 0; i < places.size(); i++) cells[places[i]].add(weights[i] * stiffness(problem_, species));
  }
  // The mean over the whole mesh counts too, since it has little noise however few particles a cell has.
  double highest = 0;
  std::array<double, 3> whole{};
  for (std::size_t cell = 0; cell < cells.size(); cell++) {
    if (volumes_[cell] > 0) highest = std::max(highest, cells[cell].certain() / volumes_[cell]);
    whole = {whole[0] + cells[cell].sum, whole[1] + cells[cell].squares, whole[2] + volumes_[cell]};
  }
  MPI_Allreduce(MPI_IN_PLACE, &highest, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, whole.data(), whole.size(), MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD);
  check(std::max(highest, Tally{whole[0], whole[1]}.certain() / whole[2]), text(" at t = ", step * problem_.dt));
}

bool Stability::is_due(int step) const {
  constexpr std::uint64_t least_interval = 10, particles_a_step = 20000;
  std::uint64_t particles = 0;
  for (const auto& [name, set] : state_.particles) particles += set.count();
  // With powers of two, a number of particles that changes cannot dodge the check.
  return problem_.space_charge &&
         step % (least_interval * std::bit_ceil(particles / (least_interval * particles_a_step) + 1)) == 0;
}

}  // namespace pic
