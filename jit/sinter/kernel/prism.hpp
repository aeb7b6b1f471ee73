// A prism is a triangle times a line. Its points lie in layers, and a layer is what field.hpp calls a line: one thread
// takes it whole, so the triangle's tables are the same for all threads and its sums stay in registers.
//
// F::Plane is the triangle's [point][value, d/dx, d/dy][node], and F::Height the line's [layer][value, d/dz][node].
#pragma once

#include <sinter/kernel/field.hpp>
#include <sinter/kernel/line.hpp>

namespace sinter::kernel {

template <class F>
struct PrismTables {
  static constexpr int N = F::plane_nodes, P = F::cell_nodes / N;
  SINTER_POINT static Scalar plane(int point, int row, int n) { return F::Plane::at((point * 3 + row) * N + n); }
  SINTER_POINT static Scalar height(int layer, int row, int p) { return F::Height::at((layer * 2 + row) * P + p); }
};

/// A field of any degree. In a layer it is two functions on the triangle: its `level` and its `rise`, which is d/dz.
template <class F>
struct Layered : Method {
  using Tables = PrismTables<F>;
  static constexpr int N = Tables::N, P = Tables::P, Q = F::lines, components = F::components, stages = 1;
  static constexpr bool value = F::value_at >= 0, gradient = F::gradient_at >= 0;

  template <int stage, class Block>
  SINTER_POINT static void forward(const Block& block) {
    if constexpr (stage == 0 && Block::alone) {
      gather_nodes<F>(block);
    } else if constexpr (stage == 0) {
      deal_out<N * P>(block, [](const auto& cell, int n) {
        repeat<components>([&](int c) { nodal(cell, c, n) = F::Access::load(cell, c, n); });
      });
    }
  }

  template <class Cell>
  struct Reader {
    using T = typename Cell::Number;
    Matrix<T, components, N> level, rise;

    SINTER_POINT Reader(const Cell& cell, int layer) {
      const auto b = column(layer, 0), g = column(layer, 1);
      repeat<components * N>([&](int i) {
        const auto u = generate<P>([&](int p) { return nodal(cell, i / N, p * N + i % N); });
        level[i / N][i % N] = weighted(b, u);
        if constexpr (gradient) rise[i / N][i % N] = weighted(g, u);
      });
    }
    SINTER_POINT void get(const Cell& /*cell*/, int k, T* in) const {
      const auto row = [k](int r) { return generate<N>([&](int n) { return Tables::plane(k, r, n); }); };
      repeat<components>([&](int c) {
        if constexpr (value) in[F::value_at + c] = weighted(row(0), level[c]);
        if constexpr (gradient) {
          repeat<2>([&](int d) { in[F::gradient_at + d * components + c] = weighted(row(1 + d), level[c]); });
          in[F::gradient_at + 2 * components + c] = weighted(row(0), rise[c]);
        }
      });
    }
  };

  /// A thread that is alone sums into the nodes as it goes. A team stores its layers, and then shares out the columns.
  template <class Block>
  SINTER_POINT static void clear([[maybe_unused]] const Block& block) {
    if constexpr (Block::alone) clear_nodes<F>(block);
  }

  template <class Cell>
  struct Writer {
    using T = typename Cell::Number;
    Matrix<T, components, N> level{}, rise{};
    int layer;

    SINTER_POINT Writer(const Cell& /*cell*/, int index) : layer(index) {}
    SINTER_POINT void put(const Cell& /*cell*/, int k, const T* out) {
      repeat<N * components>([&](int i) {
        const int n = i / components, c = i % components;
        if constexpr (value) level[c][n] += Tables::plane(k, 0, n) * out[F::value_at + c];
        if constexpr (gradient) {
          repeat<2>(
              [&](int d) { level[c][n] += Tables::plane(k, 1 + d, n) * out[F::gradient_at + d * components + c]; });
          rise[c][n] += Tables::plane(k, 0, n) * out[F::gradient_at + 2 * components + c];
        }
      });
    }
    SINTER_POINT void finish(const Cell& cell) {
      if constexpr (Cell::alone) {
        const auto b = column(layer, 0), g = column(layer, 1);
        repeat<components * N>([&](int i) {
          repeat<P>([&](int p) {
            T& sum = nodal(cell, i / N, p * N + i % N);
            sum += b[p] * level[i / N][i % N];
            if constexpr (gradient) sum += g[p] * rise[i / N][i % N];
          });
        });
      } else {
        repeat<components * N>([&](int i) {
          stored(cell, i / N, 0, layer, i % N) = level[i / N][i % N];
          if constexpr (gradient) stored(cell, i / N, 1, layer, i % N) = rise[i / N][i % N];
        });
      }
    }
  };

  template <int stage, class Block>
  SINTER_POINT static void backward(const Block& block) {
    if constexpr (stage == 0 && Block::alone) {
      scatter_nodes<F>(block);
    } else if constexpr (stage == 0) {
      deal_out<N>(block, [](const auto& cell, int n) {
        const auto sums = generate<components>([&](int c) {
          const auto layers = [&](int row) { return generate<Q>([&](int q) { return stored(cell, c, row, q, n); }); };
          if constexpr (gradient) {
            return contract<typename F::Bt, typename F::Gt>(layers(0), layers(1));
          } else {
            return contract<typename F::Bt>(layers(0));
          }
        });
        repeat<P * components>([&](int i) {
          F::Access::store(cell, i % components, i / components * N + n, sums[i % components][i / components]);
        });
      });
    }
  }

