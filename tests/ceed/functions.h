// QFunctions as users write them, for C and C++.
#include <ceed/types.h>
#ifndef CEED_RUNNING_JIT_PASS
#include <math.h>
#endif

typedef struct {
  double matrix[2][2];
} Coupling;

CEED_QFUNCTION_HELPER CeedScalar dot(const double a[2], CeedScalar x, CeedScalar y) { return a[0] * x + a[1] * y; }

// v = weight * matrix * u, for two components.
CEED_QFUNCTION(couple)(void* ctx, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  const Coupling* coupling = (const Coupling*)ctx;
  const CeedScalar* u = in[0];
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    for (CeedInt c = 0; c < 2; c++) out[0][c * Q + i] = in[1][i] * dot(coupling->matrix[c], u[i], u[Q + i]);
  }
  return 0;
}

// A load of 2 on a line, from dx and the weights. It also marks each point in a second output.
CEED_QFUNCTION(load)(void* ctx, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  (void)ctx;
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    out[0][i] = 2 * fabs(in[0][i]) * in[1][i];
    out[1][i] = 1;
  }
  return 0;
}
