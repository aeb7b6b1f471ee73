#include "solvers/smoother.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "matrix/shell.hpp"
#include "operator/algebra.hpp"
#include "solvers/line_blocks.hpp"

namespace sinter::petsc {
namespace {

using enum Access::Mode;

constexpr int estimator_steps = 10;
/// So few steps find a little less than the top of the spectrum.
constexpr double safety = 1.1;
/// While the scale changes by less than this, the top changes by less than that margin.
constexpr double tolerable_drift = 0.05;
/// A product in single precision may be off by this share.
constexpr double tolerable_error = 1e-3;

/// A Vec as a Vector, while this lives.
struct Lent {
  Lent(const Context& context, PetscInt size, Precision precision, Vec source, Access::Mode mode, Failure& failure)
      : vector(context, size, precision), access(vector, source, mode, failure) {}

  Vector vector;
  Access access;
};

/// Of a symmetric tridiagonal matrix with no negative entry, by bisection. `squares[k]` is that of the entry before the
/// diagonal in row k.
double largest_eigenvalue_of(const std::vector<double>& diagonal, const std::vector<double>& squares) {
  double low = 0, high = std::ranges::max(diagonal) + 2 * std::sqrt(std::ranges::max(squares));
  for (int i = 0; i < 20; i++) {
    const double middle = (low + high) / 2;
    // All pivots are positive only above the spectrum.
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal.size() && pivot > 0; k++) pivot = middle - diagonal[k] - squares[k] / pivot;
    (pivot > 0 ? high : low) = middle;
  }
  return high;
}

}  // namespace

Smoother::Smoother(const Context& context, Mat matrix, Precision precision, int steps, double lower_share,
                   std::shared_ptr<LineBlocks> lines)
    : context_(context),
      matrix_(share(matrix)),
      precision_(precision),
      steps_(steps),
      lower_share_(lower_share),
      lines_(std::move(lines)) {
  call(MatGetLocalSize(matrix, &size_, nullptr));
  for (Handle<Vec>* vector : {&scale_, &spare_, &product_}) *vector = create_vector();
}

Handle<Vec> Smoother::create_vector() const {
  Handle<Vec> vector;
  VecType type = nullptr;
  call(MatGetVecType(matrix_, &type));
  call(VecCreate(comm_of(matrix_), vector.out()));
  call(VecSetSizes(vector, packed_size(size_, precision_), PETSC_DETERMINE));
  call(VecSetType(vector, type));
  return vector;
}

void Smoother::convert(Vec from, Precision of_from, Vec to, Precision of_to, double factor) const {
  Failure failure;
  Lent source(context_, size_, of_from, from, read, failure), target(context_, size_, of_to, to, overwrite, failure);
  failure.attempt([&] { algebra::convert(target.vector, source.vector, {.factor = factor}); });
  target.access.close(failure);
  failure.poison(context_, to);
}

void Smoother::multiply(Vec x, bool transpose) {
  if (precision_ == Precision::full) return call((transpose ? MatMultTranspose : MatMult)(matrix_, x, product_));
  Shell::of(matrix_)->run_in(precision_, transpose ? Action::transpose : Action::apply, x, product_);
}

void Smoother::relax(Vec y, Vec x, Vec load, algebra::Relaxation with) {
  Failure failure;
  Lent result(context_, size_, precision_, y, with.a != 0 ? update : overwrite, failure);
  std::array<std::optional<Lent>, 4> inputs;
  auto* next = inputs.data();
  const auto lend = [&](Vec source) {
    return source == nullptr ? nullptr : &(next++)->emplace(context_, size_, precision_, source, read, failure).vector;
  };
  with.x = lend(x);
  with.load = lend(load);
  with.product = x != nullptr ? lend(product_) : nullptr;
  with.scale = y != product_ ? lend(scale_) : nullptr;
  failure.attempt([&] { algebra::relax(result.vector, with); });
  result.access.close(failure);
  failure.poison(context_, y);
}

