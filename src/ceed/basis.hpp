#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "basis/basis.hpp"
#include "ceed/library.hpp"
#include "spec/operator.hpp"

struct CeedBasis_private final : CeedObject_private {
  CeedBasis_private(Ceed maker, CeedElemTopology shape, int count, sinter::Basis tables);
  std::string view() override;

  /// With tables of the whole cell.
  const sinter::Basis& whole();
  /// The entries of one component at a point. Throws if the basis lacks that table.
  [[nodiscard]] int rows(CeedEvalMode mode) const;

  std::shared_ptr<const sinter::Basis> spec;
  CeedElemTopology topology;
  int components;
  /// The quadrature points as [direction][point].
  std::vector<double> coordinates;
  std::optional<sinter::Basis> expanded;
};

namespace sinter::ceed {

spec::Eval eval_of(CeedEvalMode mode);

/// The basis that takes the nodal values of `like`'s cell to `points` others by the matrix `value`, with no
/// derivatives or weights. For a tensor basis the sizes are those of one direction.
Ref<CeedBasis> transfer_basis(CeedBasis like, bool tensor, int nodes, int points, const double* value);
/// Its "points" are the nodes of `to`.
Ref<CeedBasis> projection(CeedBasis from, CeedBasis to);

}  // namespace sinter::ceed
