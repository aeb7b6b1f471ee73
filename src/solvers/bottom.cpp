#include "solvers/bottom.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "petsc/compat/factorization.hpp"
#include "solvers/direct.hpp"
#include "solvers/line_blocks.hpp"

namespace sinter::petsc {
namespace {

constexpr int smoothing_steps = 2;
constexpr double lower_share = 0.1;
/// One algebraic cycle gets weaker as the mesh grows. Two with these weights, which are Chebyshev's for a spectrum from
/// 0.25 to 1, do not.
constexpr std::array weights{1 / 0.890, 1 / 0.360};

/// The terms of GAMG's products grow as a rank's rows times the cube of the components. From about this many on,
/// cuSPARSE refuses them, so the host makes the levels.
constexpr double most_for_device = 2e7;
/// The products of GalerkinLevels have a sixth as many terms. This leaves half of that gain as a margin.
constexpr double most_for_galerkin = 3 * most_for_device;

}  // namespace

MatType Bottom::matrix_type(const Discretization& space, Method method) {
  const VectorLayout& layout = space.layout();
  const double size = all_reduce(layout.comm, layout.size, MPI_MAX) * std::pow(space.options.components, 3);
  const double most = method == Method::galerkin ? most_for_galerkin : most_for_device;
  return method == Method::direct || size > most ? MATAIJ : nullptr;
}

Bottom::Bottom(const Discretization& space, Mat matrix, Mat shell, Method method, bool symmetric, bool lines)
    : context_(space.context), matrix_(share(matrix)), direct_(method == Method::direct), symmetric_(symmetric) {
  const MatType type = matrix_type(space, method);
  if (space.context.on_device() && type != nullptr) device_type_ = space.layout().matrix_type;
  lines_.push_back(lines && !direct_ ? LineBlocks::of(space) : nullptr);
  if (method == Method::galerkin) {
    galerkin_.emplace(space, type != nullptr ? type : space.layout().matrix_type.c_str(), few_unknowns);
    for (const auto& level : galerkin_->levels()) lines_.push_back(lines ? LineBlocks::of(*level.space) : nullptr);
  }
  // A row of a solid on hexahedra has 81 entries, and reading those takes several times as long as a kernel does.
  const auto has = [&](Shape shape) { return std::ranges::count(space.mesh->blocks, shape, &CellBlock::shape) > 0; };
  if (shell != nullptr && space.options.components > 1 && has(Shape::hexahedron) && !has(Shape::tetrahedron))
    shell_ = share(shell);
}

void Bottom::add_stage(Mat matrix, Mat prolongation, std::shared_ptr<LineBlocks> lines) {
  const auto for_cycle = [&](Mat made) {
    if (device_type_.empty()) return share(made);
    Handle<Mat> copy;
    call(MatConvert(made, device_type_.c_str(), MAT_INITIAL_MATRIX, copy.out()));
    return copy;
  };
  Smoother smoother(context_, matrix == matrix_ && shell_ != nullptr ? share<Mat>(shell_) : for_cycle(matrix),
                    Precision::full, smoothing_steps, lower_share, std::move(lines));
  smoother.refresh(false);
  stages_.emplace_back(std::move(smoother), for_cycle(prolongation));
  // A GPU would otherwise restrict by atomic additions, which are slow and come in any order.
  call(MatSetOption(stages_.back().prolongation, MAT_FORM_EXPLICIT_TRANSPOSE, PETSC_TRUE));
}

void Bottom::add_algebraic_stages(Mat top) {
  const bool first = algebraic_ == nullptr;
  if (first) {
    call(PCCreate(comm_of(top), algebraic_.out()));
    call(PCSetOptionsPrefix(algebraic_, "hpmg_"));
    call(PCSetType(algebraic_, PCGAMG));
    // Squaring the graph would be most of GAMG's set-up.
    call(PCGAMGSetAggressiveSquareGraph(algebraic_, PETSC_FALSE));
    call(PCSetFromOptions(algebraic_));
    scale_zero_pivots(algebraic_);
  }
  call(PCSetFailedReason(algebraic_, PC_NOERROR));
  call(PCSetOperators(algebraic_, top, top));
  call(PCSetUp(algebraic_));
  PetscInt count = 0;
  call(PCMGGetLevels(algebraic_, &count));
  for (PetscInt i = 0; i < count; i++) {
    KSP own = nullptr;
    Mat matrix = nullptr, prolongation = nullptr;
    call(PCMGGetSmoother(algebraic_, i, &own));
    call(KSPGetOperators(own, nullptr, &matrix));
    // The buffers of GAMG's products take more memory than the rest of the levels. New values make them again.
    if (first && matrix != top) call(MatProductClear(matrix));
    if (i == 0) {
      factored_ = share(own);
      continue;
    }
    call(KSPSetType(own, KSPPREONLY));
    call(PCMGGetInterpolation(algebraic_, i, &prolongation));
    add_stage(matrix, prolongation, matrix == top ? lines_.back() : nullptr);
  }
}

void Bottom::make_stages() {
  stages_.clear();
  std::span<const GalerkinLevels::Level> levels;
  if (galerkin_) {
    galerkin_->refresh(matrix_);
    levels = galerkin_->levels();
  }
  const auto above = [&](std::size_t level) -> Mat { return level == 0 ? matrix_ : levels[level - 1].matrix; };
  if (levels.empty() || levels.back().space->dofs() > most_to_factor(levels.back().space->mesh->dim)) {
    add_algebraic_stages(above(levels.size()));
  } else if (Mat copy = on_host_; copy != nullptr) {
    call(MatConvert(levels.back().matrix, MATAIJ, MAT_REUSE_MATRIX, &copy));
  } else {
    call(MatConvert(levels.back().matrix, MATAIJ, MAT_INITIAL_MATRIX, on_host_.out()));
    factored_ = create_direct_solver(on_host_, symmetric_);
  }
  for (std::size_t i = levels.size(); i-- > 0;) add_stage(above(i), levels[i].prolongation, lines_[i]);
  if (stages_.empty()) return;
  residual_ = stages_.back().smoother.create_vector();
  second_correction_ = stages_.back().smoother.create_vector();
}

PCFailedReason Bottom::refresh() {
  if (!direct_) make_stages();
  if (factored_ == nullptr) factored_ = create_direct_solver(matrix_, symmetric_);
  PC pc = nullptr;
  PCFailedReason reason = PC_NOERROR;
  call(KSPGetPC(factored_, &pc));
  // New values deserve a new try, as after a Newton step that was cut back.
  call(PCSetFailedReason(pc, PC_NOERROR));
  call(PCSetUp(pc));
  call(PCSetUpOnBlocks(pc));
  call(PCReduceFailedReason(pc));
  call(PCGetFailedReason(pc, &reason));
  return reason;
}

void Bottom::solve(Vec b, Vec x, bool transpose, bool under_stages) {
  const auto factored = [&](Vec load, Vec result) {
    call((transpose ? KSPSolveTranspose : KSPSolve)(factored_, load, result));
  };
  v_cycle(stages_, b, x, transpose, factored);
  if (stages_.empty() || !symmetric_ || (under_stages && algebraic_ == nullptr)) return;
  call(MatMult(stages_.back().smoother.matrix(), x, residual_));
  call(VecAYPX(residual_, -weights[0], b));
  v_cycle(stages_, residual_, second_correction_, transpose, factored);
  call(VecAXPBY(x, weights[1], weights[0], second_correction_));
}

bool Bottom::is_known_to_be_indefinite() const { return direct_ && symmetric_ && has_negative_eigenvalue(factored_); }

std::string Bottom::describe() const {
  std::string text;
  for (const Stage& stage : stages_ | std::views::reverse) {
    PetscInt below = 0;
    call(MatGetSize(stage.prolongation, nullptr, &below));
    text +=
        fmt::format("assembled, largest eigenvalue {:.3g}\n  {} rows, ", stage.smoother.largest_eigenvalue(), below);
  }
  return text + "factored\n";
}

}  // namespace sinter::petsc
