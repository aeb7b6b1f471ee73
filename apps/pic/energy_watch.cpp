#include "energy_watch.hpp"

#include <algorithm>
#include <cmath>

#include "support.hpp"

namespace pic {
namespace {

/// Speeds are then twice what is possible.
constexpr double most_growth = 4;

/// The energy of moving all charges by 1e-8 of the mesh's width. Less than that is rounding, in a plasma at rest.
double negligible_energy(const Problem& problem, const sinter::Checkpoint& state, double volume, int dim) {
  double charge = 0;
  for (const Species& species : problem.species)
    charge += std::abs(species.charge) * state.particles.at(species.name).sum("weight");
  return std::pow(1e-8 * std::pow(volume, 1.0 / dim) * charge, 2) / volume;
}

}  // namespace

EnergyWatch::EnergyWatch(const sinter::Options& options, const Problem& problem, const sinter::Checkpoint& state,
                         double volume, int dim)
    : options_(options),
      dt_(problem.dt),
      applies_(!problem.has_sources() && std::ranges::all_of(problem.space.dirichlet,
                                                             [](const sinter::Dirichlet& electrode) {
                                                               return electrode.values[0].constant() == 0.0;
                                                             })),
      available_(negligible_energy(problem, state, volume, dim)) {}

void EnergyWatch::take(std::span<const double> row) {
  // The field's energy may rise when a wall takes a charge away, so the count then starts again.
  if (std::exchange(particles_, row[3]) != row[3]) available_ = std::max(available_, row[1] + row[2]);
}

void EnergyWatch::recall(std::span<const double> rows) {
  for (; !rows.empty(); rows = rows.subspan(columns.size())) take(rows.first(columns.size()));
}

void EnergyWatch::check(std::span<const double> row) {
  take(row);
  if (!applies_ || row[2] <= most_growth * available_) return;
  options_.reject(
      "dt", text(std::setprecision(4), "the step ", dt_, " is unstable at t = ", row[0], ": the particles have ",
                 row[2] / available_,
                 " times the energy that was there to give them. Take a shorter step, or more particles a cell."));
}

}  // namespace pic
