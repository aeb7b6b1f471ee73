#pragma once

#include <sinter/kernel/field.hpp>

namespace sinter::kernel {

/// Any basis, by its table. F::Rows lists where each row lies in the pointwise function's arrays. F::ByNode is
/// [node][row][point] and F::ByPoint is [row][point][node], so that neighbouring threads read neighbouring entries.
template <class F>
struct Dense : Method {
  static constexpr int nodes = F::cell_nodes, points = F::lines * F::length, rows = F::Rows::size;
  static constexpr int components = F::components, stages = 1;
  template <class T>
  using Entries = Matrix<T, F::length * rows, components>;

  template <int stage>
  SINTER_POINT static void forward(const auto& block) {
    if constexpr (stage == 0) gather_nodes<F>(block);
  }

  template <class Cell>
  struct Reader {
    Entries<typename Cell::Number> entries{};

    SINTER_POINT Reader(const Cell& cell, int line) {
      repeat<nodes, F::unrolled>([&](int n) {
        const auto nodal = generate<components>([&](int c) { return cell.work[F::work + c * nodes + n]; });
        repeat<F::length * rows>([&](int i) { entries[i] = entries[i] + shape(line, i, n) * nodal; });
      });
    }
    SINTER_POINT void get(const Cell& /*cell*/, int k, auto* in) const {
      repeat<rows * components>([&](int i) {
        in[F::Rows::at(i / components) + i % components] = entries[k * rows + i / components][i % components];
      });
    }
  };

  /// A thread that is alone sums into the nodes as it goes. A team stores the fluxes, and then shares out the nodes.
  template <class Block>
  SINTER_POINT static void clear([[maybe_unused]] const Block& block) {
    if constexpr (Block::alone) clear_nodes<F>(block);
  }

  template <class Cell>
  struct Writer {
    Entries<typename Cell::Number> entries;
    int line;

    SINTER_POINT Writer(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void put(const Cell& cell, int k, const auto* out) {
      repeat<rows * components>([&](int i) {
        const int row = i / components, c = i % components;
        auto& entry = Cell::alone ? entries[k * rows + row][c] : flux(cell, c, row * points + line + k * F::lines);
        entry = out[F::Rows::at(row) + c];
      });
    }
    SINTER_POINT void finish(const Cell& cell) {
      repeat<Cell::alone ? nodes : 0, F::unrolled>([&](int n) {
        repeat<components>([&](int c) {
          auto& sum = cell.work[F::work + c * nodes + n];
          repeat<F::length * rows>([&](int i) { sum += shape(line, i, n) * entries[i][c]; });
        });
      });
    }
  };

  template <int stage, class Block>
  SINTER_POINT static void backward(const Block& block) {
    if constexpr (stage == 0 && Block::alone) {
      scatter_nodes<F>(block);
    } else if constexpr (stage == 0) {
      block.template each<nodes>([](const auto& cell, int n) {
        Vec<double, components> sum{};
        repeat<rows * points, F::unrolled>([&](int i) {
          repeat<components>([&](int c) { sum[c] += F::ByPoint::at(i * nodes + n) * flux(cell, c, i); });
        });
        repeat<components>([&](int c) { F::Access::store(cell, c, n, sum[c]); });
      });
    }
  }

 private:
  /// For entry i of a line: its point i / rows, and row i % rows.
  SINTER_POINT static double shape(int line, int i, int n) {
    return F::ByNode::at((n * rows + i % rows) * points + line + i / rows * F::lines);
  }
  SINTER_POINT static auto& flux(const auto& cell, int c, int i) { return cell.work[F::work + c * rows * points + i]; }
};

}  // namespace sinter::kernel
