// Gather and scatter. An Addressing puts an entry at node(...) + component(...), or nowhere if it `skips` that node.
// Template arguments called slots index the kernel's pointers or integers; -1 is none.
#pragma once

#include <sinter/kernel/item.hpp>

namespace sinter::kernel {

struct Addressing {
  static constexpr bool at_points = false, indexed = false, masked = false;
  static constexpr int block = 0;
  SINTER_POINT static constexpr bool skips(const auto& /*arguments*/, long long /*node*/) { return false; }
};

/// With an `end_slot`, it skips the nodes that are negative, and those from that integer on.
template <int offsets_slot, int nodes, int stride_slot, int end_slot, int scale = 1>
struct Indexed : Addressing {
  static constexpr bool indexed = true, masked = end_slot >= 0;
  template <class Node>
  SINTER_POINT static bool skips([[maybe_unused]] const auto& arguments, [[maybe_unused]] Node node) {
    using Unsigned = Either<sizeof(Node) == sizeof(int), unsigned, unsigned long long>;
    if constexpr (end_slot < 0) {
      return false;
    } else {
      return static_cast<Unsigned>(node) >= static_cast<Unsigned>(arguments.integer[end_slot]);
    }
  }
  SINTER_POINT static const int* offsets(const auto& arguments, const Item& item) {
    const int* first = static_cast<const int*>(arguments.pointer[offsets_slot]) + item.cell * nodes;
#ifdef __CUDA_ARCH__
    // NVRTC would otherwise work out that product again for each node.
    asm("" : "+l"(first));
#endif
    return first;
  }
  SINTER_POINT static auto node(const auto& arguments, const Item& item, int n) {
    const int offset = target::read(offsets(arguments, item) + n);
    return static_cast<Either<scale == 1, int, long long>>(offset) * scale;
  }
  SINTER_POINT static long long component([[maybe_unused]] const auto& arguments, const Item& /*item*/, int c) {
    if constexpr (stride_slot < 0) {
      return c;
    } else {
      return c * arguments.integer[stride_slot];
    }
  }
};

template <int slot>
struct Strided : Addressing {
  SINTER_POINT static long long node(const auto& arguments, const Item& item, int n) {
    return n * arguments.integer[slot] + item.cell * arguments.integer[slot + 2];
  }
  SINTER_POINT static long long component(const auto& arguments, const Item& /*item*/, int c) {
    return c * arguments.integer[slot + 1];
  }
};

template <int cells_slot, int node_count, int component_count, int width>
struct Blocked : Addressing {
  static constexpr int block = width, nodes = node_count, entries = node_count * component_count;
  SINTER_POINT static int lane(const Item& item) { return static_cast<unsigned long long>(item.cell) % block; }
  SINTER_POINT static int narrowed(const auto& arguments, const Item& item) {
    const long long left = arguments.integer[cells_slot] - (item.cell - lane(item));
    return block == 1 || left > block ? block : static_cast<int>(left);
  }
  SINTER_POINT static long long node(const auto& arguments, const Item& item, int n) {
    return (item.cell - lane(item)) * entries + lane(item) + n * narrowed(arguments, item);
  }
  SINTER_POINT static int component(const auto& arguments, const Item& item, int c) {
    return c * nodes * narrowed(arguments, item);
  }
};

/// A node is a point of the item's run. The offsets are null where the points lie in order.
template <int offsets_slot, int components>
struct AtPoints : Addressing {
  static constexpr bool at_points = true;
  SINTER_POINT static long long node(const auto& arguments, const Item& item, int n) {
    const int* offsets = static_cast<const int*>(arguments.pointer[offsets_slot]);
    const int point = item.first + (n < item.count ? n : item.count - 1);
    return static_cast<long long>(offsets == nullptr ? point : target::read(offsets + point)) * components;
  }
  SINTER_POINT static int component(const auto& /*arguments*/, const Item& /*item*/, int c) { return c; }
  /// The entries from the run's first on that are all its own.
  SINTER_POINT static int stretch(const auto& arguments, const Item& item) {
    return arguments.pointer[offsets_slot] == nullptr ? item.count * components : 0;
  }
};

/// A vector of floats or doubles, seen through a restriction.
template <class L, class Entry, int vector_slot, Write how, int flips_slot = -1, int flips_a_cell = 0>
struct Array {
  using Where = L;

