#pragma once

#include <petscts.h>

#include <cmath>

#include "petsc/call.hpp"

namespace sinter::petsc {

/// The time that a stepper means when it passes `given` to a callback. ARKIMEX and DIRK solve for their first slope
/// before they have set their stage's time, so a run that does not start at 0 would take that slope at the wrong time.
inline double stage_time(TS ts, double given) {
  PetscBool affected = PETSC_FALSE;
  call(PetscObjectTypeCompareAny(object(ts), &affected, TSARKIMEX, TSDIRK, ""));
  if (!affected) return given;
  SNES snes = nullptr;
  SNESConvergedReason reason = SNES_CONVERGED_ITERATING;
  Vec unknown = nullptr;
  double start = 0, step = 0;
  call(TSGetSNES(ts, &snes));
  call(SNESGetConvergedReason(snes, &reason));
  call(SNESGetSolution(snes, &unknown));
  call(TSGetTime(ts, &start));
  call(TSGetTimeStep(ts, &step));
  // No method has a stage that is further than this from the middle of its step.
  constexpr double reach = 1.4;
  const bool solving = reason == SNES_CONVERGED_ITERATING && unknown != nullptr;
  return solving && std::abs((given - start) / step - 0.5) > reach ? start : given;
}

}  // namespace sinter::petsc
