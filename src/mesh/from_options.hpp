// The two ways from PETSc's options to a mesh. Both refuse one that would be too large for a space of the degree and
// the components, unless the degree is 0, and both are collective.
#pragma once

#include <petscdmplex.h>

#include <optional>
#include <sinter/handle.hpp>

#include "mesh/read/description.hpp"

namespace sinter::petsc {

/// A mesh as refinements of a coarser one.
struct Ancestor {
  /// It is empty on all ranks but 0. That of a box has just its `box`, on all ranks.
  read::Description description;
  int refinements = 0;
};

/// A box starts as coarse as it can, so that multigrid has levels. No rank has a value if the options ask for something
/// that only PETSc does.
std::optional<Ancestor> ancestor_from_options(MPI_Comm comm, int degree, int components);

/// The distributed and refined mesh, as PETSc makes it.
Handle<DM> plex_from_options(MPI_Comm comm, int degree, int components);

}  // namespace sinter::petsc
