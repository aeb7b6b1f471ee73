// From -ceed to a Context, with PETSc on the same device.
#pragma once

#include "petsc/app/options.hpp"

namespace sinter::app {

/// Sets the defaults that PetscInitialize reads.
void prepare_device(const Settings& settings);

/// Also sets the default types of PETSc's vectors and matrices. Collective.
Context open_backend(const Options& options);

}  // namespace sinter::app
