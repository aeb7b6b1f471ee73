#include "operator/algebra.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <sinter/kernel/entrywise.hpp>

#include "operator/engine.hpp"
#include "support/check.hpp"

namespace sinter::algebra {
namespace {

using kernel::Entrywise;
using Kind = Entrywise::Kind;

/// Where the data is; the device, if that may be chosen.
Memory place(const Vector& v) { return v.has_data() && !v.is_current(Memory::device) ? Memory::host : Memory::device; }

double run(const Context& context, Memory where, Entrywise job) {
  if (where == Memory::host || !context.on_device() || job.count == 0) return job.run(0, 1);
  constexpr std::int64_t block_threads = 256;
  const std::int64_t blocks =
      std::min<std::int64_t>((job.count + block_threads - 1) / block_threads, job.reduces() ? 512 : 8192);
  Vector totals(context, job.reduces() ? blocks * block_threads : 0);
  if (job.reduces()) job.y = totals.write(Memory::device);
  struct Arguments {
    Entrywise job;
    std::int64_t block_threads, threads;
  };
  const auto words = std::bit_cast<std::array<std::uint64_t, sizeof(Arguments) / 8>>(
      Arguments{job, block_threads, blocks * block_threads});
  context.engine()
      .kernels()
      .get({"#include <sinter/kernel/gpu/entrywise_kernel.hpp>\n"})
      .launch({blocks, block_threads}, words);
  double total = job.nothing();
  for (const double part : std::span(totals.read(Memory::host), totals.size())) total = job.combine(total, part);
  return total;
}

void check_sizes(const Vector& a, const Vector& b) {
  check(a.size() == b.size(), "Vectors of sizes {} and {} cannot be combined", a.size(), b.size());
}

void in_place(Vector& y, Kind kind, double a) {
  const Memory where = place(y);
  run(y.context(), where, {kind, 0, y.size(), 1, y.update(where), nullptr, nullptr, a, 0});
}

void on_range(Vector& y, Kind kind, Range range, Vector* x, double a) {
  check(range.start >= 0 && range.step >= 1 && range.stop <= std::min(y.size(), x != nullptr ? x->size() : y.size()),
        "The range from {} to {} by {} does not fit a vector of size {}", range.start, range.stop, range.step,
        y.size());
  const Memory where = place(x != nullptr ? *x : y);
  const std::int64_t count = std::max<std::int64_t>(0, (range.stop - range.start + range.step - 1) / range.step);
  const double* from = x != nullptr ? x->read(where) : nullptr;
  if (!y.has_data() && count < y.size()) y.zero();
  run(y.context(), where,
      {kind, range.start, count, range.step, count < y.size() ? y.update(where) : y.write(where), from, nullptr, a, 0});
}

}  // namespace

void fill(Vector& y, double value) {
  if (std::bit_cast<std::uint64_t>(value) == 0) return y.zero();
  fill(y, value, {0, y.size(), 1});
}
void fill(Vector& y, double value, Range range) { on_range(y, Kind::fill, range, nullptr, value); }
void copy(Vector& y, Vector& x, Range range) { on_range(y, Kind::copy, range, &x, 0); }
void scale(Vector& y, double a) { in_place(y, Kind::scale, a); }
void reciprocal(Vector& y, double threshold) { in_place(y, Kind::reciprocal, threshold); }
void filter(Vector& y, double threshold) { in_place(y, Kind::filter, threshold); }

void axpby(Vector& y, double a, Vector& x, double b) {
  check_sizes(x, y);
  const Memory where = place(y);
  const double* from = x.read(where);
  run(y.context(), where, {Kind::axpby, 0, y.size(), 1, y.update(where), from, nullptr, a, b});
}

void multiply(Vector& w, Vector& x, Vector& y) {
  check_sizes(w, x);
  check_sizes(w, y);
  const Memory where = place(x);
  const double *first = x.read(where), *second = y.read(where);
  run(w.context(), where, {Kind::multiply, 0, w.size(), 1, w.write(where), first, second, 0, 0});
}

void noise(Vector& y, std::int64_t first) {
  const Memory where = place(y);
  run(y.context(), where,
      {Kind::noise, 0, y.size(), 1, y.write(where), nullptr, nullptr, static_cast<double>(first), 0});
}

double greatest(Vector& x, double factor) {
  const Memory where = place(x);
  return run(x.context(), where, {Kind::greatest, 0, x.size(), 1, nullptr, x.read(where), nullptr, factor, 0});
}

double norm(Vector& x, Norm norm) {
  const Memory where = place(x);
  const Kind kind = std::array{Kind::sum, Kind::squares, Kind::largest}.at(static_cast<int>(norm));
  const double total = run(x.context(), where, {kind, 0, x.size(), 1, nullptr, x.read(where), nullptr, 0, 0});
  return norm == Norm::two ? std::sqrt(total) : total;
}

}  // namespace sinter::algebra
