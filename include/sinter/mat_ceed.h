// Operators of the C interface as PETSc matrices, for C and C++. All functions are collective.
#ifndef SINTER_MAT_CEED_H
#define SINTER_MAT_CEED_H

#include <ceed.h>
#include <petscdm.h>
#include <petscmat.h>

/// Makes a MatShell from global vectors of `dm_x` to those of `dm_y`, or of `dm_x` again if that is NULL. `op_mult` is
/// linear and acts on their local vectors, whose constrained entries read as zero. `op_mult_transpose` may be NULL:
/// the transpose is then derived. The matrix keeps references to the operators; destroy it with MatDestroy.
CEED_EXTERN PetscErrorCode MatCreateCeed(DM dm_x, DM dm_y, CeedOperator op_mult, CeedOperator op_mult_transpose,
                                         Mat* mat);

/// With PETSC_TRUE, says that passive vectors or contexts have changed, so that preconditioners are set up again.
CEED_EXTERN PetscErrorCode MatCeedSetAssemblyDataUpdateNeeded(Mat mat_ceed, PetscBool update_needed);

/// Makes a sparse matrix of the DM's matrix type, with the operator's pattern and no values. The caller destroys it.
CEED_EXTERN PetscErrorCode MatCeedCreateMatCOO(Mat mat_ceed, Mat* mat_coo);
/// Gives that pattern to a matrix of the same local sizes.
CEED_EXTERN PetscErrorCode MatCeedSetPreallocationCOO(Mat mat_ceed, Mat mat_coo);
/// Sets all values of such a matrix, after its pattern if need be. MatShift and MatScale of the shell are left out.
CEED_EXTERN PetscErrorCode MatCeedAssembleCOO(Mat mat_ceed, Mat mat_coo);

#endif
