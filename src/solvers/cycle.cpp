#include "solvers/cycle.hpp"

#include <algorithm>
#include <cmath>

#include "operator/engine.hpp"
#include "petsc/compat/factorization.hpp"

namespace sinter::petsc {
namespace {

/// A level of this size is factored in about the time that a smoother takes to set up.
constexpr std::int64_t few_unknowns = 500;
/// By the cells' dimension: up to this size, a factorisation is faster than algebraic multigrid.
constexpr std::array<std::int64_t, 4> most_to_factor{0, 1 << 30, 20000, 3000};

constexpr int smoothing_steps = 3, algebraic_steps = 2;
/// The part of the spectrum that a smoother leaves to the levels below. Above degree 2, skewed cells spread it wider.
constexpr double lower_share = 0.1, high_degree_lower_share = 0.06;
/// One algebraic cycle gets weaker as the mesh grows. Two with these weights, which are Chebyshev's for a spectrum from
/// 0.25 to 1, do not.
constexpr std::array algebraic_weights{1 / 0.890, 1 / 0.360};

/// With the matrix and the indices, a factor of this size takes a few gigabytes.
constexpr double most_entries = 2e8;
/// The unknowns that a cycle gets through in a second, on one core and on one GPU.
constexpr double host_rate = 3e6, device_rate = 1e9;
/// A level that is larger than this is not even gathered for an estimate.
constexpr std::int64_t most_to_estimate = 30000;

bool is_symmetric(Mat matrix) {
  PetscBool known = PETSC_FALSE, symmetric = PETSC_FALSE;
  call(MatIsSymmetricKnown(matrix, &known, &symmetric));
  return known && symmetric;
}

/// Whether a coarser mesh's rule may miss a part of a coefficient or of the state.
bool varies_within_cells(const Linearization& form) {
  return std::ranges::any_of(form.entries(), [](const Linearization::Entry& entry) {
    const Coefficients& all = entry.term.physics.data().coefficients;
    bool varies = entry.dependence.state;
    for (std::size_t i = 0; i < all.size(); i++)
      varies = varies || ((entry.dependence.coefficients >> i & 1U) != 0 && !all[i].formula.constant());
    return varies;
  });
}

}  // namespace

Cycle::Cycle(Mat fine)
    : symmetric_(is_symmetric(fine)),
      reaches_ancestors_(Levels::reach_ancestors(fine)),
      levels_(fine, lower_degrees(Jacobian::of_square(fine)->space()->options.degree), reaches_ancestors_,
              few_unknowns) {
  const Discretization& lowest = levels_[0].space();
  start_at({0, lowest.dofs() <= most_to_factor[lowest.mesh->dim]});
}

bool Cycle::fits(Mat fine) const {
  return fine == levels_.finest().shell && symmetric_ == is_symmetric(fine) &&
         (!reaches_ancestors_ || Levels::reach_ancestors(fine));
}

void Cycle::start_at(Remedy bottom) {
  stages_.clear();
  algebraic_ = {};
  bottom_ = {};
  lowest_.reset();
  direct_ = bottom.direct;
  levels_.start_at(bottom.lowest, direct_ ? MATAIJ : nullptr);
}

void Cycle::add_stage(Mat matrix, Mat prolongation, int steps, double share) {
  Stage& stage = stages_.emplace_back(
      Stage{matrix, prolongation, Smoother(levels_.finest().space().context, matrix, symmetric_, steps, share)});
  call(MatCreateVecs(prolongation, stage.load.out(), nullptr));
  call(VecDuplicate(stage.load, stage.correction.out()));
}

void Cycle::add_algebraic_stages() {
  Mat sparse = levels_.matrix(0);
  const bool first = algebraic_ == nullptr;
  if (first) {
    call(PCCreate(comm_of(sparse), algebraic_.out()));
    call(PCSetOptionsPrefix(algebraic_, "hpmg_"));
    call(PCSetType(algebraic_, PCGAMG));
    // Squaring the graph would be most of GAMG's set-up.
    call(PCGAMGSetAggressiveSquareGraph(algebraic_, PETSC_FALSE));
    call(PCSetFromOptions(algebraic_));
    scale_zero_pivots(algebraic_);
  }
  call(PCSetFailedReason(algebraic_, PC_NOERROR));
  call(PCSetOperators(algebraic_, sparse, sparse));
  call(PCSetUp(algebraic_));
  PetscInt count = 0;
  call(PCMGGetLevels(algebraic_, &count));
  for (PetscInt i = 0; i < count; i++) {
    KSP own = nullptr;
    Mat matrix = nullptr, prolongation = nullptr;
    call(PCMGGetSmoother(algebraic_, i, &own));
    call(KSPGetOperators(own, nullptr, &matrix));
    // The buffers of GAMG's products take more memory than the rest of the levels. New values make them again.
    if (first) call(MatProductClear(matrix));
    if (i == 0) {
      bottom_ = share(own);
      continue;
    }
    call(KSPSetType(own, KSPPREONLY));
    call(PCMGGetInterpolation(algebraic_, i, &prolongation));
    add_stage(matrix, prolongation, algebraic_steps, lower_share);
  }
  call(MatCreateVecs(sparse, residual_.out(), second_correction_.out()));
}

PCFailedReason Cycle::refresh() {
  stages_.clear();
  levels_.refresh();
  if (!direct_) add_algebraic_stages();
  if (bottom_ == nullptr) bottom_ = create_direct_solver(levels_.matrix(0), symmetric_);
  algebraic_stages_ = stages_.size();
  PC lowest = nullptr;
  PCFailedReason reason = PC_NOERROR;
  call(KSPGetPC(bottom_, &lowest));
  // New values deserve a new try, as after a Newton step that was cut back.
  call(PCSetFailedReason(lowest, PC_NOERROR));
  call(PCSetUp(lowest));
  call(PCSetUpOnBlocks(lowest));
  call(PCReduceFailedReason(lowest));
  call(PCGetFailedReason(lowest, &reason));
  for (std::size_t i = 1; i < levels_.size(); i++) {
    add_stage(levels_.matrix(i), levels_[i].prolongation, smoothing_steps,
              levels_[i].space().options.degree > 2 ? high_degree_lower_share : lower_share);
  }
  // What PETSc frees on a device comes back only after a wait.
  levels_.finest().space().context.engine().device().synchronize();
  return reason;
}

void Cycle::run(std::size_t stages, Vec b, Vec x, bool transpose) {
  if (stages == 0) return call((transpose ? KSPSolveTranspose : KSPSolve)(bottom_, b, x));
  auto& [matrix, prolongation, smoother, load, correction] = stages_[stages - 1];
  call(MatMultTranspose(prolongation, smoother.before(b, x, transpose), load));
  correct(stages - 1, load, correction, transpose);
  call(MatMultAdd(prolongation, correction, smoother.iterate(x), smoother.iterate(x)));
  smoother.after(b, x, transpose);
}

void Cycle::correct(std::size_t stages, Vec b, Vec x, bool transpose) {
  run(stages, b, x, transpose);
  if (stages == 0 || stages != algebraic_stages_ || !symmetric_) return;
  call(MatMult(levels_.matrix(0), x, residual_));
  call(VecAYPX(residual_, -algebraic_weights[0], b));
  run(stages, residual_, second_correction_, transpose);
  call(VecAXPBY(x, algebraic_weights[1], algebraic_weights[0], second_correction_));
}

bool Cycle::blame_coarser_meshes() {
  remedy_.reset();
  if (levels_.coarser_meshes() > 0 && varies_within_cells(*levels_.finest().jacobian->linearization) &&
      std::isfinite(stages_.back().smoother.largest_eigenvalue()))
    remedy_ = {levels_.coarser_meshes(), false};
  return remedy_.has_value();
}

bool Cycle::find_remedy(double cycles, double spare_seconds) {
  const Discretization &finest = levels_.finest().space(), &lowest = levels_[0].space();
  const int ranks = size_of(finest.layout().comm);
  const double rate = ranks * (finest.context.on_device() ? device_rate : host_rate);
  const double seconds = cycles * static_cast<double>(finest.dofs()) / rate;
  if (!lowest_ && lowest.dofs() <= most_to_estimate) lowest_ = Factorization::estimate(levels_.matrix(0));
  blame_coarser_meshes();
  for (std::size_t i = std::max<std::size_t>(levels_.coarser_meshes(), direct_ ? 1 : 0); lowest_ && i < levels_.size();
       i++) {
    const double ratio = static_cast<double>(levels_[i].space().numbering.global_size) /
                         static_cast<double>(lowest.numbering.global_size);
    const Factorization cost = lowest_->scaled(ratio, finest.mesh->dim);
    // Only a factorisation of the whole matrix is sure to help.
    const double worth = i + 1 == levels_.size() ? seconds + spare_seconds : seconds / 4;
    if (cost.entries <= most_entries && cost.flops <= worth * Factorization::rate(ranks)) remedy_ = {i, true};
  }
  return remedy_.has_value();
}

void Cycle::take_remedy() {
  start_at(remedy_.value());
  const Discretization& space = levels_[0].space();
  if (rank_in(space.layout().comm) != 0) return;
  space.context.engine().notice(
      "Multigrid converges slowly or not at all on this problem, so " +
      (!direct_ ? std::string("algebraic multigrid takes the place of the coarser meshes.")
       : levels_.size() == 1
           ? "a direct solver takes its place."
           : fmt::format("a direct solver takes its place from degree {} down.", space.options.degree)));
}

bool Cycle::is_known_to_be_indefinite() const {
  return direct_ && symmetric_ && levels_.size() == 1 && has_negative_eigenvalue(bottom_);
}

std::string Cycle::describe() const {
  std::string text;
  for (std::size_t i = stages_.size() + 1; i-- > 0;) {
    Mat matrix = i > 0 ? stages_[i - 1].matrix : nullptr;
    PetscInt rows = 0;
    if (i == 0) call(KSPGetOperators(bottom_, &matrix, nullptr));
    call(MatGetSize(matrix, &rows, nullptr));
    text += fmt::format("  {} rows", rows);
    if (i >= algebraic_stages_) {
      const Discretization& space = levels_[i - algebraic_stages_].space();
      text += fmt::format(", degree {} on {} cells", space.options.degree, space.mesh->global_cells);
    }
    text += i == 0
                ? ", factored\n"
                : fmt::format(", {}, largest eigenvalue {:.3g}\n", i > algebraic_stages_ ? "matrix-free" : "assembled",
                              stages_[i - 1].smoother.largest_eigenvalue());
  }
  return text;
}

}  // namespace sinter::petsc
