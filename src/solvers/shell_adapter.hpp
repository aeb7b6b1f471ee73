// PETSc's preconditioners on a shell that was handed straight to a solver, or that is a block of a field split.
//
// Those that need entries are set up from an assembled copy. Those that cannot work on several fields run on each
// diagonal block of a field split. To that end, Sinter registers its own constructors under PETSc's names. They call
// PETSc's, and change nothing for any other matrix.
#pragma once

#include <petscpc.h>

namespace sinter::petsc {

/// Does that for a preconditioner that has just got its type.
void adapt_to_shells(PC pc);

/// Whether a type of preconditioner is replaced by a field split for that matrix. Not collective.
bool needs_field_split(const char* type, Mat matrix);

/// Reads the options of a preconditioner's type, which it may have got after PCSetFromOptions, and leaves that type.
PetscErrorCode read_own_options(PC pc);

}  // namespace sinter::petsc
