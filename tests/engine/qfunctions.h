#include <ceed/types.h>
#include <math.h>

// Linear in the active inputs, with passive ones as coefficients, for any fields. The data is the number of inputs and
// of outputs, each input's size (negative if it is passive), and each output's.
CEED_QFUNCTION(Mix)(void* data, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  const int *counts = (const int*)data, *in_size = counts + 2, *out_size = in_size + counts[0];
  for (CeedInt q = 0; q < Q; q++) {
    CeedScalar scale = 1;
    for (int f = 0; f < counts[0]; f++) {
      for (int i = 0; i < -in_size[f]; i++) scale += sin(in[f][i * Q + q] + i);
    }
    for (int g = 0; g < counts[1]; g++) {
      for (int j = 0; j < out_size[g]; j++) {
        CeedScalar sum = 0;
        for (int f = 0; f < counts[0]; f++) {
          for (int i = 0; i < in_size[f]; i++) sum += ((7 * i + 3 * j + 5 * f + g) % 11 - 4.5) * in[f][i * Q + q];
        }
        out[g][j * Q + q] = scale * sum;
      }
    }
  }
  return 0;
}

// Inputs u, v and the weight; outputs u and v times the weight, on cells of length 1.
CEED_QFUNCTION(TwoMasses)(void* data, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  (void)data;
  for (CeedInt q = 0; q < Q; q++) {
    out[0][q] = in[2][q] / 2 * in[0][q];
    out[1][q] = in[2][q] / 2 * in[1][q];
  }
  return 0;
}

CEED_QFUNCTION(Copy)(void* data, const CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {
  (void)data;
  for (CeedInt q = 0; q < Q; q++) out[0][q] = in[0][q];
  return 0;
}
