// All the vector work of one step of Chebyshev's iteration, in one pass. The host uses it too.
#pragma once

#include <sinter/point/number.hpp>

namespace sinter::kernel {

/// next = x + momentum (x - next) + step scale^2 (b - product), where `next` holds the iterate before x.
struct Relaxation {
  long long count;
  double* next;
  /// The first two are null while x is zero.
  const double *x, *product, *b, *scale;
  double momentum, step;
  /// Otherwise the iterate before x counts as zero, and is not read.
  long long has_older;

  /// Works on every `stride`-th entry from `first`.
  SINTER_POINT void run(long long first, long long stride) const {
    for (long long i = first; i < count; i += stride) {
      const double weight = step * scale[i] * scale[i];
      next[i] = x == nullptr ? weight * b[i]
                             : x[i] + momentum * (x[i] - (has_older != 0 ? next[i] : 0)) + weight * (b[i] - product[i]);
    }
  }
};

}  // namespace sinter::kernel
