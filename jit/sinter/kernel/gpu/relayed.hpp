// Sum factorisation on hexahedra for cards with little shared memory. Each thread holds its lines in registers, and a
// field has just one array in work memory, through which they are relayed from the threads of one direction to those of
// the next. That takes the operations and the traffic of Collocated and Direct, and more barriers.
//
// A thread has the same job in each stage with as many jobs, since a team has a thread for each line.
#pragma once

#include <sinter/kernel/field.hpp>
#include <sinter/kernel/line.hpp>

namespace sinter::kernel {

/// A thread has room for a line of points in each of `rows` rows of each component.
template <class F, int rows>
struct Held {
  SINTER_POINT static auto& at(const auto& cell, int c, int row, int i) {
    return cell.held[F::held + (c * rows + row) * F::points + i];
  }
  template <int n = F::points>
  SINTER_POINT static auto get(const auto& cell, int c, int row) {
    return generate<n>([&](int i) { return at(cell, c, row, i); });
  }
  template <class T, int n>
  SINTER_POINT static void put(const auto& cell, int c, int row, const Vec<T, n>& values) {
    repeat<n>([&](int i) { at(cell, c, row, i) = values[i]; });
  }
  /// Into the last row. All components come at once, so that their loads are in flight together.
  SINTER_POINT static void gather(const auto& cell, const auto& line, int stride) {
    load_offsets<typename F::Access, F::nodes>(cell, line.first_node, stride);
    repeat<F::nodes * F::components>([&](int j) {
      const int i = j / F::components, c = j % F::components;
      at(cell, c, rows - 1, i) = F::Access::load(cell, c, line.first_node + i * stride);
    });
  }
  SINTER_POINT static void scatter(const auto& cell, const auto& line, int stride, int c, const auto& values) {
    load_offsets<typename F::Access, F::nodes>(cell, line.first_node, stride);
    repeat<F::nodes>([&](int i) { F::Access::store(cell, c, line.first_node + i * stride, values[i]); });
  }
};

/// As Collocated, for one component after the other. Rows x and y have those derivatives, and row z has the values.
/// At the points, the last component's row y stays in work memory.
template <class F>
struct RelayedGradients : Method {
  static constexpr int P = F::nodes, Q = F::points, components = F::components, x = 0, y = 1, z = 2;
  static constexpr bool value = F::value_at >= 0, interpolates = F::interpolates;
  static constexpr int steps = interpolates ? 8 : 6, stages = components * steps - 1;
  using Own = Held<F, 3>;
  using Nodes = Lines<F, z, P, P, P>;
  using Middle = Lines<F, y, P, Q, Q>;
  using X = Lines<F, x, Q, Q, Q>;
  using Y = Lines<F, y, Q, Q, Q>;
  using Z = Lines<F, z, Q, Q, Q>;
  using B = typename F::B;
  using Bt = typename F::Bt;
  using D = typename F::D;
  using Dt = typename F::Dt;

  template <int stage>
  SINTER_POINT static void forward(const auto& block) {
    // Steps 1 and 2 only interpolate.
    constexpr int c = stage / steps, step = stage % steps + (interpolates || stage % steps == 0 ? 0 : 2);
    if constexpr (stage >= stages) {
      return;
    } else if constexpr (step == 0) {
      Nodes::each(block, [](const auto& cell, const Nodes& line) {
        if constexpr (c == 0) Own::gather(cell, line, Nodes::stride(z));
        if constexpr (interpolates) {
          write(cell, line, contract<B>(Own::template get<P>(cell, c, z)));
        } else {
          write(cell, line, Own::get(cell, c, z));
        }
      });
    } else if constexpr (step == 1) {
      Middle::each(block,
                   [](const auto& cell, const Middle& line) { write(cell, line, contract<B>(read<P>(cell, line))); });
    } else {
      block.template each<Q * Q>([](const auto& cell, int i) {
        if constexpr (step == 2) {
          const auto values = contract<B>(read<P>(cell, X(i)));
          write(cell, X(i), values);
          Own::put(cell, c, x, contract<D>(values));
        }
        if constexpr (step == 3) Own::put(cell, c, y, contract<D>(read(cell, Y(i))));
        if constexpr (step == 3 && interpolates) Own::put(cell, c, z, read(cell, Z(i)));
        if constexpr (step == 3 && !interpolates) Own::put(cell, c, x, contract<D>(read(cell, X(i))));
        if constexpr (step == 4) write(cell, X(i), Own::get(cell, c, x));
        if constexpr (step == 5) Own::put(cell, c, x, read(cell, Z(i)));
        if constexpr (step == 6) write(cell, Y(i), Own::get(cell, c, y));
        if constexpr (step == 7) Own::put(cell, c, y, read(cell, Z(i)));
      });
    }
  }

