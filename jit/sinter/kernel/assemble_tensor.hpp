// Sum-factorised assembly. An entry is a sum over the points, and over pairs of a test and a trial row, of the
// pointwise matrix times a factor for each direction. A factor's *kind* has bit 0 set if the test function is
// differentiated in that direction, and bit 1 if the trial function is. Pairs of rows whose kinds agree in the
// directions that remain form a *class*, and are summed as soon as the last direction is contracted.
#pragma once

#include <sinter/kernel/field.hpp>
#include <sinter/kernel/line.hpp>
#include <sinter/kernel/sink.hpp>

namespace sinter::kernel {

template <class Plan>
struct TensorAssembly {
  using Test = typename Plan::Test;
  using Trial = typename Plan::Trial;
  using Sink = typename Plan::Sink;
  static constexpr int dim = Test::dim, Q = Plan::length, classes = Plan::KindX::size, chunk = Plan::chunk;
  static constexpr bool diagonal = Sink::diagonal_nodes;
  /// Of a test and a trial node in one direction.
  static constexpr int pairs = diagonal ? Test::nodes : Test::nodes * Trial::nodes;
  static constexpr int middle_pairs = dim == 3 ? pairs : 1;

  SINTER_POINT static void run(const auto& block) {
    Plan::Inputs::forward(block);
    each_component_pair<Plan>([&](int to, int from) {
      repeat<(pairs + chunk - 1) / chunk, false>([&](int pass) {
        block.template each<Plan::lines>(
            [&](const auto& cell, int line) { contract_last(cell, line, to, from, pass * chunk); });
        block.sync();
        block.template each<chunk * middle_pairs>([&](const auto& cell, int job) {
          const int m = job / middle_pairs;
          if (pass * chunk + m < pairs) contract_rest(cell, m, job % middle_pairs, pass * chunk + m, to, from);
        });
        block.sync();
      });
    });
  }

 private:
  SINTER_POINT static int test_node(int pair) { return diagonal ? pair : pair / Trial::nodes; }
  SINTER_POINT static int trial_node(int pair) { return diagonal ? pair : pair % Trial::nodes; }
  /// F::Shapes is [differentiated][point][node].
  template <class F>
  SINTER_POINT static double shape(int differentiated, int q, int node) {
    return F::Shapes::at((differentiated * Q + q) * F::nodes + node);
  }
  SINTER_POINT static double factor(int kind, int q, int pair) {
    return shape<Test>(kind & 1, q, test_node(pair)) * shape<Trial>(kind >> 1, q, trial_node(pair));
  }
  SINTER_POINT static auto& partial(const auto& cell, int group, int m, int line) {
    return cell.work[Plan::scratch + (group * chunk + m) * (Plan::lines | 1) + line];
  }

  template <class Cell>
  SINTER_POINT static void contract_last(const Cell& cell, int line, int to, int from, int first) {
    using T = typename Cell::Number;
    const typename Plan::Inputs::template Reader<Cell> reader(cell, line);
    Matrix<T, classes, chunk> sum{};
    repeat<Q, Plan::unrolled>([&](int k) {
      Vec<T, Plan::Function::inputs> in{};
      reader.get(cell, k, in.entry);
      const auto d = pointwise_matrix<Plan>(cell.arguments, in.entry, to, from);
      repeat<chunk>([&](int m) {
        const int pair = pairs % chunk == 0 || first + m < pairs ? first + m : 0;
        repeat<Plan::Class::size>([&](int ab) {
          const T& entry = d[ab / Trial::Rows::size][ab % Trial::Rows::size];
          sum[Plan::Class::at(ab)][m] += factor(Plan::KindLast::at(ab), k, pair) * entry;
        });
      });
    });
    repeat<classes * chunk>([&](int i) { partial(cell, i / chunk, i % chunk, line) = sum[i / chunk][i % chunk]; });
  }

  template <class Cell>
  SINTER_POINT static void contract_rest(const Cell& cell, int m, int middle, int last, int to, int from) {
    using T = typename Cell::Number;
    const int test_line = dim == 3 ? test_node(last) * Test::nodes + test_node(middle) : test_node(last);
    const int trial_line = dim == 3 ? trial_node(last) * Trial::nodes + trial_node(middle) : trial_node(last);
    if constexpr (dim == 1) {
      Sink::put(cell, to, from, test_line, trial_line, partial(cell, 0, m, 0));
    } else {
      Matrix<T, 4, Q> by_kind{};
      repeat<dim == 3 ? Q : 1, false>([&](int y) {
        repeat<classes>([&](int group) {
          const double scale = dim == 3 ? factor(Plan::KindY::at(group), y, middle) : 1.0;
          repeat<Q>([&](int x) { by_kind[Plan::KindX::at(group)][x] += scale * partial(cell, group, m, y * Q + x); });
        });
      });
      repeat<Test::nodes, false>([&](int i) {
        // What multiplies the trial function, and what multiplies its derivative.
        const auto side = [&](int kind) {
          return generate<Q>([&](int x) {
            const T plain = shape<Test>(0, x, i) * by_kind[kind][x];
            return has_kind(kind + 1) ? plain + shape<Test>(1, x, i) * by_kind[kind + 1][x] : plain;
          });
        };
        const auto put = [&](int j, const T& entry) {
          Sink::put(cell, to, from, test_line * Test::nodes + i, trial_line * Trial::nodes + j, entry);
        };
        constexpr bool slopes = has_kind(2) || has_kind(3);
        if constexpr (diagonal) {
          const auto column = [&](int differentiated) {
            return generate<Q>([&](int x) { return shape<Trial>(differentiated, x, i); });
          };
          put(i, slopes ? dot(side(0), column(0)) + dot(side(2), column(1)) : dot(side(0), column(0)));
        } else {
          const auto row = slopes ? contract<typename Trial::Bt, typename Trial::Gt>(side(0), side(2))
                                  : contract<typename Trial::Bt>(side(0));
          repeat<Trial::nodes>([&](int j) { put(j, row[j]); });
        }
      });
    }
  }

  SINTER_POINT static constexpr bool has_kind(int kind) { return (Plan::kinds_x >> kind & 1) != 0; }
};

template <class Plan>
SINTER_POINT void assemble_tensor(const auto& block) {
  TensorAssembly<Plan>::run(block);
}

}  // namespace sinter::kernel
