// The threads of a GPU's block.
#pragma once

#include "codegen/plan.hpp"

namespace sinter::codegen {

/// A block has no more threads than this, unless one cell has up to twice as many jobs.
inline constexpr int most_team_threads = 256;

constexpr int round_up(int n, int step) { return (n + step - 1) / step * step; }

/// Whether shared memory, and not the registers, limits the threads that a processor holds.
constexpr bool is_memory_scarce(const Limits& limits) {
  return limits.processor_shared_bytes <= cdna_limits.processor_shared_bytes;
}

/// Whether the kernel works out the map of straight tensor cells, which makes arithmetic its bound.
bool recomputes_geometry(const KernelPlan& kernel);

/// What matrix instructions take for a cell: two for each component of the widest field that has a dense table.
int tile_threads(KernelPlan& kernel);

/// Fills whole warps, with blocks small enough that several share a processor and hide each other's barriers.
void size_team(KernelPlan& kernel, const Limits& limits, const Choices& choices);

}  // namespace sinter::codegen
