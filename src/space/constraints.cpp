#include "space/constraints.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace sinter::petsc {

std::vector<int> last_conditions(const Mesh& mesh, const std::vector<Dirichlet>& conditions,
                                 const std::vector<bool>& chosen) {
  std::vector<int> last(mesh.points(), -1);
  for (int i = 0; i < std::ssize(conditions); i++) {
    if (!chosen[i]) continue;
    try {
      const int lowest = conditions[i].is_roller ? mesh.dim - 1 : 0;
      for (const Index point : mesh.members(conditions[i].group, lowest, mesh.dim - 1)) last[point] = i;
    } catch (const Error& error) {
      if (conditions[i].origin.empty()) throw;
      fail("{}: {}", conditions[i].origin, error.what());
    }
  }
  mesh.spread_to_closures(last);
  return last;
}

void Constraints::complete_conditions(const Mesh& mesh) {
  const int components = components_;
  for (Dirichlet& condition : conditions_) {
    if (condition.is_roller) {
      check(is_vector_ && mesh.dim == mesh.space_dim && condition.components.empty() && condition.values.empty(),
            "the roller on '{}' needs a vector field on cells that fill a plane or space, and takes no values or "
            "components",
            condition.group);
      continue;
    }
    if (condition.components.empty()) {
      condition.components.resize(components);
      std::iota(condition.components.begin(), condition.components.end(), 0);
    }
    if (condition.values.empty()) condition.values.resize(condition.components.size());
    check(condition.values.size() == condition.components.size(),
          "the Dirichlet condition on '{}' has {} values for {} components", condition.group, condition.values.size(),
          condition.components.size());
    for (const int component : condition.components) {
      check(component >= 0 && component < components,
            "the Dirichlet condition on '{}' names component {}, but the components are 0 to {}", condition.group,
            component, components - 1);
    }
  }
}

void Constraints::check_seam(const Mesh& mesh) const {
  const auto differ = [](const Formula& a, const Formula& b) {
    return a.constant() && b.constant() ? a.constant() != b.constant() : a.text() != b.text();
  };
  for (const Dirichlet& condition : conditions_) {
    if (mesh.seam.empty() || !mesh.group_names().has_faces(condition.group)) continue;
    for (const Index face : mesh.members(condition.group, mesh.dim - 1, mesh.dim - 1)) {
      for (std::size_t i = 0; i < condition.values.size() && std::ranges::binary_search(mesh.seam, face); i++) {
        const std::string& last = group(this->condition(face, condition.components[i]));
        check(
            last == condition.group || !differ(condition.values[i], *value(face, condition.components[i])),
            "the groups '{}' and '{}' have different Dirichlet values, but the mesh is periodic and makes their faces "
            "one. For a Gmsh file, -dm_plex_gmsh_periodic 0 keeps them apart",
            condition.group, last);
      }
    }
  }
}

Constraints::Constraints(const Mesh& mesh, const SpaceOptions& options)
    : components_(options.components),
      is_vector_(components_ == mesh.space_dim && components_ > 1 && !options.separate_scalars &&
                 !options.discontinuous),
      conditions_(options.dirichlet) {
  const int components = components_;
  check(!is_vector_ || !mesh.rotations.unknown,
        "the mesh is periodic by a rotation, which a DMPlex does not record, so a vector field cannot be joined across "
        "it. Let Sinter read the file, without overlap or other options that PETSc must carry out");
  complete_conditions(mesh);
  const auto table = std::make_shared<Table>(mesh, components);
  std::vector<bool> chosen(conditions_.size());
  std::vector<int> last;
  for (int c = 0; c < components; c++) {
    const std::vector<bool> before = chosen;
    for (std::size_t i = 0; i < chosen.size(); i++) chosen[i] = std::ranges::count(conditions_[i].components, c) > 0;
    if (chosen != before) last = last_conditions(mesh, conditions_, chosen);
    table->set(c, last);
  }
  for (std::size_t i = 0; i < chosen.size(); i++) chosen[i] = conditions_[i].is_roller;
  if (!roller_groups().empty()) table->set(components + roller_column, last_conditions(mesh, conditions_, chosen));
  if (is_vector_ && !mesh.rotations.matrices.empty()) {
    last.resize(mesh.points());
    for (Index point = 0; point < mesh.points(); point++) last[point] = mesh.rotations.is_on_axis(point) ? 0 : -1;
    table->set(components + axis_column, last);
  }
  table_ = table;
  agree(mesh.comm(), [&] { check_seam(mesh); });
  if (!options.support.empty()) {
    last.assign(mesh.points(), static_cast<int>(conditions_.size()));
    for (const Region& region : options.support) {
      for (const Side side : mesh.sides(region)) {
        for (const Entity& entity : mesh.closure(side.cell)) last[entity.point] = -1;
      }
    }
    mesh.combine(last, MPI_MIN);
    for (int c = 0; c < components; c++) table->set(c, last);
    conditions_.emplace_back("");
    complete_conditions(mesh);
  }
  table->classify(mesh);
}

