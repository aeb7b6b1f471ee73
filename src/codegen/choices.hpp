#pragma once

#include <optional>
#include <string_view>

namespace sinter::codegen {

/// Decisions to take out of the plan's hands, for tests and tuning. One that cannot apply is ignored.
struct Choices {
  /// Keep a weak form's geometric factors, or its coefficients, in memory rather than compute them in each apply.
  std::optional<bool> store_geometry, store_coefficients;
  /// Interpolate to the points and differentiate there, rather than carry the derivatives through each direction.
  std::optional<bool> collocate;
  /// On a GPU: give each cell one thread, rather than a thread for each of its lines.
  std::optional<bool> thread_a_cell;
  /// See KernelPlan.
  std::optional<bool> interleave, roll, tiles, private_sums, exchange, zero, relay;
  /// On a GPU; see FieldPlan.
  std::optional<bool> by_entry, overlap;
  /// On a CPU; see FieldPlan::staged.
  std::optional<bool> stage;
  std::optional<int> cells_a_block, blocks_a_processor;
};

/// Takes more choices from text such as "collocate=1,cells_a_block=4".
Choices parse_choices(std::string_view text, Choices choices = {});

}  // namespace sinter::codegen
