#pragma once

#ifdef __CUDACC_RTC__
// HIP's NVIDIA platform compiles with NVRTC.
#include <sinter/target/cuda.hpp>
#else

#define SINTER_AMD 1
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
/// From the constant address space, so that the compiler may reuse it across atomic additions.
SINTER_POINT int read(const int* address) { return *(const __attribute__((address_space(4))) int*)address; }
/// Makes the compiler have a number in a register by here.
SINTER_POINT void require(int number) { asm volatile("" ::"v"(number)); }

/// As in cuda.hpp. The guess has 23 bits, and the step triples them.
SINTER_POINT double reciprocal(double x) {
  const double guess = __builtin_amdgcn_rcp(x), error = __builtin_fma(-x, guess, 1.0);
  return __builtin_fma(guess, __builtin_fma(error, error, error), guess);
}
SINTER_POINT float reciprocal(float x) { return __builtin_amdgcn_rcpf(x); }

}  // namespace sinter::target

#endif
