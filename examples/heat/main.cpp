// A PETSc program for du/dt = div grad u, with its own PetscFE, boundary conditions, residual and time stepper.
// Sinter takes the place of its assembled Jacobian.
#include <petscdmplex.h>
#include <petscds.h>
#include <petscts.h>

#include <iostream>
#include <sinter/physics/diffusion.hpp>
#include <sinter/sinter.hpp>

using sinter::call, sinter::Handle;

namespace {

// What the program had.

// NOLINTBEGIN(misc-unused-parameters,readability-named-parameter)
#define AT_A_POINT                                                                                            \
  [[maybe_unused]] PetscInt dim, PetscInt, PetscInt, const PetscInt *, const PetscInt *, const PetscScalar *, \
      [[maybe_unused]] const PetscScalar *u_t, [[maybe_unused]] const PetscScalar *u_x, const PetscInt *,     \
      const PetscInt *, const PetscScalar *, const PetscScalar *, const PetscScalar *, PetscReal

void rate(AT_A_POINT, const PetscReal*, PetscInt, const PetscScalar*, PetscScalar* f) { f[0] = u_t[0]; }
void flux(AT_A_POINT, const PetscReal*, PetscInt, const PetscScalar*, PetscScalar* f) {
  for (PetscInt d = 0; d < dim; d++) f[d] = u_x[d];
}
void mass(AT_A_POINT, PetscReal shift, const PetscReal*, PetscInt, const PetscScalar*, PetscScalar* g) { g[0] = shift; }
void stiffness(AT_A_POINT, PetscReal, const PetscReal*, PetscInt, const PetscScalar*, PetscScalar* g) {
  for (PetscInt d = 0; d < dim; d++) g[d * dim + d] = 1;
}

PetscErrorCode exact(PetscInt, PetscReal t, const PetscReal* x, PetscInt, PetscScalar* u, void*) {
  u[0] = x[0] * x[0] * x[0] + 6 * x[0] * t + x[1];
  return PETSC_SUCCESS;
}
PetscErrorCode exact_rate(PetscInt, PetscReal, const PetscReal* x, PetscInt, PetscScalar* u, void*) {
  u[0] = 6 * x[0];
  return PETSC_SUCCESS;
}
// NOLINTEND(misc-unused-parameters,readability-named-parameter)

Handle<DM> discretize() {
  const PetscInt cells[] = {8, 6}, marked = 1;
  Handle<DM> dm;
  Handle<PetscFE> element;
  PetscDS system = nullptr;
  DMLabel boundary = nullptr;
  call(DMPlexCreateBoxMesh(PETSC_COMM_WORLD, 2, PETSC_FALSE, cells, {}, {}, {}, PETSC_TRUE, 0, PETSC_TRUE, dm.out()));
  call(DMSetFromOptions(dm));
  call(PetscFECreateLagrange(PETSC_COMM_SELF, 2, 1, PETSC_FALSE, 3, PETSC_DETERMINE, element.out()));
  call(DMAddField(dm, nullptr, reinterpret_cast<PetscObject>(static_cast<PetscFE>(element))));
  call(DMCreateDS(dm));
  call(DMGetDS(dm, &system));
  call(PetscDSSetResidual(system, 0, rate, flux));
  call(PetscDSSetJacobian(system, 0, 0, mass, nullptr, nullptr, stiffness));
  call(DMGetLabel(dm, "marker", &boundary));
  const auto untyped = [](auto* f) { return reinterpret_cast<PetscVoidFn*>(reinterpret_cast<void (*)()>(f)); };
  call(DMAddBoundary(dm, DM_BC_ESSENTIAL, "wall", boundary, 1, &marked, 0, 0, nullptr, untyped(exact),
                     untyped(exact_rate), nullptr, nullptr));
  call(DMTSSetBoundaryLocal(dm, DMPlexTSComputeBoundary, nullptr));
  call(DMTSSetIFunctionLocal(dm, DMPlexTSComputeIFunctionFEM, nullptr));
  call(DMTSSetIJacobianLocal(dm, DMPlexTSComputeIJacobianFEM, nullptr));
  return dm;
}

// What Sinter adds.

/// shift u - div grad u
sinter::Physics shifted(double shift) { return {sinter::physics::Diffusion(), {1.0, shift, 0.0}}; }

PetscErrorCode jacobian(TS /*ts*/, PetscReal /*t*/, Vec /*u*/, Vec /*u_t*/, PetscReal shift, Mat /*a*/, Mat /*p*/,
                        void* form) {
  PetscCallCXX(static_cast<sinter::Form*>(form)->set(0, shifted(shift)));
  return PETSC_SUCCESS;
}

/// Of the shell from PETSc's own matrix, after both are scaled and shifted.
double distance(TS ts, DM dm, Vec u, sinter::Form& form) {
  Handle<Mat> theirs, ours;
  call(DMCreateMatrix(dm, theirs.out()));
  call(TSComputeIJacobian(ts, 0, u, u, 7, theirs, theirs, PETSC_FALSE));
  form.set(0, shifted(7));
  for (Mat matrix : {form.jacobian(), static_cast<Mat>(theirs)}) {
    call(MatScale(matrix, 2));
    call(MatShift(matrix, 3));
  }
  double gap = 0, size = 0;
  call(MatConvert(form.jacobian(), MATAIJ, MAT_INITIAL_MATRIX, ours.out()));
  call(MatAXPY(ours, -1, theirs, DIFFERENT_NONZERO_PATTERN));
  call(MatNorm(ours, NORM_INFINITY, &gap));
  call(MatNorm(theirs, NORM_INFINITY, &size));
  return gap / size;
}

void solve() {
  const Handle<DM> dm = discretize();
  auto* solution = &exact;
  Handle<Vec> u;
  Handle<TS> ts;
  call(DMCreateGlobalVector(dm, u.out()));
  call(DMProjectFunction(dm, 0, &solution, nullptr, INSERT_VALUES, u));
  call(TSCreate(PETSC_COMM_WORLD, ts.out()));
  call(TSSetDM(ts, dm));
  call(TSSetType(ts, TSBDF));
  call(TSSetTimeStep(ts, 0.05));
  call(TSSetMaxTime(ts, 1));
  call(TSSetExactFinalTime(ts, TS_EXACTFINALTIME_MATCHSTEP));

  sinter::Form form(sinter::Space::adopt(sinter::Context("/cpu/self"), dm), shifted(1));
  call(PetscPrintf(PETSC_COMM_WORLD, "distance from PETSc's matrix %.1e\n", distance(ts, dm, u, form)));
  call(TSSetIJacobian(ts, form.jacobian(), form.jacobian(), jacobian, &form));
  SNES snes = nullptr;
  KSP ksp = nullptr;
  PC pc = nullptr;
  call(TSGetSNES(ts, &snes));
  call(SNESGetKSP(snes, &ksp));
  call(KSPGetPC(ksp, &pc));
  call(PCSetType(pc, "pmg"));
  call(TSSetFromOptions(ts));
  call(TSSolve(ts, u));

  double time = 0, error = 0;
  call(TSGetTime(ts, &time));
  call(DMComputeL2Diff(dm, time, &solution, nullptr, u, &error));
  call(PetscPrintf(PETSC_COMM_WORLD, "error at t = %.1f: %.1e\n", time, error));
}

}  // namespace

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
