#pragma once

#include <sinter/form.hpp>
#include <sinter/physics/diffusion.hpp>

namespace pic {

/// Turns the weights that particles have deposited into a density, by the projection in L2. All is collective.
class Density {
 public:
  /// The space has no conditions.
  explicit Density(const sinter::Space& space) : mass_(space, {sinter::physics::Diffusion{}, {0.0, 1.0, 0.0}}) {
    using sinter::call;
    PC pc = nullptr;
    call(KSPCreate(PETSC_COMM_WORLD, ksp_.out()));
    call(KSPSetType(ksp_, KSPCG));
    call(KSPSetTolerances(ksp_, 1e-10, 0, PETSC_CURRENT, PETSC_CURRENT));
    call(KSPSetErrorIfNotConverged(ksp_, PETSC_TRUE));
    call(KSPGetPC(ksp_, &pc));
    call(PCSetType(pc, PCJACOBI));
    mass_.attach(ksp_);
  }

  [[nodiscard]] sinter::Handle<Vec> of(Vec weights) const {
    sinter::Handle<Vec> density = mass_.space().create_vector();
    sinter::call(KSPSolve(ksp_, weights, density));
    return density;
  }

 private:
  sinter::Form mass_;
  sinter::Handle<KSP> ksp_;
};

}  // namespace pic
