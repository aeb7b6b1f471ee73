#include "line_search.hpp"

#include <algorithm>
#include <cmath>
#include <sinter/handle.hpp>

namespace elasticity {
namespace {

using sinter::call;

/// A step that turns a slender part stretches it too, which the next step undoes. The line search sees only the
/// stretch, and would crawl. So where it would take less than this share of a step, the whole step is taken.
constexpr double least_share = 0.05;

PetscErrorCode leap(SNESLineSearch search, Vec from, Vec step, Vec to, PetscBool* changed_step, PetscBool* changed_end,
                    void* /*context*/) {
  PetscReal share = 1;
  PetscCall(SNESLineSearchGetLambda(search, &share));
  *changed_step = PETSC_FALSE;
  *changed_end = share > 0 && share < least_share ? PETSC_TRUE : PETSC_FALSE;
  return *changed_end ? VecWAXPY(to, -1, step, from) : PETSC_SUCCESS;
}

/// A share of a step will do if the energy's slope there is under this share of that at the start.
constexpr double flat_enough = 0.5;
/// A body that falls onto an obstacle may have to be caught within a tiny share of its step.
constexpr int most_tries = 60;

/// The secant method on the energy's slope, kept within a bracket.
PetscErrorCode bracket(SNESLineSearch search, void* context) {
  SNES snes = nullptr;
  Vec u = nullptr, residual = nullptr, step = nullptr, moved = nullptr;
  PetscCall(SNESLineSearchGetSNES(search, &snes));
  PetscCall(SNESLineSearchGetVecs(search, &u, &residual, &step, &moved, nullptr));
  PetscInt iteration = 0;
  PetscReal size = 0;
  PetscCall(SNESGetIterationNumber(snes, &iteration));
  PetscCall(VecNorm(residual, NORM_2, &size));
  auto& progress = *static_cast<Progress*>(context);
  if (iteration <= 1 || size < progress.least / 2)
    std::tie(progress.least, progress.since) = std::pair(size, iteration);
  if (iteration - progress.since >= progress.patience)
    return SNESLineSearchSetReason(search, SNES_LINESEARCH_FAILED_REDUCT);

  double first = 0, share = 1;
  PetscCall(VecDot(residual, step, &first));
  double low = 0, high = 1, at_low = first, at_high = NAN;
  for (int tries = 1;; tries++) {
    double descent = 0;
    PetscCall(VecWAXPY(moved, -share, step, u));
    PetscCall(SNESComputeFunction(snes, moved, residual));
    PetscCall(VecDot(residual, step, &descent));
    // Where the Jacobian is not definite, a step need not go downhill.
    const bool will_do = first <= 0 || std::abs(descent) <= flat_enough * first || (descent > 0 && std::isnan(at_high));
    if ((std::isfinite(descent) && will_do) || tries == most_tries) break;
    if (std::isfinite(descent) && descent > 0) {
      low = share;
      at_low = descent;
    } else {
      high = share;
      at_high = std::isfinite(descent) ? descent : NAN;
    }
    share = low + (high - low) * (std::isnan(at_high) ? 0.5 : std::clamp(at_low / (at_low - at_high), 0.25, 0.9));
  }
  PetscCall(VecCopy(moved, u));
  PetscCall(SNESLineSearchSetLambda(search, share));
  return SNESLineSearchComputeNorms(search);
}

bool has_type(SNESLineSearch search, const char* type) {
  PetscBool same = PETSC_FALSE;
  call(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(search), type, &same));
  return same;
}

}  // namespace

void choose_line_search(SNES snes, Progress* kinks) {
  SNESLineSearch search = nullptr;
  call(SNESGetLineSearch(snes, &search));
  call(SNESLineSearchSetType(search, kinks != nullptr ? SNESLINESEARCHSHELL : SNESLINESEARCHCP));
  if (kinks != nullptr) call(SNESLineSearchShellSetApply(search, bracket, kinks));
  // An absolute tolerance is a force, and in some units every force is under it.
  call(SNESLineSearchSetTolerances(search, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, 0, PETSC_DEFAULT,
                                   PETSC_DEFAULT));
}

void finish_line_search(SNES snes, bool kinks) {
  SNESLineSearch search = nullptr;
  call(SNESGetLineSearch(snes, &search));
  if (!kinks && has_type(search, SNESLINESEARCHCP)) call(SNESLineSearchSetPostCheck(search, leap, nullptr));
}

}  // namespace elasticity
