#pragma once

#include <sinter/target/emulated_thread.hpp>
#include <sinter/target/host.hpp>

#define SINTER_GPU 1
#define SINTER_EMULATOR 1
#define SINTER_UNROLL
// Tests spend their time compiling, and inlining would be most of it.
#undef SINTER_POINT
#define SINTER_POINT inline
#define SINTER_KERNEL(threads, blocks)                                                                               \
  void emulated_kernel(const Arguments& arguments);                                                                  \
  extern "C" __attribute__((visibility("default"))) void sinter_kernel(const Arguments& arguments,                   \
                                                                       const sinter::target::EmulatedThread* self) { \
    sinter::target::self = self;                                                                                     \
    emulated_kernel(arguments);                                                                                      \
  }                                                                                                                  \
  void emulated_kernel(const Arguments& arguments)

// GPU compilers know these without a header.
extern "C" {
double acos(double), asin(double), atan(double), atan2(double, double), cbrt(double), ceil(double),
    copysign(double, double), cos(double), cosh(double), erf(double), exp(double), expm1(double), fabs(double),
    floor(double), fmax(double, double), fmin(double, double), fmod(double, double), hypot(double, double), log(double),
    log10(double), log1p(double), pow(double, double), round(double), sin(double), sinh(double), sqrt(double),
    tan(double), tanh(double);
}
using size_t = decltype(sizeof(0));

namespace sinter::target {

static thread_local const EmulatedThread* self = nullptr;

inline int thread() { return self->rank; }
inline long long block() { return self->block; }
inline double* shared() { return self->shared; }
inline void sync() { self->wait(self->barrier); }
template <class T>
void add(T* address, decltype(+*address) value) {
  T seen = 0, sum = value;
  while (!__atomic_compare_exchange(address, &seen, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) sum = seen + value;
}
inline int increment(int* address) { return __atomic_fetch_add(address, 1, __ATOMIC_RELAXED); }

inline void prefetch(const void* /*address*/) {}

// See cuda.hpp for the rest.
inline unsigned watch(const int* address) {
  // The thread that this one waits for may have no core.
  self->yield();
  return __atomic_load_n(address, __ATOMIC_ACQUIRE);
}
inline int announce(int* count) { return __atomic_fetch_add(count, 1, __ATOMIC_ACQ_REL); }
inline void raise(int* address, int least) {
  int seen = 0;
  while (seen < least &&
         !__atomic_compare_exchange_n(address, &seen, least, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

inline void multiply_tiles(const double (&a)[2], double b, double (&sum)[2][2]) {
  const int lane = self->rank % 32, i = lane / 4, j = lane % 4;
  self->lanes[lane][0] = a[0];
  self->lanes[lane][1] = a[1];
  self->lanes[lane][2] = b;
  self->wait(self->warp_barrier);
  for (int half = 0; half < 2; half++) {
    for (int column = 0; column < 2; column++) {
      for (int k = 0; k < 4; k++)
        sum[half][column] += self->lanes[4 * i + k][half] * self->lanes[4 * (2 * j + column) + k][2];
    }
  }
  self->wait(self->warp_barrier);
}

}  // namespace sinter::target
