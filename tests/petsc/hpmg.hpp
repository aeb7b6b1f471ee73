// What the tests of -pc_type hpmg share.
#pragma once

#include "support.hpp"

namespace test {

inline sinter::Mesh box(const std::string& options) {
  const Options pushed(options);
  return sinter::Mesh::from_options(PETSC_COMM_WORLD);
}

/// CG with the default preconditioner.
struct Solver {
  explicit Solver(Form given) : form(std::move(given)) {
    call(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
    call(KSPSetType(ksp, KSPCG));
    call(KSPSetTolerances(ksp, 1e-8, 0, PETSC_CURRENT, 400));
    form.attach(ksp);
    call(KSPGetPC(ksp, &pc));
  }

  /// Of a solve for a random solution, which must come back.
  [[nodiscard]] PetscInt iterations(double tolerance = 1e-5) const {
    const Handle<Vec> x = random_vector(form.space()), load = times(form.jacobian(), x),
                      u = form.space().create_vector();
    PetscInt count = 0;
    call(KSPSolve(ksp, load, u));
    call(KSPGetIterationNumber(ksp, &count));
    EXPECT_LT(distance(times(form.jacobian(), u), load), tolerance);
    return count;
  }

  [[nodiscard]] std::string view() const {
    std::string text(4096, '\0');
    Handle<PetscViewer> viewer;
    call(PetscViewerStringOpen(PETSC_COMM_WORLD, text.data(), text.size(), viewer.out()));
    call(PCView(pc, viewer));
    return text;
  }

  Form form;
  Handle<KSP> ksp;
  PC pc = nullptr;
};

}  // namespace test