  template <class Cell>
  SINTER_POINT static auto load(const Cell& cell, int c, int n) {
    if constexpr (whole_lanes<Cell>) {
      typename Cell::Number value;
      if (__builtin_expect(cell.full, 1)) {
        __builtin_memcpy(&value.lane, lanes_at(cell, c, n), sizeof value);
        // The next cells' entries: points are not visited in the order that the hardware would foresee.
        if constexpr (!is_paced<Cell>()) cell.prefetch(lanes_at(cell, c, n) + L::entries * L::block);
      } else {
        value = load_rarely(cell, c, n);
      }
      return value;
    } else {
      look_ahead(cell, c, n);
      return sign(cell, n) * load_each(cell, c, n);
    }
  }

  template <class Cell>
  SINTER_POINT static void store(const Cell& cell, int c, int n, typename Cell::Number value) {
    if constexpr (whole_lanes<Cell> && how != Write::share) {
      if (__builtin_expect(cell.full, 1)) {
        if constexpr (how == Write::add) value += load(cell, c, n);
        __builtin_memcpy(lanes_at(cell, c, n), &value.lane, sizeof value);
      } else {
        store_rarely(cell, c, n, value);
      }
    } else {
      look_ahead(cell, c, n);
      store_each(cell, c, n, sign(cell, n) * value);
    }
  }

  /// Prefetches some of the equal parts of the next cells' entries, if those are one long stretch. On a GPU it
  /// prefetches one part of the cell's own run of points.
  template <class Cell>
  SINTER_POINT static void fetch_next([[maybe_unused]] const Cell& cell, [[maybe_unused]] const Parts& parts) {
    if constexpr (is_paced<Cell>()) {
      constexpr int a_line = 64 / sizeof(Entry), lines = (L::entries * Cell::lanes + a_line - 1) / a_line;
      const Entry* first = data(cell) + (cell.item[0].cell + Cell::lanes) * L::entries;
      const int share = (lines + parts.total - 1) / parts.total;
      SINTER_ROLLED
      for (int i = parts.first * share; i < parts.end * share && i < lines; i++) cell.prefetch(first + i * a_line);
    }
    if constexpr (L::at_points && Cell::lanes == 1) {
      // The longer runs of all threads would not fit the cache together, and would then be read twice.
      constexpr int step = 64 / sizeof(Entry), longest = 2048 / sizeof(Entry);
      const int entries = L::stretch(cell.arguments, cell.item);
      const Entry* first = data(cell) + L::node(cell.arguments, cell.item, 0);
      SINTER_ROLLED
      for (int i = step * parts.first; entries <= longest && i < entries; i += step * parts.total)
        cell.prefetch(first + i);
    }
  }

  template <class Cell>
  SINTER_POINT static auto sign([[maybe_unused]] const Cell& cell, [[maybe_unused]] int n) {
    if constexpr (flips_slot < 0) {
      return 1.0;
    } else {
      using Number = typename Cell::Number;
      const Number flipped = cell.template byte<flips_a_cell>(cell.arguments.pointer[flips_slot], n);
      return select(flipped == 0.0, Number(1.0), Number(-1.0));
    }
  }
  SINTER_POINT static Entry* data(const auto& cell) { return static_cast<Entry*>(cell.arguments.pointer[vector_slot]); }

 private:
  /// Whether the lanes' entries lie side by side.
  template <class Cell>
  static constexpr bool whole_lanes =
      Cell::lanes > 1 && (L::block == Cell::lanes) && Cell::consecutive&& is_same<Entry, Scalar>;

  /// Whether they are so many that memory could not deliver them in the time that the points alone take.
  template <class Cell>
  SINTER_POINT static constexpr bool is_paced() {
    if constexpr (whole_lanes<Cell>) return L::entries > 2 * L::nodes;
    return false;
  }

  /// Prefetches a node of one of the next cells. Its neighbours share its line of the cache, so lanes take turns.
  template <class Cell>
  SINTER_POINT static void look_ahead([[maybe_unused]] const Cell& cell, [[maybe_unused]] int c,
                                      [[maybe_unused]] int n) {
    if constexpr (L::indexed && Cell::consecutive) {
      if (c == 0) cell.prefetch(data(cell) + L::node(cell.arguments, cell.upcoming(3 * n % Cell::lanes), n));
    } else if constexpr (L::block == 1 && Cell::consecutive) {
      // The next cells' entries are one stretch, which is fetched in its own order.
      cell.prefetch(data(cell) + (cell.item[0].cell + Cell::lanes) * L::entries + (c * L::nodes + n) * Cell::lanes);
    }
  }

