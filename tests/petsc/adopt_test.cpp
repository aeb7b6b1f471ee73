// Spaces on a DM that has its own PetscFE. PETSc's own assembly is the oracle.
#include <petscdmplex.h>
#include <petscds.h>
#include <petscts.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sinter/physics/solid.hpp>

#include "physics.hpp"
#include "support.hpp"

namespace test {
namespace {

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): a few entries
#define POINT_ARGUMENTS                                                                                        \
  PetscInt dim, PetscInt, PetscInt, const PetscInt *, const PetscInt *, [[maybe_unused]] const PetscScalar *u, \
      const PetscScalar *, [[maybe_unused]] const PetscScalar *du, const PetscInt *, const PetscInt *,         \
      const PetscScalar *, const PetscScalar *, const PetscScalar *, PetscReal

// Hooke with mu = 1, a weight of 2 and springs of 1 + exp(x), which no rule integrates exactly.
void force(POINT_ARGUMENTS, const PetscReal* x, PetscInt /*count*/, const PetscScalar* /*constants*/, PetscScalar* f) {
  for (int i = 0; i < dim; i++) f[i] = (1 + std::exp(x[0])) * u[i] + (i == dim - 1 ? 2 : 0);
}
void stress(POINT_ARGUMENTS, const PetscReal* /*x*/, PetscInt /*count*/, const PetscScalar* /*constants*/,
            PetscScalar* f) {
  for (int i = 0; i < dim; i++) {
    for (int j = 0; j < dim; j++) {
      f[i * dim + j] += du[i * dim + j] + du[j * dim + i];
      f[i * dim + i] += 1.5 * du[j * dim + j];
    }
  }
}
void springs(POINT_ARGUMENTS, PetscReal /*shift*/, const PetscReal* x, PetscInt /*count*/,
             const PetscScalar* /*constants*/, PetscScalar* g) {
  for (int i = 0; i < dim; i++) g[i * dim + i] = 1 + std::exp(x[0]);
}
void moduli(POINT_ARGUMENTS, PetscReal /*shift*/, const PetscReal* /*x*/, PetscInt /*count*/,
            const PetscScalar* /*constants*/, PetscScalar* g) {
  const auto entry = [&](int i, int k, int j, int l) -> double& { return g[((i * dim + k) * dim + j) * dim + l]; };
  for (int i = 0; i < dim; i++) {
    for (int j = 0; j < dim; j++) {
      entry(i, i, j, j) += 1;
      entry(i, j, j, i) += 1;
      entry(i, j, i, j) += 1.5;
    }
  }
}
// A traction of 3 along each axis, and springs of 5 on faces.
void pull(POINT_ARGUMENTS, const PetscReal* /*x*/, const PetscReal* /*normal*/, PetscInt /*count*/,
          const PetscScalar* /*constants*/, PetscScalar* f) {
  for (int i = 0; i < dim; i++) f[i] = -3;
}
void face_springs(POINT_ARGUMENTS, PetscReal /*shift*/, const PetscReal* /*x*/, const PetscReal* /*normal*/,
                  PetscInt /*count*/, const PetscScalar* /*constants*/, PetscScalar* g) {
  for (int i = 0; i < dim; i++) g[i * dim + i] = 5;
}
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

PetscErrorCode moving(PetscInt /*dim*/, PetscReal time, const PetscReal* x, PetscInt components, PetscScalar* u,
                      void* /*context*/) {
  // A SNES gives the least number as the time.
  for (int c = 0; c < components; c++) u[c] = (1 + std::max(time, 0.0)) * std::sin(c + x[0] + 2 * x[1]);
  return PETSC_SUCCESS;
}

void add_field(DM dm, int degree, int points = PETSC_DETERMINE) {
  PetscInt dim = 0;
  PetscBool simplex = PETSC_FALSE;
  Handle<PetscFE> element;
  call(DMGetDimension(dm, &dim));
  call(DMPlexIsSimplex(dm, &simplex));
  call(PetscFECreateLagrange(PETSC_COMM_SELF, dim, dim, simplex, degree, points, element.out()));
  call(DMAddField(dm, nullptr, reinterpret_cast<PetscObject>(static_cast<PetscFE>(element))));
  call(DMCreateDS(dm));
}

/// A PETSc program's own set-up: a box that is moved on side 1, and with `slip` in one component on side 2.
Handle<DM> own_problem(const std::string& options, int degree, bool slip, int points = PETSC_DETERMINE) {
  Handle<DM> dm = mesh(options);
  add_field(dm, degree, points);
  PetscDS system = nullptr;
  DMLabel sides = nullptr;
  call(DMGetDS(dm, &system));
  call(PetscDSSetResidual(system, 0, force, stress));
  call(PetscDSSetJacobian(system, 0, 0, springs, nullptr, nullptr, moduli));
  call(DMGetLabel(dm, "Face Sets", &sides));
  const auto values = reinterpret_cast<PetscVoidFn*>(reinterpret_cast<void (*)()>(moving));
  const PetscInt first = 1, second = 2;
  call(DMAddBoundary(dm, DM_BC_ESSENTIAL, "clamp", sides, 1, &first, 0, 0, nullptr, values, nullptr, nullptr, nullptr));
  if (slip)
    call(
        DMAddBoundary(dm, DM_BC_ESSENTIAL, "slip", sides, 1, &second, 0, 1, &first, values, nullptr, nullptr, nullptr));
  call(DMPlexSetSNESLocalFEM(dm, PETSC_FALSE, nullptr));
  return dm;
}

void expect_petsc_operators(DM dm, PCType preconditioner) {
  const Space space = Space::adopt(fused(), dm);
  Form form(space, {Hooke{}, {2.0, Formula("1 + exp(x)")}});
  EXPECT_EQ(space.dm(), dm);
  Handle<SNES> snes;
  Handle<Mat> theirs, ours;
  Handle<Vec> x, f;
  call(SNESCreate(PETSC_COMM_WORLD, snes.out()));
  call(SNESSetDM(snes, dm));
  call(DMCreateMatrix(dm, theirs.out()));
  call(DMCreateGlobalVector(dm, x.out()));
  call(DMCreateGlobalVector(dm, f.out()));
  call(VecSetRandom(x, nullptr));
  call(SNESSetJacobian(snes, theirs, theirs, nullptr, nullptr));
  call(SNESComputeFunction(snes, x, f));
  call(SNESComputeJacobian(snes, x, theirs, theirs));

  const Handle<Vec> own = space.create_vector();
  form.residual(x, own);
  EXPECT_LT(distance(own, f), 1e-12);
  call(MatGetDiagonal(form.jacobian(), own));
  call(MatGetDiagonal(theirs, f));
  EXPECT_LT(distance(own, f), 1e-12);
  // The solution leaves no residual by PETSc's own evaluation.
  call(SNESComputeFunction(snes, solve(space, form, preconditioner), f));
  double left = 0;
  call(VecNorm(f, NORM_2, &left));
  EXPECT_LT(left, 1e-8);

  for (Mat matrix : {form.jacobian(), static_cast<Mat>(theirs)}) {
    call(MatScale(matrix, -2));
    call(MatShift(matrix, 3));
  }
  EXPECT_LT(distance(times(form.jacobian(), x), times(theirs, x)), 1e-12);
  call(MatConvert(form.jacobian(), MATAIJ, MAT_INITIAL_MATRIX, ours.out()));
  EXPECT_LT(distance(times(ours, x), times(theirs, x)), 1e-12);
}

const std::string quadrilaterals = "-dm_plex_dim 2 -dm_plex_box_faces 5,4 -mesh_distort 0.3";

TEST(Adopt, QuadrilateralsWithSlip) {
  for (PCType type : {"hpmg", "pmg", PCPBJACOBI, PCGAMG})
    expect_petsc_operators(own_problem(quadrilaterals, 3, true), type);
  expect_petsc_operators(own_problem(quadrilaterals, 3, false), "pmg");
}

// PETSc's own assembly counts the cells of an overlap twice.
TEST(Adopt, AnOverlapChangesNothing) {
  const auto solution_norm = [](const std::string& options) {
    const Space space = Space::adopt(fused(), own_problem(options, 3, true));
    Form form(space, {Hooke{}, {2.0, Formula("1 + exp(x)")}});
    double norm = 0;
    call(VecNorm(solve(space, form, "pmg"), NORM_2, &norm));
    return norm;
  };
  EXPECT_NEAR(solution_norm(quadrilaterals + " -dm_distribute_overlap 1"), solution_norm(quadrilaterals), 1e-8);
}

// The stepper scales and shifts the matrix itself.
TEST(Adopt, StepsInTimeAsItsAssembledMatrix) {
  const Space space = Space::adopt(fused(), own_problem(quadrilaterals, 3, true));
  const Form form(space, {Hooke{.mu = -1}, {2.0, Formula("1 + exp(x)")}});
  const Handle<Vec> start = random_vector(space);
  const auto stepped = [&](Mat matrix, PCType preconditioner) {
    Handle<Vec> u = space.create_vector();
    Handle<TS> ts;
    KSP ksp = nullptr;
    PC pc = nullptr;
    call(VecCopy(start, u));
    call(TSCreate(PETSC_COMM_WORLD, ts.out()));
    call(TSSetProblemType(ts, TS_LINEAR));
    call(TSSetType(ts, TSCN));
    call(TSSetRHSFunction(ts, nullptr, TSComputeRHSFunctionLinear, nullptr));
    call(TSSetRHSJacobian(ts, matrix, matrix, TSComputeRHSJacobianConstant, nullptr));
    call(TSSetTimeStep(ts, 0.1));
    call(TSSetMaxSteps(ts, 4));
    call(TSSetExactFinalTime(ts, TS_EXACTFINALTIME_STEPOVER));
    call(TSGetKSP(ts, &ksp));
    call(KSPSetTolerances(ksp, 1e-12, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
    call(KSPGetPC(ksp, &pc));
    call(PCSetType(pc, preconditioner));
    call(TSSolve(ts, u));
    return u;
  };
  Handle<Mat> sparse;
  call(MatConvert(form.jacobian(), MATAIJ, MAT_INITIAL_MATRIX, sparse.out()));
  const Handle<Vec> expected = stepped(sparse, PCJACOBI);
  EXPECT_GT(distance(expected, start), 0.1);
  EXPECT_LT(distance(stepped(form.jacobian(), "pmg"), expected), 1e-9);
}

TEST(Adopt, TrianglesTakeTheirRule) {
  expect_petsc_operators(own_problem(quadrilaterals + " -dm_plex_simplex", 2, false), PCLU);
}

TEST(LongAdopt, HexahedraAndTetrahedra) {
  const std::string box = "-dm_plex_box_faces 3,2,2 -mesh_distort 0.3";
  expect_petsc_operators(own_problem(box, 3, true, 4), "pmg");
  expect_petsc_operators(own_problem(box + " -dm_plex_simplex", 4, false), "pmg");
}

TEST(Adopt, BoundaryValuesFollowTime) {
  const Space space = Space::adopt(plain(), own_problem(quadrilaterals, 3, true));
  const Handle<Vec> once = space.create_vector(), thrice = space.create_vector();
  const Form form(space, {Hooke{}, {0.0, 0.0}});
  form.residual(nullptr, once);
  space.set_time(2);
  form.residual(nullptr, thrice);
  call(VecScale(once, 3));
  EXPECT_LT(distance(thrice, once), 1e-13);

  std::array functions{&moving};
  space.interpolate({Formula("(1+t) * sin(x + 2*y)"), Formula("(1+t) * sin(1 + x + 2*y)")}, once);
  call(DMProjectFunction(space.dm(), 2, functions.data(), nullptr, INSERT_VALUES, thrice));
  EXPECT_LT(distance(once, thrice), 1e-13);
}

/// Adds a natural condition on sides 3 and 4, which has no functions yet.
PetscWeakForm add_natural(DM dm, DMLabel* sides) {
  const std::array<PetscInt, 2> values{3, 4};
  PetscInt number = 0;
  PetscDS system = nullptr;
  PetscWeakForm form = nullptr;
  call(DMGetLabel(dm, "Face Sets", sides));
  call(DMAddBoundary(dm, DM_BC_NATURAL, "pull", *sides, 2, values.data(), 0, 0, nullptr, nullptr, nullptr, nullptr,
                     &number));
  call(DMGetDS(dm, &system));
  call(PetscDSGetBoundary(system, number, &form, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                          nullptr, nullptr, nullptr));
  return form;
}

TEST(Adopt, AResidualNeedsATermForEachNaturalCondition) {
  const Handle<DM> dm = own_problem(quadrilaterals, 2, false);
  DMLabel sides = nullptr;
  PetscWeakForm natural = add_natural(dm, &sides);
  const sinter::Physics solid(Hooke{}, {2.0, Formula("1 + exp(x)")});
  const Space space = Space::adopt(plain(), dm);
  const Handle<Vec> x = random_vector(space), ours = space.create_vector(), theirs = space.create_vector();
  // With no function, nothing flows.
  Form(space, solid).residual(x, ours);

  for (const PetscInt side : {3, 4})
    call(PetscWeakFormSetIndexBdResidual(natural, sides, side, 0, 0, 0, pull, 0, nullptr));
  Form form(space, solid);
  // The Jacobian is whole, and so serves a program that has its own residual.
  times(form.jacobian(), x);
  for (const std::string side : {"3", "4"}) {
    // While both sides lack a term, the partition decides which one is named.
    EXPECT_ERROR(form.residual(x, ours),
                 "natural condition 'pull' where its label 'Face Sets' is " + (side == "4" ? side : ""));
    form.add({sinter::physics::DeadLoad{}, {3.0, 3.0}}, Region::faces(side));
  }
  Handle<SNES> snes;
  call(SNESCreate(PETSC_COMM_WORLD, snes.out()));
  call(SNESSetDM(snes, dm));
  call(SNESComputeFunction(snes, x, theirs));
  form.residual(x, ours);
  EXPECT_LT(distance(ours, theirs), 1e-12);
}

TEST(Adopt, AJacobianNeedsATermForEachRobinCondition) {
  const Handle<DM> dm = own_problem(quadrilaterals, 2, false);
  DMLabel sides = nullptr;
  PetscWeakForm natural = add_natural(dm, &sides);
  call(
      PetscWeakFormSetIndexBdJacobian(natural, sides, 3, 0, 0, 0, 0, face_springs, 0, nullptr, 0, nullptr, 0, nullptr));
  const Space space = Space::adopt(plain(), dm);
  Form form(space, {Hooke{}, {0.0, 0.0}});
  Handle<Mat> sparse;
  EXPECT_ERROR(times(form.jacobian(), random_vector(space)), "the form's Jacobian would lack it");
  EXPECT_ERROR(call(MatConvert(form.jacobian(), MATAIJ, MAT_INITIAL_MATRIX, sparse.out())), "natural condition 'pull'");
  form.add({Hooke{.mu = 0}, {0.0, 5.0}}, Region::faces());
  EXPECT_EQ(error_of([&] { times(form.jacobian(), random_vector(space)); }), "no error");
}

TEST(Adopt, AMovedMeshIsRefused) {
  const Handle<DM> dm = own_problem(quadrilaterals, 2, false);
  const Space space = Space::adopt(plain(), dm);
  const Form form(space, {Hooke{}, {0.0, 0.0}});
  Vec coordinates = nullptr;
  call(DMGetCoordinatesLocal(dm, &coordinates));
  call(VecScale(coordinates, 2));
  EXPECT_ERROR(form.residual(nullptr, space.create_vector()), "coordinates have changed");
}

TEST(Adopt, OtherDiscretisationsAreRefused) {
  const Handle<DM> dm = mesh(quadrilaterals);
  EXPECT_ERROR(Space::adopt(plain(), dm), "a DM with one field, not 0");
  const Options pushed("-petscspace_degree 3 -petscdualspace_lagrange_node_type equispaced");
  Handle<PetscFE> element;
  call(PetscFECreateDefault(PETSC_COMM_SELF, 2, 1, PETSC_FALSE, nullptr, PETSC_DETERMINE, element.out()));
  call(DMAddField(dm, nullptr, reinterpret_cast<PetscObject>(static_cast<PetscFE>(element))));
  call(DMCreateDS(dm));
  EXPECT_ERROR(Space::adopt(plain(), dm), "not its values at Sinter's nodes");
}

TEST(Adopt, DiscontinuousFieldsKeepTheirValues) {
  PetscSimplePointFn* x = [](PetscInt, PetscReal, const PetscReal* at, PetscInt, PetscScalar* value, void*) {
    *value = at[0];
    return PETSC_SUCCESS;
  };
  for (const int degree : {0, 2}) {
    const Handle<DM> dm = mesh("-dm_plex_dim 2 -dm_plex_box_faces 4,3");
    const Options pushed("-petscdualspace_lagrange_continuity 0 -petscspace_degree " + std::to_string(degree));
    Handle<PetscFE> element;
    call(PetscFECreateDefault(PETSC_COMM_SELF, 2, 1, PETSC_FALSE, nullptr, PETSC_DETERMINE, element.out()));
    call(DMAddField(dm, nullptr, reinterpret_cast<PetscObject>(static_cast<PetscFE>(element))));
    call(DMCreateDS(dm));
    const Space space = Space::adopt(plain(), dm);
    const Handle<Vec> u = space.create_vector();
    call(DMProjectFunction(dm, 0, &x, nullptr, INSERT_VALUES, u));
    EXPECT_EQ(space.dofs(), 12 * (degree + 1) * (degree + 1));
    EXPECT_LT(distance(u, values(space, {Formula("x")})), 1e-13);
  }
}

}  // namespace
}  // namespace test
