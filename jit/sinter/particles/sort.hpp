#pragma once

#include <sinter/particles/data.hpp>
#include <sinter/point/config.hpp>

namespace sinter::particles {

/// One kernel for all of these, since each kernel costs a compilation.
struct Sort : SortData {
  SINTER_POINT double operator()(long long i) const {
    if (kind == Kind::count) {
      slot[i] = cell[i] < 0 ? -1 : target::increment(tally(i));
    } else if (kind == Kind::total) {
      int sum = 0;
      for (long long n = i * chunk; n < (i + 1) * chunk && n < size; n++) sum += starts[n];
      other[i] = sum;
    } else if (kind == Kind::scan) {
      int sum = other != nullptr ? other[i] : 0;
      for (long long n = i * chunk; n < (i + 1) * chunk && n < size; n++) {
        const int entry = starts[n];
        starts[n] = sum;
        sum += entry;
      }
    } else if (kind == Kind::place) {
      if (cell[i] >= 0) other[*tally(i) + slot[i]] = static_cast<int>(i);
    } else if (kind == Kind::thin) {
      other[i] = starts[i * size];
    } else if (kind == Kind::order) {
      order_by_id(other + starts[i], starts[i + 1] - starts[i]);
    } else if (kind == Kind::pick) {
      other[i] = cell[slot[i]];
    } else if (kind == Kind::gather) {
      copy(in + slot[i] * size, out + i * size);
    } else if (kind == Kind::spread) {
      copy(in + i * size, out + i * stride);
    } else if (kind == Kind::take) {
      other[i] = cell[slot[i]];
      cell[slot[i]] = Away::gone;
    } else if (kind == Kind::sum) {
      return in[i * size] * (factor != nullptr ? factor[i] : 1);
    } else if (kind == Kind::aim) {
      SINTER_UNROLL
      for (int d = 0; d < 3; d++) {
        if (d < size) out[i * size + d] = (scale[d] * in[i * size + d] + shift[d] + factor[i * size + d]) / divisor[d];
      }
    } else if (kind == Kind::cut) {
      cut_cell(i);
    } else if (lines.size == 3) {
      multiply<3>(i);
    } else {
      multiply<0>(i);
    }
    return 0;
  }

 private:
  /// A cell has `size` counters, a power of two, which stretches of particles take in turn.
  [[nodiscard]] SINTER_POINT int* tally(long long i) const {
    return starts + cell[i] * size + (i / stretch & (size - 1));
  }

  /// Shell's sort of a cell's particles, whose order the atomic counting has left to chance.
  SINTER_POINT void order_by_id(int* particles, int count) const {
    const auto* id = reinterpret_cast<const long long*>(in);
    const auto precedes = [&](int a, int b) { return id[a] < id[b] || (id[a] == id[b] && a < b); };
    for (int gap = count; gap > 1;) {
      gap = gap < 5 ? 1 : static_cast<int>((5LL * gap - 1) / 11);
      for (int n = gap; n < count; n++) {
        const int moved = particles[n];
        int to = n;
        for (; to >= gap && precedes(moved, particles[to - gap]); to -= gap) particles[to] = particles[to - gap];
        particles[to] = moved;
      }
    }
  }

  SINTER_POINT void cut_cell(long long index) const {
    const long long begin = starts[cut.cells[index]], end = starts[cut.cells[index] + 1];
    for (long long first = begin; first < end; first += cut.longest) {
      const long long length = end - first < cut.longest ? end - first : cut.longest;
      const long long number = target::increment(cut.tallies + cut.longest - length);
      if (cut.runs == nullptr) continue;
      cut.runs[3 * number] = static_cast<int>(index);
      cut.runs[3 * number + 1] = static_cast<int>(first);
      cut.runs[3 * number + 2] = static_cast<int>(length);
    }
  }

  SINTER_POINT void copy(const double* from, double* to) const {
    if (size == 1) {
      to[0] = from[0];
    } else if (size == 3) {
      const double a = from[0], b = from[1], c = from[2];
      to[0] = a, to[1] = b, to[2] = c;
    } else {
      for (long long n = 0; n < size; n++) to[n] = from[n];
    }
  }

  /// A length that is known, and not 0, lets the line stay in registers.
  template <int known>
  SINTER_POINT void multiply(long long line) const {
    const long long length = known > 0 ? known : lines.size;
    const long long low = line % lines.stride, first = (line - low) * length + low;
    const auto entry = [&](long long column) {
      const long long at = first + column * lines.stride;
      return lines.in[lines.in_offsets != nullptr ? lines.in_offsets[at] : at];
    };
    double kept[known + 1];
    for (int column = 0; column < known; column++) kept[column] = entry(column);
    for (long long row = 0; row < length; row++) {
      double sum = 0;
      for (long long column = 0; column < length; column++) {
        sum += lines.matrix[row * lines.row_step + column * lines.column_step] *
               (known > 0 ? kept[column] : entry(column));
      }
      const long long at = first + row * lines.stride;
      if (lines.out_offsets != nullptr) {
        target::add(lines.out + lines.out_offsets[at], sum);
      } else {
        lines.out[at] = sum;
      }
    }
  }
};

}  // namespace sinter::particles
