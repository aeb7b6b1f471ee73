#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "operator/engine.hpp"
#include "operator/vector.hpp"
#include "workload.hpp"

namespace sinter::bench {
namespace {

constexpr int chains = 12, steps = 4096;

// Independent chains of multiply-adds, in all lanes or threads.
constexpr const char* arithmetic = R"(
#ifdef SINTER_GPU
using Number = double;
#else
#include <sinter/kernel/cpu/simd.hpp>
using Number = sinter::kernel::Simd<LANES>;
#endif
struct Arguments { Number* out; long long steps; };
SINTER_KERNEL(256, 1) {
  Number x[CHAINS], sum = 0.0;
  SINTER_UNROLL for (int i = 0; i < CHAINS; i++) x[i] = arguments.out[i];
  const Number a = x[0] + 0.5, b = x[1] + 0.25;
  for (long long step = 0; step < arguments.steps; step += 8) {
    SINTER_UNROLL for (int i = 0; i < 8 * CHAINS; i++) x[i % CHAINS] = x[i % CHAINS] * a + b;
  }
  SINTER_UNROLL for (int i = 0; i < CHAINS; i++) sum += x[i];
  arguments.out[CHAINS] = sum;
}
)";

}  // namespace

std::vector<double> seconds(const Context& context, const std::vector<std::function<void()>>& works) {
  const auto time = [&](const std::function<void()>& work, int repeats) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; i++) work();
    context.engine().device().synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
  };
  for (const auto& work : works) time(work, 1);
  std::vector<double> result;
  result.reserve(works.size());
  for (const auto& work : works) result.push_back(time(work, 1));
  std::vector<std::vector<double>> samples(works.size());
  for (int round = 0; round < 5; round++) {
    for (std::size_t i = 0; i < works.size(); i++) {
      // A slow case keeps its one time.
      samples[i].push_back(result[i] > 0.5 ? result[i] : time(works[i], static_cast<int>(std::ceil(0.01 / result[i]))));
    }
  }
  for (std::size_t i = 0; i < works.size(); i++) {
    std::ranges::sort(samples[i]);
    result[i] = samples[i][2];
  }
  return result;
}

double seconds(const Context& context, const std::function<void()>& work) {
  return seconds(context, std::vector{work})[0];
}

Ceilings measure_ceilings(const Context& context) {
  runtime::Device& device = context.engine().device();
  Vector from(context, 1L << 26), to(context, from.size());
  from.zero();
  const double copy = seconds(context, [&] { to.copy_from(Memory::device, from.read(Memory::device)); });

  const int lanes = device.limits().lanes;
  const runtime::Grid grid = context.on_device() ? runtime::Grid{8192, 256} : runtime::Grid();
  runtime::Kernel& kernel = context.engine().kernels().get(
      {"#define LANES " + std::to_string(lanes) + "\n#define CHAINS " + std::to_string(chains) + arithmetic});
  const std::array<std::uint64_t, 2> words{reinterpret_cast<std::uintptr_t>(from.update(Memory::device)), steps};
  const double compute = seconds(context, [&] { kernel.launch(grid, words); });
  return {2.0 * from.bytes() / copy, 2.0 * chains * steps * lanes * grid.blocks * grid.threads / compute};
}

}  // namespace sinter::bench
