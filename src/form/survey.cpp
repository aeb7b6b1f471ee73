#include <algorithm>
#include <bit>
#include <cmath>
#include <sinter/survey.hpp>

#include "space/discretization.hpp"

namespace sinter {
namespace petsc {
namespace {

using Triple = sinter::Vec<double, 3>;

/// Whether a face is on a roller, is fixed in all directions, or is flat and square to one in which it is fixed.
bool is_fixed_along_normal(const Discretization& space, Side side, Index face) {
  // Mesh files round their coordinates, which tilts a flat face by this much.
  constexpr double tilt = 1e-6;
  const Mesh& mesh = *space.mesh;
  if (space.constraints.on_roller(face)) return true;
  std::vector<double> x;
  mesh.cell_coordinates(side.cell, x);
  const std::vector<int> nodes = CellNodes(mesh.shape_of(side.cell), mesh.degree).face(side.face, false);
  Triple extent{};
  for (const int node : nodes) {
    for (int d = 0; d < mesh.space_dim; d++)
      extent[d] = std::max(extent[d], std::abs(x[node * mesh.space_dim + d] - x[nodes[0] * mesh.space_dim + d]));
  }
  int free = 0;
  for (int d = 0; d < mesh.space_dim; d++) {
    if (space.constraints.value(face, d) == nullptr) {
      free++;
    } else if (extent[d] <= tilt * std::sqrt(dot(extent, extent))) {
      return true;
    }
  }
  return free == 0;
}

}  // namespace
}  // namespace petsc

Survey survey(const Space& space, const Region& region) {
  const petsc::Discretization& on = *space.discretization();
  const petsc::Mesh& mesh = *on.mesh;
  const std::vector<petsc::Side> sides = mesh.sides(region);
  Survey found{.size = std::ssize(sides), .free = std::vector<std::int64_t>(on.options.components)};
  for (const petsc::Side side : sides) {
    if (side.face < 0) break;
    const petsc::Index face = mesh.closure(side.cell).face(side.face);
    if (!mesh.on_boundary(face)) found.inner++;
    for (int c = 0; c < on.options.components; c++) {
      if (on.constraints.value(face, c) == nullptr) found.free[c]++;
    }
    if (!found.free_along_normal && on.options.components == mesh.space_dim)
      found.free_along_normal = !petsc::is_fixed_along_normal(on, side, face);
  }
  found.free_along_normal = petsc::all_reduce(mesh.comm(), found.free_along_normal ? 1 : 0, MPI_MAX) == 1;
  for (std::int64_t* count : {&found.size, &found.inner}) *count = petsc::all_reduce(mesh.comm(), *count, MPI_SUM);
  for (std::int64_t& count : found.free) count = petsc::all_reduce(mesh.comm(), count, MPI_SUM);
  return found;
}

bool is_background(const Space& space, const Region& region) {
  const petsc::Mesh& mesh = *space.discretization()->mesh;
  std::vector<bool> inside(mesh.cells()), grouped(mesh.cells());
  for (const petsc::Side side : mesh.sides(region)) inside[side.cell] = true;
  // For each group, a bit for cells inside the region and one for cells outside it. Two more are for the cells
  // of no group, and for those at the boundary.
  constexpr int has_inside = 1, has_outside = 2;
  std::vector<int> found(mesh.groups.size() + 1);
  for (std::size_t g = 0; g < mesh.groups.size(); g++) {
    if (mesh.groups[g].dim != mesh.dim) continue;
    for (const petsc::Index point : mesh.groups[g].points) {
      const petsc::Index cell = mesh.cell_of_point(point);
      if (cell < 0) continue;
      found[g] |= inside[cell] ? has_inside : has_outside;
      grouped[cell] = true;
    }
  }
  for (std::size_t cell = 0; cell < inside.size(); cell++)
    found.back() |= inside[cell] && !grouped[cell] ? has_inside : 0;
  int& boundary = found.emplace_back(0);
  for (const petsc::Side side : mesh.sides(Region::faces())) boundary |= inside[side.cell] ? has_inside : has_outside;
  MPI_Allreduce(MPI_IN_PLACE, found.data(), static_cast<int>(found.size()), MPI_INT, MPI_BOR, mesh.comm());
  return boundary == has_inside || std::ranges::count(found, has_inside) == 0;
}

bool has_faces(const Space& space, const std::string& group) {
  const petsc::Mesh& mesh = *space.discretization()->mesh;
  return mesh.group_names().has_faces(group);
}

Region region_of(const Space& space, const std::string& group) {
  if (has_faces(space, group)) return Region::faces(group);
  const petsc::Mesh& mesh = *space.discretization()->mesh;
  const std::vector<petsc::Index> members = mesh.members(group, 0, mesh.dim - 1);
  const bool has_edges =
      std::ranges::any_of(members, [&](petsc::Index point) { return mesh.shape_of_point(point) == Shape::line; });
  return petsc::all_reduce(mesh.comm(), has_edges ? 1 : 0, MPI_MAX) == 1 ? Region::edges(group) : Region::points(group);
}

std::vector<int> colours(const Space& space, const std::vector<Region>& regions) {
  constexpr int most = 63;
  const petsc::Mesh& mesh = *space.discretization()->mesh;
  // For each point, a bit for each colour that touches it.
  std::vector<std::int64_t> taken(mesh.points());
  std::vector<int> found;
  for (const Region& region : regions) {
    std::vector<petsc::Index> vertices;
    for (const petsc::Side side : mesh.sides(region)) {
      const petsc::Closure closure = mesh.closure(side.cell);
      vertices.insert(vertices.end(), closure.points, closure.points + closure.entities->first(1));
    }
    std::int64_t near = 0;
    for (const petsc::Index vertex : vertices) near |= taken[vertex];
    found.push_back(std::countr_one(static_cast<std::uint64_t>(petsc::all_reduce(mesh.comm(), near, MPI_BOR))));
    check(found.back() < most, "a region touches {} others that all touch each other", most);
    for (const petsc::Index vertex : vertices) taken[vertex] |= std::int64_t{1} << found.back();
    mesh.combine(taken, MPI_BOR);
  }
  return found;
}

std::vector<int> overridden_conditions(const Space& space) {
  const petsc::Discretization& on = *space.discretization();
  const std::vector<Dirichlet>& conditions = on.options.dirichlet;
  std::vector<int> holds(conditions.size()), overridden;
  if (conditions.size() < 2) return {};
  for (petsc::Index point = 0; point < on.mesh->points(); point++) {
    for (int c = 0; c < on.options.components; c++) {
      if (const int condition = on.constraints.condition(point, c); condition >= 0 && condition < std::ssize(holds))
        holds[condition] = 1;
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, holds.data(), static_cast<int>(holds.size()), MPI_INT, MPI_MAX, on.mesh->comm());
  for (int i = 0; i < std::ssize(holds); i++) {
    if (holds[i] == 0 && !conditions[i].is_roller) overridden.push_back(i);
  }
  return overridden;
}

}  // namespace sinter
