#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace sinter {

/// Makes this thread take numbers that underflow for zeros, while it lives. On x86, they are a hundred times as slow as
/// others, and floats come to them soon.
class FlushToZero {
#ifdef __SSE__
 public:
  FlushToZero() { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON); }
  FlushToZero(const FlushToZero&) = delete;
  FlushToZero& operator=(const FlushToZero&) = delete;
  ~FlushToZero() { _MM_SET_FLUSH_ZERO_MODE(before_); }

 private:
  unsigned before_ = _MM_GET_FLUSH_ZERO_MODE();
#endif
};

}  // namespace sinter
