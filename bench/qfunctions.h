// The benchmark's physics as QFunctions. Each has a set-up that stores its numbers at the points.
#include <ceed/types.h>

// inverse[d][c] is dX_d/dx_c. Returns the weight times the determinant's magnitude.
CEED_QFUNCTION_HELPER CeedScalar Map(CeedInt Q, CeedInt q, const CeedScalar* const* in, CeedScalar inverse[3][3]) {
  CeedScalar t[3][3];
  for (int i = 0; i < 9; i++) t[i / 3][i % 3] = in[0][i * Q + q];
  for (int d = 0; d < 3; d++) {
    for (int c = 0; c < 3; c++) {
      const int e = (d + 1) % 3, f = (d + 2) % 3, a = (c + 1) % 3, b = (c + 2) % 3;
      inverse[d][c] = t[e][a] * t[f][b] - t[e][b] * t[f][a];
    }
  }
  const CeedScalar det = t[0][0] * inverse[0][0] + t[0][1] * inverse[0][1] + t[0][2] * inverse[0][2];
  for (int i = 0; i < 9; i++) inverse[i / 3][i % 3] /= det;
  return in[1][q] * (det < 0 ? -det : det);
}

CEED_QFUNCTION(StoreMass)(void* data, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  (void)data;
  for (CeedInt q = 0; q < Q; q++) {
    CeedScalar inverse[3][3];
    out[0][q] = Map(Q, q, in, inverse);
  }
  return 0;
}

// The upper triangle of the metric, row by row.
CEED_QFUNCTION(StoreLaplace)(void* data, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  (void)data;
  for (CeedInt q = 0; q < Q; q++) {
    CeedScalar k[3][3];
    const CeedScalar weight = Map(Q, q, in, k);
    for (int i = 0, entry = 0; i < 3; i++) {
      for (int j = i; j < 3; j++)
        out[0][entry++ * Q + q] = weight * (k[i][0] * k[j][0] + k[i][1] * k[j][1] + k[i][2] * k[j][2]);
    }
  }
  return 0;
}

// The weight and the inverse map.
CEED_QFUNCTION(StoreMap)(void* data, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  (void)data;
  for (CeedInt q = 0; q < Q; q++) {
    CeedScalar inverse[3][3];
    out[0][q] = Map(Q, q, in, inverse);
    for (int i = 0; i < 9; i++) out[0][(1 + i) * Q + q] = inverse[i / 3][i % 3];
  }
  return 0;
}

// Those, a Kirchhoff stress in Voigt order, and lambda log J.
CEED_QFUNCTION(StoreSolid)(void* data, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  StoreMap(data, Q, in, out);
  for (CeedInt q = 0; q < Q; q++) {
    for (int i = 0; i < 6; i++) out[0][(10 + i) * Q + q] = 0.01 * (1 + i);
    out[0][16 * Q + q] = 0.02;
  }
  return 0;
}

CEED_QFUNCTION_HELPER int Mass(int n, CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  const CeedScalar *u = in[0], *weight = in[1];
  CeedScalar* v = out[0];
  CeedPragmaSIMD for (CeedInt q = 0; q < Q; q++) {
    for (int c = 0; c < n; c++) v[c * Q + q] = weight[q] * u[c * Q + q];
  }
  return 0;
}

CEED_QFUNCTION_HELPER int Laplace(int n, CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  const CeedScalar *u = in[0], *g = in[1];
  CeedScalar* v = out[0];
  CeedPragmaSIMD for (CeedInt q = 0; q < Q; q++) {
    const CeedScalar xx = g[q], xy = g[Q + q], xz = g[2 * Q + q], yy = g[3 * Q + q], yz = g[4 * Q + q],
                     zz = g[5 * Q + q];
    for (int c = 0; c < n; c++) {
      const CeedInt x = c * Q + q, y = x + n * Q, z = y + n * Q;
      const CeedScalar ux = u[x], uy = u[y], uz = u[z];
      v[x] = xx * ux + xy * uy + xz * uz;
      v[y] = xy * ux + yy * uy + yz * uz;
      v[z] = xz * ux + yz * uy + zz * uz;
    }
  }
  return 0;
}

