// The host's side of a kernel that zeroes its own result; see jit/sinter/kernel/gpu/zeroing.hpp.
#pragma once

#include <memory>
#include <optional>
#include <sinter/kernel/timetable.hpp>
#include <vector>

#include "codegen/plan.hpp"
#include "operator/engine.hpp"

namespace sinter {

/// For a vector of `size` entries of so many bytes, and a grid of so many blocks: all that does not depend on which
/// block adds where. The pieces are all in the lead. None if the blocks are too few for such a vector.
std::optional<kernel::Timetable> cut_into_pieces(std::int64_t size, int entry_bytes, std::int64_t blocks);

/// Shortens the lead as far as it can, given the first block that adds into each piece. Returns the order of the
/// pieces.
std::vector<std::int32_t> shorten_lead(kernel::Timetable& table, const std::vector<std::int32_t>& first_use);

class Zeroing {
 public:
  /// None if that kernel had better get its zeros from the caller.
  static std::optional<Zeroing> of(Engine& engine, const codegen::KernelPlan& plan, std::int64_t blocks);

  /// The timetable of the next launch, which must be made.
  kernel::Timetable next(void* vector);

 private:
  Zeroing(Engine& engine, const kernel::Timetable& table, std::int64_t blocks, int block_cells)
      : engine_(&engine), table_(table), blocks_(blocks), block_cells_(block_cells) {}

  void prepare();
  [[nodiscard]] std::vector<std::int32_t> find_first_use() const;

  Engine* engine_;
  kernel::Timetable table_;
  std::int64_t blocks_;
  int block_cells_;
  std::vector<std::shared_ptr<const spec::Restriction>> restrictions_;
  runtime::Buffer order_, counters_;
};

}  // namespace sinter
