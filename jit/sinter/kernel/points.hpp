// Operators at points. An item is a run of real points in one cell, taken Plan::batch at a time: a job is first a
// point, and then some nodes, which sum over the batch. So no two jobs add to one place in work memory.
//
// These methods are as in field.hpp, but a Reader's or a Writer's "line" is one point, and an output has
// sum(block, first) to take up a batch.
#pragma once

#include <sinter/kernel/assemble_dense.hpp>
#include <sinter/kernel/shapes.hpp>

namespace sinter::kernel {

template <class T, int dim>
struct Point {
  Vec<T, dim> x;
  /// In the run, and in the batch.
  int index, slot;
  SINTER_POINT operator int() const { return index; }  // NOLINT(google-explicit-constructor): for Pointwise
};

template <int batch>
SINTER_POINT int batch_size(const auto& cell, int first) {
  return cell.longest() - first < batch ? cell.longest() - first : batch;
}

/// Deals out n jobs among the threads of a run. Each first calls `fetch(cell, job)` for several of its jobs, so that it
/// waits for memory just once, and then `finish(cell, job, what was fetched)`.
template <int threads, int n>
SINTER_POINT void each_share(const auto& block, const auto& fetch, const auto& finish) {
  constexpr int share = (n + threads - 1) / threads, together = share < 16 ? share : 16;
  block.template each<threads>([&](const auto& cell, int slot) {
    repeat<(share + together - 1) / together, false>([&](int round) {
      const auto job = [&](int i) { return slot + (round * together + i) * threads; };
      const auto fetched = generate<together>([&](int i) { return fetch(cell, job(i) < n ? job(i) : n - 1); });
      repeat<together>([&](int i) {
        if ((share == together && (i + 1) * threads <= n) || job(i) < n) finish(cell, job(i), fetched[i]);
      });
    });
  });
}

/// What a field with a basis does at points. Its nodes lie at F::work, and each point's numbers at F::scratch.
template <class F>
struct NodesAtPoints : Method {
  static constexpr int stages = 1, components = F::components, rows = F::Rows::size;

  template <int stage, class Block>
  SINTER_POINT static void forward(const Block& block) {
    if constexpr (Block::alone || IsCurlOriented<F>) {
      gather_nodes<F>(block);
    } else {
      each_share<F::batch, F::cell_nodes>(
          block,
          [](const auto& cell, int n) {
            return generate<components>([&](int c) { return F::Access::load(cell, c, n); });
          },
          [](const auto& cell, int n, const auto& values) {
            repeat<components>([&](int c) { nodal(cell, c, n) = values[c]; });
          });
    }
  }
  SINTER_POINT static void clear(const auto& block) { clear_nodes<F>(block); }
  template <int stage>
  SINTER_POINT static void backward(const auto& block) {
    scatter_nodes<F>(block);
  }

  SINTER_POINT static auto& nodal(const auto& cell, int c, int n) { return cell.work[F::work + c * F::cell_nodes + n]; }
  SINTER_POINT static auto& kept(const auto& cell, int entry, int slot) {
    return cell.work[F::scratch + entry * (F::batch | 1) + slot];
  }
  /// The fluxes come first among a point's numbers, and its shapes follow.
  SINTER_POINT static void keep_fluxes(const auto& cell, const auto& point, const auto* out) {
    repeat<rows * components>([&](int i) {
      kept(cell, i, point.slot) = cell.up_to(point.index, out[F::Rows::at(i / components) + i % components]);
    });
  }
};

template <class F>
struct TensorAtPoints : NodesAtPoints<F> {
  using Base = NodesAtPoints<F>;
  static constexpr int P = F::nodes, dim = F::dim, components = F::components, rows = F::Rows::size;
  static constexpr int kinds = F::gradient_at >= 0 ? 2 : 1;

  template <class Cell>
  struct Reader {
    using T = typename Cell::Number;
    TensorShapes<F, T> shapes;

