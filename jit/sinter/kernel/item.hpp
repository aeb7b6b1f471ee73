// The unit of work, and what a schedule provides.
//
// Algorithms are written against a *block*, which works on a few items at once:
//   block.each<n>(f)   calls f(cell, i) for each of its cells and each i < n, in any order or in parallel
//   block.each_line(f) the same for the lines of quadrature points
//   block.sync()       orders one `each` before the next
//   block.longest()    the most points that one of its items has
// A *cell* has the `arguments`, its `work` memory, and `load` and `store`. Its Number is one item's on a GPU, and holds
// an item in each SIMD lane on a CPU.
#pragma once

#include <sinter/kernel/basics.hpp>

namespace sinter::kernel {

/// A cell, or a run of points in a cell.
struct Item {
  long long cell;
  int first, count;
};

template <bool at_points, class Arguments>
SINTER_POINT Item item_at([[maybe_unused]] const Arguments& arguments, long long index) {
  if constexpr (at_points) {
    const int* run = static_cast<const int*>(arguments.pointer[0]) + 3 * index;
    return {target::read(run), target::read(run + 1), target::read(run + 2)};
  } else {
    return {index, 0, 0};
  }
}

/// Stands for gpu/zeroing.hpp in a kernel whose caller zeroes the result.
struct NoZeroing {
  SINTER_POINT static long long block(const auto& /*arguments*/, long long in_grid) { return in_grid; }
  SINTER_POINT static void wait(const auto& /*arguments*/) {}
};

/// Some of the equal parts of a whole.
struct Parts {
  int first, end, total;
};

/// `share` adds, where other threads of the host may be adding too. On a GPU, `add` always allows for that.
enum class Write { add, set, share };

template <Write how, class Entry>
SINTER_POINT void write(Entry* address, NotDeduced<Entry> value) {
  if constexpr (how == Write::add) {
    target::add(address, value);
  } else if constexpr (how == Write::set) {
    *address = value;
  } else {
#ifndef SINTER_GPU
    Entry seen = 0, sum = 0;
    __atomic_load(address, &seen, __ATOMIC_RELAXED);
    do {
      sum = seen + value;
    } while (!__atomic_compare_exchange(address, &seen, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
#endif
  }
}

}  // namespace sinter::kernel
