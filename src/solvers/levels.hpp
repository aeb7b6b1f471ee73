#pragma once

#include <petscpc.h>

#include <algorithm>
#include <array>
#include <vector>

#include "form/coarser_form.hpp"
#include "form/jacobian.hpp"
#include "solvers/transfer.hpp"

namespace sinter::petsc {

/// Each is about half the last.
std::vector<PetscInt> lower_degrees(int degree);

/// The Jacobian that multigrid of some type is set up for. Throws an Error if the preconditioner has none.
Mat jacobian_for(PC pc);

/// A form's Jacobian at lower degrees and on coarser meshes, and the transfers between them. All is collective.
class Levels {
 public:
  struct Level {
    Jacobian* jacobian = nullptr;
    /// The Jacobian's shell, which owns it.
    Handle<Mat> shell;
    /// From the level below; null on the lowest.
    std::shared_ptr<Transfer> transfer;
    /// Null on the finest mesh.
    std::shared_ptr<CoarserForm> form;

    [[nodiscard]] const Discretization& space() const { return *jacobian->space(); }
  };

  /// Whether a matrix has been given a null space, its transpose's or a near one.
  static bool has_null_spaces(Mat fine);
  /// Whether a Jacobian can be posed on its mesh's ancestors, with its null spaces.
  static bool reach_ancestors(Mat fine);

  /// `fine` is the matrix of a Jacobian. Of the `degrees`, it takes those that are lower than the Jacobian's and leave
  /// some unknowns. Then it may go on to the mesh's ancestors. It stops at a lower level with at most `few` unknowns.
  Levels(Mat fine, std::vector<PetscInt> degrees, bool ancestors = false, std::int64_t few = 0);

  /// They go from the lowest to the Jacobian's own.
  [[nodiscard]] const Level& operator[](std::size_t level) const { return levels_[level]; }
  [[nodiscard]] std::size_t size() const { return levels_.size(); }
  [[nodiscard]] const Level& finest() const { return levels_.back(); }
  /// How many are on the mesh's ancestors.
  [[nodiscard]] std::size_t coarser_meshes() const {
    return std::ranges::count_if(levels_, [](const Level& level) { return level.form != nullptr; });
  }
  /// A level's shell; but the lowest level is assembled, by `assemble_lowest`.
  [[nodiscard]] Mat matrix(std::size_t level) const { return level == 0 ? sparse_ : levels_[level].shell; }
  /// To a level from the one below. In single precision its vectors are packed floats, but for the lowest level's. It
  /// takes the place of that level's last one.
  [[nodiscard]] Handle<Mat> prolongation(std::size_t level, Precision precision = Precision::full) const {
    return Transfer::create_matrix(levels_[level].transfer, precisions_at(level, precision));
  }

  /// Says which kernels a cycle with Jacobi's method will need, so that they can be compiled side by side.
  void expect(Precision precision);

  /// Drops the levels under one, which will be assembled in a matrix of some type, or else in the DM's.
  void start_at(std::size_t level, MatType type = nullptr);
  /// Gives the shells the state, scale and shift that the fine matrix has now, and tells PETSc of their new values.
  void refresh_shells();
  /// After that: brings the assembled matrix up to date, and gives all levels the null spaces.
  void assemble_lowest();
  void refresh() {
    refresh_shells();
    assemble_lowest();
  }

 private:
  static Precisions precisions_at(std::size_t level, Precision precision) {
    return {level > 1 ? precision : Precision::full, precision};
  }
  /// Returns false, and adds nothing, if the level has no unknowns.
  bool add_below(const std::shared_ptr<Jacobian>& jacobian, std::shared_ptr<CoarserForm> form = nullptr);
  void follow_finest() const;
  /// Gives a matrix of a level the scale and the shift of the finest.
  void add_layers(const Level& level, Mat plain) const;
  void pass_modes_down();

  std::vector<Level> levels_;
  Handle<Mat> sparse_;
  /// The null space, its transpose's and the near null space that were passed down.
  std::array<Handle<MatNullSpace>, 3> passed_;
  /// Of the kernels that belong to no operator.
  std::shared_ptr<const void> forecast_;
};

}  // namespace sinter::petsc
