// A kernel that zeroes its own result, a little ahead of the blocks that add into it. That spares a launch, and the
// writes overlap the other work.
//
// A block only ever waits for blocks with lower numbers, so the device must start them in order.
#pragma once

#include <sinter/kernel/timetable.hpp>

namespace sinter::kernel {

/// The integers from `slot` on are a Timetable. With `alone`, no barrier comes before the scatter.
template <class Entry, int slot, int threads, bool alone>
struct Zeroing {
  /// Does the block's work if that is a piece, and says whether it was. A block that went on to cells after these
  /// loops would take more registers, since the compiler could no longer tell that its threads keep in step.
  SINTER_POINT static bool take_piece(const auto& arguments) {
    const Timetable& table = timetable(arguments);
    const int own = turn(table);
    if (own >= 0 && !table.is_piece(own)) return false;
    const int rank = table.lead + (own < 0 ? own : own >> table.log2_period);
    if (rank < table.pieces) zero(table, rank);
    return true;
  }
  /// Its number among the blocks that have cells.
  SINTER_POINT static long long block(const auto& arguments, long long in_grid) {
    const Timetable& table = timetable(arguments);
    const unsigned own = static_cast<unsigned>(in_grid) - table.lead;
    return own - (own >> table.log2_period);
  }

  /// Waits until all that the block adds into is zero. Atomic additions are done in the second cache, and not before
  /// this loop ends. So they need no fence, which would empty the first cache.
  SINTER_POINT static void wait(const auto& arguments) {
    const Timetable& table = timetable(arguments);
    // The last thread is the likeliest to have had no line.
    if (table.stages == 0 || (!alone && target::thread() != threads - 1)) return;
    const int last = table.stage_before(turn(table));
    wait_for(table, last < table.stages ? last : table.stages - 1);
  }

 private:
  SINTER_POINT static const Timetable& timetable(const auto& arguments) {
    return *reinterpret_cast<const Timetable*>(&arguments.integer[slot]);
  }
  SINTER_POINT static int turn(const Timetable& table) { return static_cast<int>(target::block()) - table.lead; }
  SINTER_POINT static void wait_for(const Timetable& table, int stage) {
    while (target::watch(table.flag(stage)) != table.launch) {
    }
  }

  SINTER_POINT static void zero(const Timetable& table, int rank) {
    const long long first = 1LL * table.piece_size * (table.order == nullptr ? rank : target::read(table.order + rank));
    const int count = table.size - first < table.piece_size ? static_cast<int>(table.size - first) : table.piece_size;
    Entry* entries = static_cast<Entry*>(table.vector) + first;
    for (int i = target::thread(); i < count; i += threads) entries[i] = 0;
    target::sync();
    if (target::thread() > 0) return;
    const int stage = table.stage_of(rank);
    int* done = table.flag(stage) + Timetable::stage_ints / 2;
    if (target::announce(done) + 1 < table.pieces_of(stage)) return;
    // The stage's last piece leaves its count ready for the next launch, and tells of it after the stages before it.
    *done = 0;
    if (stage > 0) wait_for(table, stage - 1);
    target::announce(table.flag(stage));
  }
};

}  // namespace sinter::kernel
