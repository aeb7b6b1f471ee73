// The defaults of PCFIELDSPLIT on a Jacobian of several fields. All is collective.
//
// Each field is a split, with one cycle of multigrid. But the last fields may be constraints, as a pressure is. Then
// the preconditioner is block triangular, and a mass matrix stands for their Schur complement.
#pragma once

#include <petscpc.h>

#include "form/jacobian.hpp"

namespace sinter::petsc {

/// Not collective.
bool is_saddle_point(const Jacobian& jacobian);

/// A field split to run in place of `outer`. Its blocks get the type and the options prefix of that.
Handle<PC> create_field_split(PC outer);

/// Sets a field split up with PETSc's own method, and gives it those defaults where the user has chosen nothing.
void set_up_field_split(PC pc, PetscErrorCode (*inherited)(PC));

}  // namespace sinter::petsc
