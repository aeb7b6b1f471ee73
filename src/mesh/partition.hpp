#pragma once

#include "mesh/arrays.hpp"

namespace sinter::petsc {

/// A rank for each cell of a mesh that is whole on rank 0, from the PetscPartitioner that the options choose. A stack
/// of thin cells stays on one rank if the balance allows, since multigrid smooths along it. Collective.
std::vector<int> partition(MPI_Comm comm, const MeshArrays& whole);

}  // namespace sinter::petsc
