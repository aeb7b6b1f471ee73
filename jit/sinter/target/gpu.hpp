// What CUDA and HIP share.
#pragma once

#include <sinter/target/common.hpp>

#define SINTER_GPU 1
#define SINTER_UNROLL _Pragma("unroll")
#define SINTER_ROLLED _Pragma("unroll 1")
#define SINTER_LIBM(name) ::name

extern __shared__ double sinter_shared[];

namespace sinter::target {

SINTER_POINT int thread() { return static_cast<int>(threadIdx.x); }
SINTER_POINT long long block() { return blockIdx.x; }
SINTER_POINT double* shared() { return sinter_shared; }
SINTER_POINT void sync() { __syncthreads(); }
SINTER_POINT void add(double* address, double value) { atomicAdd(address, value); }
SINTER_POINT void add(float* address, float value) { atomicAdd(address, value); }
SINTER_POINT int increment(int* address) { return atomicAdd(address, 1); }

}  // namespace sinter::target
