#pragma once

#include <sinter/kernel/relaxation.hpp>

struct Arguments {
  sinter::kernel::Relaxation job;
  long long block_threads, threads;
};

SINTER_KERNEL(256, 1) {
  arguments.job.run(sinter::target::block() * arguments.block_threads + sinter::target::thread(), arguments.threads);
}
