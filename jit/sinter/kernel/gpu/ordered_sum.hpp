// A thread takes one of a spec::Sums.
#pragma once

struct Arguments {
  long long block_threads, sums, components, scale, component_stride;
  const int *starts, *targets, *sources;
  /// [term][component]
  const double* terms;
  double* out;
};

SINTER_KERNEL(256, 1) {
  using sinter::target::read;
  const long long i = sinter::target::block() * arguments.block_threads + sinter::target::thread();
  if (i >= arguments.sums) return;
  const int first = read(arguments.starts + i), end = read(arguments.starts + i + 1);
  double* out = arguments.out + (arguments.targets != nullptr ? read(arguments.targets + i) : i) * arguments.scale;
  for (long long c = 0; c < arguments.components; c++) {
    double sum = 0;
    SINTER_ROLLED
    for (int j = first; j < end; j++) {
      const long long term = arguments.sources != nullptr ? read(arguments.sources + j) : j;
      sum += read(arguments.terms + term * arguments.components + c);
    }
    sinter::target::add(out + c * arguments.component_stride, sum);
  }
}
