// The only way to PETSc's internals, which may change in any release without notice. Sinter relies on these:
// - dmimpl.h: a DM's vectors of coordinates, which the public getters would make, collectively, if they were absent.
// - kspimpl.h: a KSP's `solve`, its test and its counts, to start a stalled solve again (solvers/hpmg.cpp).
// - matimpl.h: a MatShell's table of operations, to wrap `duplicate`, `axpy` and `zerorows`, and its default type of
// vector.
// - pcmgimpl.h: PCMG's table of operations, its levels and its `innerctx`, on which p-multigrid is built as GAMG is.
// - pcimpl.h, through that: a PC's methods and `pmat`, to give it an assembled matrix or its blocks' defaults.
// - vecimpl.h: a Vec's table of operations, through which a test fakes a vector on a device.
// - PetscTrMalloc, and the names of the functions that call it in sparse products on a GPU (matrix/products.cpp).
// Read those parts of a new release's source before you widen the range here and in the top CMakeLists.txt.
#pragma once

#include <petscversion.h>

#if !defined(SINTER_UNCHECKED_PETSC) && \
    (PETSC_VERSION_MAJOR != 3 || PETSC_VERSION_MINOR < 25 || PETSC_VERSION_MINOR > 26)
#error "Sinter's use of PETSc's internals has been checked against releases 3.25 and 3.26 only"
#endif

#include <petsc/private/dmimpl.h>
#include <petsc/private/kspimpl.h>
#include <petsc/private/matimpl.h>
#include <petsc/private/pcmgimpl.h>
#include <petsc/private/vecimpl.h>
