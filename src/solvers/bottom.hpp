#pragma once

#include <petscksp.h>

#include <optional>
#include <string>
#include <vector>

#include "solvers/galerkin.hpp"
#include "solvers/stage.hpp"
#include "space/discretization.hpp"

namespace sinter::petsc {

/// The solver of multigrid's lowest level, which is assembled. All is collective.
class Bottom {
 public:
  /// A factorisation; algebraic multigrid; or GalerkinLevels, with one of those under them.
  enum class Method { direct, algebraic, galerkin };

  /// A level of this size is factored in about the time that a smoother takes to set up.
  static constexpr std::int64_t few_unknowns = 500;
  /// Up to this size, a factorisation is faster than algebraic multigrid on cells of a dimension.
  static constexpr std::int64_t most_to_factor(int dim) { return dim == 1 ? 1 << 30 : dim == 2 ? 20000 : 3000; }

  /// The type that its matrix must have; null for the space's own.
  static MatType matrix_type(const Discretization& space, Method method);

  /// `shell` is null, or the same matrix without its entries. With `lines`, levels on meshes are smoothed along those.
  Bottom(const Discretization& space, Mat matrix, Mat shell, Method method, bool symmetric, bool lines);

  /// Takes up the matrix's values. Returns why it failed, if it did.
  PCFailedReason refresh();
  /// `under_stages` of higher degrees, one cycle is enough unless it has algebraic levels.
  void solve(Vec b, Vec x, bool transpose, bool under_stages);

  /// Only a factorisation tells.
  [[nodiscard]] bool is_known_to_be_indefinite() const;
  /// The end of the line of the matrix's own level, and a line for each level under it.
  [[nodiscard]] std::string describe() const;

 private:
  void make_stages();
  /// These add above the stages that there are.
  void add_algebraic_stages(Mat top);
  void add_stage(Mat matrix, Mat prolongation, std::shared_ptr<LineBlocks> lines);

  Context context_;
  /// If the host makes levels that the device works on, the type of their copies there.
  std::string device_type_;
  /// The shell is null unless its products are the faster ones.
  Handle<Mat> matrix_, shell_;
  bool direct_, symmetric_;
  std::optional<GalerkinLevels> galerkin_;
  /// For the matrix, and then for each of those levels. They may be null.
  std::vector<std::shared_ptr<LineBlocks>> lines_;
  /// GAMG is there only for its matrices and for its own lowest solver.
  Handle<PC> algebraic_;
  /// A copy of the last of the GalerkinLevels, if that is factored. Not all of PETSc's factorisations read from a
  /// device.
  Handle<Mat> on_host_;
  Handle<KSP> factored_;
  std::vector<Stage> stages_;
  Handle<Vec> residual_, second_correction_;
};

}  // namespace sinter::petsc
