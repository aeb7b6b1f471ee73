#include "operator/summation.hpp"

#include <bit>

namespace sinter {

Summation::Summation(Engine& engine, std::shared_ptr<const spec::Sums> sums, Layout layout)
    : sums_(std::move(sums)), layout_(layout) {
  if (&engine.device() == &engine.host()) return;
  kernel_ = &engine.kernels().get(source());
  const auto on_device = [&](const std::vector<std::int32_t>& table) {
    return engine.constant(sums_, std::as_bytes(std::span(table)));
  };
  tables_ = {on_device(sums_->starts), on_device(sums_->targets), on_device(sums_->sources)};
}

runtime::Source Summation::source() { return {"#include <sinter/kernel/gpu/ordered_sum.hpp>\n"}; }

void Summation::add(const double* terms, double* out) const {
  if (count() == 0) return;
  if (kernel_ != nullptr) {
    constexpr int threads = 256;
    struct Arguments {
      std::int64_t block_threads, sums, log2_width;
      Layout layout;
      const void *starts, *targets, *sources, *terms, *out;
    };
    const Arguments arguments{threads,
                              count(),
                              std::countr_zero(static_cast<unsigned>(sums_->width)),
                              layout_,
                              tables_[0].get(),
                              tables_[1].get(),
                              tables_[2].get(),
                              terms,
                              out};
    return kernel_->launch({(count() + threads - 1) / threads, threads},
                           std::bit_cast<std::array<std::uint64_t, sizeof arguments / 8>>(arguments));
  }
  const auto& [sums, width, starts, targets, sources] = *sums_;
  for (std::int64_t c = 0; c < layout_.components; c++) {
    for (std::int64_t i = 0; i < sums; i++) {
      double sum = 0;
      for (std::int64_t j = starts[i / width] + i % width; j < starts[i / width + 1]; j += width)
        sum += terms[(sources.empty() ? j : sources[j]) * layout_.components + c];
      out[(targets.empty() ? i : targets[i]) * layout_.scale + c * layout_.component_stride] += sum;
    }
  }
}

}  // namespace sinter
