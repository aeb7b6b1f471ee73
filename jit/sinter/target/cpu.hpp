#pragma once

#include <sinter/target/host.hpp>

#ifdef __clang__
#define SINTER_UNROLL _Pragma("unroll")
#else
#define SINTER_UNROLL _Pragma("GCC unroll 128")
#endif

#if defined(SINTER_QUICK) && !defined(__clang__)
// Optimising one long function is most of GCC's work. So a kernel that runs briefly stays many functions, at -O1, and
// only the physics and the unrolled loops are inlined. Those are templates here, since -O1 unrolls a loop too late to
// keep its arrays in registers.
#define SINTER_FLATTEN __attribute__((flatten))
#define SINTER_FOR(i, n, statement) \
  ::sinter::target::call_with([&](int i) { statement; }, ::sinter::target::Range<__integer_pack(n)...>())
#define SINTER_KERNEL(threads, blocks) \
  extern "C" __attribute__((visibility("default"))) void sinter_kernel(const Arguments& __restrict arguments)

namespace sinter::target {
template <int... i>
struct Range {};
template <class F, int... i>
SINTER_FLATTEN inline void call_with(const F& f, Range<i...> /*range*/) {
  (f(i), ...);
}
}  // namespace sinter::target
#else
#define SINTER_KERNEL(threads, blocks) \
  extern "C" __attribute__((visibility("default"), flatten)) void sinter_kernel(const Arguments& __restrict arguments)
#endif

namespace sinter::target {

SINTER_POINT void add(double* address, double value) { *address += value; }
SINTER_POINT void add(float* address, float value) { *address += value; }
SINTER_POINT int increment(int* address) { return (*address)++; }

}  // namespace sinter::target
