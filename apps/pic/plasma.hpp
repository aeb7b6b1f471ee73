// A run as the options state it, and its particles at the start.
#pragma once

#include <filesystem>
#include <sinter/app.hpp>
#include <sinter/sinter.hpp>
#include <sinter/steps.hpp>
#include <string>
#include <vector>

namespace pic {

/// Of the history.
inline constexpr std::array columns{"time", "field_energy", "kinetic_energy", "particles"};

struct Species {
  std::string name;
  double charge, mass, thermal_speed;
  sinter::Formula density;
  std::array<double, 3> drift;
  int points_per_cell;
};

struct Problem {
  explicit Problem(const sinter::Options& options);

  sinter::SpaceOptions space;
  sinter::ParticleOptions particles;
  std::vector<Species> species;
  std::array<double, 3> magnetic_field{};
  double dt = 0;
  int steps = 0, output_interval = 0;
  sinter::StepFiles files;
  std::filesystem::path output;
  bool output_particles = true;
  /// "none", "peaks" or "growth", and the times between which to fit.
  std::string fit;
  std::vector<double> fit_window;
};

/// The quiet start. Returns the largest density at a particle. Collective.
double seed(const sinter::Options& options, const Species& species, sinter::Particles& particles);

}  // namespace pic
