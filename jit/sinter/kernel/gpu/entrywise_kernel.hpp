#pragma once

#include <sinter/kernel/entrywise.hpp>

struct Arguments {
  sinter::kernel::Entrywise job;
  long long block_threads, threads;
};

/// A reduction leaves each thread's total in y.
SINTER_KERNEL(256, 1) {
  const long long rank = sinter::target::block() * arguments.block_threads + sinter::target::thread();
  const double total = arguments.job.run(rank, arguments.threads);
  if (arguments.job.reduces()) arguments.job.y[rank] = total;
}
