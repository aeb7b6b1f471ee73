// -pc_type pmg: see docs/multigrid.md.
#pragma once

namespace sinter::petsc {

inline constexpr const char* pmg_type = "pmg";

/// Makes the type known to PETSc until PetscFinalize. Not collective; it may be called again.
void register_pmg();

}  // namespace sinter::petsc
