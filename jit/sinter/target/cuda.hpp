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

}  // namespace sinter::target
