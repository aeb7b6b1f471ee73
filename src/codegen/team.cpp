#include "codegen/team.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codegen/memory.hpp"
#include "codegen/methods.hpp"

namespace sinter::codegen {
namespace {

using Body = KernelPlan::Body;

constexpr int processor_registers = 65536;

bool has_dense_table(const FieldPlan& field) {
  return field.basis && field.method != Method::weight && !field.basis->tensor && !field.factors &&
         !is_affine(*field.basis);
}

/// Left to itself the compiler saves registers, and so waits for each point's stored numbers in turn. With a bound it
/// spends them on loading ahead. A kernel that stores nothing has no bound, unless it would just miss a fifth warp for
/// each scheduler.
int blocks_for_loading_ahead(const KernelPlan& kernel, bool memory_is_scarce) {
  int numbers = kernel.function.inputs + kernel.function.outputs;
  bool stored = false;
  for (const FieldPlan& field : kernel.inputs) {
    stored = stored || (field.method == Method::pointwise && field.components > 2);
    if (field.method == Method::direct || field.method == Method::factored)
      numbers += field.components * static_cast<int>(field.rows.size()) * kernel.length;
    if (field.method == Method::collocated) numbers += field.components * kernel.length;
    if (field.method == Method::layered) numbers += field.components * 4 * field.basis->triangle->nodes;
    if (field.method == Method::linear_prism) numbers += field.components * 6;
    if (field.method == Method::multilinear) numbers += field.components * 5;
    if (field.method == Method::parallelepiped) numbers += field.components * 3;
  }
  if (kernel.body != Body::apply) return 0;
  numbers = numbers * bytes_of(kernel.precision) / 8;
  if (!stored) {
    // Physics with more numbers than a gradient each way and the geometry has too many temporaries for that.
    const bool is_light = kernel.function.inputs + kernel.function.outputs <= 16 && !kernel.in_layers;
    const bool just_misses = is_light && recomputes_geometry(kernel) && numbers >= 48 && numbers <= 55;
    return just_misses && !memory_is_scarce ? processor_registers / (96 * kernel.threads) : 0;
  }
  const int registers = numbers <= 50 ? 128 : numbers <= (recomputes_geometry(kernel) ? 100 : 75) ? 168 : 255;
  return std::max(1, processor_registers / (registers * kernel.threads));
}

/// The threads that the registers of a processor on AMD's cards have room for.
int threads_by_registers(const KernelPlan& kernel) {
  // Beside what a thread holds, hipRTC 6.3 takes about this many for the points and the addresses.
  constexpr int others = 56;
  const int registers = kernel.held > 0 ? others + 2 * kernel.held : 128;
  return 256 * std::clamp(512 / registers, 1, 8);
}

}  // namespace

bool recomputes_geometry(const KernelPlan& kernel) {
  return std::ranges::any_of(kernel.inputs, [](const FieldPlan& field) {
    return (field.method == Method::multilinear || field.method == Method::linear_prism) &&
           field.route.array != in_array;
  });
}

int tile_threads(KernelPlan& kernel) {
  int most = 1;
  for (const FieldPlan* field : all_fields(kernel)) {
    if (has_dense_table(*field)) most = std::max(most, 2 * field->components);
  }
  return most;
}

void size_team(KernelPlan& kernel, const Limits& limits, const Choices& choices) {
  int jobs = kernel.at_points() ? kernel.batch : kernel.lines;
  if (kernel.in_layers && kernel.assembly && kernel.assembly->sink != Assembly::Sink::diagonal) {
    jobs *= kernel.assembly->trial.basis->triangle->nodes;
  }
  if (kernel.in_tiles) jobs = std::max(jobs, tile_threads(kernel));
  const int bytes = bytes_of(kernel.precision) * (kernel.work + 16),
            most_threads = std::min(limits.block_threads, most_team_threads);
  // AMD's cards have 64 KiB of shared memory for as many registers as NVIDIA's have beside 228, so that is what limits
  // the threads of a processor. Past this many, the registers do.
  const int enough_threads = threads_by_registers(kernel);
  const bool memory_is_scarce = is_memory_scarce(limits);
  const auto blocks_held = [&](int cells) {
    return std::max(1, std::min(limits.processor_shared_bytes / (cells * bytes),
                                enough_threads / round_up(cells * jobs, limits.warp)));
  };
  // Heavy points take so many registers that only small blocks are many enough.
  // Private sums take many barriers, which cost a single warp nothing.
  const int best_threads = kernel.private_sums                                      ? limits.warp
                           : kernel.body == Body::apply && has_heavy_points(kernel) ? 64
                                                                                    : 96;
  const auto score = [&](int cells) {
    const int threads = round_up(cells * jobs, limits.warp);
    // Sixteen cells side by side fill a line of the cache.
    if (kernel.interleaved && !recomputes_geometry(kernel)) return 1.0 * std::gcd(cells, 16) - cells / 256.0;
    // A lane with no job takes the processor's time all the same, and a larger block hides fewer barriers.
    if (memory_is_scarce)
      return std::log(1.0 * blocks_held(cells) * cells * jobs * cells * jobs / threads) - threads / 1024.0;
    return 1.0 * cells * jobs / threads - std::abs(threads - best_threads) / 384.0;
  };
  kernel.cells = 1;
  for (int cells = 2;
       cells * jobs <= most_threads && cells * bytes <= limits.processor_shared_bytes / (memory_is_scarce ? 2 : 4);
       cells++) {
    if (score(cells) > score(kernel.cells)) kernel.cells = cells;
  }
  kernel.cells =
      std::clamp(choices.cells_a_block.value_or(kernel.cells), 1, std::max(1, limits.block_shared_bytes / bytes));
  kernel.threads = round_up(kernel.cells * jobs, limits.warp);
  if (kernel.body == Body::assemble_at_points) kernel.threads = std::max(kernel.threads, 64);
  if (kernel.threads > 2 * most_threads) kernel.threads = most_threads;
  kernel.blocks_a_processor = choices.blocks_a_processor.value_or(blocks_for_loading_ahead(kernel, memory_is_scarce));
  // Padding must then not cost a block. Shared memory is dealt out in pieces of this size.
  constexpr int piece = 512;
  const int room = memory_is_scarce ? limits.processor_shared_bytes / blocks_held(kernel.cells) / piece * piece
                                    : limits.block_shared_bytes;
  pad_work(kernel, std::max(kernel.work, room / bytes_of(kernel.precision) / kernel.cells));
}

}  // namespace sinter::codegen
