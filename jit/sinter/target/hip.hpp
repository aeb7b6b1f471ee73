#pragma once

#ifdef __CUDACC_RTC__
// HIP's NVIDIA platform compiles with NVRTC.
#include <sinter/target/cuda.hpp>
#else

#define SINTER_POINT __attribute__((always_inline)) inline
// Literals can be built again where they are needed, whereas loaded entries would spill the scalar registers.
#define SINTER_TABLE __device__ constexpr
#define SINTER_LARGE_TABLE __device__ constexpr
// The second bound counts waves here, not blocks, so it is left out.
#define SINTER_KERNEL(threads, blocks)                                                          \
  extern "C" __global__ __attribute__((flatten)) __launch_bounds__(threads) void sinter_kernel( \
      const Arguments arguments)

// As NVRTC's -default-device does, so that users' helper functions need no mark.
#pragma clang force_cuda_host_device begin

#include <sinter/target/gpu.hpp>

namespace sinter::target {

/// AMD's cards have no instruction for this.
SINTER_POINT void prefetch(const void* /*address*/) {}

template <class T>
SINTER_POINT T read(const T* address) {
  return *address;
}
SINTER_POINT double reciprocal(double x) { return 1.0 / x; }
SINTER_POINT float reciprocal(float x) { return __builtin_amdgcn_rcpf(x); }

}  // namespace sinter::target

#endif
