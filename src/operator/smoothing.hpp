// The work of multigrid on vectors, which may be of floats. See <sinter/kernel/smoothing.hpp>.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "operator/vector.hpp"
#include "runtime/source.hpp"

namespace sinter::algebra {

/// Of the kernels that a GPU needs for `relax`, `moments` and `convert`.
std::vector<runtime::Source> smoothing_sources(Precision precision);

/// y = a y + b x + scale^2 (c load + d product). All have one precision.
struct Relaxation {
  double a = 0, b = 0, c = 0, d = 0;
  Vector *x = nullptr, *load = nullptr, *product = nullptr, *scale = nullptr;
};
void relax(Vector& y, const Relaxation& with);

/// This rank's sums of (x / scale)^2, of x product and of older product.
std::array<double, 3> moments(Vector& x, Vector& older, Vector& product, Vector& scale);

/// Some entries of a vector, each once.
class Selection {
 public:
  Selection(const Context& context, std::vector<std::int32_t> indices);
  [[nodiscard]] std::int64_t size() const { return std::ssize(*indices_); }
  [[nodiscard]] const std::int32_t* at(Memory where) const {
    return where == Memory::host ? indices_->data() : static_cast<const std::int32_t*>(on_device_.get());
  }

 private:
  std::shared_ptr<const std::vector<std::int32_t>> indices_;
  std::shared_ptr<const void> on_device_;
};

/// See kernel::LineSolve. All are doubles.
struct Bands {
  const Selection &entries, &starts;
  Vector &factors, &diagonal, &work;
};
void solve_lines(Vector& y, const Bands& bands);

/// See kernel::Turning.
struct Turns {
  std::int64_t components, step, columns, column_step, rows = 1, row_step = 0;
};
void turn(Vector& values, const Turns& turns, const Selection& groups, Vector& matrices);

struct Conversion {
  double factor = 1;
  bool adds = false;
  /// Null for a whole vector.
  const Selection *targets = nullptr, *sources = nullptr;
};
/// Copies between vectors of any precisions.
void convert(Vector& to, Vector& from, const Conversion& how = {});

}  // namespace sinter::algebra
