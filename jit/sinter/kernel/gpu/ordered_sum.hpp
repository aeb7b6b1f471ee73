// Adds the cells' results into a vector in a fixed order. A thread takes one offset of the restriction.
#pragma once

struct Arguments {
  long long block_threads, offsets, components, scale, component_stride;
  /// The entries [start[i], start[i + 1]) of `source` are the places, cell * nodes + node, that have `offset[i]`.
  const int *offset, *start, *source;
  /// [component][cell][node]
  const double* staged;
  long long staged_stride;
  double* out;
};

SINTER_KERNEL(256, 1) {
  using sinter::target::read;
  const long long i = sinter::target::block() * arguments.block_threads + sinter::target::thread();
  if (i >= arguments.offsets) return;
  const int first = read(arguments.start + i), end = read(arguments.start + i + 1);
  double* out = arguments.out + read(arguments.offset + i) * arguments.scale;
  for (long long c = 0; c < arguments.components; c++) {
    double sum = 0;
    for (int j = first; j < end; j++)
      sum += read(arguments.staged + c * arguments.staged_stride + read(arguments.source + j));
    sinter::target::add(out + c * arguments.component_stride, sum);
  }
}
