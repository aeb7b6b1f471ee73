#include "plasma.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "sources.hpp"

namespace pic {
namespace {

constexpr int most = std::numeric_limits<int>::max();

constexpr int time_variable = 3;

bool has(const std::vector<std::string>& names, const std::string& name) { return std::ranges::count(names, name) > 0; }

VectorFormula read_vector(const sinter::Options& options, const std::string& key, const char* help) {
  const std::vector<sinter::Formula> given = options.formulas(key, help, {"x", "y", "z", "t"}, true);
  if (given.size() > 3) options.reject(key, "a vector has at most 3 numbers.");
  VectorFormula padded;
  std::ranges::copy(given, padded.begin());
  return padded;
}

Species read_species(const sinter::Options& options, const Units& units, const std::string& name) {
  if (!std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }))
    options.reject("species", "the name '" + name + "' must be of letters, digits and underscores");
  const std::string prefix = "species_" + name + "_";
  Species species{name,
                  options.number(prefix + "charge", "", -units.elementary_charge),
                  options.number(prefix + "mass", "", units.electron_mass),
                  options.number(prefix + "thermal_speed", "", 0.0),
                  options.formula(prefix + "density", "", units.si ? 0.0 : 1.0),
                  read_vector(options, prefix + "drift", ""),
                  options.integer(prefix + "points_per_cell", "", 64, 0, most),
                  options.number(prefix + "weight", "", 0.0)};
  if (species.mass <= 0) options.reject(prefix + "mass", "it must be positive");
  if (species.thermal_speed < 0) options.reject(prefix + "thermal_speed", "it cannot be negative");
  if (const std::string key = prefix + "temperature"; options.has(key)) {
    const double temperature = options.number(key, "");
    if (temperature < 0) options.reject(key, "it cannot be negative");
    if (options.has(prefix + "thermal_speed")) options.reject(key, "-" + prefix + "thermal_speed says the same");
    species.thermal_speed = std::sqrt(temperature * units.elementary_charge / species.mass);
  }
  if (options.has(prefix + "weight")) {
    if (species.weight <= 0) options.reject(prefix + "weight", "it must be positive");
    if (!options.has(prefix + "points_per_cell")) species.points_per_cell.reset();
  }
  if (species.density.uses(time_variable))
    options.reject(prefix + "density", "it is the density at the start, so it cannot depend on t");
  for (const sinter::Formula& component : species.drift) {
    if (component.uses(time_variable))
      options.reject(prefix + "drift", "it is the drift at the start, so it cannot depend on t");
  }
  return species;
}

std::vector<Species> read_all_species(const sinter::Options& options, const Units& units) {
  std::vector<std::string> names = options.list("species", "Names of the species (electrons)");
  if (names.empty()) names = {"electrons"};
  std::vector<Species> all;
  all.reserve(names.size());
  for (const std::string& name : names) all.push_back(read_species(options, units, name));
  options.describe("species_NAME_charge", "The charge of one physical particle (an electron's)");
  options.describe("species_NAME_mass", "Its mass (an electron's)");
  options.describe("species_NAME_density", "The number density at the start, a formula (1; 0 in SI or with a source)");
  options.describe("species_NAME_thermal_speed", "The standard deviation of each component of velocity (0)");
  options.describe("species_NAME_temperature", "The same as a temperature, which in SI is in eV");
  options.describe("species_NAME_drift", "The mean velocity, a vector of formulas (0)");
  options.describe("species_NAME_points_per_cell", "Simulated particles in each cell at the start (64)");
  options.describe("species_NAME_weight", "The physical particles in a simulated one");
  return all;
}