  template <class Cell>
  struct Reader {
    Matrix<typename Cell::Number, components, Q> slope;
    Z line;

    SINTER_POINT Reader(const Cell& cell, int index) : line(index) {
      repeat<components>([&](int c) { slope[c] = contract<D>(Own::get(cell, c, z)); });
    }
    SINTER_POINT void get(const Cell& cell, int k, auto* in) const {
      repeat<components>([&](int c) {
        if constexpr (value) in[F::value_at + c] = Own::at(cell, c, z, k);
        in[entry(x, c)] = Own::at(cell, c, x, k);
        in[entry(y, c)] = c == components - 1 ? line.at(cell, 0, 0, k) : Own::at(cell, c, y, k);
        in[entry(z, c)] = slope[c][k];
      });
    }
  };

  template <class Cell>
  struct Writer {
    Matrix<typename Cell::Number, components, Q> slope;
    Z line;

    SINTER_POINT Writer(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void put(const Cell& cell, int k, const auto* out) {
      repeat<components>([&](int c) {
        if constexpr (value) Own::at(cell, c, z, k) = out[F::value_at + c];
        Own::at(cell, c, x, k) = out[entry(x, c)];
        (c == components - 1 ? line.at(cell, 0, 0, k) : Own::at(cell, c, y, k)) = out[entry(y, c)];
        slope[c][k] = out[entry(z, c)];
      });
    }
    SINTER_POINT void finish(const Cell& cell) {
      repeat<components>([&](int c) {
        const auto sum = contract<Dt>(slope[c]);
        Own::put(cell, c, z, value ? sum + Own::get(cell, c, z) : sum);
      });
    }
  };

  template <int stage>
  SINTER_POINT static void backward(const auto& block) {
    // The last component comes first, and the Writer has done its step 0.
    constexpr int backward_steps = interpolates ? 8 : 5, step = (stage + 1) % backward_steps;
    constexpr int c = components - 1 - (stage + 1) / backward_steps;
    if constexpr (c < 0) {
      return;
    } else if constexpr (step == 6) {
      Middle::each(block,
                   [](const auto& cell, const Middle& line) { write(cell, line, contract<Bt>(read(cell, line))); });
    } else if constexpr (step == backward_steps - 1) {
      Nodes::each(block, [](const auto& cell, const Nodes& line) {
        if constexpr (interpolates) {
          Own::scatter(cell, line, Nodes::stride(z), c, contract<Bt>(read(cell, line)));
        } else {
          Own::scatter(cell, line, Nodes::stride(z), c, Own::get(cell, c, z) + read(cell, line));
        }
      });
    } else {
      block.template each<Q * Q>([](const auto& cell, int i) {
        if constexpr (step == 0) write(cell, Z(i), Own::get(cell, c, y));
        if constexpr (step == 1) write(cell, Y(i), contract<Dt>(read(cell, Y(i))));
        if constexpr (step == 2) {
          Own::put(cell, c, z, Own::get(cell, c, z) + read(cell, Z(i)));
          write(cell, Z(i), Own::get(cell, c, x));
        }
        if constexpr (step == 3 && !interpolates) write(cell, X(i), contract<Dt>(read(cell, X(i))));
        if constexpr (step == 3 && interpolates) Own::put(cell, c, x, contract<Dt>(read(cell, X(i))));
        if constexpr (step == 4) write(cell, Z(i), Own::get(cell, c, z));
        if constexpr (step == 5) write(cell, X(i), contract<Bt>(Own::get(cell, c, x) + read(cell, X(i))));
      });
    }
  }

