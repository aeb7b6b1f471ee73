// The small dense factorisations of ceed/backend.h.
#include "ceed/dense.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "basis/matrix.hpp"
#include "ceed/library.hpp"

using namespace sinter;
using namespace sinter::ceed;

namespace {

/// Turns two strided vectors in their plane.
void rotate(double* x, double* y, CeedSize count, CeedSize stride, long double cosine, long double sine) {
  for (CeedSize i = 0; i < count * stride; i += stride) {
    const long double a = x[i], b = y[i];
    x[i] = static_cast<double>(cosine * a - sine * b);
    y[i] = static_cast<double>(sine * a + cosine * b);
  }
}

/// Of a symmetric matrix, by Jacobi's method.
Eigenpairs symmetric_eigenpairs(std::vector<double> a, CeedSize n) {
  std::vector<double> vectors = identity_matrix(static_cast<int>(n));
  bool rotated = true;
  for (int sweep = 0; rotated; sweep++) {
    require(sweep < 100, CEED_ERROR_MINOR, "The eigenvalues do not converge: is the matrix symmetric and finite?");
    rotated = false;
    for (CeedSize p = 0; p < n; p++) {
      for (CeedSize q = p + 1; q < n; q++) {
        const long double off = a[p * n + q], gap = static_cast<long double>(a[q * n + q]) - a[p * n + p];
        if (std::abs(off) <= 1e-18 * (std::abs(a[p * n + p]) + std::abs(a[q * n + q]))) continue;
        const long double angle = std::atan(2 * off / gap) / 2, cosine = std::cos(angle), sine = std::sin(angle);
        rotate(&a[p], &a[q], n, n, cosine, sine);
        rotate(&a[p * n], &a[q * n], n, 1, cosine, sine);
        rotate(&vectors[p], &vectors[q], n, n, cosine, sine);
        a[p * n + q] = a[q * n + p] = 0;
        rotated = true;
      }
    }
  }
  std::vector<CeedSize> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](CeedSize i) { return std::abs(a[i * n + i]); });
  Eigenpairs result;
  for (const CeedSize i : order) result.values.push_back(a[i * n + i]);
  for (CeedSize i = 0; i < n * n; i++) result.vectors.push_back(vectors[i - i % n + order[i % n]]);
  return result;
}

/// x -= tau v (v . x) for the rows from `k` on, where v is 1 followed by what lies below the diagonal in column k of
/// `factors` ([rows][width]).
void reflect(const double* factors, CeedSize rows, CeedSize width, CeedSize k, double tau, double* x, CeedSize stride) {
  const auto v = [&](CeedSize i) { return i == k ? 1 : factors[i * width + k]; };
  double product = 0;
  for (CeedSize i = k; i < rows; i++) product += v(i) * x[i * stride];
  for (CeedSize i = k; i < rows; i++) x[i * stride] -= tau * product * v(i);
}

void give_pairs(const Eigenpairs& pairs, double* vectors, double* values) {
  std::ranges::copy(pairs.vectors, vectors);
  std::ranges::copy(pairs.values, values);
}

}  // namespace

Eigenpairs sinter::ceed::eigenpairs(std::span<const double> a, std::span<const double> b, int n) {
  // In the coordinates `scaled`, b is the identity.
  auto [masses, scaled] = symmetric_eigenpairs({b.begin(), b.end()}, n);
  require(std::ranges::all_of(masses, [](double mass) { return mass > 0; }), CEED_ERROR_MINOR,
          "The mass matrix is not positive definite");
  for (std::size_t i = 0; i < scaled.size(); i++) scaled[i] /= std::sqrt(masses[i % n]);
  Eigenpairs result = symmetric_eigenpairs(multiply(transposed(scaled, n), n, multiply(a, n, scaled)), n);
  result.vectors = multiply(scaled, n, result.vectors);
  return result;
}

int CeedSymmetricSchurDecomposition(Ceed ceed, CeedScalar* mat, CeedScalar* lambda, CeedInt n) {
  return guard(ceed, [&] { give_pairs(symmetric_eigenpairs({mat, mat + CeedSize{n} * n}, n), mat, lambda); });
}

int CeedSimultaneousDiagonalization(Ceed ceed, CeedScalar* mat_A, CeedScalar* mat_B, CeedScalar* mat_X,
                                    CeedScalar* lambda, CeedInt n) {
  const auto entries = static_cast<std::size_t>(n) * n;
  return guard(ceed, [&] { give_pairs(eigenpairs({mat_A, entries}, {mat_B, entries}, n), mat_X, lambda); });
}

int CeedQRFactorization(Ceed ceed, CeedScalar* mat, CeedScalar* tau, CeedInt m, CeedInt n) {
  return guard(ceed, [&] {
    require(n <= m, CEED_ERROR_UNSUPPORTED, "The matrix has {} rows, fewer than its {} columns", m, n);
    for (CeedSize k = 0; k < n; k++) {
      double below = 0;
      for (CeedSize i = k + 1; i < m; i++) below = std::hypot(below, mat[i * n + k]);
      tau[k] = 0;
      if (below == 0) continue;
      const double top = mat[k * n + k], diagonal = -std::copysign(std::hypot(top, below), top);
      tau[k] = 1 - top / diagonal;
      mat[k * n + k] = diagonal;
      for (CeedSize i = k + 1; i < m; i++) mat[i * n + k] /= top - diagonal;
      for (CeedSize j = k + 1; j < n; j++) reflect(mat, m, n, k, tau[k], mat + j, n);
    }
  });
}

int CeedHouseholderApplyQ(CeedScalar* mat_A, const CeedScalar* mat_Q, const CeedScalar* tau, CeedTransposeMode t_mode,
                          CeedInt m, CeedInt n, CeedInt k, CeedInt row, CeedInt col) {
  for (CeedSize j = 0; j < n; j++) {
    for (int step = 0; step < k; step++) {
      const int i = t_mode == CEED_TRANSPOSE ? step : k - 1 - step;
      reflect(mat_Q, m, k, i, tau[i], mat_A + j * col, row);
    }
  }
  return CEED_ERROR_SUCCESS;
}
