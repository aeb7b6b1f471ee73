#include "plasma.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pic {
namespace {

constexpr int most = std::numeric_limits<int>::max();

Species read_species(const sinter::Options& options, const std::string& name) {
  if (!std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }))
    options.reject("species", "the name '" + name + "' must be of letters, digits and underscores");
  const std::string prefix = "species_" + name + "_";
  const Species species{name,
                        options.number(prefix + "charge", "", -1.0),
                        options.number(prefix + "mass", "", 1.0),
                        options.number(prefix + "thermal_speed", "", 0.0),
                        options.formula(prefix + "density", "", 1.0),
                        options.padded_vector(prefix + "drift", ""),
                        options.integer(prefix + "points_per_cell", "", 64, 0, most)};
  if (species.mass <= 0) options.reject(prefix + "mass", "it must be positive");
  if (species.thermal_speed < 0) options.reject(prefix + "thermal_speed", "it cannot be negative");
  constexpr int time_variable = 3;
  if (species.density.uses(time_variable))
    options.reject(prefix + "density", "it is the density at the start, so it cannot depend on t");
  return species;
}

/// Later walls hold over earlier ones, so the general come first.
std::vector<sinter::Wall> read_walls(const sinter::Options& options, const std::vector<std::string>& electrodes) {
  using Kind = sinter::Wall::Kind;
  const auto absorbing = options.list("bc_absorb", "Groups of faces that remove particles");
  const auto reflecting = options.list("bc_reflect", "Groups of faces that mirror them (the boundary and electrodes)");
  const auto transparent = options.list("bc_transparent", "Electrodes inside the mesh that they pass through");
  const auto has = [](const std::vector<std::string>& groups, const std::string& group) {
    return std::ranges::count(groups, group) > 0;
  };
  for (const std::string& group : reflecting) {
    if (has(absorbing, group)) options.reject("bc_reflect", "'" + group + "' is in -bc_absorb too");
  }
  for (const std::string& group : transparent) {
    if (!has(electrodes, group)) options.reject("bc_transparent", "'" + group + "' is not in -bc_dirichlet");
    if (has(absorbing, group) || has(reflecting, group))
      options.reject("bc_transparent", "'" + group + "' is in -bc_absorb or -bc_reflect too");
  }

  std::vector<sinter::Wall> walls{{"boundary", Kind::reflecting, true}};
  for (const std::string& group : electrodes) {
    // An electrode may be a wire or a point, which no particle meets.
    if (!has(transparent, group)) walls.push_back({group, Kind::reflecting, true});
  }
  if (has(absorbing, "boundary")) walls.push_back({"boundary", Kind::absorbing});
  for (const std::string& group : reflecting) walls.push_back({group, Kind::reflecting});
  for (const std::string& group : absorbing) {
    if (group != "boundary") walls.push_back({group, Kind::absorbing});
  }
  return walls;
}

}  // namespace

Problem::Problem(const sinter::Options& options)
    : space(sinter::space_options(options)), particles{{{"velocity", 3}, {"weight", 1}}}, files(options) {
  std::vector<std::string> names = options.list("species", "Names of the species (electrons)");
  if (names.empty()) names = {"electrons"};
  for (const std::string& name : names) species.push_back(read_species(options, name));
  options.describe("species_NAME_charge", "The charge of one physical particle (-1)");
  options.describe("species_NAME_mass", "Its mass (1)");
  options.describe("species_NAME_density", "The number density at the start, a formula (1)");
  options.describe("species_NAME_thermal_speed", "The standard deviation of each component of velocity (0)");
  options.describe("species_NAME_drift", "The mean velocity, a vector (0)");
  options.describe("species_NAME_points_per_cell", "Simulated particles in each cell at the start (64)");

  dt = options.number("dt", "The time step", 0.1);
  const double end = options.number("max_time", "The time to run to", 1.0);
  if (dt <= 0) options.reject("dt", "it must be positive");
  if (end < 0 || end / dt >= most) options.reject("max_time", "it must be from 0 to 2^31 steps");
  steps = static_cast<int>(std::ceil(end / dt * (1 - 1e-12)));
  magnetic_field = options.padded_vector("magnetic_field", "A uniform magnetic field, a vector");

  const auto electrodes = options.list("bc_dirichlet", "Electrodes: groups where the potential is given");
  for (const std::string& group : electrodes) {
    space.dirichlet.emplace_back(group, std::vector{options.formula("bc_dirichlet_" + group, "", 0.0)});
    space.dirichlet.back().origin = options.where("bc_dirichlet");
  }
  options.describe("bc_dirichlet_GROUP", "The potential there, a formula (0)");
  particles.walls = read_walls(options, electrodes);

  output = options.output_path("output", "A .vtkhdf or .vtu name for series of fields and particles");
  output_interval = options.integer("output_interval", "Steps between those files", 10, 1, most);
  output_particles = options.flag("output_particles", "Whether -output writes the particles too", true);
  fit = options.choice("fit", "Fits a rate to the field's amplitude, or to its peaks", {"none", "growth", "peaks"});
  fit_window = options.vector("fit_window", "The first and the last time of that fit", 2);
  if (!fit_window.empty() && !options.has("fit")) options.reject("fit_window", "it needs -fit growth or -fit peaks");
  if (!fit_window.empty() && fit_window[0] >= fit_window[1])
    options.reject("fit_window", "its first time must be before its last");
  if (fit_window.empty()) fit_window = {0, steps * dt};
  const auto is_charged = [](const Species& one) { return one.charge != 0 && one.points_per_cell > 0; };
  if (fit != "none" && electrodes.empty() && std::ranges::none_of(species, is_charged))
    options.reject("fit", "there is no field to fit, with no charged particles and no electrode");
}

double seed(const sinter::Options& options, const Species& species, sinter::Particles& particles) {
  std::string key = "points_per_cell";
  try {
    particles.fill(species.points_per_cell);
    key = "density";
    return particles.distribute({species.density, species.thermal_speed, species.drift});
  } catch (const sinter::Error& error) {
    options.reject("species_" + species.name + "_" + key, error.what());
  }
}

}  // namespace pic
