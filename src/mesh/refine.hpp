#pragma once

#include <memory>

#include "mesh/mesh.hpp"

namespace sinter::petsc {

/// Cuts each cell as its Subdivision says. Curved cells keep their shape, and the result keeps `coarse` and each cell's
/// parent. It needs no search: each new point is numbered from the old one that it lies inside. Collective.
std::shared_ptr<Mesh> refine(const std::shared_ptr<const Mesh>& coarse);

/// The vertices of a refined mesh are the quadratic nodes of its parents. This lists them for one block of the coarser
/// mesh, as [cell][node], with -1 where a cell of a box is not cut. Not collective.
std::vector<Index> vertices_in_parents(const Mesh& fine, int block);

}  // namespace sinter::petsc