#define SINTER_BENCH_QFUNCTION(name, helper, n)                                                            \
  CEED_QFUNCTION(name)(void* data, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) { \
    (void)data;                                                                                            \
    return helper(n, Q, in, out);                                                                          \
  }
SINTER_BENCH_QFUNCTION(ScalarMass, Mass, 1)
SINTER_BENCH_QFUNCTION(VectorMass, Mass, 3)
SINTER_BENCH_QFUNCTION(ScalarLaplace, Laplace, 1)
SINTER_BENCH_QFUNCTION(VectorLaplace, Laplace, 3)

// The neo-Hookean Jacobian in the current configuration: h tau + lambda tr(h) I + (mu - lambda log J) (h + h^T).
CEED_QFUNCTION(Solid)(void* data, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  (void)data;
  const CeedScalar *u = in[0], *g = in[1], lambda = 1.5, mu = 1;
  CeedScalar* v = out[0];
  CeedPragmaSIMD for (CeedInt q = 0; q < Q; q++) {
    CeedScalar inverse[3][3], tau[3][3], h[3][3], stress[3][3];
    for (int i = 0; i < 3; i++) {
      for (int j = 0; j < 3; j++) {
        inverse[i][j] = g[(1 + 3 * i + j) * Q + q];
        tau[i][j] = g[(i == j ? 10 + i : 16 - i - j) * Q + q];
      }
    }
    for (int i = 0; i < 3; i++) {
      for (int j = 0; j < 3; j++) {
        h[i][j] =
            u[i * Q + q] * inverse[0][j] + u[(3 + i) * Q + q] * inverse[1][j] + u[(6 + i) * Q + q] * inverse[2][j];
      }
    }
    const CeedScalar shear = mu - g[16 * Q + q], pressure = lambda * (h[0][0] + h[1][1] + h[2][2]);
    for (int i = 0; i < 3; i++) {
      for (int j = 0; j < 3; j++) {
        stress[i][j] = h[i][0] * tau[0][j] + h[i][1] * tau[1][j] + h[i][2] * tau[2][j] + shear * (h[i][j] + h[j][i]);
      }
      stress[i][i] += pressure;
    }
    for (int d = 0; d < 3; d++) {
      for (int i = 0; i < 3; i++) {
        v[(3 * d + i) * Q + q] =
            g[q] * (stress[i][0] * inverse[d][0] + stress[i][1] * inverse[d][1] + stress[i][2] * inverse[d][2]);
      }
    }
  }
  return 0;
}

// The stress is h + h^T - p I, and the second equation is -tr(h).
CEED_QFUNCTION(Stokes)(void* data, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  (void)data;
  const CeedScalar *u = in[0], *g = in[1], *p = in[2];
  CeedScalar *v = out[0], *constraint = out[1];
  CeedPragmaSIMD for (CeedInt q = 0; q < Q; q++) {
    CeedScalar inverse[3][3], h[3][3], stress[3][3];
    for (int i = 0; i < 9; i++) inverse[i / 3][i % 3] = g[(1 + i) * Q + q];
    for (int i = 0; i < 3; i++) {
      for (int j = 0; j < 3; j++)
        h[i][j] =
            u[i * Q + q] * inverse[0][j] + u[(3 + i) * Q + q] * inverse[1][j] + u[(6 + i) * Q + q] * inverse[2][j];
    }
    for (int i = 0; i < 3; i++) {
      for (int j = 0; j < 3; j++) stress[i][j] = g[q] * (h[i][j] + h[j][i] - (i == j ? p[q] : 0));
    }
    for (int d = 0; d < 3; d++) {
      for (int i = 0; i < 3; i++)
        v[(3 * d + i) * Q + q] =
            stress[i][0] * inverse[d][0] + stress[i][1] * inverse[d][1] + stress[i][2] * inverse[d][2];
    }
    constraint[q] = -g[q] * (h[0][0] + h[1][1] + h[2][2]);
  }
  return 0;
}
