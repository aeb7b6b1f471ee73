// Threads that have a cell each exchange their results through shared memory before the scatter. Neighbouring threads
// then add to neighbouring entries, which the cache takes in one step.
#pragma once

#include <sinter/kernel/access.hpp>

namespace sinter::kernel {

/// Stands for the output `Plain`, which must store each entry just once.
template <class Plain, int nodes, int components>
struct Exchanged {
  SINTER_POINT static void store(const auto& /*cell*/, int c, int n, ThreadNumber value) {
    entry(target::thread(), n * components + c) = value;
  }
  template <int parts>
  SINTER_POINT static void fetch_part(const auto& /*block*/, int /*part*/) {}

  SINTER_POINT static void scatter(const auto& block) {
    target::sync();
    block.template each_of_block<nodes * components>([](const auto& cell, unsigned thread, unsigned i) {
      Plain::store(cell, i % components, i / components, entry(thread, i));
    });
  }

 private:
  SINTER_POINT static ThreadNumber& entry(unsigned thread, unsigned i) {
    return reinterpret_cast<ThreadNumber*>(target::shared())[thread * (nodes * components | 1) + i];
  }
};

}  // namespace sinter::kernel
