// An apply at points whose results are few enough for a thread's registers. Each of Plan::batch threads takes its
// share of a run's points and sums for all nodes by itself, so the threads meet only once, at the end.
#pragma once

#include <sinter/kernel/points.hpp>

namespace sinter::kernel {

/// The threads pass their sums through F::work, as [entry][thread], F::chunk entries at a time.
template <class F>
struct PrivateSums : Method {
  static constexpr int components = F::components, entries = F::cell_nodes * components, chunk = F::chunk;
  static constexpr int stages = 2 * ((entries + chunk - 1) / chunk);
  static constexpr bool value = F::value_at >= 0, gradient = F::gradient_at >= 0;
  using T = ThreadNumber;

  struct Sums {
    Vec<T, entries> total{};

    SINTER_POINT void add(const auto& /*cell*/, const Point<T, F::dim>& point, const T* out) {
      if constexpr (F::tensor) {
        const TensorShapes<F, T> shapes(point.x);
        repeat<components>([&](int c) {
          const auto fluxes = generate<1 + F::dim>([&](int row) {
            if (row == 0) return value ? out[F::value_at + c] : T(0.0);
            return gradient ? out[F::gradient_at + (row - 1) * components + c] : T(0.0);
          });
          spread<F::dim - 1, value>(shapes, fluxes, 0, c);
        });
      } else {
        const ModalShapes<F, T> shapes(point.x);
        repeat<F::cell_nodes * F::Rows::size>([&](int i) {
          const int n = i / F::Rows::size, r = i % F::Rows::size;
          const T shape = shapes.at(F::Directions::at(r), n);
          repeat<components>([&](int c) { total[n * components + c] += shape * out[F::Rows::at(r) + c]; });
        });
      }
    }
    SINTER_POINT void hand_over(const auto& cell) const {
      repeat<entries>([&](int i) { cell.held[F::held + i] = total[i]; });
    }

   private:
    /// Contracts direction d and those below it. `fluxes` has what multiplies the function of those directions, which
    /// is absent unless it is `plain`, and then what multiplies each of its derivatives.
    template <int d, bool plain>
    SINTER_POINT void spread(const TensorShapes<F, T>& shapes, const Vec<T, 2 + d>& fluxes, int above, int c) {
      repeat<F::nodes>([&](int i) {
        const int n = above * F::nodes + i;
        const T function = shapes.line[d][0][i], slope = shapes.line[d][1][i];
        if constexpr (d == 0) {
          if constexpr (plain) total[n * components + c] += function * fluxes[0];
          if constexpr (gradient) total[n * components + c] += slope * fluxes[1];
        } else {
          auto rest = generate<1 + d>([&](int row) { return function * fluxes[row]; });
          if constexpr (gradient) rest[0] = plain ? rest[0] + slope * fluxes[1 + d] : slope * fluxes[1 + d];
          spread<d - 1, true>(shapes, rest, n, c);
        }
      });
    }
  };

  template <int stage>
  SINTER_POINT static void backward(const auto& block) {
    constexpr int first = stage / 2 * chunk, count = entries - first < chunk ? entries - first : chunk;
    if constexpr (stage < stages && stage % 2 == 0) {
      block.template each<F::batch>([](const auto& cell, int slot) {
        repeat<count>([&](int i) { share(cell, i, slot) = cell.held[F::held + first + i]; });
      });
    } else if constexpr (stage < stages) {
      const auto total = [](const auto& cell, int i) {
        T sum = share(cell, i, 0);
        repeat<F::batch - 1>([&](int slot) { sum += share(cell, i, 1 + slot); });
        return sum;
      };
      each_share<F::batch, count>(block, total, [](const auto& cell, unsigned i, const T& sum) {
        F::Access::store(cell, (first + i) % components, (first + i) / components, sum);
      });
    }
  }

 private:
  SINTER_POINT static T& share(const auto& cell, int i, int slot) {
    return cell.work[F::work + i * (F::batch | 1) + slot];
  }
};

/// A result that stays at its point has nothing to sum.
template <class M>
struct SumsOf {
  template <class Cell>
  SINTER_POINT void add(const Cell& cell, const auto& point, const auto* out) {
    typename M::template Writer<Cell>(cell, point).put(cell, 0, out);
  }
  SINTER_POINT void hand_over(const auto& /*cell*/) const {}
};
template <class F>
struct SumsOf<PrivateSums<F>> : PrivateSums<F>::Sums {};

/// A point's coordinates, and the inputs of the pointwise function.
template <class Plan>
struct PointNumbers {
  using T = ThreadNumber;
  Point<T, Plan::dim> point;
  Vec<T, largest(Plan::Function::inputs, 1)> in{};

  /// Loads what is stored at the point. An index past the run's end stands for its last point.
  SINTER_POINT PointNumbers(const auto& cell, int index, int slot)
      : point{generate<Plan::dim>([&](int d) { return Plan::Coordinates::load(cell, d, index); }), index, slot} {
    read<true>(typename Plan::Inputs(), cell);
  }
  SINTER_POINT void interpolate(const auto& cell) { read<false>(typename Plan::Inputs(), cell); }

 private:
  template <bool stored, class Cell, class... Methods>
  SINTER_POINT void read(Fields<Methods...> /*inputs*/, const Cell& cell) {
    [[maybe_unused]] const auto get = [&]<class M>(M /*method*/) {
      if constexpr ((M::stages == 0) == stored) typename M::template Reader<Cell>(cell, point).get(cell, 0, in.entry);
    };
    (get(Methods()), ...);
  }
};

template <class Plan, class... Methods>
SINTER_POINT void sum_share(Fields<Methods...> /*outputs*/, const auto& cell, int slot) {
  // Many sums leave room for few threads, so each loads its next point meanwhile, if that has few numbers.
  constexpr bool ahead = (sizeof(SumsOf<Methods>) + ...) > 16 * sizeof(ThreadNumber) && Plan::Function::inputs <= 8;
  const auto sum = [&](SumsOf<Methods>... sums) {
    PointNumbers<Plan> next(cell, slot, slot);
    SINTER_ROLLED
    for (int index = slot; index < cell.longest(); index += Plan::batch) {
      PointNumbers<Plan> here = ahead ? next : PointNumbers<Plan>(cell, index, slot);
      if constexpr (ahead) next = PointNumbers<Plan>(cell, index + Plan::batch, slot);
      here.interpolate(cell);
      const auto out = evaluate<typename Plan::Function>(cell.arguments, here.in.entry);
      (sums.add(cell, here.point, out.entry), ...);
    }
    (sums.hand_over(cell), ...);
  };
  sum(SumsOf<Methods>()...);
}

template <class Plan>
SINTER_POINT void apply_with_private_sums(const auto& block) {
  block.template each<Plan::batch>([](const auto& cell, int slot) {
    const Parts own{slot, slot + 1, Plan::batch};
    Plan::Coordinates::fetch_next(cell, own);
    Plan::Inputs::fetch_next(cell, own);
  });
  Plan::Inputs::forward(block);
  block.template each<Plan::batch>(
      [](const auto& cell, int slot) { sum_share<Plan>(typename Plan::Outputs(), cell, slot); });
  Plan::Outputs::backward(block);
}

}  // namespace sinter::kernel
