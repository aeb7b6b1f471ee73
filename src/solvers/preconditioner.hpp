#pragma once

#include <petscksp.h>

namespace sinter::petsc {

/// The type "hpmg"; or "pmg" if there are options for PCMG's levels, which only that has. Not collective.
const char* default_multigrid(PC pc);

/// Replaces a factorisation that cannot run on several ranks with `sparse`'s type by its usual stand-in. Collective.
void replace_serial_factorization(KSP ksp, Mat sparse);

/// Does that, after giving a solver a preconditioner if it has none. Returns whether that needs the entries of the
/// shell. Collective.
bool settle_preconditioner(KSP ksp, Mat shell, Mat sparse);

}  // namespace sinter::petsc
