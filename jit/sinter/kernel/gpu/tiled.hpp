#pragma once

#include <sinter/kernel/field.hpp>

namespace sinter::kernel {

/// Any basis, by its table and a GPU's matrix instructions. Each component of each cell of a team is a row of a matrix,
/// and a warp multiplies 16 of those by the table. Four lanes share two of the rows, and each has a *quarter* of them:
/// every fourth node, and four entries in each group of 16 at the points. So the lanes meet different banks.
/// F::ToPoints and F::ToNodes have the table's tiles in the order of use, as [tile][lane], and padded with zeros.
template <class F>
struct Tiled : Method {
  static constexpr int nodes = F::cell_nodes, points = F::lines * F::length, rows = F::Rows::size;
  static constexpr int components = F::components, stages = 1;
  /// A component has these in work memory, as [row][point].
  static constexpr int entries = rows * points, groups = (entries + 15) / 16;

  template <int stage>
  SINTER_POINT static void forward(const auto& block) {
    if constexpr (stage == 0) {
      block.template each_in_tiles<components>([](const auto(&own)[2], int lane) {
        constexpr int steps = (nodes + 3) / 4;
        const int quarter = lane % 4;
        double nodal[steps][2];
        repeat<2 * steps>([&](int i) {
          // The table is zero past the last node.
          const int step = i / 2,
                    n = 4 * step + 3 < nodes || 4 * step + quarter < nodes ? 4 * step + quarter : nodes - 1;
          nodal[step][i % 2] = F::Access::load(own[i % 2].cell, own[i % 2].index, n);
        });
        repeat<groups, F::unrolled>([&](int group) {
          repeat<2>([&](int half) {
            double sum[2][2]{};
            repeat<steps>([&](int step) {
              target::multiply_tiles(nodal[step], F::ToPoints::at(((2 * group + half) * steps + step) * 32 + lane),
                                     sum);
            });
            repeat<4>([&](int i) {
              const int at = 16 * group + 4 * quarter + 2 * half + i % 2;
              const auto& [cell, c, real] = own[i / 2];
              if (real && (16 * group + 15 < entries || at < entries)) entry(cell, c, at) = sum[i / 2][i % 2];
            });
          });
        });
      });
    }
  }

  template <class Cell>
  struct Reader {
    int line;
    SINTER_POINT Reader(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void get(const Cell& cell, int k, auto* in) const {
      each_entry(cell, line + k * F::lines, [&](double& stored, int at) { in[at] = stored; });
    }
  };
  template <class Cell>
  struct Writer {
    int line;
    SINTER_POINT Writer(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void put(const Cell& cell, int k, const auto* out) {
      each_entry(cell, line + k * F::lines, [&](double& stored, int at) { stored = out[at]; });
    }
    SINTER_POINT void finish(const Cell& /*cell*/) {}
  };

  template <int stage>
  SINTER_POINT static void backward(const auto& block) {
    if constexpr (stage == 0) {
      block.template each_in_tiles<components>([](const auto(&own)[2], int lane) {
        constexpr int tiles = (nodes + 7) / 8;
        const int quarter = lane % 4;
        double sums[tiles][2][2]{};
        repeat<groups, F::unrolled>([&](int group) {
          repeat<4>([&](int step) {
            const int at = 16 * group + 4 * quarter + step;
            double fluxes[2]{};
            if (16 * group + 15 < entries || at < entries)
              repeat<2>([&](int i) { fluxes[i] = entry(own[i].cell, own[i].index, at); });
            repeat<tiles>([&](int tile) {
              target::multiply_tiles(fluxes, F::ToNodes::at(((4 * group + step) * tiles + tile) * 32 + lane),
                                     sums[tile]);
            });
          });
        });
        repeat<2 * ((nodes + 3) / 4)>([&](int i) {
          const int step = i / 2, n = 4 * step + quarter;
          const auto& [cell, c, real] = own[i % 2];
          if (real && (4 * step + 3 < nodes || n < nodes))
            F::Access::store(cell, c, n, sums[step / 2][i % 2][step % 2]);
        });
      });
    }
  }

 private:
  SINTER_POINT static double& entry(const auto& cell, int c, int i) {
    return cell.work[F::work + c * (entries | 1) + i];
  }
  /// Calls `f(the entry in work memory, its place in the pointwise function's array)`.
  SINTER_POINT static void each_entry(const auto& cell, int point, const auto& f) {
    repeat<rows * components>([&](int i) {
      const int row = i / components, c = i % components;
      f(entry(cell, c, row * points + point), F::Rows::at(row) + c);
    });
  }
};

}  // namespace sinter::kernel
