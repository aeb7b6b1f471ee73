#pragma once

namespace sinter::target {

/// What the emulator hands to each thread of a kernel.
struct EmulatedThread {
  int rank;
  long long block;
  double* shared;
  void (*wait)(void* barrier);
  void* barrier;
};

}  // namespace sinter::target
