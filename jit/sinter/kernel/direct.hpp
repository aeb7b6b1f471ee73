#pragma once

#include <sinter/kernel/field.hpp>
#include <sinter/kernel/line.hpp>

namespace sinter::kernel {

/// Sum factorisation that contracts each direction once, carrying the derivatives along. It takes the fewest barriers
/// and works for any tables, but holds a whole line of every row in registers. Array 0 has no derivative yet, and
/// array 1 + d has the one in direction d.
template <class F>
struct Direct : Method {
  static constexpr int dim = F::dim, P = F::nodes, Q = F::points, last = dim - 1, components = F::components;
  static constexpr bool value = F::value_at >= 0, gradient = F::gradient_at >= 0;
  static constexpr int stages = dim == 3 ? 2 : 1;
  // y comes before x, so that neighbouring threads gather neighbouring nodes.
  static constexpr int first = dim == 3 ? 1 : 0;
  using First = Lines<F, first, P, P, P>;
  using Second = Lines<F, 0, P, Q, P>;
  using Last = Lines<F, last, Q, Q, Q>;
  using B = typename F::B;
  using G = typename F::G;
  using Bt = typename F::Bt;
  using Gt = typename F::Gt;

  template <int stage>
  SINTER_POINT static void forward(const auto& block) {
    if constexpr (stage == 0) {
      First::gather(block, [](const auto& cell, const First& line, int c, const auto& nodal) {
        if constexpr (dim == 1) {
          line.put(cell, c, 0, nodal);
        } else {
          split(cell, line, c, first, nodal);
        }
      });
    } else if constexpr (stage < stages) {
      Second::each_component(block, [](const auto& cell, const Second& line, int c) {
        split(cell, line, c, 0, line.template get<P>(cell, c, 0));
        if constexpr (gradient) line.put(cell, c, 2, contract<B>(line.template get<P>(cell, c, 2)));
      });
    }
  }

  template <class Cell>
  struct Reader {
    Matrix<typename Cell::Number, components, Q> rows[1 + dim];

    SINTER_POINT Reader(const Cell& cell, int index) {
      const Last line(index);
      repeat<components>([&](int c) {
        const auto plain = line.template get<P>(cell, c, 0);
        if constexpr (value) rows[0][c] = contract<B>(plain);
        if constexpr (gradient) {
          repeat<last>([&](int d) { rows[1 + d][c] = contract<B>(line.template get<P>(cell, c, 1 + d)); });
          rows[dim][c] = contract<G>(plain);
        }
      });
    }
    SINTER_POINT void get(const Cell& /*cell*/, int k, auto* in) const {
      each_entry([&](int row, int c, int at) { in[at] = rows[row][c][k]; });
    }
  };

  template <class Cell>
  struct Writer {
    Matrix<typename Cell::Number, components, Q> rows[1 + dim];
    Last line;

    SINTER_POINT Writer(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void put(const Cell& /*cell*/, int k, const auto* out) {
      each_entry([&](int row, int c, int at) { rows[row][c][k] = out[at]; });
    }
    SINTER_POINT void finish(const Cell& cell) {
      repeat<components>([&](int c) {
        if constexpr (value && gradient) {
          line.put(cell, c, 0, contract<Bt, Gt>(rows[0][c], rows[dim][c]));
        } else {
          line.put(cell, c, 0, value ? contract<Bt>(rows[0][c]) : contract<Gt>(rows[dim][c]));
        }
        if constexpr (gradient) repeat<last>([&](int d) { line.put(cell, c, 1 + d, contract<Bt>(rows[1 + d][c])); });
      });
    }
  };

  template <int stage>
  SINTER_POINT static void backward(const auto& block) {
    if constexpr (stage == stages - 1) {
      First::scatter(block, [](const auto& cell, const First& line, int c) {
        if constexpr (dim == 1) {
          return line.template get<P>(cell, c, 0);
        } else {
          return merge(cell, line, c, first);
        }
      });
    } else if constexpr (stage == 0) {
      Second::each_component(block, [](const auto& cell, const Second& line, int c) {
        line.put(cell, c, 0, merge(cell, line, c, 0));
        if constexpr (gradient) line.put(cell, c, 2, contract<Bt>(line.template get<Q>(cell, c, 2)));
      });
    }
  }

 private:
  SINTER_POINT static void split(const auto& cell, const auto& line, int c, int direction, const auto& nodal) {
    line.put(cell, c, 0, contract<B>(nodal));
    if constexpr (gradient) line.put(cell, c, 1 + direction, contract<G>(nodal));
  }
  SINTER_POINT static auto merge(const auto& cell, const auto& line, int c, int direction) {
    if constexpr (gradient) {
      return contract<Bt, Gt>(line.template get<Q>(cell, c, 0), line.template get<Q>(cell, c, 1 + direction));
    } else {
      return contract<Bt>(line.template get<Q>(cell, c, 0));
    }
  }
  SINTER_POINT static void each_entry(const auto& f) {
    repeat<components>([&](int c) {
      if constexpr (value) f(0, c, F::value_at + c);
      if constexpr (gradient) repeat<dim>([&](int d) { f(1 + d, c, F::gradient_at + d * components + c); });
    });
  }
};

}  // namespace sinter::kernel
