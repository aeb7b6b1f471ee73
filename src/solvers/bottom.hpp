#pragma once

#include <petscksp.h>

#include <string>
#include <vector>

#include "solvers/stage.hpp"
#include "space/discretization.hpp"

namespace sinter::petsc {

/// The solver of multigrid's lowest level, which is assembled: a factorisation, or algebraic multigrid. All is
/// collective.
class Bottom {
 public:
  /// The type that its matrix must have; null for the space's own.
  static MatType matrix_type(const Discretization& space, bool direct);

  /// `shell` is the same matrix without its entries, and `lines` are for the smoother of that level. Each may be null.
  Bottom(const Discretization& space, Mat matrix, Mat shell, bool direct, bool symmetric,
         std::shared_ptr<LineBlocks> lines);

  /// Takes up the matrix's values. Returns why it failed, if it did.
  PCFailedReason refresh();
  void solve(Vec b, Vec x, bool transpose);

  /// Only a factorisation tells.
  [[nodiscard]] bool is_known_to_be_indefinite() const;
  /// The end of the line of the matrix's own level, and a line for each level under it.
  [[nodiscard]] std::string describe() const;

 private:
  void make_algebraic_stages();

  Context context_;
  /// If the host makes levels that the device works on, the type of their copies there.
  std::string device_type_;
  /// The shell is null unless its products are the faster ones.
  Handle<Mat> matrix_, shell_;
  bool direct_, symmetric_;
  std::shared_ptr<LineBlocks> lines_;
  /// GAMG is there only for its matrices and for its own lowest solver.
  Handle<PC> algebraic_;
  Handle<KSP> factored_;
  std::vector<Stage> stages_;
  Handle<Vec> residual_, second_correction_;
};

}  // namespace sinter::petsc
