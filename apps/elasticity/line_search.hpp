#pragma once

#include <petscsnes.h>

namespace elasticity {

/// Past a limit load there is no solution, and each further iteration is slow. So a solve is given up once so many have
/// not halved its residual.
struct Progress {
  int patience = 0;
  /// The residual when it was last halved, and that iteration.
  double least = 0;
  PetscInt since = 0;
};

/// Gives a solver its default line search, before it reads the options. Both kinds look at the slope of the energy,
/// since a good step may raise the residual of a slender body by orders of magnitude. Forces that have `kinks`, as
/// those of plasticity and contact do, need one that brackets the least energy. The solver borrows that argument, which
/// is null for others.
void choose_line_search(SNES snes, Progress* kinks);
/// Call it after the options.
void finish_line_search(SNES snes, bool kinks);

}  // namespace elasticity
