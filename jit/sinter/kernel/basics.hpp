#pragma once

#include <sinter/kernel/scalar.hpp>
#include <sinter/point/tensor.hpp>

namespace sinter::kernel {

/// The generated source defines these: its table that all threads read alike, and its other one.
SINTER_POINT Scalar uniform_entry(int i);
SINTER_POINT Scalar varying_entry(int i);

template <int first>
struct Uniform {
  SINTER_POINT static Scalar at(int i) { return uniform_entry(first + i); }
};
template <int first>
struct Varying {
  SINTER_POINT static Scalar at(int i) { return varying_entry(first + i); }
};

/// Numbers that fold into the code, so index it in unrolled loops only.
template <int... values>
struct List {
  static constexpr int size = sizeof...(values);
  SINTER_POINT static constexpr int at(int i) {
    int found = 0, position = 0;
    ((found = position++ == i ? values : found), ...);
    return found;
  }
};

/// All that varies from launch to launch, in words of 8 bytes. Pointer 0 is the runs of an operator at points.
/// The items from integer 0, which starts a block, up to `items` are worked on.
template <int pointers, int integers, int numbers, class Physics = double>
struct Parameters {
  long long items;
  void* pointer[pointers];
  long long integer[integers];
  double number[numbers];
  Physics physics;
};

SINTER_POINT constexpr int to_the(int base, int exponent) {
  int result = 1;
  for (int i = 0; i < exponent; i++) result *= base;
  return result;
}
template <class... More>
SINTER_POINT constexpr int largest(int first, More... more) {
  ((first = more > first ? more : first), ...);
  return first;
}

template <int n, bool unrolled = true, class F>
SINTER_POINT void repeat(const F& body) {
  if constexpr (unrolled) {
    SINTER_FOR(i, n, body(i));
  } else {
    SINTER_ROLLED
    for (int i = 0; i < n; i++) body(i);
  }
}

/// `from[i]` for an i that is not a constant, which would move the array out of the registers.
template <int n, class T>
SINTER_POINT T pick(const T* from, int i) {
  T found = from[0];
  repeat<n>([&](int j) { found = j == i ? from[j] : found; });
  return found;
}

}  // namespace sinter::kernel
