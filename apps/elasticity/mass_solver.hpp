#pragma once

#include <petscksp.h>

#include <sinter/handle.hpp>

namespace elasticity {

/// CG with Jacobi's method, which is all that a mass matrix needs. It reads no options, and has no operators yet.
inline sinter::Handle<KSP> mass_solver(double rtol) {
  sinter::Handle<KSP> ksp;
  PC pc = nullptr;
  sinter::call(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  sinter::call(KSPSetType(ksp, KSPCG));
  sinter::call(KSPSetTolerances(ksp, rtol, 0, PETSC_CURRENT, PETSC_CURRENT));
  sinter::call(KSPGetPC(ksp, &pc));
  sinter::call(PCSetType(pc, PCJACOBI));
  return ksp;
}

}  // namespace elasticity
