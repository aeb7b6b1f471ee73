#pragma once

#include <sinter/kernel/scalar.hpp>

namespace sinter::kernel {

template <int lanes>
struct Register;
#define SINTER_REGISTER(lanes)                                                     \
  template <>                                                                      \
  struct Register<lanes> {                                                         \
    using Scalars = Scalar __attribute__((vector_size(sizeof(Scalar) * (lanes)))); \
    using Integers = int __attribute__((vector_size(4 * (lanes))));                \
    using Bytes = signed char __attribute__((vector_size(lanes)));                 \
  };
SINTER_REGISTER(2)
SINTER_REGISTER(4)
SINTER_REGISTER(8)
SINTER_REGISTER(16)
#undef SINTER_REGISTER

/// A Scalar for each of several cells.
template <int lanes>
struct Simd : Arithmetic<Simd<lanes>> {
  using Scalars = typename Register<lanes>::Scalars;
  /// GCC keeps a `const` struct in memory if a call fills it, and then drops no work that went into it. It does not
  /// take one with a mutable member for constant.
  mutable Scalars lane;

  struct Mask {
    decltype(Scalars() < Scalars()) lane;
    SINTER_POINT friend Mask operator!(const Mask& a) { return {~a.lane}; }
    SINTER_POINT friend Mask operator&&(const Mask& a, const Mask& b) { return {a.lane & b.lane}; }
    SINTER_POINT friend Mask operator||(const Mask& a, const Mask& b) { return {a.lane | b.lane}; }
  };

  Simd() = default;
  SINTER_POINT Simd(double all) : lane(static_cast<Scalar>(all) - Scalars()) {}  // NOLINT(google-explicit-constructor)
  SINTER_POINT explicit Simd(const Scalars& each) : lane(each) {}

  /// The lanes `each(0)`, `each(1)` and so on.
  template <class F>
  SINTER_POINT static Simd from(const F& each) {
    const auto f = [&](int l) { return static_cast<Scalar>(each(l)); };
    if constexpr (lanes == 2) {
      return Simd(Scalars{f(0), f(1)});
    } else if constexpr (lanes == 4) {
      return Simd(Scalars{f(0), f(1), f(2), f(3)});
    } else if constexpr (lanes == 8) {
      return Simd(Scalars{f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)});
    } else {
      return Simd(Scalars{f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14),
                          f(15)});
    }
  }

  SINTER_POINT static Simd from_bytes(const signed char* first) {
    typename Register<lanes>::Bytes bytes;
    __builtin_memcpy(&bytes, first, sizeof bytes);
    return Simd(__builtin_convertvector(__builtin_convertvector(bytes, typename Register<lanes>::Integers), Scalars));
  }

  SINTER_POINT friend Simd operator-(const Simd& a) { return Simd(-a.lane); }
  SINTER_POINT friend Simd operator+(const Simd& a, const Simd& b) { return Simd(a.lane + b.lane); }
  SINTER_POINT friend Simd operator-(const Simd& a, const Simd& b) { return Simd(a.lane - b.lane); }
  SINTER_POINT friend Simd operator*(const Simd& a, const Simd& b) { return Simd(a.lane * b.lane); }
  SINTER_POINT friend Simd operator/(const Simd& a, const Simd& b) { return Simd(a.lane / b.lane); }
  SINTER_POINT friend Mask operator<(const Simd& a, const Simd& b) { return {a.lane < b.lane}; }
  SINTER_POINT friend Mask operator>(const Simd& a, const Simd& b) { return {a.lane > b.lane}; }
  SINTER_POINT friend Mask operator<=(const Simd& a, const Simd& b) { return {a.lane <= b.lane}; }
  SINTER_POINT friend Mask operator>=(const Simd& a, const Simd& b) { return {a.lane >= b.lane}; }
  SINTER_POINT friend Mask operator==(const Simd& a, const Simd& b) { return {a.lane == b.lane}; }
  SINTER_POINT friend Mask operator!=(const Simd& a, const Simd& b) { return {a.lane != b.lane}; }

  SINTER_POINT static Simd select(const Mask& mask, const Simd& a, const Simd& b) {
    return Simd(mask.lane ? a.lane : b.lane);
  }
  template <class F, class... More>
  SINTER_POINT static Simd map(const Simd& x, const More&... more) {
    using namespace function;
    if constexpr (is_same<F, abs_of> || is_same<F, floor_of> || is_same<F, ceil_of> || is_same<F, sqrt_of>) {
      return each_lane<F>(x, more...);
    } else {
      return Simd(from_library<F>(x.lane, more.lane...));
    }
  }

 private:
  /// The compiler drops or shares a call that is `const`. It would keep a loop of calls even if nothing read its
  /// results, as happens where a linearisation is stored.
  template <class F, class... Each>
  __attribute__((noinline, const)) static Scalars from_library(Each... each) {
    return each_lane<F>(Simd(each)...).lane;
  }
  template <class F, class... More>
  SINTER_POINT static Simd each_lane(const Simd& x, const More&... more) {
    Simd y;
#pragma omp simd
    for (int l = 0; l < lanes; l++) {
      reinterpret_cast<Scalar*>(&y)[l] =
          F::value(reinterpret_cast<const Scalar*>(&x)[l], reinterpret_cast<const Scalar*>(&more)[l]...);
    }
    return y;
  }
};

}  // namespace sinter::kernel