    SINTER_POINT Reader(const Cell& /*cell*/, const Point<T, dim>& point) : shapes(point.x) {}
    SINTER_POINT void get(const Cell& cell, int /*k*/, T* in) const {
      const auto &sx = shapes.line[0], &sy = shapes.line[1], &sz = shapes.line[2];
      repeat<components>([&](int c) {
        Vec<T, 4> sum{};
        repeat<dim == 3 ? P : 1, F::unrolled>([&](int k) {
          Vec<T, 3> plane{};
          repeat<(dim > 1 ? P : 1)>([&](int j) {
            const auto u = generate<P>([&](int i) { return Base::nodal(cell, c, (k * P + j) * P + i); });
            const T along = dot(sx[0], u);
            plane = plane + Vec<T, 3>{sy[0][j] * along, sy[0][j] * dot(sx[1], u), sy[1][j] * along};
          });
          sum = sum + Vec<T, 4>{sz[0][k] * plane[0], sz[0][k] * plane[1], sz[0][k] * plane[2], sz[1][k] * plane[0]};
        });
        repeat<rows>([&](int r) { in[F::Rows::at(r) + c] = sum[1 + F::Directions::at(r)]; });
      });
    }
  };

  template <class Cell>
  struct Writer {
    Point<typename Cell::Number, dim> point;

    SINTER_POINT Writer(const Cell& /*cell*/, const Point<typename Cell::Number, dim>& at) : point(at) {}
    SINTER_POINT void put(const Cell& cell, int /*k*/, const auto* out) {
      Base::keep_fluxes(cell, point, out);
      const TensorShapes<F, typename Cell::Number> shapes(point.x);
      repeat<dim * kinds * P>([&](int i) {
        shape(cell, i / (kinds * P), i / P % kinds, i % P, point.slot) =
            shapes.line[i / (kinds * P)][i / P % kinds][i % P];
      });
    }
    SINTER_POINT void finish(const Cell& /*cell*/) {}
  };

  /// A job takes the nodes of one line in x.
  SINTER_POINT static void sum(const auto& block, int first) {
    block.template each<to_the(P, dim - 1)>([&]<class Cell>(const Cell& cell, int line) {
      using T = typename Cell::Number;
      auto total = generate<components>(
          [&](int c) { return generate<P>([&](int i) { return Base::nodal(cell, c, line * P + i); }); });
      const int points = F::batch == 1 ? 1 : batch_size<F::batch>(cell, first);
      for (int p = 0; p < points; p++) {
        repeat<components>([&](int c) {
          // What multiplies the function of x, and what multiplies its derivative.
          Vec<T, 2> side{};
          repeat<rows>([&](int r) {
            const int direction = F::Directions::at(r);
            T across = 1.0;
            repeat<dim - 1>(
                [&](int d) { across *= shape(cell, 1 + d, direction == 1 + d, line / to_the(P, d) % P, p); });
            side[direction == 0] += across * Base::kept(cell, r * components + c, p);
          });
          repeat<kinds * P>([&](int i) { total[c][i % P] += side[i / P] * shape(cell, 0, i / P, i % P, p); });
        });
      }
      repeat<components * P>([&](int i) { Base::nodal(cell, i / P, line * P + i % P) = total[i / P][i % P]; });
    });
  }

 private:
  SINTER_POINT static auto& shape(const auto& cell, int d, int differentiated, int n, int slot) {
    return Base::kept(cell, rows * components + (d * kinds + differentiated) * P + n, slot);
  }
};

/// Puts all of a field's shapes at a point into work memory, after `skip` other numbers.
template <class F, int skip, class T>
SINTER_POINT void keep_shapes(const auto& cell, const Point<T, F::dim>& point) {
  const Either<F::tensor, TensorShapes<F, T>, ModalShapes<F, T>> shapes(point.x);
  repeat<F::cell_nodes, F::unrolled>([&](int n) {
    repeat<F::Rows::size>([&](int r) {
      NodesAtPoints<F>::kept(cell, skip + r * F::cell_nodes + n, point.slot) = shapes.at(F::Directions::at(r), n);
    });
  });
}

template <class F>
struct ModalAtPoints : NodesAtPoints<F> {
  using Base = NodesAtPoints<F>;
  static constexpr int nodes = F::cell_nodes, components = F::components, rows = F::Rows::size;

  template <class Cell>
  struct Reader {
    ModalShapes<F, typename Cell::Number> shapes;

    SINTER_POINT Reader(const Cell& /*cell*/, const auto& point) : shapes(point.x) {}
    SINTER_POINT void get(const Cell& cell, int /*k*/, auto* in) const {
      repeat<nodes, F::unrolled>([&](int n) {
        repeat<rows>([&](int r) {
          const auto shape = shapes.at(F::Directions::at(r), n);
          repeat<components>([&](int c) { in[F::Rows::at(r) + c] += shape * Base::nodal(cell, c, n); });
        });
      });
    }
  };

