// Runs a `Job` of <sinter/kernel/smoothing.hpp>, which the source has named.
#pragma once

struct Arguments {
  Job job;
  long long block_threads, threads;
  /// As [block][sum], if the job has sums.
  double* totals;
};

template <class Sums>
SINTER_POINT void add_up(const Sums& own, const Arguments& arguments) {
  using namespace sinter::target;
  constexpr int count = sizeof(Sums) / sizeof(double);
  for (int k = 0; k < count; k++) shared()[thread() * count + k] = own[k];
  sync();
  if (thread() >= count) return;
  double total = 0;
  for (int other = 0; other < arguments.block_threads; other++) total += shared()[other * count + thread()];
  arguments.totals[block() * count + thread()] = total;
}

SINTER_KERNEL(256, 1) {
  const long long first = sinter::target::block() * arguments.block_threads + sinter::target::thread();
  const auto run = [&](const auto& job) {
    if constexpr (sinter::is_same<decltype(job.run(0, 1)), void>) {
      job.run(first, arguments.threads);
    } else {
      add_up(job.run(first, arguments.threads), arguments);
    }
  };
  run(arguments.job);
}
