// Contractions along one line of a tensor cell.
#pragma once

#include <sinter/kernel/access.hpp>

namespace sinter::kernel {

/// A matrix with a[rows-1-i][columns-1-j] = symmetry a[i][j]. With a symmetry of 0, the table is the matrix. Otherwise
/// it has, for each row of the upper half, the part that acts on x[j] + x[columns-1-j] and then the part that acts on
/// their difference, which halves the multiplications.
template <int row_count, int column_count, class Table, int sign>
struct LineMatrix {
  static constexpr int rows = row_count, columns = column_count, symmetry = sign;

  /// Adds row i of the product: all of it, or with a symmetry the part that the mirrored row has with `mirrored` sign.
  template <class T>
  SINTER_POINT static void add_row(int i, [[maybe_unused]] int mirrored, const Vec<T, columns>& x, T& sum,
                                   bool& empty) {
    const auto term = [&](int j, const T& factor) {
      sum = empty ? Table::at(i * columns + j) * factor : sum + Table::at(i * columns + j) * factor;
      empty = false;
    };
    constexpr int half = columns / 2, evens = columns - half;
    if constexpr (symmetry == 0) {
      repeat<columns>([&](int j) { term(j, x[j]); });
    } else if (mirrored == symmetry) {
      repeat<evens>([&](int j) { term(j, j == half ? x[j] : x[j] + x[columns - 1 - j]); });
    } else {
      repeat<half>([&](int j) { term(evens + j, x[j] - x[columns - 1 - j]); });
    }
  }
};

/// The sum of the products of matrices, which all have a symmetry or all lack one, with their vectors.
template <class First, class... More, class T>
SINTER_POINT Vec<T, First::rows> contract(const Vec<T, First::columns>& x, const Vec<T, More::columns>&... more) {
  constexpr int rows = First::rows;
  const auto part = [&](int i, int mirrored) {
    T sum = 0.0;
    bool empty = true;
    First::add_row(i, mirrored, x, sum, empty);
    (More::add_row(i, mirrored, more, sum, empty), ...);
    return sum;
  };
  Vec<T, rows> y;
  if constexpr (First::symmetry == 0) {
    repeat<rows>([&](int i) { y[i] = part(i, 0); });
  } else {
    repeat<rows / 2>([&](int i) {
      const T same = part(i, 1), opposite = part(i, -1);
      y[i] = same + opposite;
      y[rows - 1 - i] = same - opposite;
    });
    if constexpr (rows % 2 == 1) y[rows / 2] = part(rows / 2, 1);
  }
  return y;
}

/// The lines in one direction through a field's arrays in work memory, where they have these extents.
template <class F, int direction, int extent_x, int extent_y, int extent_z>
struct Lines {
  SINTER_POINT static constexpr int extent(int d) {
    return d >= F::dim ? 1 : List<extent_x, extent_y, extent_z>::at(d);
  }
  SINTER_POINT static constexpr int pitch(int d) { return List<1, F::pitch_y, F::pitch_z>::at(d); }
  /// Between the nodes of a cell.
  SINTER_POINT static constexpr int stride(int d) { return List<1, extent_x, extent_x * extent_y>::at(d); }
  static constexpr int fast = direction == 0 ? 1 : 0, slow = direction == 2 ? 1 : 2;
  static constexpr int count = extent(fast) * extent(slow);

  int start, first_node;

  SINTER_POINT explicit Lines(unsigned line) {
    const int b = extent(slow) == 1 ? 0 : line / extent(fast), a = line - b * extent(fast);
    start = F::work + a * pitch(fast) + b * pitch(slow);
    first_node = a * stride(fast) + b * stride(slow);
  }

  /// A component has F::arrays arrays.
  SINTER_POINT auto& at(const auto& cell, int c, int array, int i) const {
    return cell.work[start + (c * F::arrays + array) * F::array_size + i * pitch(direction)];
  }
  template <int n>
  SINTER_POINT auto get(const auto& cell, int c, int array) const {
    return generate<n>([&](int i) { return at(cell, c, array, i); });
  }
  template <class T, int n>
  SINTER_POINT void put(const auto& cell, int c, int array, const Vec<T, n>& values) const {
    repeat<n>([&](int i) { at(cell, c, array, i) = values[i]; });
  }

  /// Calls `take(cell, line, component, its values)` for each line of each cell.
  SINTER_POINT static void gather(const auto& block, const auto& take) {
    const auto job = [&](const auto& cell, int index) {
      const Lines line(index);
      load_offsets<typename F::Access, F::nodes>(cell, line.first_node, stride(direction));
      // All components first, so that their loads are in flight together and share the offsets.
      const auto all = transpose(generate<F::nodes>([&](int i) {
        return generate<F::components>(
            [&](int c) { return F::Access::load(cell, c, line.first_node + i * stride(direction)); });
      }));
      repeat<F::components>([&](int c) { take(cell, line, c, all[c]); });
    };
    if constexpr (F::overlaps) {
      block.template each_gather<count>(job);
    } else {
      block.template each<count>(job);
    }
  }
  /// Scatters `values(cell, line, component)` for each line of each cell.
  SINTER_POINT static void scatter(const auto& block, const auto& values) {
    constexpr int apart = F::by_entry ? F::components : 1, together = F::components / apart;
    block.template each<count * apart>([&](const auto& cell, unsigned job) {
      const Lines line(job / apart);
      const int first = job % apart;
      load_offsets<typename F::Access, F::nodes>(cell, line.first_node, stride(direction));
      const auto all = generate<together>([&](int c) { return values(cell, line, first + c); });
      repeat<F::nodes>([&](int i) {
        repeat<together>(
            [&](int c) { F::Access::store(cell, first + c, line.first_node + i * stride(direction), all[c][i]); });
      });
    });
  }

  /// Calls `f(cell, line)` for each line of each cell.
  SINTER_POINT static void each(const auto& block, const auto& f) {
    block.template each<count>([&](const auto& cell, int line) { f(cell, Lines(line)); });
  }
  /// Calls `f(cell, line, component)`.
  SINTER_POINT static void each_component(const auto& block, const auto& f) {
    each(block, [&](const auto& cell, const Lines& line) { repeat<F::components>([&](int c) { f(cell, line, c); }); });
  }
};

}  // namespace sinter::kernel