/// Later walls hold over earlier ones, so the general come first.
std::vector<sinter::Wall> read_walls(const sinter::Options& options, const std::vector<std::string>& electrodes,
                                     const std::vector<std::string>& floating) {
  using Kind = sinter::Wall::Kind;
  auto absorbing = options.list("bc_absorb", "Groups of faces that remove particles");
  const auto reflecting = options.list("bc_reflect", "Groups of faces that mirror them (the boundary and electrodes)");
  const auto transparent = options.list("bc_transparent", "Electrodes inside the mesh that they pass through");
  for (const std::string& group : floating) {
    if (has(reflecting, group)) options.reject("bc_reflect", "'" + group + "' floats, so it collects the particles");
    if (!has(absorbing, group)) absorbing.push_back(group);
  }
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
    : units(options),
      space(sinter::space_options(options)),
      particles{{{"velocity", 3}, {"weight", 1}}},
      species(read_all_species(options, units)),
      files(options) {
  read_time(options);
  units.check(options, *this);
  magnetic_field = read_vector(options, "magnetic_field", "A magnetic field, a vector of formulas");
  electric_field = read_vector(options, "electric_field", "An electric field from outside, likewise");
  background_charge = options.formula("background_charge", "A density of fixed charge, a formula", 0.0);
  if (background_charge.uses(time_variable)) options.reject("background_charge", "it is fixed, so it cannot have t");
  space_charge = options.flag("space_charge", "Whether the particles' charge makes a field", true);
  read_boundary(options);
  read_sources(options, *this);
  read_results(options);
}

bool Problem::has_sources() const {
  return !injections.empty() || !floating.empty() || gas.density > 0 || background_charge.constant() != 0.0 ||
         std::ranges::any_of(electric_field, [](const sinter::Formula& each) { return each.constant() != 0.0; });
}

void Problem::read_time(const sinter::Options& options) {
  const auto unless_si = [&](double fallback) { return units.si ? std::nullopt : std::optional(fallback); };
  dt = options.number("dt", "The time step", unless_si(0.1));
  const double end = options.number("max_time", "The time to run to", unless_si(1));
  if (dt <= 0) options.reject("dt", "it must be positive");
  if (end < 0 || end / dt >= most) options.reject("max_time", "it must be from 0 to 2^31 steps");
  const auto step_at = [&](double time) { return static_cast<int>(std::ceil(time / dt * (1 - 1e-12))); };
  steps = step_at(end);
  const double start = options.number("average_from", "The time from which results are averaged", 0.0);
  if (!options.has("average_from")) return;
  if (start < 0 || start > end || step_at(start) >= steps)
    options.reject("average_from", "it must be from 0 to one step before -max_time");
  average_from = step_at(start);
}

void Problem::read_boundary(const sinter::Options& options) {
  const auto electrodes = options.list("bc_dirichlet", "Electrodes: groups where the potential is given");
  for (const std::string& group : electrodes) {
    space.dirichlet.emplace_back(group, std::vector{options.formula("bc_dirichlet_" + group, "", 0.0)});
    space.dirichlet.back().origin = options.where("bc_dirichlet");
  }
  options.describe("bc_dirichlet_GROUP", "The potential there, a formula (0)");
  floating = options.list("bc_floating", "Electrodes that keep the charge which they collect");
  for (const std::string& group : floating) {
    if (has(electrodes, group)) options.reject("bc_floating", "'" + group + "' is in -bc_dirichlet too");
    if (electrodes.empty()) options.reject("bc_floating", "its potential is measured from one of -bc_dirichlet");
    space.dirichlet.emplace_back(group, std::vector{sinter::Formula(0.0)});
    space.dirichlet.back().origin = options.where("bc_floating");
  }
  particles.walls = read_walls(options, electrodes, floating);
  // An electrode absorbs too if the whole boundary does, unless it is said to reflect.
  bool absorbs_everywhere = false;
  for (const sinter::Wall& wall : particles.walls) {
    if (wall.kind == sinter::Wall::Kind::reflecting) continue;
    collectors.push_back(wall.group);
    absorbs_everywhere = absorbs_everywhere || wall.group == "boundary";
  }
  for (const sinter::Wall& wall : particles.walls) {
    if (absorbs_everywhere && !has(collectors, wall.group)) collectors.push_back(wall.group);
  }
}

void Problem::read_results(const sinter::Options& options) {
  probes = sinter::probes(options);
  output = options.output_path("output", "A .vtkhdf or .vtu name for series of fields and particles");
  output_interval = options.integer("output_interval", "Steps between those files", 10, 1, most);
  output_particles = options.flag("output_particles", "Whether -output writes the particles too", true);
  fit = options.choice("fit", "Fits a rate to the field's amplitude, or to its peaks", {"none", "growth", "peaks"});
  fit_window = options.vector("fit_window", "The first and the last time of that fit", 2);
  if (!fit_window.empty() && !options.has("fit")) options.reject("fit_window", "it needs -fit growth or -fit peaks");
  if (!fit_window.empty() && fit_window[0] >= fit_window[1])
    options.reject("fit_window", "its first time must be before its last");
  if (fit_window.empty()) fit_window = {0, steps * dt};
  const auto is_charged = [](const Species& one) { return one.charge != 0 && one.points_per_cell != 0; };
  if (fit != "none" && space.dirichlet.empty() && injections.empty() && std::ranges::none_of(species, is_charged))
    options.reject("fit", "there is no field to fit, with no charged particles and no electrode");
}

double Problem::particles_a_cell() const {
  double sum = 0;
  for (const Species& one : species) {
    if (!one.points_per_cell || one.ions) return 0;
    sum += *one.points_per_cell;
  }
  return injections.empty() ? sum : 0;
}

double seed(const sinter::Options& options, const Species& species, std::int64_t cells, sinter::Particles& particles) {
  sinter::Maxwellian gas{species.density, species.thermal_speed};
  for (int d = 0; d < 3; d++) {
    gas.drift[d] = species.drift[d].constant().value_or(0);
    if (!species.drift[d].constant()) gas.flow[d] = species.drift[d];
  }
  std::string key;
  const auto fill = [&](int per_cell, const char* source) {
    key = source;
    particles.fill(per_cell);
    key = "density";
    return particles.distribute(gas);
  };
  try {
    if (species.starts_empty()) return fill(0, "points_per_cell");
    if (species.points_per_cell) return fill(*species.points_per_cell, "points_per_cell");
    // A trial shows the mean weight that a number of particles in each cell gives.
    const int trial = cells > 1'000'000 ? 1 : 16;
    fill(trial, "weight");
    const double mean = particles.sum("weight") / static_cast<double>(std::max<std::int64_t>(particles.count(), 1));
    return fill(static_cast<int>(std::clamp(std::round(trial * mean / species.weight), 1.0, 1.0 * most)), "weight");
  } catch (const sinter::Error& error) {
    options.reject("species_" + species.name + "_" + key, error.what());
  }
}

}  // namespace pic
