// -div grad u = f in the plane. Each QFunction takes the map's Jacobian, the weights, and one more input.
#include <ceed/types.h>

// The input is the reference gradient of u.
CEED_QFUNCTION(diffusion)(void* ctx, CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  const CeedScalar *J = in[0], *weight = in[1], *du = in[2];
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar xr = J[i], yr = J[Q + i], xs = J[2 * Q + i], ys = J[3 * Q + i];
    const CeedScalar scale = weight[i] / (xr * ys - xs * yr);
    const CeedScalar ux = ys * du[i] - yr * du[Q + i], uy = xr * du[Q + i] - xs * du[i];
    out[0][i] = scale * (ys * ux - xs * uy);
    out[0][Q + i] = scale * (xr * uy - yr * ux);
  }
  return 0;
}

// The input is the position. This f is the one for which u = x (1 - x) y (1 - y).
CEED_QFUNCTION(load)(void* ctx, CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  const CeedScalar *J = in[0], *weight = in[1], *x = in[2], *y = in[2] + Q;
  CeedPragmaSIMD for (CeedInt i = 0; i < Q; i++) {
    const CeedScalar f = 2 * x[i] * (1 - x[i]) + 2 * y[i] * (1 - y[i]);
    out[0][i] = f * weight[i] * (J[i] * J[3 * Q + i] - J[2 * Q + i] * J[Q + i]);
  }
  return 0;
}
