// The kernel of a `Job`, which the generated source names first.
#pragma once

#include <sinter/particles/data.hpp>

struct Arguments {
  sinter::particles::Range range;
  Job job;
};

SINTER_KERNEL(sinter::particles::Range::block_threads, 1) {
  const sinter::particles::Range& range = arguments.range;
#ifdef SINTER_GPU
  const long long rank = sinter::target::block() * range.threads_a_block + sinter::target::thread();
#else
  const long long rank = 0;
#endif
  double total = 0;
  SINTER_ROLLED
  for (long long i = rank; i < range.count; i += range.threads) total += arguments.job(i);
  if (range.sums != nullptr) sinter::target::add(range.sums + rank % range.sum_count, total);
}
