// What the CPU and the emulator share.
#pragma once

#include <sinter/target/common.hpp>

#ifdef __clang__
#define SINTER_POINT __attribute__((always_inline)) inline
#else
// A CPU kernel's `flatten` inlines all. GCC would not carry it through always_inline functions to their lambdas.
#define SINTER_POINT inline
#endif
#define SINTER_ROLLED _Pragma("GCC unroll 1")
#define SINTER_LIBM(name) __builtin_##name
#define SINTER_TABLE constexpr
#define SINTER_LARGE_TABLE constexpr

namespace sinter::target {

template <class T>
SINTER_POINT T read(const T* address) {
  return *address;
}
template <class T>
SINTER_POINT T reciprocal(const T& x) {
  return 1.0 / x;
}

}  // namespace sinter::target
