// How far cells are from cubes.
#pragma once

#include "mesh/mesh.hpp"

namespace sinter::petsc {

/// Ratios of the longest edge to the shortest that all but a few of the cells stay under.
struct Stretch {
  /// Of all edges, and of those that are not in a cell's thin direction.
  double whole = 1, across = 1;
};
/// From a sample of the cells. Collective.
Stretch stretch_of(const Mesh& mesh);

/// For each cell, the direction of its reference cell in which it is much thinner than in all others, or else -1. Only
/// quadrilaterals, hexahedra and prisms have one.
std::vector<std::int8_t> thin_directions(const MeshArrays& mesh);

}  // namespace sinter::petsc
