// Where assembly puts the entries of a cell's matrix. A sink has `diagonal_nodes` and `diagonal_components`, which say
// that it wants only the entries where those are equal, and `put(cell, test component, trial component, i, j, entry)`.
#pragma once

#include <sinter/kernel/access.hpp>
#include <sinter/kernel/function.hpp>

namespace sinter::kernel {

/// The COO values.
template <class Test, class Trial, int vector_slot, Write how>
struct Entries {
  static constexpr bool diagonal_nodes = false, diagonal_components = false;

  template <class Cell>
  SINTER_POINT static void put(const Cell& cell, int to, int from, int i, int j, const typename Cell::Number& entry) {
    constexpr long long size = static_cast<long long>(Test::cell_nodes) * Trial::cell_nodes;
    double* values = static_cast<double*>(cell.arguments.pointer[vector_slot]) + (from * Test::components + to) * size +
                     i * Trial::cell_nodes + j;
    cell.template spread<how>(Test::Access::sign(cell, i) * Trial::Access::sign(cell, j) * entry,
                              [&](const Item& item, double value) {
                                write<how>(values + item.cell * (Test::components * Trial::components * size), value);
                              });
  }
};

/// The diagonal, or the block diagonal, where test node i is trial node i and no other.
template <class Test, class Out, bool blocks>
struct Diagonal {
  static constexpr bool diagonal_nodes = true, diagonal_components = !blocks;

  template <class Cell>
  SINTER_POINT static void put(const Cell& cell, int to, int from, int i, int /*j*/,
                               const typename Cell::Number& entry) {
    Out::store(cell, blocks ? to * Test::components + from : to, i, entry);
  }
};

/// The same where any nodes may coincide, as in a periodic mesh that is one cell across.
template <class Test, class Trial, class Out, bool blocks>
struct Coinciding {
  static constexpr bool diagonal_nodes = false, diagonal_components = false;

  template <class Cell>
  SINTER_POINT static void put(const Cell& cell, int to, int from, int i, int j, const typename Cell::Number& entry) {
    const auto same = cell.collect([&](const Item& item) {
      return index<Test>(cell, item, to, i) == index<Trial>(cell, item, from, j) ? 1.0 : 0.0;
    });
    const auto sign = Test::Access::sign(cell, i) * Trial::Access::sign(cell, j);
    Out::store(cell, blocks ? to * Test::components + from : to, i, select(same == 1.0, sign * entry, 0.0));
  }

 private:
  template <class F>
  SINTER_POINT static long long index(const auto& cell, const Item& item, int c, int n) {
    using L = typename F::Access::Where;
    const long long node = L::node(cell.arguments, item, n);
    return blocks || node < 0 ? node : node + L::component(cell.arguments, item, c);
  }
};

/// Calls `f(test component, trial component)` for the pairs that the plan's sink wants.
template <class Plan>
SINTER_POINT void each_component_pair(const auto& f) {
  constexpr int tests = Plan::Test::components, trials = Plan::Trial::components;
  if constexpr (Plan::Sink::diagonal_components) {
    repeat<tests, false>([&](int c) { f(c, c); });
  } else {
    repeat<tests * trials, false>([&](int pair) { f(pair % tests, pair / tests); });
  }
}

/// The pointwise matrix between two components, as [test row][trial row].
template <class Plan, class T>
SINTER_POINT auto pointwise_matrix(const auto& arguments, const T* in, int to, int from) {
  using Test = typename Plan::Test;
  using Trial = typename Plan::Trial;
  return transpose(generate<Trial::Rows::size>([&](int b) {
    const auto out = response<typename Plan::Function, Plan::active_inputs, Trial::components>(
        arguments, in, Trial::Rows::at(b), from);
    return generate<Test::Rows::size>([&](int a) { return pick<Test::components>(out.entry + Test::Rows::at(a), to); });
  }));
}

}  // namespace sinter::kernel
