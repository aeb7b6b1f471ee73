// On a CPU, an indexed array is copied to and from work memory one cell after the other. That reads the offsets in
// their order, and needs no shuffles of lanes, so it is faster than taking each node of all lanes at once.
#pragma once

#include <sinter/kernel/access.hpp>

namespace sinter::kernel {

/// Stands for the Array `Plain`. Its entries lie in work memory from `first` on, as [component][node]. An output must
/// store each just once.
template <class Plain, Write how, int first, int nodes, int components>
struct Staged {
  using L = typename Plain::Where;

  SINTER_POINT static auto load(const auto& cell, int c, int n) {
    return Plain::sign(cell, n) * cell.work[first + c * nodes + n];
  }
  template <class Cell>
  SINTER_POINT static void store(const Cell& cell, int c, int n, typename Cell::Number value) {
    cell.work[first + c * nodes + n] = Plain::sign(cell, n) * value;
  }

  SINTER_POINT static void fetch_next(const auto& /*block*/, const Parts& /*parts*/) {}

  /// Prefetches one of the equal parts of the next block's entries, and of the offsets of the block after that. In one
  /// burst they would be more than a core can wait for at once.
  template <int parts, class Block>
  SINTER_POINT static void fetch_part(const Block& block, int part) {
    // Neighbouring nodes share a line of the cache, so one stands for a few.
    constexpr int step = 3, offsets_a_line = 16, all = Block::lanes * nodes,
                  share = (all + step * parts - 1) / (step * parts);
    const Item next{block.item[0].cell + Block::lanes, 0, 0};
    const int start = part * share * step;
    // The last part may reach into the block after the next.
    if (start >= all || next.cell + 2 * Block::lanes > block.arguments.items) return;
    repeat<share, (share <= 16)>(
        [&](int i) { block.prefetch(Plain::data(block) + L::node(block.arguments, next, start + i * step)); });
    repeat<(share * step + offsets_a_line - 1) / offsets_a_line>(
        [&](int i) { block.prefetch(L::offsets(block.arguments, next) + all + start + i * offsets_a_line); });
  }

  template <class Block>
  SINTER_POINT static void gather(const Block& block) {
    const auto* data = Plain::data(block);
    each_node(block, Block::lanes, [&](const Item& item, auto node, bool skipped, Scalar* entries) {
      repeat<components>([&](int c) {
        entries[c * nodes * Block::lanes] = skipped ? 0 : data[node + L::component(block.arguments, item, c)];
      });
    });
  }
  template <class Block>
  SINTER_POINT static void scatter(const Block& block) {
    auto* data = Plain::data(block);
    each_node(block, block.count, [&](const Item& item, auto node, bool skipped, const Scalar* entries) {
      if (skipped) return;
      repeat<components>([&](int c) {
        write<how>(data + node + L::component(block.arguments, item, c), entries[c * nodes * Block::lanes]);
      });
    });
  }

 private:
  template <class Block>
  SINTER_POINT static void each_node(const Block& block, int count, const auto& f) {
    repeat<Block::lanes, false>([&](int lane) {
      if (lane >= count) return;
      block.pace(1 + nodes * components / 16);
      const Item item = block.item[lane];
      Scalar* entries = reinterpret_cast<Scalar*>(block.work + first) + lane;
      const auto visit = [&](int n) {
        const auto node = L::node(block.arguments, item, n);
        f(item, node, L::skips(block.arguments, node), entries + n * Block::lanes);
      };
      constexpr int together = nodes <= 10 ? nodes : 4;
      repeat<nodes / together, false>([&](int i) { repeat<together>([&](int k) { visit(i * together + k); }); });
      repeat<nodes % together>([&](int k) { visit(nodes - nodes % together + k); });
    });
  }
};

}  // namespace sinter::kernel
