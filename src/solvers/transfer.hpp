#pragma once

#include <memory>
#include <optional>

#include "operator/operator.hpp"
#include "space/discretization.hpp"

namespace sinter::petsc {

/// The Lagrange functions of one degree at the nodes of another.
std::shared_ptr<const Basis> at_nodes(Shape shape, int degree, int other_degree);

/// Interpolation between two spaces that differ in their degree alone, or to degree 1 on a mesh from degree 1 on its
/// coarser one, on global vectors. Prescribed entries count as zero on both sides. All is collective.
///
/// The functions are continuous, so all cells at a node give it the same value. Just one of them writes it, on the rank
/// that owns it, which needs neither weights nor messages on that side.
class Transfer {
 public:
  Transfer(const std::shared_ptr<Discretization>& from, const std::shared_ptr<Discretization>& to);

  /// Says that `create_matrix` will follow soon.
  void expect(Precisions vectors) const;
  /// A MatShell with MatMult, MatMultAdd and MatMultTranspose. Its kernels are ready. The transfer then works on
  /// vectors of those precisions, so an earlier matrix of it may not be used any more.
  static Handle<Mat> create_matrix(const std::shared_ptr<Transfer>& transfer, Precisions vectors);

  /// Overwrites y, or adds to it.
  void interpolate(Vec x, Vec y, Access::Mode mode = Access::Mode::overwrite);
  /// Overwrites x. It needs `create_matrix` first.
  void transpose(Vec y, Vec x);

 private:
  /// Of the inner cells, and of the outer ones of `from`.
  struct Operators {
    Composite inner, outer;
    /// Those for which the kernels are ready.
    std::optional<Precisions> prepared;

    [[nodiscard]] double flops() const {
      return inner.flops(Action::apply, prepared.value()) + outer.flops(Action::apply, prepared.value());
    }
  };
  void prepare(Operators& operators, Precisions vectors) const;
  void set_precisions(Precisions vectors);
  /// What the kernels see of `y_`.
  Vector& fine_side(Vector& local);
  [[nodiscard]] Precision fine_precision(Precisions vectors) const {
    return to_->adopted || rotation_ ? Precision::full : vectors.out;
  }

  std::shared_ptr<Discretization> from_, to_;
  Operators forward_, backward_;
  /// If the nodes of `to` have axes of their own, the kernels work on a Cartesian copy of y.
  std::shared_ptr<const NodeRotation> rotation_;
  Vector x_, y_, cartesian_, halo_in_, halo_out_;
};

}  // namespace sinter::petsc
