#include "sources.hpp"

#include <algorithm>
#include <cmath>

#include "support.hpp"

namespace pic {
namespace {

std::size_t index_of(const sinter::Options& options, const Problem& problem, const std::string& key,
                     const std::string& name) {
  const auto found = std::ranges::find(problem.species, lower_case(name),
                                       [](const Species& species) { return lower_case(species.name); });
  if (found == problem.species.end()) options.reject(key, "'" + name + "' is not one of -species");
  return found - problem.species.begin();
}

/// A species that has a source starts empty, unless its density is given.
void mark_as_supplied(const sinter::Options& options, Species& species) {
  if (!options.has("species_" + species.name + "_density")) species.density = 0.0;
}

void read_injection(const sinter::Options& options, const std::string& group, Problem& problem) {
  const std::string prefix = "bc_inject_" + group + "_";
  std::vector<std::string> names = options.list(prefix + "species", "");
  if (names.empty() && problem.species.size() > 1)
    options.reject("bc_inject", "'" + group + "' needs -" + prefix + "species");
  if (names.empty()) names = {problem.species[0].name};
  if (!options.has(prefix + "flux")) options.reject("bc_inject", "'" + group + "' needs -" + prefix + "flux");
  const auto for_each_species = [&](const std::string& key, const std::vector<std::string>& variables) {
    std::vector<sinter::Formula> given = options.formulas(prefix + key, "", variables, names.size() == 1);
    if (!given.empty() && given.size() != names.size())
      options.reject(prefix + key, text("it needs a value for each of ", names.size(), " species"));
    return given;
  };
  const auto fluxes = for_each_species("flux", {"t"}), drifts = for_each_species("drift", {}),
             speeds = for_each_species("thermal_speed", {});
  for (std::size_t i = 0; i < names.size(); i++) {
    const std::size_t index = index_of(options, problem, prefix + "species", names[i]);
    Species& species = problem.species[index];
    const Injection made{group, index, fluxes[i], drifts.empty() ? 0 : drifts[i].constant().value(),
                         speeds.empty() ? species.thermal_speed : speeds[i].constant().value()};
    if (made.flux.constant().value_or(0) < 0) options.reject(prefix + "flux", "it cannot be negative");
    if (made.thermal_speed < 0) options.reject(prefix + "thermal_speed", "it cannot be negative");
    if (made.drift <= 0 && made.thermal_speed == 0) {
      options.reject("bc_inject", text("the ", species.name, " of '", group, "' cannot leave the wall. They need -",
                                       prefix, "thermal_speed, or a positive -", prefix, "drift"));
    }
    mark_as_supplied(options, species);
    if (species.weight == 0 && species.starts_empty())
      options.reject("bc_inject", "the " + species.name + " need -species_" + species.name + "_weight");
    problem.injections.push_back(made);
  }
}

void read_collisions(const sinter::Options& options, std::size_t index, Problem& problem) {
  Species& species = problem.species[index];
  const std::string prefix = "species_" + species.name + "_";
  const std::filesystem::path path = options.input_path(prefix + "collisions", "");
  if (path.empty()) return;
  species.cross_sections = sinter::read_lxcat(path);
  if (std::ranges::count(species.cross_sections, sinter::CrossSection::Kind::ionization, &sinter::CrossSection::kind) ==
      0)
    return;
  const auto balances = [&](const Species& other) {
    return &other != &species && std::abs(other.charge + species.charge) <= 1e-3 * std::abs(species.charge);
  };
  if (options.has(prefix + "ions")) {
    species.ions = index_of(options, problem, prefix + "ions", options.string(prefix + "ions", ""));
    if (!balances(problem.species[*species.ions]))
      options.reject(prefix + "ions", "an ionisation makes another species, with the opposite charge");
  } else if (std::ranges::count_if(problem.species, balances) == 1) {
    species.ions = std::ranges::find_if(problem.species, balances) - problem.species.begin();
  } else {
    options.reject(prefix + "collisions",
                   "the file has an ionisation, so -" + prefix + "ions must name a species of the opposite charge");
  }
  mark_as_supplied(options, problem.species[species.ions.value()]);
}

}  // namespace

void read_sources(const sinter::Options& options, Problem& problem) {
  for (const std::string& group : options.list("bc_inject", "Groups of faces that send particles in"))
    read_injection(options, group, problem);
  options.describe("bc_inject_GROUP_species", "Which ones. The next three have a value for each");
  options.describe("bc_inject_GROUP_flux", "Physical particles for each unit of area and time, a formula in t");
  options.describe("bc_inject_GROUP_drift", "Of the gas behind the wall, along the inward normal (0)");
  options.describe("bc_inject_GROUP_thermal_speed", "Of that gas (the species' own)");

  for (std::size_t index = 0; index < problem.species.size(); index++) read_collisions(options, index, problem);
  options.describe("species_NAME_collisions", "Its cross sections with the gas, as LXCat writes them");
  options.describe("species_NAME_ions", "The species that its ionisations make (the one of the opposite charge)");
  const bool collides =
      std::ranges::any_of(problem.species, [](const Species& each) { return !each.cross_sections.empty(); });
  const std::optional<double> fallback = collides ? std::nullopt : std::optional(0.0);
  problem.gas = {options.number("gas_density", "The number density of a uniform gas", fallback),
                 problem.units.gas_temperature(options), options.number("gas_mass", "The mass of its atoms", fallback)};
  for (const char* key : {"gas_density", "gas_temperature", "gas_mass"}) {
    if (!collides && options.has(key)) options.reject(key, "no species has -species_NAME_collisions with the gas");
  }
  if (problem.gas.density < 0) options.reject("gas_density", "it cannot be negative");
  if (collides && problem.gas.mass <= 0) options.reject("gas_mass", "it must be positive");
  if (problem.units.si && problem.gas.mass > 1e-15) options.reject("gas_mass", "in SI it is an atom's mass in kg");
  problem.seed =
      options.integer("seed", "Of all chance in injection and collisions", 0, 0, std::numeric_limits<int>::max());
}

Sources::Sources(const sinter::Options& options, const Problem& problem, sinter::Checkpoint& state)
    : options_(options), problem_(problem) {
  const auto set_of = [&](std::size_t species) { return state.particles.at(problem.species[species].name); };
  std::uint64_t seed = static_cast<std::uint64_t>(problem.seed) << 32U;
  for (const Injection& injection : problem.injections) {
    const Species& species = problem.species[injection.species];
    const sinter::Particles set = set_of(injection.species);
    double weight = species.weight;
    if (weight == 0) {
      // It is that of the particles at the start, which a restart no longer has.
      std::vector<double>& kept = state.numbers["weight_of_" + species.name];
      if (kept.empty()) kept = {set.sum("weight") / static_cast<double>(set.count())};
      weight = kept[0];
    }
    try {
      emitters_.emplace_back(
          set, sinter::Emitter::Options{injection.group, injection.drift, injection.thermal_speed, weight, seed++});
    } catch (const sinter::Error& error) {
      options.reject("bc_inject", error.what());
    }
  }
  seed += 1U << 16U;
  for (std::size_t index = 0; index < problem.species.size(); index++) {
    const Species& species = problem.species[index];
    if (species.cross_sections.empty()) continue;
    collisions_.emplace_back(
        set_of(index),
        sinter::Collisions::Options{.mass = species.mass,
                                    .gas_mass = problem.gas.mass,
                                    .gas_density = problem.gas.density,
                                    .gas_temperature = problem.gas.temperature,
                                    .cross_sections = species.cross_sections,
                                    .energy_unit = problem.units.elementary_charge,
                                    .ions = species.ions ? std::optional(set_of(*species.ions)) : std::nullopt,
                                    .seed = seed++});
  }
}

std::vector<double> Sources::act(int step) {
  for (sinter::Collisions& each : collisions_) collided_ += each.collide(problem_.dt, step);
  std::vector<double> added(emitters_.size());
  for (std::size_t i = 0; i < added.size(); i++) {
    const Injection& injection = problem_.injections[i];
    try {
      added[i] = emitters_[i].emit(injection.flux(std::array{(step + 0.5) * problem_.dt}), problem_.dt, step);
    } catch (const sinter::Error& error) {
      options_.reject("bc_inject_" + injection.group + "_flux", error.what());
    }
  }
  return added;
}

}  // namespace pic
