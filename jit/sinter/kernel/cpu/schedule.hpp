// One core works on a cell in each SIMD lane.
#pragma once

#include <sinter/kernel/cpu/simd.hpp>
#include <sinter/kernel/cpu/staged.hpp>

namespace sinter::kernel {

/// Both the block and its cell. Lanes past the last item repeat it.
template <class Plan, class Arguments>
struct Lanes {
  static constexpr int lanes = Plan::cells;
  static constexpr bool alone = true, consecutive = !Plan::at_points;
  using Number = Simd<lanes>;

  const Arguments& arguments;
  Number* work;
  Item item[lanes];
  /// How many lanes have items of their own, and whether all do.
  int count;
  bool full;
  typename Number::Mask real;
  Number counts;
  int most = 0;
  /// The length of all jobs of the block before, and of this one's so far; see `pace`.
  int duration;
  mutable int elapsed = 0;

  SINTER_POINT Lanes(const Arguments& all, Number* memory, long long first, int last_duration)
      : arguments(all),
        work(memory),
        count(all.items - first < lanes ? static_cast<int>(all.items - first) : lanes),
        full(count == lanes),
        duration(last_duration) {
    repeat<lanes>([&](int l) {
      item[l] = item_at<Plan::at_points>(all, first + l < all.items ? first + l : all.items - 1);
      most = largest(most, item[l].count);
    });
    real = Number::from([](int l) { return static_cast<double>(l); }) < static_cast<double>(all.items - first);
    counts = collect([](const Item& run) { return static_cast<double>(run.count); });
  }

  template <class Body>
  SINTER_POINT static void run(const Arguments& all, const Body& body) {
    const auto sweep = [&](Number* memory) {
      int duration = 1;
      for (long long first = all.integer[0]; first < all.items; first += lanes) {
        const Lanes block(all, memory, first, duration);
        body(block);
        duration = largest(block.elapsed, 1);
      }
    };
    if constexpr (Plan::work * sizeof(Number) <= 256 * 1024) {
      Number memory[largest(Plan::work, 1)];
      sweep(memory);
    } else {
      Number* memory = new Number[Plan::work];
      sweep(memory);
      delete[] memory;
    }
  }

  template <int n, class F>
  SINTER_POINT void each(const F& f) const {
    repeat<n, n == 1>([&](int i) {
      pace(1);
      f(*this, i);
    });
  }
  template <int n, class F>
  SINTER_POINT void each_from_end(const F& f) const {
    each<n>(f);
  }
  template <class F>
  SINTER_POINT void each_line(const F& f) const {
    repeat<Plan::lines, Plan::lines == 1>([&](int line) {
      pace(3);
      f(*this, line);
    });
  }
  SINTER_POINT void sync() const {}
  /// Each job fetches a share of the next block's stored numbers, so that memory also works while the basis does. A job
  /// says how long it is, where a contraction of one line counts as 1.
  SINTER_POINT void pace(int length) const {
    Plan::Inputs::fetch_next(*this, Parts{elapsed, elapsed + length, duration});
    elapsed += length;
  }
  [[nodiscard]] SINTER_POINT int longest() const { return most; }

  /// The cell that a lane has in the next block, or else the last.
  [[nodiscard]] SINTER_POINT Item upcoming(int lane) const {
    const long long cell = item[0].cell + lanes + lane;
    return {cell < arguments.items ? cell : arguments.items - 1, 0, 0};
  }
  SINTER_POINT static void prefetch(const void* address) { __builtin_prefetch(address, 0, 2); }
  template <class F>
  SINTER_POINT Number collect(const F& f) const {
    return Number::from([&](int l) { return f(item[l]); });
  }
  /// Entry i of a table with `width` bytes for each cell. Consecutive cells have theirs side by side.
  template <int width>
  SINTER_POINT Number byte(const void* table, int i) const {
    const auto* bytes = static_cast<const signed char*>(table);
    if constexpr (consecutive) {
      return Number::from_bytes(bytes + item[0].cell * width + i * lanes);
    } else {
      return collect([&](const Item& run) { return 1.0 * bytes[run.cell * width + i]; });
    }
  }
  /// Calls `f(item, its lane of value)`, with nothing to add in a repeated lane.
  template <Write how, class F>
  SINTER_POINT void spread(Number value, const F& f) const {
    if constexpr (how != Write::set) value = select(real, value, 0.0);
    repeat<lanes>([&](int l) { f(item[l], value.lane[l]); });
  }
  /// Zero in the lanes whose runs end before this point.
  [[nodiscard]] SINTER_POINT Number up_to(int point, const Number& value) const {
    return select(static_cast<double>(point) < counts, value, 0.0);
  }
};

}  // namespace sinter::kernel
