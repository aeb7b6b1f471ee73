#pragma once

#include <sinter/target/host.hpp>

#ifdef __clang__
#define SINTER_UNROLL _Pragma("unroll")
#else
#define SINTER_UNROLL _Pragma("GCC unroll 128")
#endif
#define SINTER_KERNEL(threads, blocks) \
  extern "C" __attribute__((visibility("default"), flatten)) void sinter_kernel(const Arguments& __restrict arguments)

namespace sinter::target {

SINTER_POINT void add(double* address, double value) { *address += value; }
SINTER_POINT void add(float* address, float value) { *address += value; }
SINTER_POINT int increment(int* address) { return (*address)++; }

}  // namespace sinter::target
