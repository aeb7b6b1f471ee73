// What PETSc's factorisations need in order to work in any units, and on singular matrices.
#pragma once

#include <petscpc.h>

namespace sinter::petsc {

/// PETSc takes any pivot under 2e-14 for zero. This makes that threshold relative to the matrix, in a preconditioner
/// that has its type and in those that it will nest, unless the user has chosen another. GAMG also gets an
/// `EstimatorDefault`. Not collective.
void scale_zero_pivots(PC pc);

/// Adds a share of its diagonal to a singular matrix. A factorisation, also at the bottom of algebraic multigrid, would
/// otherwise divide by a rounding error. Collective.
void raise_diagonal(Mat matrix, double share);

/// Has MUMPS factor the last separator itself. ScaLAPACK would not count its negative pivots.
void count_negative_pivots(Mat factor);

}  // namespace sinter::petsc