  SINTER_POINT static Entry* lanes_at(const auto& cell, int c, int n) {
    // In this order, the components of a point are constant distances from one address.
    Entry* first = data(cell) + cell.item[0].cell * L::entries + static_cast<long long>(n) * L::block;
    return first + static_cast<long long>(c) * L::nodes * L::block;
  }

  template <class Cell>
  SINTER_POINT static auto load_each(const Cell& cell, int c, int n) {
    return cell.collect([&](const Item& item) {
      const auto node = L::node(cell.arguments, item, n);
      return L::skips(cell.arguments, node) ? Entry(0)
                                            : target::read(data(cell) + node + L::component(cell.arguments, item, c));
    });
  }
  template <class Cell>
  SINTER_POINT static void store_each(const Cell& cell, int c, int n, const typename Cell::Number& value) {
    cell.template spread<how>(value, [&](const Item& item, Scalar entry) {
      const auto node = L::node(cell.arguments, item, n);
      if (L::skips(cell.arguments, node) || (L::at_points && n >= item.count)) return;
      write<how>(data(cell) + node + L::component(cell.arguments, item, c), entry);
    });
  }

  template <class Cell>
  __attribute__((noinline, cold)) static typename Cell::Number load_rarely(const Cell& cell, int c, int n) {
    return load_each(cell, c, n);
  }
  template <class Cell>
  __attribute__((noinline, cold)) static void store_rarely(const Cell& cell, int c, int n,
                                                           typename Cell::Number value) {
    store_each(cell, c, n, value);
  }
};

/// Comes before the loads or the stores of some nodes. On AMD's cards, each test whether a node is left out becomes a
/// branch, and the next offset would not be loaded until memory had answered for the last. So all are loaded here.
template <class Access, int count>
SINTER_POINT void load_offsets([[maybe_unused]] const auto& cell, [[maybe_unused]] int first = 0,
                               [[maybe_unused]] int stride = 1) {
#ifdef SINTER_AMD
  if constexpr (requires { requires Access::Where::masked; }) {
    const auto nodes =
        generate<count>([&](int i) { return Access::Where::node(cell.arguments, cell.item, first + i * stride); });
    repeat<count>([&](int i) { target::require(static_cast<int>(nodes[i])); });
  }
#endif
}

template <int sets_slot>
SINTER_POINT void set_or_add(const auto& cell, double* entry, double value) {
  if (cell.arguments.integer[sets_slot] != 0) {
    *entry = value;
  } else {
    target::add(entry, value);
  }
}

/// The scatter of a GPU where no two nodes share an entry. They set their entries if that integer is not 0.
template <class Plain, int sets_slot>
struct Exclusive {
  template <class Cell>
  SINTER_POINT static void store(const Cell& cell, int c, int n, double value) {
    using L = typename Plain::Where;
    double* entry = Plain::data(cell) + L::node(cell.arguments, cell.item, n);
    set_or_add<sets_slot>(cell, entry + L::component(cell.arguments, cell.item, c), value);
  }
};

/// The scatter of a deterministic kernel, into an indexed array. A node with the offset -2 - t goes to term t of an
/// ordered sum instead, as [term][component]. The others set their entries if that integer is not 0.
template <class Plain, int scale, int sets_slot, int terms_slot, int components, Write how>
struct Separated {
  template <class Cell>
  SINTER_POINT static void store(const Cell& cell, int c, int n, double value) {
    using L = typename Plain::Where;
    const long long node = L::node(cell.arguments, cell.item, n), term = -2 - node / scale;
    value *= Plain::sign(cell, n);
    if (node >= 0) {
      set_or_add<sets_slot>(cell, Plain::data(cell) + node + L::component(cell.arguments, cell.item, c), value);
    } else if (term >= 0) {
      write<how>(static_cast<double*>(cell.arguments.pointer[terms_slot]) + term * components + c, value);
    }
  }
};

}  // namespace sinter::kernel
