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
  /// In a team: what the thread keeps in its registers from one stage to the next.
  Number* held = nullptr;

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
  SINTER_POINT static void prefetch(const void* address) { target::prefetch(address); }
};

/// Work memory is shared memory.
template <class Plan, class Arguments>
struct Team {
  static constexpr bool alone = false;
  using Number = ThreadNumber;

  const Arguments& arguments;
  long long first;
  int count;
  Number* held;

  template <class Body>
  SINTER_POINT static void run(const Arguments& all, const Body& body) {
    const long long start = all.integer[0] + Plan::Zeros::block(all, target::block()) * Plan::cells;
    Number registers[largest(Plan::held, 1)];
    body(Team{all, start,
              Plan::cells == 1 || all.items - start > Plan::cells ? Plan::cells : static_cast<int>(all.items - start),
              registers});
  }

  template <int n, class F>
  SINTER_POINT void each(const F& f) const {
    share<n>(target::thread(), f);
  }
  /// For jobs that copy from a vector to work memory, if the plan `overlaps` those. A thread with no job repeats
  /// another's. There is then no branch between the fields, so their loads wait for memory together.
  template <int n, class F>
  SINTER_POINT void each_gather(const F& f) const {
    const unsigned last = count * n - 1;
    repeat<(Plan::cells * n + Plan::threads - 1) / Plan::threads>([&](int pass) {
      const unsigned wanted = target::thread() + pass * Plan::threads, job = wanted < last ? wanted : last;
      f(cell(job / n), static_cast<int>(job % n));
    });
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
  /// For matrix instructions, which take whole warps. A warp has 16 of the jobs, and calls `f(jobs, lane)` with two of
  /// them for each four lanes. Jobs past the last repeat that, and are not `real`.
  template <int n, class F>
  SINTER_POINT void each_in_tiles(const F& f) const {
    struct Job {
      Cell<Arguments, false> cell;
      int index;
      bool real;
    };
    constexpr int warps = Plan::threads / 32, passes = (Plan::cells * n + 16 * warps - 1) / (16 * warps);
    const unsigned rank = target::thread(), lane = rank % 32, jobs = count * n;
    repeat<passes, passes == 1>([&](int pass) {
      const unsigned start = 16 * (rank / 32 + pass * warps);
      if (start >= jobs) return;
      const auto job = [&](unsigned wanted) {
        const unsigned taken = wanted < jobs ? wanted : jobs - 1;
        return Job{cell(taken / n), static_cast<int>(taken % n), wanted < jobs};
      };
      const Job own[]{job(start + lane / 4), job(start + lane / 4 + 8)};
      f(own, static_cast<int>(lane));
    });
  }
  SINTER_POINT static void sync() { target::sync(); }
  [[nodiscard]] SINTER_POINT int longest() const { return item_at<true>(arguments, first).count; }

 private:
  [[nodiscard]] SINTER_POINT Cell<Arguments, false> cell(unsigned local) const {
    return {arguments, reinterpret_cast<Number*>(target::shared()) + local * Plan::work,
            item_at<Plan::at_points>(arguments, first + local), held};
  }

  /// Jobs are numbered across the cells, so that a short stage idles whole warps and not lanes of each.
  template <int n, class F>
  SINTER_POINT void share(unsigned rank, const F& f) const {
    constexpr int passes = (Plan::cells * n + Plan::threads - 1) / Plan::threads;
    repeat<passes, passes == 1>([&](int pass) {
      const unsigned job = rank + pass * Plan::threads;
      const unsigned local = Plan::cells == 1 ? 0 : Plan::interleaved ? job % Plan::cells : job / n;
      const unsigned i = Plan::interleaved ? job / Plan::cells : job - local * n;
      if (job >= Plan::cells * n || local >= static_cast<unsigned>(count)) return;
      f(cell(local), static_cast<int>(i));
    });
  }
};

/// Work memory is registers.
template <class Plan, class Arguments>
struct Solo : Cell<Arguments, true> {
  template <class Body>
  SINTER_POINT static void run(const Arguments& all, const Body& body) {
    long long index = first(all) + target::thread();
    // Threads past the last cell repeat it, and then help with the others' scatter.
    if (Plan::exchanges && index >= all.items) index = all.items - 1;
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

  /// Shares out n jobs for each of the block's cells, as a team does. It calls `f(cell, the cell's thread, job)`.
  template <int n, class F>
  SINTER_POINT void each_of_block(const F& f) const {
    const long long start = first(this->arguments), left = this->arguments.items - start;
    const unsigned count = left < Plan::threads ? static_cast<unsigned>(left) : Plan::threads;
    repeat<n>([&](int pass) {
      const unsigned job = target::thread() + pass * Plan::threads, local = job / n;
      if (local < count) f(Cell<Arguments, true>{this->arguments, nullptr, {start + local, 0, 0}}, local, job % n);
    });
  }

 private:
  SINTER_POINT static long long first(const Arguments& all) {
    return all.integer[0] + Plan::Zeros::block(all, target::block()) * Plan::threads;
  }
};

}  // namespace sinter::kernel
