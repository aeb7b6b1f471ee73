#include "case_record.hpp"

#include <cmath>
#include <set>

#include "support.hpp"

namespace pic {
namespace {

std::string spelling(const sinter::Formula& formula) {
  const std::optional<double> value = formula.constant();
  return value ? exact(*value) : sinter::CaseRecord::spelling(formula.text());
}

std::string spelling(const VectorFormula& vector) {
  return text(spelling(vector[0]), ',', spelling(vector[1]), ',', spelling(vector[2]));
}

/// A text that changes with the tables, wherever their file lies.
std::string spelling(const std::vector<sinter::CrossSection>& sections) {
  double sum = 0, place = 0;
  for (const sinter::CrossSection& section : sections) {
    sum += (static_cast<int>(section.kind) + section.threshold) * ++place;
    for (std::size_t i = 0; i < section.areas.size(); i++)
      sum += std::log((section.energies[i] + 1) * (section.areas[i] + 1e-300)) * ++place;
  }
  return sections.empty() ? "not given"
                          : text(sections.size(), " tables with the checksum ", std::setprecision(12), sum);
}

template <class Names>
std::string list_of(const Names& names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ",") + name;
  return list.empty() ? "not given" : list;
}

}  // namespace

sinter::CaseRecord case_record(const Problem& problem, const sinter::Space& space) {
  constexpr bool fixed = true;
  sinter::CaseRecord record;
  std::set<std::string> names;
  for (const Species& species : problem.species) {
    names.insert(species.name);
    const std::string prefix = "species_" + species.name + "_";
    record.set(prefix + "charge", exact(species.charge));
    record.set(prefix + "mass", exact(species.mass));
    record.set(prefix + "density", spelling(species.density), fixed);
    record.set(prefix + "thermal_speed", exact(species.thermal_speed), fixed);
    record.set(prefix + "drift", spelling(species.drift), fixed);
    record.set(prefix + "points_per_cell", species.points_per_cell ? exact(*species.points_per_cell) : "not given",
               fixed);
    record.set(prefix + "weight", exact(species.weight), !species.points_per_cell);
    record.set(prefix + "collisions", spelling(species.cross_sections));
    record.set(prefix + "ions", species.ions ? problem.species[*species.ions].name : "not given");
  }
  record.set("species", list_of(names), fixed);
  record.set("dt", exact(problem.dt), fixed);
  record.set("magnetic_field", spelling(problem.magnetic_field));
  record.set("electric_field", spelling(problem.electric_field));
  record.set("background_charge", spelling(problem.background_charge));
  record.set("space_charge", problem.space_charge ? "true" : "false");
  record.set("units", problem.units.si ? "si" : "normalised", fixed);
  record.set("gas_density", exact(problem.gas.density));
  record.set("gas_temperature", exact(problem.gas.temperature / problem.units.elementary_charge));
  record.set("gas_mass", exact(problem.gas.mass));
  record.set("seed", exact(problem.seed));
  record.set("degree", exact(problem.space.degree));
  record.set("q_extra", exact(problem.space.q_extra));

  const auto add_group = [&](const std::string& group) {
    record.add_group(space, group);
    return lower_case(group);
  };
  std::vector<std::string> injections, floating;
  for (const Injection& injection : problem.injections) {
    injections.push_back(text(add_group(injection.group), " (", problem.species[injection.species].name, ": flux ",
                              spelling(injection.flux), ", drift ", exact(injection.drift), ", thermal speed ",
                              exact(injection.thermal_speed), ")"));
  }
  record.set("bc_inject", list_of(injections));
  std::ranges::transform(problem.floating, std::back_inserter(floating), lower_case);
  record.set("bc_floating", list_of(floating), fixed);
  // The order of electrodes matters, since the later one holds where two meet.
  std::vector<std::string> electrodes;
  for (const sinter::Dirichlet& electrode : problem.space.dirichlet) {
    electrodes.push_back(add_group(electrode.group));
    record.set("bc_dirichlet_" + electrodes.back(), spelling(electrode.values[0]));
  }
  record.set("bc_dirichlet", list_of(electrodes));
  add_group("boundary");
  // The walls that may lack faces are the default ones: the boundary, and each electrode that is not transparent.
  std::set<std::string> absorbing, reflecting, transparent(electrodes.begin(), electrodes.end());
  for (const sinter::Wall& wall : problem.particles.walls) {
    const std::string group = add_group(wall.group);
    transparent.erase(group);
    if (wall.kind == sinter::Wall::Kind::absorbing) {
      absorbing.insert(group);
    } else if (!wall.may_lack_faces && group != "boundary") {
      reflecting.insert(group);
    }
  }
  record.set("bc_transparent", list_of(transparent));
  record.set("bc_absorb", list_of(absorbing));
  record.set("bc_reflect", list_of(reflecting));
  return record;
}

}  // namespace pic
