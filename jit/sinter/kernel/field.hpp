// A *method* takes a field between its nodes and the quadrature points, which are visited as lines: point
// line + k * lines is the k-th of its line, and on a tensor cell a line runs in the last direction. A method has
//   stages, forward<stage>(block)    what comes before the points, with a sync after each stage
//   fetch_next(block, parts)         prefetches those parts of what the next block will read, or a run on a GPU
//   Reader<Cell>(cell, line)         whose get(cell, k, in) puts point k's entries into the pointwise function's input
//   clear(block)                     what an output does first
//   Writer<Cell>(cell, line)         whose put(cell, k, out) takes them from its output, and then finish(cell)
//   stages, backward<stage>(block)   what comes after, with a sync before each stage
// Its template argument F holds the plan's constants: value_at and gradient_at, say, are where its entries lie in the
// pointwise function's arrays, or -1.
#pragma once

#include <sinter/kernel/access.hpp>

namespace sinter::kernel {

/// The parts that a method may leave out.
struct Method {
  static constexpr int stages = 0;
  template <int stage>
  SINTER_POINT static void forward(const auto& /*block*/) {}
  SINTER_POINT static void clear(const auto& /*block*/) {}
  SINTER_POINT static void fetch_next(const auto& /*block*/, const Parts& /*parts*/) {}
  template <int stage>
  SINTER_POINT static void backward(const auto& /*block*/) {}
};

/// A kernel's inputs, or its outputs.
template <class... Methods>
struct Fields {
  static constexpr int stages = largest(0, Methods::stages...);

  template <int stage = 0>
  SINTER_POINT static void forward([[maybe_unused]] const auto& block) {
    if constexpr (stage < stages) {
      (Methods::template forward<stage>(block), ...);
      block.sync();
      forward<stage + 1>(block);
    }
  }
  SINTER_POINT static void clear([[maybe_unused]] const auto& block) { (Methods::clear(block), ...); }
  SINTER_POINT static void fetch_next([[maybe_unused]] const auto&... all) { (Methods::fetch_next(all...), ...); }
  template <int stage = 0>
  SINTER_POINT static void backward([[maybe_unused]] const auto& block) {
    if constexpr (stage < stages) {
      block.sync();
      (Methods::template backward<stage>(block), ...);
      backward<stage + 1>(block);
    }
  }

  template <class M, class Cell>
  using ReaderOf = typename M::template Reader<Cell>;
  template <class M, class Cell>
  using WriterOf = typename M::template Writer<Cell>;

  template <class Cell>
  struct Reader : ReaderOf<Methods, Cell>... {
    SINTER_POINT Reader([[maybe_unused]] const Cell& cell, [[maybe_unused]] const auto& line)
        : ReaderOf<Methods, Cell>(cell, line)... {}
    SINTER_POINT void get([[maybe_unused]] const Cell& cell, [[maybe_unused]] int k, [[maybe_unused]] auto* in) const {
      (static_cast<const ReaderOf<Methods, Cell>&>(*this).get(cell, k, in), ...);
    }
  };
  template <class Cell>
  struct Writer : WriterOf<Methods, Cell>... {
    SINTER_POINT Writer(const Cell& cell, const auto& line) : WriterOf<Methods, Cell>(cell, line)... {}
    SINTER_POINT void put(const Cell& cell, int k, const auto* out) {
      (static_cast<WriterOf<Methods, Cell>&>(*this).put(cell, k, out), ...);
    }
    SINTER_POINT void finish(const Cell& cell) { (static_cast<WriterOf<Methods, Cell>&>(*this).finish(cell), ...); }
  };
};

/// A field that is stored at the points.
template <class F>
struct Pointwise : Method {
  SINTER_POINT static void fetch_next(const auto& block, const Parts& parts) { F::Access::fetch_next(block, parts); }

  template <class Cell>
  struct Reader {
    int line;
    SINTER_POINT Reader(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void get(const Cell& cell, int k, auto* in) const {
      repeat<F::components>([&](int c) { in[F::value_at + c] = F::Access::load(cell, c, line + k * F::lines); });
    }
  };
  template <class Cell>
  struct Writer {
    int line;
    SINTER_POINT Writer(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void put(const Cell& cell, int k, const auto* out) {
      repeat<F::components>([&](int c) { F::Access::store(cell, c, line + k * F::lines, out[F::value_at + c]); });
    }
    SINTER_POINT void finish(const Cell& /*cell*/) {}
  };
};

/// Quadrature weights: a line's, times one for each of its points; or just a table.
template <class F>
struct Weight : Method {
  template <class Cell>
  struct Reader {
    int line;
    SINTER_POINT Reader(const Cell& /*cell*/, int index) : line(index) {}
    SINTER_POINT void get(const Cell& /*cell*/, int k, auto* in) const {
      if constexpr (F::unit) {
        in[F::value_at] = 1.0;
      } else if constexpr (F::separable) {
        in[F::value_at] = F::Weights::at(line) * F::Along::at(k);
      } else {
        in[F::value_at] = F::Weights::at(line + k * F::lines);
      }
    }
  };
};

/// Whether a field has a curl-oriented restriction; see tridiagonal.hpp.
template <class F>
concept IsCurlOriented = requires { typename F::Access::Orientation; };

/// Copies a field's nodes into work memory as [component][node].
template <class F, class Block>
SINTER_POINT void gather_nodes(const Block& block) {
  if constexpr (IsCurlOriented<F> && Block::alone) {
    using Orientation = typename F::Access::Orientation;
    // A window of three nodes slides along, so that each is loaded once.
    repeat<F::components>([&](int c) {
      Vec<typename Block::Number, 3> window{{0.0, 0.0, F::Access::Unoriented::load(block, c, 0)}};
      block.template each<F::cell_nodes>([&](const auto& cell, int n) {
        window = {{window[1], window[2], F::Access::Unoriented::load(cell, c, Orientation::within(n + 1))}};
        cell.work[F::work + c * F::cell_nodes + n] = dot(Orientation::row(cell, n), window);
      });
    });
  } else {
    if constexpr (Block::alone) load_offsets<typename F::Access, F::cell_nodes>(block);
    block.template each<F::cell_nodes>([](const auto& cell, int n) {
      repeat<F::components>([&](int c) { cell.work[F::work + c * F::cell_nodes + n] = F::Access::load(cell, c, n); });
    });
  }
}
template <class F>
SINTER_POINT void clear_nodes(const auto& block) {
  block.template each<F::cell_nodes * F::components>([](const auto& cell, int i) { cell.work[F::work + i] = 0.0; });
}
template <class F, class Block>
SINTER_POINT void scatter_nodes(const Block& block) {
  if constexpr (Block::alone) load_offsets<typename F::Access, F::cell_nodes>(block);
  block.template each<F::cell_nodes>([](const auto& cell, int n) {
    repeat<F::components>([&](int c) {
      const auto* nodal = &cell.work[F::work + c * F::cell_nodes];
      if constexpr (IsCurlOriented<F>) {
        using Orientation = typename F::Access::Orientation;
        const auto near = generate<3>([&](int k) { return nodal[Orientation::within(n + k - 1)]; });
        F::Access::Unoriented::store(cell, c, n, dot(Orientation::column(cell, n), near));
      } else {
        F::Access::store(cell, c, n, nodal[n]);
      }
    });
  });
}

}  // namespace sinter::kernel
