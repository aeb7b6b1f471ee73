// Assembly from shape functions point by point.
#pragma once

#include <sinter/kernel/field.hpp>
#include <sinter/kernel/sink.hpp>

namespace sinter::kernel {

/// Work memory for the pointwise matrices of Plan::batch points.
template <class Plan>
SINTER_POINT auto& matrix_entry(const auto& cell, int a, int b, int q) {
  return cell.work[Plan::scratch + (a * Plan::Trial::Rows::size + b) * Plan::batch + q];
}

template <class Plan>
SINTER_POINT void store_matrix(const auto& cell, const auto* in, int to, int from, int q, const auto& filter) {
  constexpr int columns = Plan::Trial::Rows::size;
  const auto d = pointwise_matrix<Plan>(cell.arguments, in, to, from);
  repeat<Plan::Test::Rows::size * columns>(
      [&](int i) { matrix_entry<Plan>(cell, i / columns, i % columns, q) = filter(d[i / columns][i % columns]); });
}

template <class Sink>
concept CombinesShapes = requires { typename Sink::TestMatrix; };

/// The shape functions, or for a CurlOrientedSink their combination at a node.
template <class Sink, bool is_test>
SINTER_POINT auto as_sink_wants([[maybe_unused]] const auto& cell, [[maybe_unused]] int node, const auto& shape) {
  if constexpr (CombinesShapes<Sink> && (Sink::diagonal_nodes || !is_test)) {
    return Either<is_test, typename Sink::TestMatrix, typename Sink::TrialMatrix>::combined(cell, node, shape);
  } else {
    return shape;
  }
}

/// Off the diagonal, it costs less to combine the rows' sums than their shape functions. That takes so many more rows
/// on each side of a chunk.
template <class Sink>
SINTER_POINT constexpr int extra_rows() {
  if constexpr (CombinesShapes<Sink> && !Sink::diagonal_nodes) return Sink::TestMatrix::reach;
  return 0;
}

/// Sums over `count(cell)` points. A job takes a column and Plan::chunk rows. Shapes are `f(cell, row, point, node)`.
template <class Plan>
SINTER_POINT void sum_entries(const auto& block, int to, int from, const auto& count, const auto& test_shape,
                              const auto& trial_shape) {
  using Sink = typename Plan::Sink;
  constexpr int rows = Plan::Test::cell_nodes, columns = Plan::Trial::cell_nodes, extra = extra_rows<Sink>();
  constexpr bool diagonal = Sink::diagonal_nodes;
  constexpr int chunk = diagonal ? 1 : Plan::chunk, chunks = diagonal ? 1 : (rows + chunk - 1) / chunk;
  block.template each<chunks * columns>([&]<class Cell>(const Cell& cell, int job) {
    const int j = job % columns, first = diagonal ? j : job / columns * chunk, points = count(cell);
    if (points <= 0) return;
    const auto test = as_sink_wants<Sink, true>(cell, j, test_shape);
    const auto trial = as_sink_wants<Sink, false>(cell, j, trial_shape);
    const auto row = [&](int i) {
      const int wanted = first + i - extra;
      return (extra == 0 && rows % chunk == 0) || (wanted >= 0 && wanted < rows) ? wanted : 0;
    };
    Vec<typename Cell::Number, chunk + 2 * extra> sum{};
    SINTER_ROLLED
    for (int q = 0; q < points; q++) {
      const auto shapes = generate<Plan::Trial::Rows::size>([&](int b) { return trial(cell, b, q, j); });
      repeat<Plan::Test::Rows::size>([&](int a) {
        const auto flux =
            dot(generate<Plan::Trial::Rows::size>([&](int b) { return matrix_entry<Plan>(cell, a, b, q); }), shapes);
        repeat<chunk + 2 * extra>([&](int i) { sum[i] += test(cell, a, q, row(i)) * flux; });
      });
    }
    repeat<chunk>([&](int i) {
      if (first + i >= rows) return;
      if constexpr (extra == 0) {
        Sink::put(cell, to, from, first + i, j, sum[i]);
      } else {
        const auto near = generate<3>([&](int k) { return sum[i + k]; });
        Sink::put(cell, to, from, first + i, j, dot(Sink::TestMatrix::column(cell, first + i), near));
      }
    });
  });
}

template <class Plan>
SINTER_POINT void assemble_dense(const auto& block) {
  using Test = typename Plan::Test;
  using Trial = typename Plan::Trial;
  constexpr int points = Plan::batch;
  Plan::Inputs::forward(block);
  each_component_pair<Plan>([&](int to, int from) {
    block.template each<Plan::lines>([&]<class Cell>(const Cell& cell, int line) {
      const typename Plan::Inputs::template Reader<Cell> reader(cell, line);
      repeat<Plan::length, Plan::unrolled>([&](int k) {
        Vec<typename Cell::Number, Plan::Function::inputs> in{};
        reader.get(cell, k, in.entry);
        store_matrix<Plan>(cell, in.entry, to, from, line + k * Plan::lines, [](const auto& entry) { return entry; });
      });
    });
    block.sync();
    sum_entries<Plan>(
        block, to, from, [&](const auto& /*cell*/) { return points; },
        [&](const auto& /*cell*/, int a, int q, int n) {
          return Test::ByPoint::at((a * points + q) * Test::cell_nodes + n);
        },
        [&](const auto& /*cell*/, int b, int q, int n) {
          return Trial::ByPoint::at((b * points + q) * Trial::cell_nodes + n);
        });
    block.sync();
  });
}

}  // namespace sinter::kernel
