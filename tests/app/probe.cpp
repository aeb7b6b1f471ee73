// The smallest app: it solves (shift) x = 1, and fails on request.
#include <petscksp.h>

#include <algorithm>
#include <array>
#include <sinter/app.hpp>
#include <sinter/handle.hpp>

namespace {

PetscErrorCode solve(const sinter::App& app, double shift) {
  Mat matrix = nullptr;
  Vec x = nullptr;
  Vec b = nullptr;
  KSP ksp = nullptr;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 4, 4, 1, nullptr, 0, nullptr, &matrix));
  PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  PetscCall(MatShift(matrix, shift));
  PetscCall(MatCreateVecs(matrix, &x, &b));
  PetscCall(VecSet(b, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, matrix, matrix));
  PetscCall(KSPSetFromOptions(ksp));
  app.begin_solve();
  app.print("solving");
  PetscCall(KSPSolve(ksp, b, x));
  app.end_solve();

  KSPConvergedReason reason{};
  double sum = 0;
  double rtol = 0;
  PetscCall(KSPGetConvergedReason(ksp, &reason));
  PetscCall(KSPGetTolerances(ksp, &rtol, nullptr, nullptr, nullptr));
  PetscCall(VecSum(x, &sum));
  app.report().set("converged", reason > 0);
  app.report().set("sum", sum);
  app.report().set("rtol", rtol);
  app.report().set({"probes", "Tip", "stress"}, std::array{1.0, 2.0, 3.0, 4.0}, 2);
  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&matrix));
  PetscCall(VecDestroy(&x));
  return VecDestroy(&b);
}

}  // namespace

int main(int argc, char** argv) {
  return sinter::App::main(argc, argv, "A probe of the front end.", [](sinter::App& app) {
    const double shift = app.options().number("shift", "The diagonal", 1);
    const std::vector<double> failing = app.options().vector("failing_ranks", "Those that throw");
    app.begin_setup();
    int rank = 0;
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    if (std::ranges::count(failing, rank) > 0) throw sinter::Error("This rank gives up.");
    sinter::call(solve(app, shift));
  });
}
