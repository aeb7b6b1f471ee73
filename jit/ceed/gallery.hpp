// The QFunctions that the C interface offers by name. Kernels inline them, and the library has them for pointers.
#pragma once

#include <ceed/types.h>

#include <sinter/point/config.hpp>

namespace sinter::gallery {

using In = const double* const*;
using Out = double* const*;

/// Where the entry (a, b) of a symmetric matrix is stored: the diagonal first, then in Voigt's order.
template <int dim>
SINTER_POINT constexpr int packed(int a, int b) {
  return a == b ? a : dim * (dim + 1) / 2 - a - b;
}

/// The adjugate of one point's Jacobian, as [reference direction][physical direction].
template <int dim>
struct Adjugate {
  double entry[dim][dim];
  double determinant = 0;

  SINTER_POINT Adjugate(const double* gradient, int Q) {
    const auto dx = [&](int direction, int component) {
      return gradient[(direction % dim * dim + component % dim) * Q];
    };
    for (int d = 0; d < dim; d++) {
      for (int c = 0; c < dim; c++) {
        if constexpr (dim == 1) entry[d][c] = 1;
        if constexpr (dim == 2) entry[d][c] = d == c ? dx(d + 1, c + 1) : -dx(d + 1, c + 1);
        if constexpr (dim == 3) entry[d][c] = dx(d + 1, c + 1) * dx(d + 2, c + 2) - dx(d + 1, c + 2) * dx(d + 2, c + 1);
      }
    }
    for (int c = 0; c < dim; c++) determinant += dx(0, c) * entry[0][c];
  }
};

template <int dim>
SINTER_POINT int mass_factor(void* /*data*/, int Q, In in, Out out) {
  CeedPragmaSIMD for (int i = 0; i < Q; i++) out[0][i] = in[1][i] * Adjugate<dim>(in[0] + i, Q).determinant;
  return 0;
}

template <int dim>
SINTER_POINT int laplace_factors(void* /*data*/, int Q, In in, Out out) {
  CeedPragmaSIMD for (int i = 0; i < Q; i++) {
    const Adjugate<dim> adjugate(in[0] + i, Q);
    const double scale = in[1][i] / adjugate.determinant;
    for (int a = 0; a < dim; a++) {
      for (int b = a; b < dim; b++) {
        double sum = 0;
        for (int c = 0; c < dim; c++) sum += adjugate.entry[a][c] * adjugate.entry[b][c];
        out[0][packed<dim>(a, b) * Q + i] = scale * sum;
      }
    }
  }
  return 0;
}

/// Multiplies each component by a stored symmetric matrix. With one row, it is the mass operator.
template <int rows, int components>
SINTER_POINT int symmetric(void* /*data*/, int Q, In in, Out out) {
  CeedPragmaSIMD for (int i = 0; i < Q; i++) {
    for (int c = 0; c < components; c++) {
      for (int a = 0; a < rows; a++) {
        double sum = in[1][packed<rows>(a, 0) * Q + i] * in[0][c * Q + i];
        for (int b = 1; b < rows; b++) sum += in[1][packed<rows>(a, b) * Q + i] * in[0][(b * components + c) * Q + i];
        out[0][(a * components + c) * Q + i] = sum;
      }
    }
  }
  return 0;
}

/// In the functions below, a size of 0 stands for the one in the context.
template <int size>
SINTER_POINT int entries(const void* data) {
  if constexpr (size > 0)
    return size;
  else
    return *static_cast<const int*>(data);
}

template <int size>
SINTER_POINT int copy(void* data, int Q, In in, Out out) {
  const int count = Q * entries<size>(data);
  for (int i = 0; i < count; i++) out[0][i] = in[0][i];
  return 0;
}

/// By a factor for each entry, or by one for all of a point's.
template <int size, bool each>
SINTER_POINT int scale(void* data, int Q, In in, Out out) {
  const int count = entries<size>(data);
  for (int c = 0; c < count; c++) {
    CeedPragmaSIMD for (int i = 0; i < Q; i++) out[0][c * Q + i] = in[0][c * Q + i] * in[1][each ? c * Q + i : i];
  }
  return 0;
}

}  // namespace sinter::gallery

#ifdef SINTER_GALLERY
SINTER_POINT int sinter_gallery(void* data, int Q, sinter::gallery::In in, sinter::gallery::Out out) {
  return sinter::gallery::SINTER_GALLERY(data, Q, in, out);
}
#endif
