#pragma once

#include <array>
#include <memory>

#include "operator/engine.hpp"
#include "spec/sums.hpp"

namespace sinter {

/// Does sums where the engine's kernels run, with the same result each time.
class Summation {
 public:
  /// Terms are [term][component]. A sum is added at target * scale + component * component_stride.
  struct Layout {
    std::int64_t components, scale, component_stride;
  };

  /// The engine must outlive it.
  Summation(Engine& engine, std::shared_ptr<const spec::Sums> sums, Layout layout = {1, 1, 1});

  /// Of a GPU's kernel.
  static runtime::Source source();

  [[nodiscard]] std::int64_t count() const { return sums_->count; }
  /// Both are the device's memory.
  void add(const double* terms, double* out) const;

 private:
  std::shared_ptr<const spec::Sums> sums_;
  Layout layout_;
  /// On a GPU: the kernel, and the starts, targets and sources.
  runtime::Kernel* kernel_ = nullptr;
  std::array<std::shared_ptr<const void>, 3> tables_;
};

}  // namespace sinter
