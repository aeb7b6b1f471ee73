// Arithmetic on vectors, done where their data is. Arguments may be the same vector.
#pragma once

#include "operator/vector.hpp"

namespace sinter::algebra {

/// The entries start, start + step, ... before stop.
struct Range {
  std::int64_t start = 0, stop = 0, step = 1;
};

void fill(Vector& y, double value);
/// These two keep the other entries, which are zero if y had no data.
void fill(Vector& y, double value, Range range);
void copy(Vector& y, Vector& x, Range range);

/// y = a x + b y
void axpby(Vector& y, double a, Vector& x, double b);
void scale(Vector& y, double a);
/// w = x y, entry by entry
void multiply(Vector& w, Vector& x, Vector& y);
/// Inverts the entries that are larger in magnitude than `threshold`.
void reciprocal(Vector& y, double threshold);
/// Zeroes the entries that are at most `threshold` in magnitude.
void filter(Vector& y, double threshold);

/// Numbers between -1 and 1 that look random. Each depends only on its index, which counts from `first`.
void noise(Vector& y, std::int64_t first);

/// Of the entries times a factor. It is the lowest finite number if there are none.
double greatest(Vector& x, double factor);

enum class Norm { one, two, max };
double norm(Vector& x, Norm norm);

}  // namespace sinter::algebra
