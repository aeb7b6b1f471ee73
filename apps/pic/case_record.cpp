#include "case_record.hpp"

#include <cctype>
#include <set>

#include "support.hpp"

namespace pic {
namespace {

std::string lower_case(std::string word) {
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return word;
}

std::string spelling(const std::array<double, 3>& vector) {
  return text(exact(vector[0]), ',', exact(vector[1]), ',', exact(vector[2]));
}

std::string spelling(const sinter::Formula& formula) {
  const std::optional<double> value = formula.constant();
  return value ? exact(*value) : sinter::CaseRecord::spelling(formula.text());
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
    record.set(prefix + "points_per_cell", exact(species.points_per_cell), fixed);
  }
  record.set("species", list_of(names), fixed);
  record.set("dt", exact(problem.dt), fixed);
  record.set("magnetic_field", spelling(problem.magnetic_field));
  record.set("degree", exact(problem.space.degree));
  record.set("q_extra", exact(problem.space.q_extra));

  const auto add_group = [&](const std::string& group) {
    record.add_group(space, group);
    return lower_case(group);
  };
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
