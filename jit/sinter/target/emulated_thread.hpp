#pragma once

namespace sinter::target {

/// What the emulator hands to each thread of a kernel.
struct EmulatedThread {
  int rank;
  long long block;
  double* shared;
  void (*wait)(void* barrier);
  /// Of its block, and of its warp.
  void *barrier, *warp_barrier;
  /// Three numbers for each lane of its warp.
  double (*lanes)[3];
  void (*yield)();
};

}  // namespace sinter::target