Handle<Vec> Smoother::noise() const {
  Handle<Vec> vector;
  PetscInt first = 0;
  call(MatCreateVecs(matrix_, vector.out(), nullptr));
  call(VecGetOwnershipRange(vector, &first, nullptr));
  Failure failure;
  Lent lent(context_, size_, Precision::full, vector, overwrite, failure);
  failure.attempt([&] { algebra::noise(lent.vector, first); });
  lent.access.close(failure);
  failure.raise(comm_of(matrix_));
  return vector;
}

Handle<Vec> Smoother::scale() const {
  Handle<Vec> full;
  call(MatCreateVecs(matrix_, full.out(), nullptr));
  unpack(scale_, full);
  return full;
}

bool Smoother::refresh(bool may_keep) {
  Handle<Vec> scale;
  call(MatCreateVecs(matrix_, scale.out(), nullptr));
  call(MatGetDiagonal(matrix_, scale));
  call(VecSqrtAbs(scale));
  const double stiffest = norm_of(scale, NORM_INFINITY);
  if (may_keep && drift_ <= tolerable_drift) {
    const Handle<Vec> change = this->scale();
    call(VecPointwiseMult(change, change, scale));
    call(VecShift(change, -1));
    drift_ += norm_of(change, NORM_INFINITY);
  }
  call(VecReciprocal(scale));
  safest_load_ = std::sqrt(stiffest / norm_of(scale, NORM_INFINITY));
  const bool keeps = may_keep && drift_ <= tolerable_drift;
  // The blocks of lines fit only the diagonal that they were found with.
  if (!keeps || !lines_) pack(scale, scale_);
  if (keeps) return true;
  if (lines_) lines_->refresh(matrix_);
  // With a unit diagonal, noise has a like share of each eigenvector in soft parts and in stiff ones, in any units.
  call(VecPointwiseMult(scale, scale, noise()));
  largest_ = lines_ ? estimate_top_with_lines(scale) : estimate_top(scale);
  drift_ = std::isfinite(largest_) ? 0 : largest_;
  return false;
}

/// Lanczos' method, in the inner product of the diagonal. It measures both entries beside the diagonal, and so also
/// gives the size of a spectrum that is not real.
double Smoother::estimate_top(Vec start) {
  const Handle<Vec> other = create_vector();
  Vec current = spare_, older = other;
  pack(start, current);
  pack(start, older);
  std::vector<double> diagonal, squares;
  for (double last_square = 0; std::ssize(diagonal) < estimator_steps; std::swap(current, older)) {
    multiply(current);
    std::array<double, 3> sums{};
    Failure failure;
    {
      const auto lend = [&](Vec source) { return Lent(context_, size_, precision_, source, read, failure); };
      Lent x = lend(current), y = lend(older), product = lend(product_), scale = lend(scale_);
      failure.attempt([&] { sums = algebra::moments(x.vector, y.vector, product.vector, scale.vector); });
    }
    failure.raise(comm_of(matrix_));
    MPI_Allreduce(MPI_IN_PLACE, sums.data(), sums.size(), MPI_DOUBLE, MPI_SUM, comm_of(matrix_));
    const auto [square, own, across] = sums;
    if (!std::isfinite(square + own + across)) return NAN;
    // A small matrix leaves nothing but rounding after a few steps.
    if (square < (diagonal.empty() ? 1e-300 : 1e-10)) break;
    diagonal.push_back(std::abs(own) / square);
    squares.push_back(last_square > 0 ? std::abs(across) / std::sqrt(last_square) : 0);
    const double norm = std::sqrt(square), back = last_square > 0 ? across / last_square : 0;
    relax(older, current, product_, {.a = -back / norm, .b = -own / square / norm, .d = 1 / norm});
    last_square = square;
  }
  // The mean of the eigenvalues is 1.
  return diagonal.empty() ? 1 : std::max(1.0, largest_eigenvalue_of(diagonal, squares));
}

