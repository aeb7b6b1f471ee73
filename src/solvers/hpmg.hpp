// -pc_type hpmg: see docs/multigrid.md.
#pragma once

#include <petscpc.h>

namespace sinter::petsc {

inline constexpr const char* hpmg_type = "hpmg";

/// Whether a preconditioner of any type has found that its matrix has a negative eigenvalue. Collective.
bool is_known_to_be_indefinite(PC pc);

}  // namespace sinter::petsc
