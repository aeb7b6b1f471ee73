#pragma once

// In a kernel, the target's header has defined these already.
#ifndef SINTER_POINT
/// Marks a function that kernels call.
#define SINTER_POINT inline
#define SINTER_UNROLL
#define SINTER_ROLLED
#define SINTER_LIBM(name) __builtin_##name
#endif

namespace sinter {

// Kernels see no standard header.
template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <bool first, class A, class B>
struct Choose {
  using Type = A;
};
template <class A, class B>
struct Choose<false, A, B> {
  using Type = B;
};
template <bool first, class A, class B>
using Either = typename Choose<first, A, B>::Type;

/// Keeps an argument out of deduction, so that a double converts to it.
template <class T>
using NotDeduced = typename Choose<true, T, T>::Type;

}  // namespace sinter
