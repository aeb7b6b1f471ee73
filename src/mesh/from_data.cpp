// A mesh from a program's arrays.
#include <fmt/ranges.h>

#include <ranges>

#include "mesh/read/steps.hpp"
#include "mesh/source.hpp"

namespace sinter {
namespace {

const read::ElementType& type_named(const std::string& name) {
  using enum Shape;
  using read::linear_type, read::quadratic_type;
  static const std::string edges = "0 1 2 3 4 5 6 7 01 12 23 30 45 56 67 74 04 15 26 37";
  static const std::map<std::string, read::ElementType> types{
      {"line", linear_type(line)},
      {"triangle", linear_type(triangle)},
      {"quad", linear_type(quadrilateral)},
      {"tetra", linear_type(tetrahedron)},
      {"pyramid", linear_type(pyramid)},
      {"wedge", linear_type(prism)},
      {"hexahedron", linear_type(hexahedron)},
      {"line3", quadratic_type(line, "0 1 01")},
      {"triangle6", quadratic_type(triangle, "0 1 2 01 12 20")},
      {"quad8", quadratic_type(quadrilateral, "0 1 2 3 01 12 23 30")},
      {"quad9", quadratic_type(quadrilateral, "0 1 2 3 01 12 23 30 02")},
      {"tetra10", quadratic_type(tetrahedron, "0 1 2 3 01 12 20 03 13 23")},
      {"wedge15", quadratic_type(prism, "0 1 2 3 4 5 01 12 20 34 45 53 03 14 25")},
      {"hexahedron20", quadratic_type(hexahedron, edges)},
      {"hexahedron27", quadratic_type(hexahedron, edges + " 07 16 05 36 02 46 06")}};
  check(types.contains(name), "there is no cell type '{}'. The types are {}", name,
        fmt::join(types | std::views::keys, ", "));
  return types.at(name);
}

std::vector<read::Index> checked(std::span<const std::int64_t> indices, std::size_t count, const std::string& owner,
                                 const char* kind) {
  for (const std::int64_t index : indices) {
    check(index >= 0 && index < static_cast<std::int64_t>(count),
          "{} has the {} {}, but there are {}, which are counted from 0", owner, kind, index, count);
  }
  return {indices.begin(), indices.end()};
}

read::Draft draft_of(const MeshData& data) {
  check(data.dim >= 1 && data.dim <= 3 && data.points.size() % data.dim == 0 &&
            std::ssize(data.points) / data.dim <= petsc::max_index,
        "a mesh needs 1, 2 or 3 coordinates for each of under 2^31 points");
  read::Draft draft{.files = {"the mesh's arrays"}};
  draft.points.resize(data.points.size() / data.dim);
  for (std::size_t i = 0; i < data.points.size(); i++) {
    check(std::isfinite(data.points[i]), "point {} of the mesh is not finite", i / data.dim);
    draft.points[i / data.dim][i % data.dim] = data.points[i];
  }
  draft.node_numbers.resize(draft.points.size());
  std::iota(draft.node_numbers.begin(), draft.node_numbers.end(), 0);
  for (const MeshData::Block& block : data.blocks) {
    const read::ElementType& type = type_named(block.type);
    const std::size_t width = type.slots.size();
    check(block.nodes.size() % width == 0, "a cell of the type '{}' has {} nodes", block.type, width);
    const std::vector<read::Index> nodes = checked(block.nodes, draft.points.size(), "a cell", "point");
    for (std::size_t first = 0; first < nodes.size(); first += width)
      draft.add(type, std::span(nodes).subspan(first, width), {.number = std::ssize(draft.elements)});
  }
  for (const auto& [name, cells] : data.cell_groups)
    draft.sets.push_back({.name = name, .elements = checked(cells, draft.elements.size(), "'" + name + "'", "cell")});
  for (const auto& [name, nodes] : data.node_groups) {
    draft.sets.push_back(
        {.name = name, .nodes = checked(nodes, draft.points.size(), "'" + name + "'", "point"), .is_node_set = true});
  }
  return draft;
}

}  // namespace

Mesh Mesh::from_data(MPI_Comm comm, const MeshData& data, int refinements) {
  read::Description description;
  petsc::agree(comm, [&] {
    if (petsc::rank_in(comm) != 0) return;
    description = read::finish(draft_of(data), {});
    check(refinements >= 0 && std::ldexp(description.cells(), description.dim * std::min(refinements, 32)) <=
                                  static_cast<double>(petsc::max_index) * petsc::size_of(comm),
          "the mesh cannot be refined {} times", refinements);
  });
  return Mesh(std::make_shared<petsc::MeshSource>(
      petsc::MeshSource{petsc::mesh_of(comm, std::move(description), refinements)}));
}

}  // namespace sinter
