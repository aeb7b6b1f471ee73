// A thread takes one of a spec::Sums.
#pragma once

struct Arguments {
  long long block_threads, sums, log2_width, components, scale, component_stride;
  const int *starts, *targets, *sources;
  /// [term][component]
  const double* terms;
  double* out;
};

SINTER_KERNEL(256, 1) {
  using sinter::target::read;
  const long long i = sinter::target::block() * arguments.block_threads + sinter::target::thread();
  if (i >= arguments.sums) return;
  const int width = 1 << arguments.log2_width;
  const int* start = arguments.starts + (i >> arguments.log2_width);
  const long long first = read(start) + (i & (width - 1)), end = read(start + 1);
  double* out = arguments.out + (arguments.targets != nullptr ? read(arguments.targets + i) : i) * arguments.scale;
  for (long long c = 0; c < arguments.components; c++) {
    const auto term = [&](long long j) {
      if (j >= end) return 0.0;
      const long long source = arguments.sources != nullptr ? read(arguments.sources + j) : j;
      return read(arguments.terms + source * arguments.components + c);
    };
    double sum = 0;
    // Four loads are in flight together.
    SINTER_ROLLED
    for (long long j = first; j < end; j += 4 * width)
      sum += (term(j) + term(j + width)) + (term(j + 2 * width) + term(j + 3 * width));
    sinter::target::add(out + c * arguments.component_stride, sum);
  }
}
