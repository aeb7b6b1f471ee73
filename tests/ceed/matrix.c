// MatCreateCeed from C, on any number of ranks. The cells are lines of length 2, so that no geometry is needed.
#include <petscdmda.h>
#include <petscksp.h>
#include <sinter/mat_ceed.h>
#include <stdlib.h>

#include "functions.h"

#define EXPECT(condition) PetscCheck(condition, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "expected " #condition)

enum { CELLS = 200 };

// Linear elements on a line of nodes, or one constant for each cell. The ghost past the last node is constrained.
typedef struct {
  DM dm;
  CeedElemRestriction restriction;
  CeedBasis basis;
} Line;

static PetscErrorCode create_line(Ceed ceed, CeedInt nodes, Line* line) {
  PetscInt first, count, first_ghost, local;
  CeedInt offsets[2 * CELLS];
  PetscFunctionBeginUser;
  PetscCall(DMDACreate1d(PETSC_COMM_WORLD, nodes == 2 ? DM_BOUNDARY_GHOSTED : DM_BOUNDARY_NONE, CELLS, 2, nodes - 1,
                         NULL, &line->dm));
  PetscCall(DMSetFromOptions(line->dm));
  PetscCall(DMSetUp(line->dm));
  PetscCall(DMDAGetCorners(line->dm, &first, NULL, NULL, &count, NULL, NULL));
  PetscCall(DMDAGetGhostCorners(line->dm, &first_ghost, NULL, NULL, &local, NULL, NULL));
  for (int i = 0; i < count * nodes; i++) offsets[i] = 2 * (CeedInt)(first - first_ghost + i / nodes + i % nodes);
  CeedElemRestrictionCreate(ceed, (CeedInt)count, nodes, 2, 1, 2 * local, CEED_MEM_HOST, CEED_COPY_VALUES, offsets,
                            &line->restriction);
  CeedBasisCreateTensorH1Lagrange(ceed, 1, 2, nodes, 3, CEED_GAUSS, &line->basis);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static CeedOperator coupled(Ceed ceed, const Line* from, const Line* to, Coupling coupling) {
  CeedQFunctionContext context;
  CeedQFunction function;
  CeedOperator op;
  CeedQFunctionContextCreate(ceed, &context);
  CeedQFunctionContextSetData(context, CEED_MEM_HOST, CEED_COPY_VALUES, sizeof coupling, &coupling);
  CeedQFunctionContextRegisterDouble(context, "matrix", 0, 4, "");
  CeedQFunctionCreateInterior(ceed, 1, couple, couple_loc, &function);
  CeedQFunctionAddInput(function, "u", 2, CEED_EVAL_INTERP);
  CeedQFunctionAddInput(function, "w", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(function, "v", 2, CEED_EVAL_INTERP);
  CeedQFunctionSetContext(function, context);
  CeedOperatorCreate(ceed, function, NULL, NULL, &op);
  CeedOperatorSetField(op, "u", from->restriction, from->basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "w", CEED_ELEMRESTRICTION_NONE, from->basis, CEED_VECTOR_NONE);
  CeedOperatorSetField(op, "v", to->restriction, to->basis, CEED_VECTOR_ACTIVE);
  CeedQFunctionContextDestroy(&context);
  CeedQFunctionDestroy(&function);
  return op;
}

// The shell, its transpose and its assembled matrix all equal the coupling times a matrix of three bands.
static PetscErrorCode compare(Mat shell, Coupling coupling, const double bands[3], double corner) {
  Mat expected, sparse;
  PetscInt rows, columns, first, end;
  PetscBool equal;
  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(shell, &rows, &columns));
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, rows, columns, 2 * CELLS, 2 * CELLS, 6, NULL, 6, NULL, &expected));
  PetscCall(MatGetOwnershipRange(expected, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    for (PetscInt column = PetscMax(row / 2 * 2 - 2, 0); column < PetscMin(row / 2 * 2 + 4, 2 * CELLS); column++) {
      const double band = row < 2 && column < 2 ? corner : bands[column / 2 - row / 2 + 1];
      PetscCall(MatSetValue(expected, row, column, band * coupling.matrix[row % 2][column % 2], INSERT_VALUES));
    }
  }
  PetscCall(MatAssemblyBegin(expected, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(expected, MAT_FINAL_ASSEMBLY));
  PetscCall(MatCeedCreateMatCOO(shell, &sparse));
  PetscCall(MatCeedAssembleCOO(shell, sparse));
  for (int i = 0; i < 4; i++) {
    PetscCall((i % 2 ? MatMultTransposeEqual : MatMultEqual)(i < 2 ? shell : sparse, expected, 2, &equal));
    EXPECT(equal);
  }
  PetscCall(MatDestroy(&sparse));
  PetscCall(MatDestroy(&expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode solve(Mat shell, Mat preconditioning, PCType type, PetscInt most_iterations) {
  KSP ksp;
  PC pc;
  Vec exact, right, found;
  PetscInt iterations;
  PetscReal error;
  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(shell, &exact, &right));
  PetscCall(VecDuplicate(exact, &found));
  PetscCall(VecSetRandom(exact, NULL));
  PetscCall(MatMult(shell, exact, right));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, shell, preconditioning));
  PetscCall(KSPSetType(ksp, KSPCG));
  PetscCall(KSPSetTolerances(ksp, 1e-11, 0, PETSC_CURRENT, 200));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, type));
  PetscCall(KSPSolve(ksp, right, found));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(VecAXPY(found, -1, exact));
  PetscCall(VecNorm(found, NORM_INFINITY, &error));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s: %" PetscInt_FMT " iterations, error %g\n", type, iterations, error));
  EXPECT(error < 1e-8 && iterations <= most_iterations);
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&exact));
  PetscCall(VecDestroy(&right));
  PetscCall(VecDestroy(&found));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char** argv) {
  const char* backend = getenv("SINTER_TEST_BACKEND");
  const double mass[] = {1. / 3, 4. / 3, 1. / 3}, mean[] = {0, 1, 1};
  const Coupling skew = {{{1, 2}, {3, 4}}}, skew_transposed = {{{1, 3}, {2, 4}}};
  Coupling definite = {{{100, 5}, {5, 1}}};
  Ceed ceed;
  Line lines[2];
  Mat shell, sparse;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  CeedInit(backend ? backend : "/cpu/self", &ceed);
  PetscCall(create_line(ceed, 2, &lines[0]));
  PetscCall(create_line(ceed, 1, &lines[1]));
  CeedOperator square = coupled(ceed, &lines[0], &lines[0], skew), down = coupled(ceed, &lines[0], &lines[1], skew),
               up = coupled(ceed, &lines[1], &lines[0], skew_transposed);

  for (int given = 0; given < 2; given++) {
    PetscCall(MatCreateCeed(lines[0].dm, lines[1].dm, down, given ? up : NULL, &shell));
    PetscCall(compare(shell, skew, mean, 1));
    PetscCall(MatDestroy(&shell));
  }
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  const PetscErrorCode refusal = MatCreateCeed(lines[0].dm, NULL, down, NULL, &shell);
  PetscCall(PetscPopErrorHandler());
  EXPECT(refusal != PETSC_SUCCESS);

  PetscCall(MatCreateCeed(lines[0].dm, NULL, square, NULL, &shell));
  PetscCall(compare(shell, skew, mass, 2. / 3));
  CeedContextFieldLabel label;
  CeedOperatorGetContextFieldLabel(square, "matrix", &label);
  CeedOperatorSetContextDouble(square, label, &definite.matrix[0][0]);
  PetscCall(MatCeedSetAssemblyDataUpdateNeeded(shell, PETSC_TRUE));
  PetscCall(compare(shell, definite, mass, 2. / 3));

  // The bounds are those of CG for condition numbers of 9 and 3, which only the right diagonals give.
  PetscCall(solve(shell, shell, PCJACOBI, 38));
  PetscCall(solve(shell, shell, PCPBJACOBI, 20));
  PetscCall(MatCeedCreateMatCOO(shell, &sparse));
  PetscCall(MatCeedAssembleCOO(shell, sparse));
  PetscCall(solve(shell, sparse, PCGAMG, 38));

  PetscCall(MatDestroy(&sparse));
  PetscCall(MatDestroy(&shell));
  CeedOperatorDestroy(&square);
  CeedOperatorDestroy(&down);
  CeedOperatorDestroy(&up);
  for (int i = 0; i < 2; i++) {
    PetscCall(DMDestroy(&lines[i].dm));
    CeedElemRestrictionDestroy(&lines[i].restriction);
    CeedBasisDestroy(&lines[i].basis);
  }
  CeedDestroy(&ceed);
  PetscCall(PetscFinalize());
  return 0;
}
