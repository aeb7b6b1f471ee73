#include "solvers/smoother.hpp"

#include <petscksp.h>

#include <algorithm>
#include <optional>

#include "matrix/shell.hpp"
#include "operator/algebra.hpp"
#include "petsc/access.hpp"

namespace sinter::petsc {
namespace {

constexpr PetscInt estimator_steps = 10;
/// So few steps find a little less than the top of the spectrum.
constexpr double safety = 1.1;

/// A Vec as a Vector, while this lives.
struct Lent {
  Lent(const Context& context, Vec source, Access::Mode mode, Failure& failure)
      : vector(context, size_of(source)), access(vector, source, mode, failure) {}

  static PetscInt size_of(Vec source) {
    PetscInt size = 0;
    call(VecGetLocalSize(source, &size));
    return size;
  }

  Vector vector;
  Access access;
};

/// S A S, for a diagonal S.
struct Scaled {
  Mat matrix;
  Vec scale, work;

  static PetscErrorCode mult(Mat self, Vec x, Vec y) {
    return guard([&] {
      Scaled* scaled = nullptr;
      call(MatShellGetContext(self, static_cast<void*>(&scaled)));
      call(VecPointwiseMult(scaled->work, scaled->scale, x));
      call(MatMult(scaled->matrix, scaled->work, y));
      call(VecPointwiseMult(y, scaled->scale, y));
    });
  }
};

}  // namespace

Smoother::Smoother(const Context& context, Mat matrix, bool symmetric, int steps, double lower_share)
    : context_(context), matrix_(share(matrix)), steps_(steps), lower_share_(lower_share) {
  call(MatCreateVecs(matrix, scale_.out(), product_.out()));
  call(VecDuplicate(scale_, spare_.out()));
  call(MatGetDiagonal(matrix, scale_));
  call(VecSqrtAbs(scale_));
  call(VecReciprocal(scale_));
  largest_ = estimate_top(symmetric);
}

/// With a unit diagonal, noise has a like share of each eigenvector in soft parts and in stiff ones, in any units.
double Smoother::estimate_top(bool symmetric) {
  MPI_Comm comm = comm_of(matrix_);
  PetscInt first = 0, end = 0;
  VecType type = nullptr;
  call(VecGetOwnershipRange(scale_, &first, &end));
  call(VecGetType(scale_, &type));
  Failure failure;
  Lent noise(context_, spare_, Access::Mode::overwrite, failure);
  failure.attempt([&] { algebra::noise(noise.vector, first); });
  noise.access.close(failure);
  failure.raise(comm);

  Scaled scaled{matrix_, scale_, product_};
  Handle<Mat> unit;
  call(MatCreateShell(comm, end - first, end - first, PETSC_DETERMINE, PETSC_DETERMINE, &scaled, unit.out()));
  call(MatShellSetVecType(unit, type));
  set_operation(unit, MATOP_MULT, Scaled::mult);
  Handle<KSP> estimator;
  Handle<Vec> solution;
  PC none = nullptr;
  call(VecDuplicate(spare_, solution.out()));
  call(KSPCreate(comm, estimator.out()));
  call(KSPSetType(estimator, symmetric ? KSPCG : KSPGMRES));
  call(KSPGetPC(estimator, &none));
  call(PCSetType(none, PCNONE));
  call(KSPSetOperators(estimator, unit, unit));
  call(KSPSetTolerances(estimator, 1e-8, 0, PETSC_UNLIMITED, estimator_steps));
  call(KSPSetComputeEigenvalues(estimator, PETSC_TRUE));
  call(KSPSolve(estimator, spare_, solution));

  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  call(KSPGetConvergedReason(estimator, &reason));
  if (reason == KSP_DIVERGED_NANORINF) return NAN;
  // CG stops early at a matrix that is not definite.
  if (symmetric && reason < 0 && reason != KSP_DIVERGED_ITS) return estimate_top(false);
  std::array<double, estimator_steps + 2> real{}, imaginary{};
  PetscInt count = 0;
  call(KSPComputeEigenvalues(estimator, real.size(), real.data(), imaginary.data(), &count));
  // The mean of the eigenvalues is 1.
  double largest = 1;
  for (PetscInt i = 0; i < count; i++) largest = std::max(largest, std::hypot(real[i], imaginary[i]));
  return largest;
}

void Smoother::sweep(Vec b, Vec current, Vec other, bool from_zero, bool transpose) {
  using enum Access::Mode;
  const double centre = (safety + lower_share_) / 2 * largest_, radius = (safety - lower_share_) / 2 * largest_;
  double ratio = radius / centre;
  for (int k = 0; k < steps_; k++) {
    const double last_ratio = ratio;
    if (k > 0) ratio = 1 / (2 * centre / radius - ratio);
    const bool is_zero = from_zero && k == 0, has_older = k > (from_zero ? 1 : 0);
    if (!is_zero) call((transpose ? MatMultTranspose : MatMult)(matrix_, current, product_));

    Failure failure;
    Lent next(context_, other, has_older ? update : overwrite, failure);
    Lent load(context_, b, read, failure), scale(context_, scale_, read, failure);
    std::optional<Lent> x, product;
    if (!is_zero) {
      x.emplace(context_, current, read, failure);
      product.emplace(context_, product_, read, failure);
    }
    failure.attempt([&] {
      algebra::relax(next.vector, {.x = x ? &x->vector : nullptr,
                                   .product = product ? &product->vector : nullptr,
                                   .b = load.vector,
                                   .scale = scale.vector,
                                   .momentum = k == 0 ? 0 : ratio * last_ratio,
                                   .step = k == 0 ? 1 / centre : 2 * ratio / radius,
                                   .has_older = has_older});
    });
    next.access.close(failure);
    failure.poison(context_, other);
    std::swap(current, other);
  }
}

Vec Smoother::before(Vec b, Vec x, bool transpose) {
  sweep(b, x, spare_, true, transpose);
  call((transpose ? MatMultTranspose : MatMult)(matrix_, iterate(x), product_));
  call(VecAYPX(product_, -1, b));
  return product_;
}

void Smoother::after(Vec b, Vec x, bool transpose) {
  sweep(b, iterate(x), iterate(x) == x ? static_cast<Vec>(spare_) : x, false, transpose);
}

}  // namespace sinter::petsc
