// Older HIP headers for NVIDIA wrap parts of CUDA that release 13 removed. Sinter uses none of those, so
// they only have to compile.
#pragma once

#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime_api.h>
#include <hip/hip_version.h>

#if CUDA_VERSION >= 13000 && HIP_VERSION < 70100000
struct SinterCudaDeviceProp : cudaDeviceProp {
  int clockRate = 0, memoryClockRate = 0, computeMode = 0, kernelExecTimeoutEnabled = 0,
      cooperativeMultiDeviceLaunch = 0;
};
#define cudaDeviceProp SinterCudaDeviceProp
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrCooperativeLaunch
#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaMemPrefetchAsync(...) cudaErrorNotSupported
#define cudaBindTexture(...) cudaErrorNotSupported
#define cudaBindTexture2D(...) cudaErrorNotSupported
#define cudaGetTextureAlignmentOffset(...) cudaErrorNotSupported
#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
#endif
