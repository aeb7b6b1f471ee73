// Deals the cells of a mesh out to the ranks. The `whole` mesh is on rank 0, and is empty on the others.
#pragma once

#include "mesh/arrays.hpp"

namespace sinter::petsc {

/// Each rank's part. Its cells and its points keep their order, and the lowest rank that has a point owns it.
/// Collective.
MeshArrays distribute(MPI_Comm comm, MeshArrays whole, const std::vector<int>& rank_of_cell);

}  // namespace sinter::petsc
