#pragma once

#include <petscmat.h>

#include <limits>

#include "operator/smoothing.hpp"
#include "petsc/call.hpp"

namespace sinter::petsc {

class LineBlocks;

/// Chebyshev's iteration around Jacobi's method, for any matrix that has a diagonal. All is collective.
class Smoother {
 public:
  /// It damps the spectrum from `lower_share` of its top to the top, in so many steps. In single precision, the matrix
  /// must be a Shell's, and the vectors are packed. With `lines`, which need double precision, their blocks take the
  /// place of the diagonal. It needs a `refresh`.
  Smoother(const Context& context, Mat matrix, Precision precision, int steps, double lower_share,
           std::shared_ptr<LineBlocks> lines = nullptr);

  /// Takes up the matrix's values. It keeps its estimate of the top if it may, and if the diagonal has changed little.
  /// Returns whether it did.
  bool refresh(bool may_keep);

  /// The first half of a cycle for A x = b, from x = 0. It returns the residual, which lasts until the next call.
  Vec before(Vec b, Vec x, bool transpose);
  /// Between the halves, the iterate is in this vector, which is either x or one of the smoother's own.
  [[nodiscard]] Vec iterate(Vec x) const { return steps_ % 2 == 0 ? x : static_cast<Vec>(spare_); }
  /// The second half leaves the result in x.
  void after(Vec b, Vec x, bool transpose);

  [[nodiscard]] Mat matrix() const { return matrix_; }
  /// The estimate of the top.
  [[nodiscard]] double largest_eigenvalue() const { return largest_; }
  /// Loads of this size, and their solutions, are farthest from the limits of floats. It is not finite if the diagonal
  /// is not.
  [[nodiscard]] double safest_load() const { return safest_load_; }
  /// One over the root of the diagonal's magnitude, in doubles.
  [[nodiscard]] Handle<Vec> scale() const;
  /// Whether a product in its precision is nearly the matrix's own. It is not if floats cannot hold the coordinates.
  [[nodiscard]] bool is_faithful();

  /// A vector of its precision; and copies between one of those and one of doubles.
  [[nodiscard]] Handle<Vec> create_vector() const;
  void pack(Vec full, Vec own, double factor = 1) const { convert(full, Precision::full, own, precision_, factor); }
  void unpack(Vec own, Vec full, double factor = 1) const { convert(own, precision_, full, Precision::full, factor); }

 private:
  void convert(Vec from, Precision of_from, Vec to, Precision of_to, double factor) const;
  /// Sets `product_`.
  void multiply(Vec x, bool transpose = false);
  /// As algebra::relax, with its own scale and product. `x` may be null.
  void relax(Vec y, Vec x, Vec load, algebra::Relaxation with);
  [[nodiscard]] Handle<Vec> noise() const;
  /// `start` is a vector of doubles.
  double estimate_top(Vec start);
  /// `start` is noise, times the scale.
  double estimate_top_with_lines(Vec start);
  /// Each step moves the iterate from one of the two vectors to the other.
  void sweep(Vec b, Vec current, Vec other, bool from_zero, bool transpose);

  Context context_;
  Handle<Mat> matrix_;
  Precision precision_;
  PetscInt size_ = 0;
  int steps_;
  double lower_share_, largest_ = 1, safest_load_ = 1;
  /// A bound on the relative change of the scale since the estimate.
  double drift_ = std::numeric_limits<double>::infinity();
  /// One over the root of the diagonal's magnitude.
  Handle<Vec> scale_;
  Handle<Vec> spare_, product_;
  std::shared_ptr<LineBlocks> lines_;
};

}  // namespace sinter::petsc
