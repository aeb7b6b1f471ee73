#include "operator/zeroing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

namespace sinter {
namespace {

using kernel::Timetable;

/// About the bytes of a piece, unless each block with cells has more.
constexpr int usual_piece_bytes = 1 << 15, most_piece_bytes = 1 << 18;
/// The cache must keep the zeros of a stage and of the margin, while all else streams through it.
constexpr int log2_stage_pieces = 5, margin_pieces = 64;
/// With no more pieces than this, all are zeroed first, so nobody need find out who adds where.
constexpr int few_pieces = 256;

std::int64_t divide_up(std::int64_t total, std::int64_t part) { return (total + part - 1) / part; }

}  // namespace

std::optional<Timetable> cut_into_pieces(std::int64_t size, int entry_bytes, std::int64_t blocks) {
  if (size == 0 || blocks == 0 || size * entry_bytes / blocks > most_piece_bytes) return std::nullopt;
  const auto period = std::bit_ceil<std::uint64_t>(1 + divide_up(usual_piece_bytes * blocks, size * entry_bytes));
  const auto periods = divide_up(blocks, static_cast<std::int64_t>(period) - 1);
  // Pieces are whole lines of the cache.
  constexpr int line = 32;
  const std::int64_t piece = line * divide_up(size, line * periods), pieces = divide_up(size, piece);
  if (blocks + 2 * periods + margin_pieces * period > std::numeric_limits<int>::max()) return std::nullopt;
  return Timetable{.size = size,
                   .piece_size = static_cast<int>(piece),
                   .pieces = static_cast<int>(pieces),
                   .lead = static_cast<int>(pieces),
                   .log2_period = std::countr_zero(period),
                   .log2_stage_pieces = log2_stage_pieces,
                   .margin = static_cast<int>(margin_pieces * period),
                   .stages = 1};
}

std::vector<std::int32_t> shorten_lead(Timetable& table, const std::vector<std::int32_t>& first_use) {
  std::vector<std::int32_t> order(table.pieces);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int piece) { return first_use[piece]; });
  table.lead = 1;
  for (int rank = 0; rank < table.pieces; rank++) {
    const int stage = table.stage_before(static_cast<int>(table.turn_of(first_use[order[rank]])));
    table.lead = std::max(table.lead, rank + 1 - (stage << table.log2_stage_pieces));
  }
  table.stages = table.stage_of(table.pieces - 1) + 1;
  return order;
}

std::optional<Zeroing> Zeroing::of(Engine& engine, const codegen::KernelPlan& plan, std::int64_t blocks) {
  if (!plan.zeroes) return std::nullopt;
  std::vector<std::shared_ptr<const spec::Restriction>> restrictions;
  std::int64_t size = 0;
  for (const codegen::FieldPlan& field : plan.outputs) {
    restrictions.push_back(field.route.layout);
    size = std::max(size, field.route.layout->size);
  }
  const std::optional<Timetable> table = cut_into_pieces(size, bytes_of(plan.outputs.at(0).route.precision), blocks);
  if (!table) return std::nullopt;
  Zeroing zeroing(engine, *table, blocks, plan.cells);
  zeroing.restrictions_ = std::move(restrictions);
  return zeroing;
}

Timetable Zeroing::next(void* vector) {
  if (counters_.get() == nullptr) prepare();
  table_.vector = vector;
  table_.launch++;
  return table_;
}

void Zeroing::prepare() {
  runtime::Device& device = engine_->device();
  if (table_.pieces > few_pieces) {
    Timetable shorter = table_;
    const std::vector<std::int32_t> order = shorten_lead(shorter, find_first_use());
    order_ = runtime::Buffer(device, std::span(order).size_bytes());
    device.copy(order_.get(), order.data(), std::span(order).size_bytes(), runtime::Copy::to_device);
    table_ = shorter;
    table_.order = static_cast<const int*>(order_.get());
  }
  const std::size_t bytes = sizeof(int) * Timetable::stage_ints * table_.stages;
  counters_ = runtime::Buffer(device, bytes);
  device.zero(counters_.get(), bytes);
  table_.counters = static_cast<int*>(counters_.get());
}

// The device does this, since the host would take as long over the offsets as hundreds of products gain.
std::vector<std::int32_t> Zeroing::find_first_use() const {
  runtime::Device& device = engine_->device();
  runtime::Kernel& survey = engine_->kernels().get({"#include <sinter/kernel/gpu/first_use.hpp>\n"});
  std::vector<std::int32_t> first_use(table_.pieces);
  const std::size_t bytes = std::span(first_use).size_bytes();
  const runtime::Buffer blocks_left(device, bytes);
  device.zero(blocks_left.get(), bytes);
  for (const auto& restriction : restrictions_) {
    const spec::Restriction::Window window =
        restriction->window.value_or(spec::Restriction::Window{restriction, restriction->size});
    // The launch keeps these on the device.
    const auto offsets = engine_->constant(window.whole, std::as_bytes(std::span(window.whole->offsets)));
    constexpr int threads = 256;
    struct Arguments {
      std::int64_t block_threads, count, end, shift, components, component_stride, piece_size, offsets_a_block, blocks;
      const void *offsets, *blocks_left;
    };
    const Arguments arguments{threads,
                              restriction->cells * restriction->nodes,
                              window.end,
                              window.shift,
                              restriction->components,
                              restriction->component_stride,
                              table_.piece_size,
                              std::int64_t{block_cells_} * restriction->nodes,
                              blocks_,
                              offsets.get(),
                              blocks_left.get()};
    survey.launch({divide_up(arguments.count, threads), threads},
                  std::bit_cast<std::array<std::uint64_t, sizeof arguments / 8>>(arguments));
  }
  device.copy(first_use.data(), blocks_left.get(), bytes, runtime::Copy::to_host);
  for (std::int32_t& block : first_use) block = static_cast<std::int32_t>(blocks_ - block);
  return first_use;
}

}  // namespace sinter
