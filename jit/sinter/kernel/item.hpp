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

enum class Write { add, set };

template <Write how>
SINTER_POINT void write(double* address, double value) {
  if constexpr (how == Write::add) {
    target::add(address, value);
  } else {
    *address = value;
  }
}

}  // namespace sinter::kernel
