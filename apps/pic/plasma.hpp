// A run as the options state it, and its particles at the start.
#pragma once

#include <filesystem>
#include <sinter/app.hpp>
#include <sinter/sinter.hpp>
#include <sinter/steps.hpp>
#include <string>
#include <vector>

#include "units.hpp"

namespace pic {

/// Of the history.
inline constexpr std::array columns{"time", "field_energy", "kinetic_energy", "particles"};

using VectorFormula = std::array<sinter::Formula, 3>;

struct Species {
  std::string name;
  double charge = 0, mass = 0, thermal_speed = 0;
  sinter::Formula density;
  VectorFormula drift;
  /// If there is none, it follows from the weight.
  std::optional<int> points_per_cell;
  /// The physical particles in a simulated one, or 0 if that is not given.
  double weight = 0;
  /// With the gas; and the index of the species that an ionisation makes.
  std::vector<sinter::CrossSection> cross_sections;
  std::optional<std::size_t> ions;

  [[nodiscard]] bool starts_empty() const { return points_per_cell == 0 || density.constant() == 0.0; }
};

/// A wall that sends in particles of the species with an index.
struct Injection {
  std::string group;
  std::size_t species = 0;
  /// In t alone.
  sinter::Formula flux;
  double drift = 0, thermal_speed = 0;
};

/// The temperature is an energy.
struct Gas {
  double density = 0, temperature = 0, mass = 0;
};

struct Problem {
  explicit Problem(const sinter::Options& options);

  /// Whether anything but the electrodes can give the particles energy.
  [[nodiscard]] bool has_sources() const;
  /// Of all species; 0 if that follows from their weights or may grow.
  [[nodiscard]] double particles_a_cell() const;

  Units units;
  /// Its conditions are the electrodes. Those that float are the last, and have the value 0.
  sinter::SpaceOptions space;
  std::vector<std::string> floating;
  sinter::ParticleOptions particles;
  /// The walls whose currents are reported.
  std::vector<std::string> collectors;
  std::vector<Species> species;
  std::vector<Injection> injections;
  Gas gas;
  int seed = 0;
  VectorFormula electric_field, magnetic_field;
  sinter::Formula background_charge;
  bool space_charge = true;

  double dt = 0;
  int steps = 0, output_interval = 0;
  /// The first step of the averages.
  std::optional<int> average_from;
  std::vector<sinter::Probe> probes;
  sinter::StepFiles files;
  std::filesystem::path output;
  bool output_particles = true;
  /// "none", "peaks" or "growth", and the times between which to fit.
  std::string fit;
  std::vector<double> fit_window;

 private:
  void read_time(const sinter::Options& options);
  void read_boundary(const sinter::Options& options);
  void read_results(const sinter::Options& options);
};

/// The quiet start. Returns the largest density at a particle. Collective.
double seed(const sinter::Options& options, const Species& species, std::int64_t cells, sinter::Particles& particles);

}  // namespace pic
