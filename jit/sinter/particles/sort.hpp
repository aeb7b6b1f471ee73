#pragma once

#include <sinter/particles/data.hpp>
#include <sinter/point/config.hpp>

namespace sinter::particles {

/// One kernel for all of these, since each kernel costs a compilation.
struct Sort : SortData {
  SINTER_POINT double operator()(long long i) const {
    if (kind == Kind::count) {
      slot[i] = cell[i] < 0 ? -1 : target::increment(starts + cell[i]);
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
      if (cell[i] >= 0) other[slot[i] += starts[cell[i]]] = cell[i];
    } else if (kind == Kind::scatter) {
      if (slot[i] >= 0) copy(in + i * size, out + slot[i] * size);
    } else if (kind == Kind::gather) {
      copy(in + slot[i] * size, out + i * size);
    } else if (kind == Kind::take) {
      other[i] = cell[slot[i]];
      cell[slot[i]] = Away::gone;
    } else if (kind == Kind::sum) {
      return in[i * size];
    } else {
      multiply(i);
    }
    return 0;
  }

 private:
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

  SINTER_POINT void multiply(long long line) const {
    const long long low = line % lines.stride, first = (line - low) * lines.size + low;
    for (long long row = 0; row < lines.size; row++) {
      double sum = 0;
      for (long long column = 0; column < lines.size; column++) {
        const long long at = first + column * lines.stride;
        sum += lines.matrix[row * lines.row_step + column * lines.column_step] *
               lines.in[lines.in_offsets != nullptr ? lines.in_offsets[at] : at];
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
