// Each solves, fills the report, and writes the output if there is one. They throw an Error if the solve fails.
#pragma once

#include "model.hpp"

namespace poisson {

void run_steady(const sinter::App& app, const Problem& problem, Model& model,
                const std::optional<sinter::Output>& output);
void run_transient(const sinter::App& app, const Problem& problem, Model& model, std::optional<sinter::Output>& output);

/// Gives the linear solver of either its defaults. A Jacobian is not symmetric if a coefficient has u.
inline void configure(KSP ksp, const Problem& problem, double rtol) {
  sinter::call(KSPSetType(ksp, problem.nonlinear ? KSPGMRES : KSPCG));
  sinter::call(KSPSetTolerances(ksp, rtol, 0, PETSC_CURRENT, 50000));
}

}  // namespace poisson
