#pragma once

#define SINTER_POINT __device__ __forceinline__
// Not const: from the constant bank an entry is an operand, whereas a literal takes two instructions to build.
#define SINTER_TABLE __constant__
#define SINTER_LARGE_TABLE __device__ const
#define SINTER_KERNEL(threads, blocks)             \
  extern "C" __global__ __launch_bounds__(threads, \
                                          blocks) void sinter_kernel(const __grid_constant__ Arguments arguments)

#include <sinter/target/gpu.hpp>

namespace sinter::target {

template <class T>
SINTER_POINT T read(const T* address) {
  return __ldg(address);
}

/// To an ulp, without the branch that division takes for subnormal numbers.
SINTER_POINT double reciprocal(double x) {
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
}
SINTER_POINT float reciprocal(float x) {
  float y = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
  return y;
}

SINTER_POINT void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

/// Reads what other blocks may be changing.
SINTER_POINT unsigned watch(const int* address) {
  unsigned value = 0;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(address) : "memory");
  return value;
}
/// As `increment`, but whoever sees the new count also sees what this block wrote before its last barrier, and what
/// those wrote who counted earlier. A separate fence would make NVRTC wait for the result of every atomic addition.
SINTER_POINT int announce(int* count) {
  int before = 0;
  asm volatile("atom.acq_rel.gpu.global.add.s32 %0, [%1], 1;" : "=r"(before) : "l"(count) : "memory");
  return before;
}
/// Makes an int at least so large, atomically.
SINTER_POINT void raise(int* address, int least) { atomicMax(address, least); }

/// All lanes of a warp add the product of a 16 x 4 and a 4 x 8 matrix to a 16 x 8 one. Lane 4 i + j has the entries
/// [i][j] and [i + 8][j] of the first, [j][i] of the second, and the columns 2 j and 2 j + 1 of those rows of the sum.
SINTER_POINT void multiply_tiles(const double (&a)[2], double b, double (&sum)[2][2]) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
               : "+d"(sum[0][0]), "+d"(sum[0][1]), "+d"(sum[1][0]), "+d"(sum[1][1])
               : "d"(a[0]), "d"(a[1]), "d"(b));
#elif __CUDA_ARCH__ >= 800
  SINTER_UNROLL
  for (int half = 0; half < 2; half++) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(sum[half][0]), "+d"(sum[half][1])
                 : "d"(a[half]), "d"(b));
  }
#endif
}

}  // namespace sinter::target
