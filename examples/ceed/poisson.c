// Poisson's equation through libCEED's interface: PETSc numbers the unknowns, CG applies the shell, and GAMG gets its
// assembled matrix.
#include "poisson.h"

#include <petscdmplex.h>
#include <petscksp.h>
#include <sinter/mat_ceed.h>

enum { DEGREE = 2 };

typedef struct {
  CeedElemRestriction restriction;
  CeedBasis basis;
} Field;

static PetscErrorCode create_field(Ceed ceed, DM dm, CeedInt degree, Field* field) {
  PetscInt cells, nodes, components, size, *offsets;
  CeedInt* narrow;
  PetscFunctionBeginUser;
  PetscCall(DMPlexSetClosurePermutationTensor(dm, PETSC_DETERMINE, NULL));
  PetscCall(DMPlexGetLocalOffsets(dm, NULL, 0, 0, 0, &cells, &nodes, &components, &size, &offsets));
  PetscCall(PetscMalloc1(cells * nodes, &narrow));
  for (PetscInt i = 0; i < cells * nodes; i++) narrow[i] = (CeedInt)offsets[i];
  CeedElemRestrictionCreate(ceed, cells, nodes, components, 1, size, CEED_MEM_HOST, CEED_COPY_VALUES, narrow,
                            &field->restriction);
  CeedBasisCreateTensorH1Lagrange(ceed, 2, components, degree + 1, DEGREE + 1, CEED_GAUSS, &field->basis);
  PetscCall(PetscFree(narrow));
  PetscCall(PetscFree(offsets));
  PetscFunctionReturn(PETSC_SUCCESS);
}

// From the active field `from` to `to`, both in the mode given.
static CeedOperator create_operator(Ceed ceed, CeedQFunctionUser function, const char* source, Field map, CeedVector x,
                                    Field from, Field to, CeedEvalMode mode) {
  CeedQFunction qf;
  CeedOperator op;
  CeedQFunctionCreateInterior(ceed, 1, function, source, &qf);
  CeedQFunctionAddInput(qf, "J", 4, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(qf, "weight", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddInput(qf, "in", 2, mode);
  CeedQFunctionAddOutput(qf, "out", mode == CEED_EVAL_GRAD ? 2 : 1, mode);
  CeedOperatorCreate(ceed, qf, NULL, NULL, &op);
  CeedOperatorSetField(op, "J", map.restriction, map.basis, x);
  CeedOperatorSetField(op, "weight", CEED_ELEMRESTRICTION_NONE, map.basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(op, "in", from.restriction, from.basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "out", to.restriction, to.basis, CEED_VECTOR_ACTIVE);
  CeedQFunctionDestroy(&qf);
  return op;
}

static PetscErrorCode create_mesh(DM* dm) {
  const PetscInt wall = 1;
  DMLabel marker;
  PetscFE fe;
  PetscFunctionBeginUser;
  PetscCall(PetscOptionsInsertString(NULL, "-dm_plex_simplex 0 -dm_plex_box_faces 16,16"));
  PetscCall(DMCreate(PETSC_COMM_WORLD, dm));
  PetscCall(DMSetType(*dm, DMPLEX));
  PetscCall(DMSetFromOptions(*dm));
  PetscCall(PetscFECreateLagrange(PETSC_COMM_SELF, 2, 1, PETSC_FALSE, DEGREE, PETSC_DETERMINE, &fe));
  PetscCall(DMAddField(*dm, NULL, (PetscObject)fe));
  PetscCall(PetscFEDestroy(&fe));
  PetscCall(DMCreateDS(*dm));
  PetscCall(DMGetLabel(*dm, "marker", &marker));
  PetscCall(DMAddBoundary(*dm, DM_BC_ESSENTIAL, "wall", marker, 1, &wall, 0, 0, NULL, NULL, NULL, NULL, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char** argv) {
  char resource[256] = "/cpu/self";
  Ceed ceed;
  DM dm, map_dm;
  Field map, space;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-ceed", resource, sizeof resource, NULL));
  CeedInit(resource, &ceed);
  PetscCall(create_mesh(&dm));
  PetscCall(DMGetCoordinateDM(dm, &map_dm));
  PetscCall(create_field(ceed, map_dm, 1, &map));
  PetscCall(create_field(ceed, dm, DEGREE, &space));

  Vec coordinates, b, u;
  PetscScalar* array;
  CeedVector x;
  PetscCall(DMGetCoordinatesLocal(dm, &coordinates));
  CeedElemRestrictionCreateVector(map.restriction, &x, NULL);
  PetscCall(VecGetArray(coordinates, &array));
  CeedVectorSetArray(x, CEED_MEM_HOST, CEED_COPY_VALUES, array);
  PetscCall(VecRestoreArray(coordinates, &array));
  CeedOperator laplacian = create_operator(ceed, diffusion, diffusion_loc, map, x, space, space, CEED_EVAL_GRAD);
  CeedOperator right_side = create_operator(ceed, load, load_loc, map, x, map, space, CEED_EVAL_INTERP);

  Vec local;
  CeedVector local_b;
  PetscCall(DMCreateLocalVector(dm, &local));
  PetscCall(DMCreateGlobalVector(dm, &b));
  CeedElemRestrictionCreateVector(space.restriction, &local_b, NULL);
  PetscCall(VecGetArray(local, &array));
  CeedVectorSetArray(local_b, CEED_MEM_HOST, CEED_USE_POINTER, array);
  CeedOperatorApply(right_side, x, local_b, CEED_REQUEST_IMMEDIATE);
  CeedVectorTakeArray(local_b, CEED_MEM_HOST, NULL);
  PetscCall(VecRestoreArray(local, &array));
  PetscCall(DMLocalToGlobal(dm, local, ADD_VALUES, b));

  Mat shell, sparse;
  KSP ksp;
  PC pc;
  PetscCall(MatCreateCeed(dm, NULL, laplacian, NULL, &shell));
  PetscCall(MatCeedCreateMatCOO(shell, &sparse));
  PetscCall(MatCeedAssembleCOO(shell, sparse));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, shell, sparse));
  PetscCall(KSPSetType(ksp, KSPCG));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCGAMG));
  PetscCall(KSPSetTolerances(ksp, 1e-10, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(VecDuplicate(b, &u));
  PetscCall(KSPSolve(ksp, b, u));

  PetscReal peak, energy;
  PetscCall(VecMax(u, NULL, &peak));
  PetscCall(VecDot(u, b, &energy));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "peak 1/%.6f, energy 1/%.6f\n", 1 / peak, 1 / energy));

  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&sparse));
  PetscCall(MatDestroy(&shell));
  PetscCall(VecDestroy(&u));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&local));
  PetscCall(DMDestroy(&dm));
  CeedOperatorDestroy(&laplacian);
  CeedOperatorDestroy(&right_side);
  CeedVectorDestroy(&local_b);
  CeedVectorDestroy(&x);
  CeedElemRestrictionDestroy(&map.restriction);
  CeedElemRestrictionDestroy(&space.restriction);
  CeedBasisDestroy(&map.basis);
  CeedBasisDestroy(&space.basis);
  CeedDestroy(&ceed);
  return PetscFinalize();
}
