// The work of multigrid on vectors of floats or doubles. The host uses it too. A job's `run` works on every `stride`-th
// entry from `first`.
#pragma once

#include <sinter/point/tensor.hpp>

namespace sinter::kernel {

/// y = a y + b x + scale^2 (c load + d product), in one pass. Where `a` is 0, y is not read. With no x, just the term
/// of the load is left; and with no scale, those of y and the load.
template <class T>
struct Relaxation {
  long long count;
  T* y;
  const T *x, *load, *product, *scale;
  double a, b, c, d;

  SINTER_POINT void run(long long first, long long stride) const {
    const T of_y = static_cast<T>(a), of_x = static_cast<T>(b), of_load = static_cast<T>(c),
            of_product = static_cast<T>(d);
    const auto each = [&](const auto& entry) {
      SINTER_ROLLED
      for (long long i = first; i < count; i += stride) y[i] = entry(i);
    };
    const auto step = [&](long long i) {
      return scale[i] * (scale[i] * (of_load * load[i] + of_product * product[i]));
    };
    // Each case has a loop of its own, which the host's compiler can vectorise.
    if (scale == nullptr) {
      each([&](long long i) { return of_y * y[i] + of_load * load[i]; });
    } else if (x == nullptr) {
      each([&](long long i) { return scale[i] * (scale[i] * of_load * load[i]); });
    } else if (a == 0) {
      each([&](long long i) { return of_x * x[i] + step(i); });
    } else {
      each([&](long long i) { return of_y * y[i] + of_x * x[i] + step(i); });
    }
  }
};

/// The sums of (x / scale)^2, of x product and of older product, which a step of Lanczos' method needs.
template <class T>
struct Moments {
  long long count;
  const T *x, *older, *product, *scale;

  [[nodiscard]] SINTER_POINT Vec<double, 3> run(long long first, long long stride) const {
    Vec<double, 3> sums{};
    for (long long i = first; i < count; i += stride) {
      const T unit = scale[i] != 0 ? x[i] / scale[i] : 0;
      sums = sums + Vec<double, 3>{unit * unit, x[i] * product[i], older[i] * product[i]};
    }
    return sums;
  }
};

/// For each line, multiplies its entries of y by the inverse of a symmetric band U^T D U, and then by `diagonal`. A row
/// of `factors` has `width` numbers: the inverse of D, and then the entries of U to the right of its diagonal.
struct LineSolve {
  long long count, width;
  double *y, *work;
  const int *entries, *starts;
  const double *factors, *diagonal;

  SINTER_POINT void run(long long first, long long stride) const {
    for (long long line = first; line < count; line += stride) {
      const long long start = starts[line], end = starts[line + 1];
      for (long long row = start; row < end; row++) {
        double sum = y[entries[row]];
        for (long long k = row - start < width ? row - start : width - 1; k > 0; k--)
          sum -= factors[(row - k) * width + k] * work[row - k];
        work[row] = sum;
      }
      for (long long row = end - 1; row >= start; row--) {
        double sum = factors[row * width] * work[row];
        for (long long k = end - row <= width ? end - row - 1 : width - 1; k > 0; k--)
          sum -= factors[row * width + k] * work[row + k];
        work[row] = sum;
        y[entries[row]] = diagonal[row] * sum;
      }
    }
  }
};

/// Multiplies small vectors among the values by the transposes of matrices, which have three entries to a row. A group
/// is a table of such vectors with one matrix, and is listed as that matrix's number and its first entry.
struct Turning {
  long long count, components;
  /// The steps are between a vector's entries, between the vectors of a row of the table, and between its rows.
  long long step, columns, column_step, rows, row_step;
  double* values;
  const int* groups;
  const double* matrices;

  SINTER_POINT void run(long long first, long long stride) const {
    for (long long i = first; i < count; i += stride) {
      const int* group = groups + i / (rows * columns) * 2;
      const double* matrix = matrices + 9LL * group[0];
      double* x = values + group[1] + i / columns % rows * row_step + i % columns * column_step;
      const auto old = generate<3>([&](int c) { return c < components ? x[c * step] : 0.0; });
      for (int c = 0; c < components; c++)
        x[c * step] = matrix[c] * old[0] + matrix[3 + c] * old[1] + matrix[6 + c] * old[2];
    }
  }
};

/// to[targets[i]] = factor from[sources[i]], between any precisions. A list that is null stands for i itself.
struct Conversion {
  long long count, to_floats, from_floats, adds;
  void* to;
  const void* from;
  const int *targets, *sources;
  double factor;

  SINTER_POINT void run(long long first, long long stride) const {
    const auto copy = [&]<class To>(To* y, const auto* x) {
      if (targets == nullptr && sources == nullptr && adds == 0) {
        SINTER_ROLLED
        for (long long i = first; i < count; i += stride) y[i] = static_cast<To>(factor * x[i]);
        return;
      }
      SINTER_ROLLED
      for (long long i = first; i < count; i += stride) {
        To& entry = y[targets != nullptr ? targets[i] : i];
        entry = static_cast<To>(factor * x[sources != nullptr ? sources[i] : i] + (adds != 0 ? entry : 0));
      }
    };
    const auto into = [&](auto* y) {
      from_floats != 0 ? copy(y, static_cast<const float*>(from)) : copy(y, static_cast<const double*>(from));
    };
    to_floats != 0 ? into(static_cast<float*>(to)) : into(static_cast<double*>(to));
  }
};

}  // namespace sinter::kernel
