#pragma once

// In a kernel, the target's header has defined these already.
#ifndef SINTER_POINT
/// Marks a function that kernels call.
#define SINTER_POINT inline
#define SINTER_UNROLL
#define SINTER_ROLLED
#define SINTER_LIBM(name) __builtin_##name
#endif

// A target may have other ways than these; see target/cpu.hpp.
#ifndef SINTER_FOR
/// Runs the statement for each i below n, unrolled.
#define SINTER_FOR(i, n, statement) \
  SINTER_UNROLL                     \
  for (int i = 0; i < (n); i++) statement  // NOLINT(bugprone-macro-parentheses): i is a name
/// Marks a function whose callees must be inlined even where not all are.
#define SINTER_FLATTEN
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