  template <class Cell>
  struct Writer {
    Point<typename Cell::Number, F::dim> point;

    SINTER_POINT Writer(const Cell& /*cell*/, const Point<typename Cell::Number, F::dim>& at) : point(at) {}
    SINTER_POINT void put(const Cell& cell, int /*k*/, const auto* out) {
      Base::keep_fluxes(cell, point, out);
      keep_shapes<F, rows * components>(cell, point);
    }
    SINTER_POINT void finish(const Cell& /*cell*/) {}
  };

  SINTER_POINT static void sum(const auto& block, int first) {
    block.template each<nodes>([&](const auto& cell, int n) {
      auto total = generate<components>([&](int c) { return Base::nodal(cell, c, n); });
      const int points = F::batch == 1 ? 1 : batch_size<F::batch>(cell, first);
      for (int p = 0; p < points; p++) {
        repeat<rows * components>([&](int i) {
          total[i % components] +=
              Base::kept(cell, i, p) * Base::kept(cell, rows * components + i / components * nodes + n, p);
        });
      }
      repeat<components>([&](int c) { Base::nodal(cell, c, n) = total[c]; });
    });
  }
};

/// Calls `f(cell, point, inputs)`.
template <class Plan, class Cell>
SINTER_POINT void visit_point(const Cell& cell, int index, int slot, const auto& f) {
  using T = typename Cell::Number;
  const Point<T, Plan::dim> point{generate<Plan::dim>([&](int d) { return Plan::Coordinates::load(cell, d, index); }),
                                  index, slot};
  Vec<T, largest(Plan::Function::inputs, 1)> in{};
  typename Plan::Inputs::template Reader<Cell>(cell, point).get(cell, 0, in.entry);
  f(cell, point, in.entry);
}

/// Visits the batch that starts at point `first`.
template <class Plan>
SINTER_POINT void each_point(const auto& block, int first, const auto& f) {
  block.template each<Plan::batch>([&](const auto& cell, int slot) {
    if (first + slot < cell.longest()) visit_point<Plan>(cell, first + slot, slot, f);
  });
}

template <class... Methods>
SINTER_POINT void sum_batch(Fields<Methods...> /*outputs*/, const auto& block, int first) {
  const auto sum = [&]<class M>(M /*method*/) {
    if constexpr (M::stages > 0) M::sum(block, first);
  };
  (sum(Methods()), ...);
}

template <class Plan>
SINTER_POINT void apply_at_points(const auto& block) {
  using Outputs = typename Plan::Outputs;
  Outputs::clear(block);
  Plan::Inputs::forward(block);
  const int longest = block.longest();
  SINTER_ROLLED
  for (int first = 0; first < longest; first += Plan::batch) {
    if (first > 0) block.sync();
    each_point<Plan>(block, first, []<class Cell>(const Cell& cell, const auto& point, const auto* in) {
      typename Outputs::template Writer<Cell>(cell, point)
          .put(cell, 0, evaluate<typename Plan::Function>(cell.arguments, in).entry);
    });
    block.sync();
    sum_batch(Outputs(), block, first);
  }
  Outputs::backward(block);
}

template <class Plan>
SINTER_POINT void assemble_at_points(const auto& block) {
  using Test = typename Plan::Test;
  using Trial = typename Plan::Trial;
  Plan::Inputs::forward(block);
  const int longest = block.longest();
  SINTER_ROLLED
  for (int first = 0; first < longest; first += Plan::batch) {
    each_component_pair<Plan>([&](int to, int from) {
      each_point<Plan>(block, first, [&](const auto& cell, const auto& point, const auto* in) {
        store_matrix<Plan>(cell, in, to, from, point.slot,
                           [&](const auto& entry) { return cell.up_to(point.index, entry); });
        if (to > 0 || from > 0) return;
        keep_shapes<Test, 0>(cell, point);
        if constexpr (Trial::scratch != Test::scratch) keep_shapes<Trial, 0>(cell, point);
      });
      block.sync();
      sum_entries<Plan>(
          block, to, from, [&](const auto& cell) { return batch_size<Plan::batch>(cell, first); },
          [](const auto& cell, int a, int p, int n) {
            return NodesAtPoints<Test>::kept(cell, a * Test::cell_nodes + n, p);
          },
          [](const auto& cell, int b, int p, int n) {
            return NodesAtPoints<Trial>::kept(cell, b * Trial::cell_nodes + n, p);
          });
      block.sync();
    });
  }
}

}  // namespace sinter::kernel
