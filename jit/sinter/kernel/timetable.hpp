// When a kernel zeroes each piece of its result; see gpu/zeroing.hpp. The host uses this too.
#pragma once

#include <sinter/point/config.hpp>

namespace sinter::kernel {

/// The vector is cut into *pieces*, which are ranked by the first block that adds into them, and each has a block of
/// its own. The first `lead` pieces are stage 0, and come first in the grid. A *turn* counts the blocks after those.
/// The last turn of each period has the next piece, and the others have cells.
struct Timetable {
  /// A stage has two counters, in different lines of the cache: the launches that have finished it and all stages
  /// before it, and the pieces of it that this launch has zeroed.
  static constexpr int stage_ints = 64;

  void* vector = nullptr;
  long long size = 0;
  /// The piece that has each rank; null if they come in order.
  const int* order = nullptr;
  int* counters = nullptr;
  int piece_size = 0, pieces = 0, lead = 0;
  int log2_period = 31, log2_stage_pieces = 0;
  /// The turns that a stage is given to finish.
  int margin = 0;
  /// 0 in a launch that adds to what the vector has.
  int stages = 0;
  /// Counts those that zero, from 1. It may wrap around.
  unsigned launch = 0;

  [[nodiscard]] SINTER_POINT int* flag(int stage) const { return counters + stage * stage_ints; }
  [[nodiscard]] SINTER_POINT bool is_piece(unsigned turn) const { return (~turn << (32 - log2_period)) == 0; }
  /// Of a block with cells, by its number among those.
  [[nodiscard]] SINTER_POINT long long turn_of(long long block) const {
    return block + block / ((1LL << log2_period) - 1);
  }
  [[nodiscard]] SINTER_POINT int stage_of(int rank) const {
    return rank < lead ? 0 : 1 + ((rank - lead) >> log2_stage_pieces);
  }
  [[nodiscard]] SINTER_POINT int pieces_of(int stage) const {
    const int most = 1 << log2_stage_pieces, left = pieces - lead - (stage - 1) * most;
    return stage == 0 ? lead : left < most ? left : most;
  }
  /// The last stage that a turn may wait for. Only earlier turns zero that one.
  [[nodiscard]] SINTER_POINT int stage_before(int turn) const {
    return turn < margin ? 0 : (turn - margin) >> log2_period >> log2_stage_pieces;
  }
};

}  // namespace sinter::kernel
