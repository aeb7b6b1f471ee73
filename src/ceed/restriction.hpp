#pragma once

#include <memory>

#include "ceed/vector.hpp"
#include "spec/restriction.hpp"

struct CeedElemRestriction_private final : CeedObject_private {
  using Spec = sinter::spec::Restriction;

  CeedElemRestriction_private(Ceed maker, std::shared_ptr<const Spec> layout)
      : CeedObject_private(maker), spec(std::move(layout)), offsets(maker, "CeedElemRestriction offsets") {}
  std::string view() override;
  void check_unused() const override { offsets.check_unused(); }

  [[nodiscard]] bool at_points() const { return spec->kind == Spec::Kind::points; }
  [[nodiscard]] CeedSize blocks() const { return (spec->cells + block - 1) / block; }
  [[nodiscard]] CeedSize element_vector_size() const;
  /// Throws unless that is a cell of a restriction at points.
  int points_in(CeedInt cell);
  /// The least and the most points in a cell.
  [[nodiscard]] std::pair<int, int> point_counts() const;

  std::shared_ptr<const Spec> spec;
  /// The cells that an E-vector interleaves. It has no effect on operators.
  int block = 1;
  /// As the caller sees them; made on request.
  sinter::ceed::Array offsets;
};

namespace sinter::ceed {

/// Validates the spec.
Ref<CeedElemRestriction> make_restriction(Ceed ceed, spec::Restriction spec, int block = 1);
/// The layout [cell][component][node].
Ref<CeedElemRestriction> cell_by_cell(Ceed ceed, CeedSize cells, int nodes, int components);
/// Without signs; with `oriented` false, without the tridiagonal matrix too.
Ref<CeedElemRestriction> without_signs(CeedElemRestriction rstr, bool oriented);

/// to += E^T E from, on the host.
void gather_and_scatter(const spec::Restriction& restriction, const double* from, double* to);

}  // namespace sinter::ceed
