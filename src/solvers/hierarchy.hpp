#pragma once

#include <array>
#include <vector>

#include "form/jacobian.hpp"

namespace sinter::petsc {

/// A form's Jacobian at lower degrees, and the transfers between them. All is collective.
class Hierarchy {
 public:
  struct Level {
    Jacobian* jacobian = nullptr;
    /// The Jacobian's shell, which owns it.
    Handle<Mat> shell;
    /// From the level below; null on the lowest.
    Handle<Mat> prolongation;
  };

  /// `fine` is the matrix of a Jacobian. Of the `degrees`, it takes those that are lower than the Jacobian's and leave
  /// some unknowns.
  Hierarchy(Mat fine, std::vector<PetscInt> degrees);

  /// From the lowest degree to the Jacobian's own.
  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  /// A level's shell; but the lowest level is assembled.
  [[nodiscard]] Mat matrix(std::size_t level) const { return level == 0 ? sparse_ : levels_[level].shell; }
  /// Gives all levels the scale, shift and null spaces that the fine matrix has now, and tells PETSc of their new
  /// values.
  void refresh();

 private:
  void pass_modes_down();

  std::vector<Level> levels_;
  Handle<Mat> sparse_;
  /// The null space, its transpose's and the near null space that were passed down.
  std::array<Handle<MatNullSpace>, 3> passed_;
};

}  // namespace sinter::petsc
