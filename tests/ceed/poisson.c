// A whole program in C99: -u'' = 2 on (0, 1) with u = 0 at both ends. Quadratic elements hold u = x (1 - x) exactly.
#include <ceed.h>
#include <math.h>
#include <stdlib.h>

#include "functions.h"

enum { CELLS = 11, NODES = 2 * CELLS + 1, POINTS = 3 };

static CeedOperator from_geometry(Ceed ceed, CeedQFunction function, CeedElemRestriction nodes, CeedBasis basis) {
  CeedOperator op;
  CeedOperatorCreate(ceed, function, NULL, NULL, &op);
  CeedOperatorSetField(op, "dx", nodes, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(op, "weights", CEED_ELEMRESTRICTION_NONE, basis, CEED_VECTOR_NONE);
  CeedQFunctionDestroy(&function);
  return op;
}

static void zero_ends(CeedVector vector) { CeedVectorSetValueStrided(vector, 0, -1, NODES - 1, 0); }

static double inner(CeedVector a, CeedVector b, CeedVector work) {
  const CeedScalar* products;
  double sum = 0;
  CeedVectorPointwiseMult(work, a, b);
  CeedVectorGetArrayRead(work, CEED_MEM_HOST, &products);
  for (int i = 0; i < NODES; i++) sum += products[i];
  CeedVectorRestoreArrayRead(work, &products);
  return sum;
}

int main(void) {
  const char* backend = getenv("SINTER_TEST_BACKEND");
  Ceed ceed;
  CeedInit(backend ? backend : "/cpu/self", &ceed);

  CeedInt offsets[3 * CELLS];
  CeedScalar positions[NODES];
  for (int i = 0; i < 3 * CELLS; i++) offsets[i] = i / 3 * 2 + i % 3;
  for (int i = 0; i < NODES; i += 2) positions[i] = pow(i / (NODES - 1.0), 1.5);
  for (int i = 1; i < NODES; i += 2) positions[i] = (positions[i - 1] + positions[i + 1]) / 2;

  CeedElemRestriction nodes, points;
  CeedBasis basis;
  CeedVector x, u, residual, direction, image, work, factors, marks;
  CeedElemRestrictionCreate(ceed, CELLS, 3, 1, 1, NODES, CEED_MEM_HOST, CEED_USE_POINTER, offsets, &nodes);
  CeedElemRestrictionCreateStrided(ceed, CELLS, POINTS, 1, CELLS * POINTS, CEED_STRIDES_BACKEND, &points);
  CeedBasisCreateTensorH1Lagrange(ceed, 1, 1, 3, POINTS, CEED_GAUSS, &basis);
  CeedVector* const vectors[] = {&x, &u, &residual, &direction, &image, &work, &factors, &marks};
  for (int i = 0; i < 8; i++) CeedElemRestrictionCreateVector(i < 6 ? nodes : points, vectors[i], NULL);
  CeedVectorSetArray(x, CEED_MEM_HOST, CEED_USE_POINTER, positions);

  CeedQFunction function;
  CeedQFunctionCreateInteriorByName(ceed, "Poisson1DBuild", &function);
  CeedOperator setup = from_geometry(ceed, function, nodes, basis);
  CeedOperatorSetField(setup, "qdata", points, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
  CeedOperatorApply(setup, x, factors, CEED_REQUEST_IMMEDIATE);

  CeedQFunctionCreateInterior(ceed, 1, load, load_loc, &function);
  CeedQFunctionAddInput(function, "dx", 1, CEED_EVAL_GRAD);
  CeedQFunctionAddInput(function, "weights", 1, CEED_EVAL_WEIGHT);
  CeedQFunctionAddOutput(function, "v", 1, CEED_EVAL_INTERP);
  CeedQFunctionAddOutput(function, "marks", 1, CEED_EVAL_NONE);
  CeedOperator right = from_geometry(ceed, function, nodes, basis);
  CeedOperatorSetField(right, "v", nodes, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(right, "marks", points, CEED_BASIS_NONE, marks);
  // Only the last of these adds into the passive output, which leaves it at 2.
  CeedOperatorApply(right, x, residual, CEED_REQUEST_IMMEDIATE);
  CeedOperatorApplyAddActive(right, x, residual, CEED_REQUEST_IMMEDIATE);
  CeedOperatorApplyAdd(right, x, residual, CEED_REQUEST_IMMEDIATE);
  CeedVectorScale(residual, 1.0 / 3);

  CeedOperator laplace;
  CeedQFunctionCreateInteriorByName(ceed, "Poisson1DApply", &function);
  CeedOperatorCreate(ceed, function, NULL, NULL, &laplace);
  CeedOperatorSetField(laplace, "du", nodes, basis, CEED_VECTOR_ACTIVE);
  CeedOperatorSetField(laplace, "qdata", points, CEED_BASIS_NONE, factors);
  CeedOperatorSetField(laplace, "dv", nodes, basis, CEED_VECTOR_ACTIVE);

  zero_ends(residual);
  CeedVectorSetValue(u, 0);
  CeedVectorCopy(residual, direction);
  double square = inner(residual, residual, work);
  for (int step = 0; step < 200 && square > 1e-28; step++) {
    CeedOperatorApply(laplace, direction, image, CEED_REQUEST_IMMEDIATE);
    zero_ends(image);
    const double length = square / inner(direction, image, work), previous = square;
    CeedVectorAXPY(u, length, direction);
    CeedVectorAXPY(residual, -length, image);
    square = inner(residual, residual, work);
    CeedVectorAXPBY(direction, 1, square / previous, residual);
  }

  CeedScalar error, marked;
  CeedVectorPointwiseMult(work, x, x);
  CeedVectorAXPY(u, 1, work);
  CeedVectorAXPY(u, -1, x);
  CeedVectorNorm(u, CEED_NORM_2, &error);
  CeedVectorNorm(marks, CEED_NORM_1, &marked);
  printf("error %g, marks %g\n", error, marked);

  // The order does not matter: each object keeps what it needs.
  CeedDestroy(&ceed);
  CeedQFunctionDestroy(&function);
  CeedBasisDestroy(&basis);
  CeedElemRestrictionDestroy(&nodes);
  CeedElemRestrictionDestroy(&points);
  for (int i = 0; i < 8; i++) CeedVectorDestroy(vectors[i]);
  CeedOperatorDestroy(&setup);
  CeedOperatorDestroy(&right);
  CeedOperatorDestroy(&laplace);
  return error < 1e-12 && marked == 2 * CELLS * POINTS ? EXIT_SUCCESS : EXIT_FAILURE;
}
