// The threads of a block share a few cells, or each thread has a cell to itself.
#pragma once

#include <sinter/kernel/item.hpp>

namespace sinter::kernel {

template <class Arguments, bool one_thread>
struct Cell {
  static constexpr int lanes = 1;
  static constexpr bool alone = one_thread, consecutive = false;
  using Number = ThreadNumber;

  const Arguments& arguments;
  Number* work;
  Item item;

  [[nodiscard]] SINTER_POINT int longest() const { return item.count; }
  template <class F>
  SINTER_POINT Number collect(const F& f) const {
    return f(item);
  }
  /// Entry i of a table with `count` bytes for each cell.
  template <int count>
  SINTER_POINT Number byte(const void* table, int i) const {
    return target::read(static_cast<const signed char*>(table) + item.cell * count + i);
  }
  template <Write how, class F>
  SINTER_POINT void spread(Number value, const F& f) const {
    f(item, plain(value));
  }
  [[nodiscard]] SINTER_POINT static Number up_to(int /*point*/, Number value) { return value; }
};

/// Work memory is shared memory.
template <class Plan, class Arguments>
struct Team {
  static constexpr bool alone = false;
  using Number = ThreadNumber;

  const Arguments& arguments;
  long long first;
  int count;

  template <class Body>
  SINTER_POINT static void run(const Arguments& all, const Body& body) {
    const long long start = all.integer[0] + target::block() * Plan::cells;
    body(Team{all, start,
              Plan::cells == 1 || all.items - start > Plan::cells ? Plan::cells : static_cast<int>(all.items - start)});
  }

  template <int n, class F>
  SINTER_POINT void each(const F& f) const {
    share<n>(target::thread(), f);
  }
  /// For a small job beside a larger one: it goes to the threads that the other leaves idle.
  template <int n, class F>
  SINTER_POINT void each_from_end(const F& f) const {
    share<n>(Plan::threads - 1 - target::thread(), f);
  }
  template <class F>
  SINTER_POINT void each_line(const F& f) const {
    each<Plan::lines>(f);
  }
  SINTER_POINT static void sync() { target::sync(); }
  [[nodiscard]] SINTER_POINT int longest() const { return item_at<true>(arguments, first).count; }

 private:
  /// Jobs are numbered across the cells, so that a short stage idles whole warps and not lanes of each.
  template <int n, class F>
  SINTER_POINT void share(unsigned rank, const F& f) const {
    constexpr int passes = (Plan::cells * n + Plan::threads - 1) / Plan::threads;
    repeat<passes, passes == 1>([&](int pass) {
      const unsigned job = rank + pass * Plan::threads;
      const unsigned local = Plan::cells == 1 ? 0 : Plan::interleaved ? job % Plan::cells : job / n;
      const unsigned i = Plan::interleaved ? job / Plan::cells : job - local * n;
      if (job >= Plan::cells * n || local >= static_cast<unsigned>(count)) return;
      const Item item = item_at<Plan::at_points>(arguments, first + local);
      Number* work = reinterpret_cast<Number*>(target::shared()) + local * Plan::work;
      f(Cell<Arguments, false>{arguments, work, item}, static_cast<int>(i));
    });
  }
};

/// Work memory is registers.
template <class Plan, class Arguments>
struct Solo : Cell<Arguments, true> {
  template <class Body>
  SINTER_POINT static void run(const Arguments& all, const Body& body) {
    const long long index = all.integer[0] + target::block() * Plan::threads + target::thread();
    ThreadNumber memory[largest(Plan::work, 1)];
    if (index < all.items) body(Solo{{all, memory, item_at<Plan::at_points>(all, index)}});
  }

  template <int n, class F>
  SINTER_POINT void each(const F& f) const {
    repeat<n>([&](int i) { f(*this, i); });
  }
  template <int n, class F>
  SINTER_POINT void each_from_end(const F& f) const {
    each<n>(f);
  }
  template <class F>
  SINTER_POINT void each_line(const F& f) const {
    repeat<Plan::lines, !Plan::rolled>([&](int i) { f(*this, i); });
  }
  SINTER_POINT static void sync() {}
};

}  // namespace sinter::kernel