Constraints::Constraints(const Mesh& mesh, const std::vector<std::vector<bool>>& prescribed)
    : components_(static_cast<int>(prescribed.size())) {
  const int components = components_;
  const auto table = std::make_shared<Table>(mesh, components);
  std::vector<int> conditions(mesh.points());
  for (int c = 0; c < components; c++) {
    conditions_.emplace_back("", std::vector<Formula>(1), std::vector{c});
    for (Index point = 0; point < mesh.points(); point++) conditions[point] = prescribed[c][point] ? c : -1;
    table->set(c, conditions);
  }
  table->classify(mesh);
  table_ = table;
}

Constraints Constraints::homogeneous() const {
  Constraints zeros = *this;
  for (Dirichlet& condition : zeros.conditions_) {
    std::ranges::fill(condition.values, Formula());
    condition.given.clear();
  }
  return zeros;
}

std::vector<std::string> Constraints::roller_groups() const {
  std::vector<std::string> groups;
  for (const Dirichlet& condition : conditions_) {
    if (condition.is_roller) groups.push_back(condition.group);
  }
  return groups;
}

const Formula* Constraints::value(Index point, int component) const {
  const int index = condition(point, component);
  if (index < 0) return nullptr;
  const std::vector<int>& prescribed = conditions_[index].components;
  return &conditions_[index].values[std::ranges::find(prescribed, component) - prescribed.begin()];
}

Constraints::Table::Table(const Mesh& mesh, int components)
    : patterns{{std::vector<int>(components + more_columns, -1)}}, pattern_of(mesh.points()) {}

void Constraints::Table::set(int component, const std::vector<int>& conditions) {
  std::map<std::pair<std::int32_t, int>, std::int32_t> changed;
  for (std::size_t point = 0; point < conditions.size(); point++) {
    if (conditions[point] < 0) continue;
    const auto [entry, is_new] =
        changed.try_emplace({pattern_of[point], conditions[point]}, static_cast<std::int32_t>(patterns.size()));
    if (is_new) {
      patterns.push_back(patterns[pattern_of[point]]);
      patterns.back().conditions[component] = conditions[point];
    }
    pattern_of[point] = entry->second;
  }
}

void Constraints::Table::classify(const Mesh& mesh) {
  for (Pattern& pattern : patterns) {
    const std::vector<int>& all = pattern.conditions;
    if (std::ranges::max(all) >= 0)
      pattern.kind = std::count(all.begin(), all.end() - more_columns, -1) == 0 ? Kind::all : Kind::some;
  }
  constexpr std::uint8_t is_constrained = 1, needs_halo = 2;
  std::vector<std::uint8_t> flags(mesh.points());
  for (const Index point : mesh.ghosts) flags[point] = needs_halo;
  for (Index point = 0; point < mesh.points(); point++) {
    if (pattern_of[point] == 0) continue;
    flags[point] = patterns[pattern_of[point]].kind == Kind::all ? is_constrained : is_constrained | needs_halo;
  }
  constrained.resize(mesh.cells());
  outer.resize(mesh.cells());
  for (const CellBlock& block : mesh.blocks) {
    const std::size_t size = block.entities().size();
    for (Index cell = 0; cell < block.count; cell++) {
      std::uint8_t any = 0;
      for (const Index point : std::span(block.points).subspan(cell * size, size)) any |= flags[point];
      constrained[block.first + cell] = (any & is_constrained) != 0;
      outer[block.first + cell] = (any & needs_halo) != 0;
    }
  }
}

}  // namespace sinter::petsc
