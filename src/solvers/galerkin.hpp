#pragma once

#include <petscmat.h>

#include <memory>
#include <vector>

#include "space/discretization.hpp"

namespace sinter::petsc {

/// An assembled matrix of degree 1 on its mesh's ancestors, as P^T A P with the interpolation P from each to the next.
/// It serves physics that cannot be posed there, such as any with a history. All is collective.
class GalerkinLevels {
 public:
  struct Level {
    std::shared_ptr<Discretization> space;
    /// To the level above.
    Handle<Mat> prolongation;
    /// Null until the first `refresh`.
    Handle<Mat> matrix;
  };

  /// Whether a space may have such levels.
  static bool exist(const Discretization& space) { return space.options.degree == 1 && space.has_coarser(); }

  /// The matrices are of a type. The last level has at most `few` unknowns, unless the ancestors end before.
  GalerkinLevels(const Discretization& space, MatType type, std::int64_t few);

  /// Takes up the values of the space's matrix, whose pattern must stay the same.
  void refresh(Mat fine);
  /// From the finest.
  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }

 private:
  std::vector<Level> levels_;
};

}  // namespace sinter::petsc
