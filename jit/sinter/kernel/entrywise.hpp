// Arithmetic on the entries of vectors. The host uses it too.
#pragma once

#include <sinter/point/number.hpp>

namespace sinter::kernel {

struct Entrywise {
  /// The last four reduce. `greatest` is that of `a` times the entries.
  enum class Kind : long long {
    fill,
    copy,
    scale,
    axpby,
    multiply,
    reciprocal,
    filter,
    noise,
    sum,
    squares,
    largest,
    greatest
  };

  Kind kind;
  long long start, count, step;
  double* y;
  const double* x;
  const double* z;
  double a, b;

  [[nodiscard]] SINTER_POINT bool reduces() const { return kind >= Kind::sum; }
  /// The total of no entries.
  [[nodiscard]] SINTER_POINT double nothing() const { return kind == Kind::greatest ? -0x1.fffffffffffffp1023 : 0; }
  /// Takes a magnitude, its square or another total into a total. It keeps a NaN.
  [[nodiscard]] SINTER_POINT double combine(double total, double term) const {
    if (kind < Kind::largest) return total + term;
    return term > total || term != term ? term : total;
  }

  /// A number between -1 and 1 that looks random, by the mixing function of SplitMix64.
  SINTER_POINT static double noise(unsigned long long seed) {
    seed = (seed + 1) * 0x9e3779b97f4a7c15ULL;
    seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9ULL;
    seed = (seed ^ seed >> 27) * 0x94d049bb133111ebULL;
    return static_cast<double>(static_cast<long long>(seed ^ seed >> 31)) * 0x1p-63;
  }

  /// Works on every `stride`-th entry of the range from its `first`. Returns their total, if it reduces.
  SINTER_POINT double run(long long first, long long stride) const {  // NOLINT(modernize-use-nodiscard)
    double total = nothing();
    // No load can pass a store here, so a GPU's compiler would spend most of its time on unrolling for nothing.
    const auto each = [&](const auto& f) {
      SINTER_ROLLED
      for (long long n = first; n < count; n += stride) f(start + n * step);
    };
    const auto reduce = [&](const auto& term) {
      for (long long n = first; n < count; n += stride) total = combine(total, term(x[start + n * step]));
    };
    if (kind == Kind::fill) each([&](long long i) { y[i] = a; });
    if (kind == Kind::copy) each([&](long long i) { y[i] = x[i]; });
    if (kind == Kind::scale) each([&](long long i) { y[i] *= a; });
    if (kind == Kind::axpby) each([&](long long i) { y[i] = a * x[i] + b * y[i]; });
    if (kind == Kind::multiply) each([&](long long i) { y[i] = x[i] * z[i]; });
    if (kind == Kind::reciprocal) each([&](long long i) { y[i] = sinter::abs(y[i]) > a ? 1 / y[i] : y[i]; });
    if (kind == Kind::filter) each([&](long long i) { y[i] = sinter::abs(y[i]) <= a ? 0 : y[i]; });
    if (kind == Kind::noise) each([&](long long i) { y[i] = noise(i + static_cast<long long>(a)); });
    if (reduces()) {
      reduce([&](double entry) {
        return kind == Kind::greatest ? a * entry : kind == Kind::squares ? entry * entry : sinter::abs(entry);
      });
    }
    return total;
  }
};

}  // namespace sinter::kernel
