// Finds the first block of another kernel that adds into each piece of a vector. A thread takes one offset.
#pragma once

struct Arguments {
  long long block_threads, count, end, shift, components, component_stride, piece_size;
  /// Of that other kernel.
  long long offsets_a_block, blocks;
  const int* offsets;
  /// For each piece, the blocks from its first to the grid's end. It starts as 0.
  int* blocks_left;
};

SINTER_KERNEL(256, 1) {
  const long long i = sinter::target::block() * arguments.block_threads + sinter::target::thread();
  const int offset = i < arguments.count ? sinter::target::read(arguments.offsets + i) : -1;
  if (offset < 0 || offset >= arguments.end) return;
  const int left = static_cast<int>(arguments.blocks - i / arguments.offsets_a_block);
  for (long long c = 0; c < arguments.components; c++) {
    int* most =
        arguments.blocks_left + (offset + arguments.shift + c * arguments.component_stride) / arguments.piece_size;
    if (static_cast<int>(sinter::target::watch(most)) < left) sinter::target::raise(most, left);
  }
}