 private:
  SINTER_POINT static constexpr int entry(int d, int c) { return F::gradient_at + d * components + c; }
  template <int n = Q>
  SINTER_POINT static auto read(const auto& cell, const auto& line) {
    return line.template get<n>(cell, 0, 0);
  }
  SINTER_POINT static void write(const auto& cell, const auto& line, const auto& values) {
    line.put(cell, 0, 0, values);
  }
};

/// As Direct, for values alone, and for one component after the other.
template <class F>
struct RelayedValues : Method {
  static constexpr int P = F::nodes, Q = F::points, components = F::components, steps = 3,
                       stages = components * steps - 1;
  using Own = Held<F, 1>;
  using First = Lines<F, 1, P, P, P>;
  using Second = Lines<F, 0, P, Q, P>;
  using Last = Lines<F, 2, Q, Q, Q>;
  using B = typename F::B;
  using Bt = typename F::Bt;

  template <int stage>
  SINTER_POINT static void forward(const auto& block) {
    constexpr int c = stage / steps, step = stage % steps;
    if constexpr (stage < stages && step == 0) {
      First::each(block, [](const auto& cell, const First& line) {
        if constexpr (c == 0) Own::gather(cell, line, First::stride(1));
        line.put(cell, 0, 0, contract<B>(Own::template get<P>(cell, c, 0)));
      });
    } else if constexpr (stage < stages && step == 1) {
      Second::each(block, [](const auto& cell, const Second& line) {
        line.put(cell, 0, 0, contract<B>(line.template get<P>(cell, 0, 0)));
      });
    } else if constexpr (stage < stages) {
      Last::each(block,
                 [](const auto& cell, const Last& line) { Own::put(cell, c, 0, line.template get<P>(cell, 0, 0)); });
    }
  }

  template <class Cell>
  struct Reader {
    Matrix<typename Cell::Number, components, Q> values;

    SINTER_POINT Reader(const Cell& cell, int index) {
      repeat<components>([&](int c) {
        values[c] = contract<B>(c == components - 1 ? Last(index).template get<P>(cell, 0, 0)
                                                    : Own::template get<P>(cell, c, 0));
      });
    }
    SINTER_POINT void get(const Cell& /*cell*/, int k, auto* in) const {
      repeat<components>([&](int c) { in[F::value_at + c] = values[c][k]; });
    }
  };

  template <class Cell>
  struct Writer {
    Matrix<typename Cell::Number, components, Q> values;
    Last line;

    SINTER_POINT Writer(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void put(const Cell& /*cell*/, int k, const auto* out) {
      repeat<components>([&](int c) { values[c][k] = out[F::value_at + c]; });
    }
    SINTER_POINT void finish(const Cell& cell) {
      line.put(cell, 0, 0, contract<Bt>(values[components - 1]));
      repeat<components - 1>([&](int c) { Own::put(cell, c, 0, contract<Bt>(values[c])); });
    }
  };

  template <int stage>
  SINTER_POINT static void backward(const auto& block) {
    // The last component comes first, and the Writer has done its step 0.
    constexpr int c = components - 1 - (stage + 1) / steps, step = (stage + 1) % steps;
    if constexpr (stage < stages && step == 0) {
      Last::each(block,
                 [](const auto& cell, const Last& line) { line.put(cell, 0, 0, Own::template get<P>(cell, c, 0)); });
    } else if constexpr (stage < stages && step == 1) {
      Second::each(block, [](const auto& cell, const Second& line) {
        line.put(cell, 0, 0, contract<Bt>(line.template get<Q>(cell, 0, 0)));
      });
    } else if constexpr (stage < stages) {
      First::each(block, [](const auto& cell, const First& line) {
        Own::scatter(cell, line, First::stride(1), c, contract<Bt>(line.template get<Q>(cell, 0, 0)));
      });
    }
  }
};

}  // namespace sinter::kernel
