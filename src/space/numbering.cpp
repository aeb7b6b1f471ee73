#include "space/numbering.hpp"

#include <algorithm>
#include <numeric>

#include "petsc/call.hpp"

namespace sinter::petsc {
namespace {

/// A cell that has an edge or a face twice, as in a period of one cell, has their vertices twice too.
bool repeats_a_vertex(const CellBlock& block) {
  const int corners = block.entities().corners();
  const std::size_t entities = block.entities().size();
  bool repeats = false;
  for (std::size_t first = 0; first < block.points.size(); first += entities) {
    const Index* vertices = &block.points[first];
    for (int i = 1; i < corners; i++) repeats = repeats || std::count(vertices, vertices + i, vertices[i]) > 0;
  }
  return repeats;
}

}  // namespace

Elements::Elements(const Mesh& mesh, int degree, bool discontinuous) {
  for (const CellBlock& block : mesh.blocks) {
    by_shape_[static_cast<int>(block.shape)] = by_block_.emplace_back(block.shape, degree, discontinuous).count();
  }
  for (int i = 0; i < shape_count && !discontinuous; i++)
    by_shape_[i] = interior_node_count(static_cast<Shape>(i), degree);
}

Numbering::Numbering(const Mesh& mesh, const Constraints& constraints, int degree, int components, bool discontinuous)
    : elements(mesh, degree, discontinuous) {
  const auto part_of = [&](Index point) -> std::size_t {
    if (constraints.kind(point) == Constraints::Kind::all) return 2;
    return mesh.ghost[point] ? 1 : 0;
  };
  std::array<std::int64_t, 3> sizes{};
  for_each_point(mesh, elements, [&](Index point, int count) {
    sizes[part_of(point)] += std::int64_t{count} * components;
    if (!mesh.ghost[point]) global_size += std::int64_t{count} * components;
  });
  global_size = all_reduce(mesh.comm(), global_size, MPI_SUM);
  const std::int64_t most = all_reduce(mesh.comm(), sizes[0] + sizes[1] + sizes[2], MPI_MAX);
  const std::int64_t total = all_reduce(mesh.comm(), sizes[0], MPI_SUM);
  check(most <= max_index, "degree {} puts {} unknowns on one rank, too many for 32-bit indices: use more ranks",
        degree, most);
  check(total <= PETSC_INT_MAX, "degree {} gives {} unknowns, which need a PETSc with 64-bit indices", degree, total);
  owned_end = static_cast<std::int32_t>(sizes[0]);
  ghost_end = static_cast<std::int32_t>(sizes[0] + sizes[1]);
  size = static_cast<std::int32_t>(sizes[0] + sizes[1] + sizes[2]);

  agree(mesh.comm(), [&] {
    std::array<std::int32_t, 3> next{0, owned_end, ghost_end};
    offsets.assign(mesh.points(), -1);
    const auto touch = [&](Index point, int count) {
      if (offsets[point] < 0) {
        offsets[point] = next[part_of(point)];
        next[part_of(point)] += count * components;
      }
      return offsets[point];
    };
    if (discontinuous) for_each_point(mesh, elements, touch);
    for (int b = 0; b < std::ssize(mesh.blocks); b++) {
      const CellBlock& block = mesh.blocks[b];
      const EntityNodes& element = elements[b];
      spec::Restriction all{.cells = block.count, .nodes = element.count(), .components = components, .size = size};
      all.distinct = discontinuous || !repeats_a_vertex(block);
      all.offsets.resize(all.cells * all.nodes);
      const std::int64_t entities = block.entities().size();
      for (std::int64_t cell = 0; cell < all.cells; cell++) {
        std::int32_t* cell_offsets = &all.offsets[cell * all.nodes];
        for (const int e : element.carriers()) {
          const std::span<const int> nodes = element.on(e, block.orientations[cell * entities + e]);
          std::int32_t offset = touch(block.points[cell * entities + e], static_cast<int>(nodes.size()));
          for (const int node : nodes) cell_offsets[node] = std::exchange(offset, offset + components);
        }
      }
      restrictions.push_back(std::make_shared<const spec::Restriction>(std::move(all)));
    }
    // What remains belongs to the overlap.
    if (next != std::array{owned_end, ghost_end, size}) for_each_point(mesh, elements, touch);
  });
}

Handle<PetscSection> create_section(const Mesh& mesh, const Constraints& constraints, const Numbering& numbering) {
  const PetscInt points = mesh.points();
  const int components = numbering.restrictions[0]->components;
  std::vector<PetscInt> in_order(points);
  std::iota(in_order.begin(), in_order.end(), 0);
  std::ranges::stable_sort(in_order, {}, [&](PetscInt point) { return numbering.offsets[point]; });
  Handle<PetscSection> section;
  Handle<IS> order;
  call(PetscSectionCreate(mesh.comm(), section.out()));
  call(PetscSectionSetNumFields(section, 1));
  call(PetscSectionSetFieldName(section, 0, "u"));
  call(PetscSectionSetFieldComponents(section, 0, components));
  call(PetscSectionSetChart(section, 0, points));
  call(ISCreateGeneral(PETSC_COMM_SELF, points, in_order.data(), PETSC_COPY_VALUES, order.out()));
  call(PetscSectionSetPermutation(section, order));
  for_each_point(mesh, numbering.elements, [&](PetscInt point, int count) {
    call(PetscSectionSetDof(section, point, count * components));
    call(PetscSectionSetFieldDof(section, point, 0, count * components));
    if (constraints.kind(point) != Constraints::Kind::all) return;
    call(PetscSectionSetConstraintDof(section, point, count * components));
    call(PetscSectionSetFieldConstraintDof(section, point, 0, count * components));
  });
  call(PetscSectionSetUp(section));
  const auto most_nodes = std::ranges::max(numbering.restrictions, {}, &spec::Restriction::nodes)->nodes;
  std::vector<PetscInt> all(static_cast<std::size_t>(most_nodes) * components);
  std::iota(all.begin(), all.end(), 0);
  for_each_point(mesh, numbering.elements, [&](PetscInt point, int /*count*/) {
    if (constraints.kind(point) != Constraints::Kind::all) return;
    call(PetscSectionSetConstraintIndices(section, point, all.data()));
    call(PetscSectionSetFieldConstraintIndices(section, point, 0, all.data()));
  });
  return section;
}

}  // namespace sinter::petsc
