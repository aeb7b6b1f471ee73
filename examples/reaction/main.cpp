#include <iostream>
#include <sinter/sinter.hpp>

#include "reaction.hpp"

using sinter::call, sinter::Formula, sinter::Handle;

static void solve() {
  const PetscInt cells[] = {8, 8};
  Handle<DM> dm;
  call(DMPlexCreateBoxMesh(PETSC_COMM_WORLD, 2, PETSC_FALSE, cells, {}, {}, {}, PETSC_TRUE, 0, PETSC_TRUE, dm.out()));
  call(DMSetFromOptions(dm));

  // The source is the one for which u = sin(pi x) sin(pi y).
  const Formula source("4*pi^2 * sin(pi*x)*sin(pi*y) + 50 * (sin(pi*x)*sin(pi*y))^3");
  const sinter::Space space(sinter::Context("/cpu/self"), dm, {.degree = 4, .dirichlet = {"boundary"}});
  sinter::Form form(space, {Reaction{.kappa = 2, .sigma = 50}, {source}});

  Handle<SNES> snes;
  call(SNESCreate(PETSC_COMM_WORLD, snes.out()));
  call(SNESSetErrorIfNotConverged(snes, PETSC_TRUE));
  call(SNESSetFromOptions(snes));
  form.attach(snes);
  const Handle<Vec> u = space.create_vector(), error = space.create_vector();
  call(SNESSolve(snes, nullptr, u));
  sinter::Output(PETSC_COMM_WORLD, "u.vtu").write({{"u", space, u}});

  PetscReal largest = 0;
  space.interpolate({Formula("sin(pi*x)*sin(pi*y)")}, error);
  call(VecAXPY(error, -1, u));
  call(VecNorm(error, NORM_INFINITY, &largest));
  call(PetscPrintf(PETSC_COMM_WORLD, "largest error %.1e\n", largest));
}

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  try {
    solve();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(PETSC_COMM_WORLD, 1);
  }
  return PetscFinalize();
}
