#pragma once

#include <array>
#include <memory>
#include <vector>

#include "space/constraints.hpp"

namespace sinter::petsc {

/// The Lagrange elements of one degree on the shapes of a mesh.
class Elements {
 public:
  Elements(const Mesh& mesh, int degree, bool discontinuous = false);

  /// Of a block's cells.
  [[nodiscard]] const EntityNodes& operator[](int block) const { return by_block_[block]; }
  /// The nodes of a point of this shape that are not on its boundary.
  [[nodiscard]] int nodes_on(Shape shape) const { return by_shape_[static_cast<int>(shape)]; }

 private:
  std::vector<EntityNodes> by_block_;
  std::array<int, shape_count> by_shape_{};
};

/// The layout of a local vector, as [node][component]. The rank's part of the global vector comes first, then the nodes
/// of other ranks, then those that are wholly prescribed: each in the order in which the cells first touch them.
/// Discontinuous functions follow the numbers of the DMPlex's cells instead, so that users can fill their vectors.
struct Numbering {
  /// Refuses sizes past 32-bit indices before it takes memory for them. Collective.
  Numbering(const Mesh& mesh, const Constraints& constraints, int degree, int components, bool discontinuous = false);

  Elements elements;
  /// The ends of the three parts.
  std::int32_t owned_end = 0, ghost_end = 0, size = 0;
  /// The entries of all ranks, each counted once, with the prescribed ones.
  std::int64_t global_size = 0;
  /// For each point, where its entries start; negative if it has none.
  std::vector<std::int32_t> offsets;
  /// For each block of the mesh, where its cells' nodes start.
  std::vector<std::shared_ptr<const spec::Restriction>> restrictions;

  /// A cell's part of its block's restriction.
  [[nodiscard]] std::span<const std::int32_t> of_cell(const Mesh& mesh, std::int64_t cell) const {
    const int block = mesh.block_of(cell);
    const spec::Restriction& all = *restrictions[block];
    return std::span(all.offsets).subspan((cell - mesh.blocks[block].first) * all.nodes, all.nodes);
  }
};

/// A section for PETSc that says the same. Collective.
Handle<PetscSection> create_section(const Mesh& mesh, const Constraints& constraints, const Numbering& numbering);

/// Calls `visit(point, nodes)` for each point of the mesh that has nodes.
template <class Visit>
void for_each_point(const Mesh& mesh, const Elements& elements, const Visit& visit) {
  for (Index point = 0; point < mesh.points(); point++) {
    if (const int nodes = elements.nodes_on(mesh.shape_of_point(point)); nodes > 0) visit(point, nodes);
  }
}

}  // namespace sinter::petsc