 private:
  SINTER_POINT static auto& nodal(const auto& cell, int c, int n) { return cell.work[F::work + c * N * P + n]; }
  /// An odd pitch keeps the layers' threads in different banks.
  SINTER_POINT static auto& stored(const auto& cell, int c, int row, int layer, int n) {
    return cell.work[F::work + ((c * (gradient ? 2 : 1) + row) * Q + layer) * (N | 1) + n];
  }
  SINTER_POINT static Vec<Scalar, P> column(int layer, int row) {
    return generate<P>([&](int p) { return Tables::height(layer, row, p); });
  }
  template <class T, int n>
  SINTER_POINT static T weighted(const Vec<Scalar, n>& weights, const Vec<T, n>& terms) {
    T sum = weights[0] * terms[0];
    repeat<n - 1>([&](int i) { sum += weights[1 + i] * terms[1 + i]; });
    return sum;
  }
  /// Gives the layers' threads `count` jobs in turn. The loop is unrolled, so that its loads are in flight together.
  template <int count>
  SINTER_POINT static void deal_out(const auto& block, const auto& f) {
    block.template each<Q>([&](const auto& cell, int thread) {
      repeat<count / Q>([&](int turn) { f(cell, thread + turn * Q); });
      if (thread < count % Q) f(cell, thread + count / Q * Q);
    });
  }
};

/// A field of degree 1, such as the map of a straight prism, held as the coefficients of 1, x, y, z, xz and yz. It
/// serves as an output only where a cell has one thread.
template <class F>
struct LinearPrism : Method {
  using Tables = PrismTables<F>;
  static constexpr int components = F::components, stages = 1;
  static constexpr bool value = F::value_at >= 0, gradient = F::gradient_at >= 0;

  template <int stage>
  SINTER_POINT static void forward(const auto& block) {
    if constexpr (stage == 0) {
      block.template each_from_end<components>([](const auto& cell, int c) {
        auto a = generate<6>([&](int n) { return F::Access::load(cell, c, n); });
        repeat<2>([&](int end) { repeat<2>([&](int d) { a[3 * end + 1 + d] -= a[3 * end]; }); });
        repeat<6>([&](int m) { coefficient(cell, c, m) = m < 3 ? a[m] : a[m] - a[m % 3]; });
      });
    }
  }

  template <class Cell>
  struct Reader {
    using T = typename Cell::Number;
    Matrix<T, components, 3> level, rise;

    SINTER_POINT Reader(const Cell& cell, int layer) {
      const Scalar z = Tables::height(layer, 0, 1);
      repeat<components * 3>([&](int i) {
        rise[i / 3][i % 3] = coefficient(cell, i / 3, 3 + i % 3);
        level[i / 3][i % 3] = coefficient(cell, i / 3, i % 3) + z * rise[i / 3][i % 3];
      });
    }
    SINTER_POINT void get(const Cell& /*cell*/, int k, T* in) const {
      const Scalar x = Tables::plane(k, 0, 1), y = Tables::plane(k, 0, 2);
      repeat<components>([&](int c) {
        if constexpr (value) in[F::value_at + c] = level[c][0] + x * level[c][1] + y * level[c][2];
        if constexpr (gradient) {
          repeat<2>([&](int d) { in[F::gradient_at + d * components + c] = level[c][1 + d]; });
          in[F::gradient_at + 2 * components + c] = rise[c][0] + x * rise[c][1] + y * rise[c][2];
        }
      });
    }
  };

  SINTER_POINT static void clear(const auto& block) { clear_nodes<F>(block); }

  template <class Cell>
  struct Writer {
    using T = typename Cell::Number;
    Matrix<T, components, 3> level{}, rise{};
    int layer;

    SINTER_POINT Writer(const Cell& /*cell*/, int index) : layer(index) {}
    SINTER_POINT void put(const Cell& /*cell*/, int k, const T* out) {
      const auto spread = [k](Vec<T, 3>& sums, const T& term) {
        sums[0] += term;
        repeat<2>([&](int d) { sums[1 + d] += Tables::plane(k, 0, 1 + d) * term; });
      };
      repeat<components>([&](int c) {
        if constexpr (value) spread(level[c], out[F::value_at + c]);
        if constexpr (gradient) {
          repeat<2>([&](int d) { level[c][1 + d] += out[F::gradient_at + d * components + c]; });
          spread(rise[c], out[F::gradient_at + 2 * components + c]);
        }
      });
    }
    SINTER_POINT void finish(const Cell& cell) {
      static_assert(Cell::alone);
      const Scalar z = Tables::height(layer, 0, 1);
      repeat<components * 3>([&](int i) {
        const int c = i / 3, m = i % 3;
        coefficient(cell, c, m) += level[c][m];
        coefficient(cell, c, 3 + m) += gradient ? z * level[c][m] + rise[c][m] : z * level[c][m];
      });
    }
  };

  template <int stage>
  SINTER_POINT static void backward(const auto& block) {
    if constexpr (stage == 0) {
      block.template each<components>([](const auto& cell, int c) {
        auto a = generate<6>([&](int m) { return coefficient(cell, c, m); });
        repeat<3>([&](int m) { a[m] -= a[3 + m]; });
        repeat<2>([&](int end) { a[3 * end] -= a[3 * end + 1] + a[3 * end + 2]; });
        repeat<6>([&](int n) { F::Access::store(cell, c, n, a[n]); });
      });
    }
  }

 private:
  SINTER_POINT static auto& coefficient(const auto& cell, int c, int m) { return cell.work[F::work + c * 6 + m]; }
};

}  // namespace sinter::kernel