/// The blocks can only be solved for, so Lanczos' numbers come from conjugate gradients.
double Smoother::estimate_top_with_lines(Vec start) {
  const Handle<Vec> residual = create_vector(), direction = create_vector();
  // Sets `spare_` to the step of the block method for a residual, and returns their product.
  const auto precondition = [&](Vec of) {
    double energy = 0;
    call(VecCopy(of, product_));
    lines_->solve(product_);
    relax(spare_, nullptr, product_, {.c = 1});
    call(VecDot(spare_, of, &energy));
    return std::abs(energy);
  };
  // Noise in the solution shows the modes that vary along the lines, and noise in the load shows those that do not.
  call(MatMult(matrix_, start, direction));
  call(VecPointwiseDivide(residual, noise(), scale_));
  for (Vec part : {static_cast<Vec>(residual), static_cast<Vec>(direction)})
    call(VecScale(part, 1 / std::sqrt(precondition(part))));
  call(VecAXPY(residual, 1, direction));
  std::vector<double> diagonal, squares;
  for (double last_energy = 0, last_rate = 0; std::ssize(diagonal) < estimator_steps;) {
    const double energy = precondition(residual), ratio = diagonal.empty() ? 0 : energy / last_energy;
    if (!std::isfinite(energy)) return NAN;
    if (energy < 1e-14) break;
    double curvature = 0;
    call(VecAYPX(direction, ratio, spare_));
    multiply(direction);
    call(VecDot(direction, product_, &curvature));
    const double rate = std::abs(curvature) / energy;
    diagonal.push_back(rate + ratio * last_rate);
    squares.push_back(ratio * last_rate * last_rate);
    call(VecAXPY(residual, -energy / curvature, product_));
    last_energy = energy;
    last_rate = rate;
  }
  return diagonal.empty() ? 1 : std::max(1.0, largest_eigenvalue_of(diagonal, squares));
}

bool Smoother::is_faithful() {
  // The probe is what Jacobi's method makes of a load of noise, so the product is of one size in all rows.
  const Handle<Vec> probe = noise();
  Handle<Vec> exact;
  call(VecDuplicate(probe, exact.out()));
  pack(probe, product_, safest_load_);
  relax(spare_, nullptr, product_, {.c = 1});
  unpack(spare_, probe);
  call(MatMult(matrix_, probe, exact));
  multiply(spare_);
  unpack(product_, probe);
  call(VecAXPY(probe, -1, exact));
  // A norm of the largest entry may pass over a NaN.
  return std::isfinite(norm_of(probe, NORM_1)) &&
         norm_of(probe, NORM_INFINITY) < tolerable_error * norm_of(exact, NORM_INFINITY);
}

void Smoother::sweep(Vec b, Vec current, Vec other, bool from_zero, bool transpose) {
  const double centre = (safety + lower_share_) / 2 * largest_, radius = (safety - lower_share_) / 2 * largest_;
  double ratio = radius / centre;
  for (int k = 0; k < steps_; k++, std::swap(current, other)) {
    const double last_ratio = ratio;
    if (k > 0) ratio = 1 / (2 * centre / radius - ratio);
    const double momentum = k == 0 ? 0 : ratio * last_ratio, step = k == 0 ? 1 / centre : 2 * ratio / radius;
    const bool is_zero = from_zero && k == 0, has_older = k > (from_zero ? 1 : 0);
    if (!is_zero) multiply(current, transpose);
    algebra::Relaxation with{.a = has_older ? -momentum : 0, .b = 1 + momentum, .c = step, .d = -step};
    if (lines_) {
      call(is_zero ? VecCopy(b, product_) : VecAYPX(product_, -1, b));
      lines_->solve(product_);
      with.d = 0;
    }
    relax(other, is_zero ? nullptr : current, lines_ ? product_ : b, with);
  }
}

Vec Smoother::before(Vec b, Vec x, bool transpose) {
  sweep(b, x, spare_, true, transpose);
  multiply(iterate(x), transpose);
  relax(product_, nullptr, b, {.a = -1, .c = 1});
  return product_;
}

void Smoother::after(Vec b, Vec x, bool transpose) {
  sweep(b, iterate(x), iterate(x) == x ? static_cast<Vec>(spare_) : x, false, transpose);
}

}  // namespace sinter::petsc
