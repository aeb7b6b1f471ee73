#pragma once

#include <petscmat.h>

#include "operator/vector.hpp"
#include "petsc/call.hpp"

namespace sinter::petsc {

/// Chebyshev's iteration around Jacobi's method, for any matrix that has a diagonal. All is collective.
class Smoother {
 public:
  /// It damps the spectrum from `lower_share` of its top to the top, in so many steps. It keeps `matrix`, and is for
  /// the values that this has now.
  Smoother(const Context& context, Mat matrix, bool symmetric, int steps, double lower_share);

  /// The first half of a cycle for A x = b, from x = 0. It returns the residual, which lasts until the next call.
  Vec before(Vec b, Vec x, bool transpose);
  /// Between the halves, the iterate is in this vector, which is either x or one of the smoother's own.
  [[nodiscard]] Vec iterate(Vec x) const { return steps_ % 2 == 0 ? x : static_cast<Vec>(spare_); }
  /// The second half leaves the result in x.
  void after(Vec b, Vec x, bool transpose);

  /// The estimate of the top.
  [[nodiscard]] double largest_eigenvalue() const { return largest_; }

 private:
  double estimate_top(bool symmetric);
  /// Each step moves the iterate from one of the two vectors to the other.
  void sweep(Vec b, Vec current, Vec other, bool from_zero, bool transpose);

  Context context_;
  Handle<Mat> matrix_;
  int steps_;
  double lower_share_, largest_ = 1;
  /// One over the root of the diagonal's magnitude.
  Handle<Vec> scale_;
  Handle<Vec> spare_, product_;
};

}  // namespace sinter::petsc
