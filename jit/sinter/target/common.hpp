// A target's header comes first in every kernel. It defines what <sinter/point/config.hpp> would, and
//   SINTER_TABLE, SINTER_LARGE_TABLE   the qualifiers of a table that all threads read alike, and of any other
//   SINTER_KERNEL(threads, blocks)     the head of the kernel, whose parameter is `arguments`
//   sinter::target                     read, add and reciprocal; on a GPU also thread, block, shared, sync and prefetch
// `target::increment` adds one to an int, atomically as `add` does, and returns what it was.
#pragma once

#define SINTER_JIT 1
#define CEED_RUNNING_JIT_PASS 1
