#pragma once

#include <memory>

#include "operator/smoothing.hpp"
#include "solvers/lines.hpp"

namespace sinter::petsc {

/// The blocks of a symmetric matrix that join the unknowns of each line, factored. The nodes of a thin cell pull far
/// harder across it than along it, and a smoother must solve for those together. All is collective.
class LineBlocks {
 public:
  /// Null if the space has no lines.
  static std::shared_ptr<LineBlocks> of(const Discretization& space);

  LineBlocks(const Discretization& space, const Lines& lines);

  /// Finds the blocks from products with the matrix, which may be a shell, and factors them.
  void refresh(Mat matrix);
  /// Multiplies the entries on lines by the blocks' inverse, and then by the magnitude of the diagonal. Jacobi's method
  /// for the result is then a step of the block method.
  void solve(Vec residual);

 private:
  /// The rows that a product finds are those of one colour, and each `width_`-th column from `column` on is probed.
  void probe(Mat matrix, int colour, int column, Vec x, Vec product, double* band) const;

  Context context_;
  PetscInt size_;
  /// The entries of a row from the diagonal on.
  int width_;
  std::vector<std::vector<std::int32_t>> lines_by_colour_;
  /// As in Lines, but of entries.
  algebra::Selection entries_, starts_;
  /// See kernel::LineSolve.
  Vector factors_, diagonal_, work_;
};

}  // namespace sinter::petsc
