#pragma once

#include <sinter/kernel/field.hpp>
#include <sinter/kernel/line.hpp>

namespace sinter::kernel {

/// Sum factorisation that interpolates to the points, unless they are the nodes, and differentiates there by D. It
/// takes the fewest operations and registers. For gradients in 2D and 3D. Array 0 has the values, and array 1 + d the
/// derivative in direction d; the last direction's stays in registers.
template <class F>
struct Collocated : Method {
  static constexpr int dim = F::dim, P = F::nodes, Q = F::points, last = dim - 1, components = F::components;
  static constexpr bool value = F::value_at >= 0, interpolates = F::interpolates;
  static constexpr int stages = interpolates && dim == 3 ? 4 : 2;
  using Nodes = Lines<F, last, P, P, P>;
  using Middle = Lines<F, 1, P, Q, Q>;
  template <int direction>
  using Points = Lines<F, direction, Q, Q, Q>;
  using D = typename F::D;
  using Dt = typename F::Dt;

  template <int stage>
  SINTER_POINT static void forward(const auto& block) {
    if constexpr (stage == 0) {
      Nodes::gather(block, [](const auto& cell, const Nodes& line, int c, const auto& nodal) {
        line.put(cell, c, 0, to_points(nodal));
      });
    }
    if constexpr (stages == 4 && stage == 1) {
      Middle::each_component(block, [](const auto& cell, const Middle& line, int c) {
        line.put(cell, c, 0, to_points(line.template get<P>(cell, c, 0)));
      });
    }
    if constexpr (stage == stages / 2) {
      Points<0>::each_component(block, [](const auto& cell, const Points<0>& line, int c) {
        const auto values = to_points(line.template get<P>(cell, c, 0));
        if constexpr (interpolates) line.put(cell, c, 0, values);
        line.put(cell, c, 1, contract<D>(values));
      });
    }
    if constexpr (dim == 3 && stage == stages - 1) {
      Points<1>::each_component(block, [](const auto& cell, const Points<1>& line, int c) {
        line.put(cell, c, 2, contract<D>(line.template get<Q>(cell, c, 0)));
      });
    }
  }

  template <class Cell>
  struct Reader {
    Matrix<typename Cell::Number, components, Q> slope;
    Points<last> line;

    SINTER_POINT Reader(const Cell& cell, int index) : line(index) {
      repeat<components>([&](int c) { slope[c] = contract<D>(line.template get<Q>(cell, c, 0)); });
    }
    SINTER_POINT void get(const Cell& cell, int k, auto* in) const {
      repeat<components>([&](int c) {
        if constexpr (value) in[F::value_at + c] = line.at(cell, c, 0, k);
        repeat<dim>([&](int d) {
          in[F::gradient_at + d * components + c] = d == last ? slope[c][k] : line.at(cell, c, 1 + d, k);
        });
      });
    }
  };

  template <class Cell>
  struct Writer {
    Matrix<typename Cell::Number, components, Q> slope;
    Points<last> line;

    SINTER_POINT Writer(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void put(const Cell& cell, int k, const auto* out) {
      repeat<components>([&](int c) {
        if constexpr (value) line.at(cell, c, 0, k) = out[F::value_at + c];
        repeat<last>([&](int d) { line.at(cell, c, 1 + d, k) = out[F::gradient_at + d * components + c]; });
        slope[c][k] = out[F::gradient_at + last * components + c];
      });
    }
    SINTER_POINT void finish(const Cell& cell) {
      repeat<components>([&](int c) {
        const auto sum = contract<Dt>(slope[c]);
        line.put(cell, c, 0, value ? sum + line.template get<Q>(cell, c, 0) : sum);
      });
    }
  };

  template <int stage>
  SINTER_POINT static void backward(const auto& block) {
    if constexpr (dim == 3 && stage == 0) {
      Points<1>::each_component(block, [](const auto& cell, const Points<1>& line, int c) {
        line.put(cell, c, 2, contract<Dt>(line.template get<Q>(cell, c, 2)));
      });
    }
    if constexpr (stage == stages / 2 - 1) {
      Points<0>::each_component(block, [](const auto& cell, const Points<0>& line, int c) {
        const auto part = contract<Dt>(line.template get<Q>(cell, c, 1));
        if constexpr (interpolates) {
          line.put(cell, c, 0, contract<typename F::Bt>(part + others(cell, line, c)));
        } else {
          line.put(cell, c, 1, part);
        }
      });
    }
    if constexpr (stages == 4 && stage == 2) {
      Middle::each_component(block, [](const auto& cell, const Middle& line, int c) {
        line.put(cell, c, 0, contract<typename F::Bt>(line.template get<Q>(cell, c, 0)));
      });
    }
    if constexpr (stage == stages - 1) {
      Nodes::scatter(block, [](const auto& cell, const Nodes& line, int c) {
        if constexpr (interpolates) {
          return contract<typename F::Bt>(line.template get<Q>(cell, c, 0));
        } else {
          return line.template get<Q>(cell, c, 1) + others(cell, line, c);
        }
      });
    }
  }

 private:
  SINTER_POINT static auto to_points(const auto& nodal) {
    if constexpr (interpolates) {
      return contract<typename F::B>(nodal);
    } else {
      return nodal;
    }
  }
  /// What the value and the directions other than x contribute.
  SINTER_POINT static auto others(const auto& cell, const auto& line, int c) {
    if constexpr (dim == 3) {
      return line.template get<Q>(cell, c, 0) + line.template get<Q>(cell, c, 2);
    } else {
      return line.template get<Q>(cell, c, 0);
    }
  }
};

}  // namespace sinter::kernel
