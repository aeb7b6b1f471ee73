#pragma once

#include <sinter/kernel/field.hpp>

namespace sinter::kernel {

/// Any basis, by its table. F::Rows lists where each row lies in the pointwise function's arrays. In a team,
/// F::ByNode is [node][row][point] and F::ByPoint is [row][point][node], so that neighbouring threads read neighbouring
/// entries. A thread that is alone has F::ByNode in the order of use, which is [line][node][point of the line][row].
template <class F>
struct Dense : Method {
  static constexpr int nodes = F::cell_nodes, points = F::lines * F::length, rows = F::Rows::size;
  static constexpr int components = F::components, stages = IsCurlOriented<F> ? 2 : 1;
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
        repeat<F::length * rows>([&](int i) { entries[i] = entries[i] + shape<Cell>(line, i, n) * nodal; });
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

    /// The number of items is never negative. A compiler cannot know that, so it reads the line's table again, and does
    /// not keep all of it from the Reader.
    SINTER_POINT Writer(const Cell& cell, int index) : line(F::rereads && cell.arguments.items < 0 ? 0 : index) {}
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
          // Each addition waits for the one before, so a CPU keeps several sums going.
          constexpr int terms = F::length * rows, chains = Cell::lanes > 1 && components == 1 ? (terms + 5) / 6 : 1;
          Vec<typename Cell::Number, chains> sums{{cell.work[F::work + c * nodes + n]}};
          repeat<terms>([&](int i) { sums[i % chains] += shape<Cell>(line, i, n) * entries[i][c]; });
          repeat<chains - 1>([&](int i) { sums[0] += sums[i + 1]; });
          cell.work[F::work + c * nodes + n] = sums[0];
        });
      });
    }
  };

  template <int stage, class Block>
  SINTER_POINT static void backward(const Block& block) {
    if constexpr (stage == stages - 1 && (Block::alone || IsCurlOriented<F>)) {
      scatter_nodes<F>(block);
    } else if constexpr (stage == 0 && !Block::alone) {
      constexpr int apart = F::by_entry ? components : 1, together = components / apart;
      block.template each<nodes * apart>([](const auto& cell, unsigned job) {
        const int n = job / apart, first = job % apart;
        Vec<ThreadNumber, together> sum{};
        repeat<rows * points, F::unrolled>([&](int i) {
          repeat<together>([&](int c) { sum[c] += F::ByPoint::at(i * nodes + n) * flux(cell, first + c, i); });
        });
        repeat<together>([&](int c) {
          if constexpr (IsCurlOriented<F>) {
            cell.work[F::work + (first + c) * nodes + n] = sum[c];
          } else {
            F::Access::store(cell, first + c, n, sum[c]);
          }
        });
      });
    }
  }

 private:
  /// For entry i of a line: its point i / rows, and row i % rows.
  template <class Cell>
  SINTER_POINT static Scalar shape(int line, int i, int n) {
    if constexpr (Cell::alone) return F::ByNode::at((line * nodes + n) * F::length * rows + i);
    return F::ByNode::at((n * rows + i % rows) * points + line + i / rows * F::lines);
  }
  /// The sums of a curl-oriented field wait for their neighbours in work memory, before the fluxes.
  SINTER_POINT static auto& flux(const auto& cell, int c, int i) {
    return cell.work[F::work + (IsCurlOriented<F> ? components * nodes : 0) + c * rows * points + i];
  }
};

}  // namespace sinter::kernel
