#include "operator/smoothing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <sinter/kernel/smoothing.hpp>

#include "operator/engine.hpp"

namespace sinter::algebra {
namespace {

constexpr int block_threads = 256, sums = 3;

/// Where the data is.
Memory place(const Vector& v) {
  return v.context().on_device() && v.is_current(Memory::device) ? Memory::device : Memory::host;
}

std::int64_t blocks_for(std::int64_t count, std::int64_t most) {
  return std::min((count + block_threads - 1) / block_threads, most);
}

runtime::Source source_of(std::string_view job) {
  return {
      fmt::format("#include <sinter/kernel/smoothing.hpp>\nusing Job = sinter::kernel::{};\n"
                  "#include <sinter/kernel/gpu/job_kernel.hpp>\n",
                  job)};
}

template <class Job>
void launch(const Context& context, const std::string& name, const Job& job, std::int64_t blocks,
            double* totals = nullptr) {  // NOLINT(readability-non-const-parameter): the kernel writes there
  struct Arguments {
    Job job;
    std::int64_t block_threads, threads;
    double* totals;
  };
  static const runtime::Source source = source_of(name);
  const int shared_bytes = totals != nullptr ? block_threads * sums * static_cast<int>(sizeof(double)) : 0;
  context.engine().kernels().get(source).launch({blocks, block_threads, shared_bytes},
                                                std::bit_cast<std::array<std::uint64_t, sizeof(Arguments) / 8>>(
                                                    Arguments{job, block_threads, blocks * block_threads, totals}));
}

template <class T>
const T* entries(Mirror* vector, Memory where) {
  return vector != nullptr ? static_cast<const T*>(vector->read(where)) : nullptr;
}

void* to_change(Mirror& vector, Memory where, bool keeps) { return keeps ? vector.update(where) : vector.write(where); }

template <class T>
void relax_in(const char* name, Vector& y, const Relaxation& with) {
  const Memory where = place(*with.load);
  const kernel::Relaxation<T> job{.count = y.size(),
                                  .y = static_cast<T*>(to_change(y, where, with.a != 0)),
                                  .x = entries<T>(with.x, where),
                                  .load = entries<T>(with.load, where),
                                  .product = entries<T>(with.product, where),
                                  .scale = entries<T>(with.scale, where),
                                  .a = with.a,
                                  .b = with.b,
                                  .c = with.c,
                                  .d = with.d};
  if (where == Memory::host) return job.run(0, 1);
  launch(y.context(), name, job, blocks_for(job.count, 1 << 20));
}

template <class T>
std::array<double, sums> moments_in(const char* name, Vector& x, Vector& older, Vector& product, Vector& scale) {
  const Memory where = place(x);
  const kernel::Moments<T> job{x.size(), entries<T>(&x, where), entries<T>(&older, where), entries<T>(&product, where),
                               entries<T>(&scale, where)};
  if (where == Memory::host) return std::bit_cast<std::array<double, sums>>(job.run(0, 1));
  const std::int64_t blocks = blocks_for(job.count, 1024);
  Vector totals(x.context(), blocks * sums);
  launch(x.context(), name, job, blocks, totals.write(Memory::device));
  std::array<double, sums> result{};
  const double* parts = totals.read(Memory::host);
  for (std::int64_t i = 0; i < totals.size(); i++) result[i % sums] += parts[i];
  return result;
}

}  // namespace

std::vector<runtime::Source> smoothing_sources(Precision precision) {
  const std::string entry = precision == Precision::single ? "<float>" : "<double>";
  return {source_of("Conversion"), source_of("Moments" + entry), source_of("Relaxation" + entry)};
}

void relax(Vector& y, const Relaxation& with) {
  if (y.size() == 0) return;
  if (y.precision() == Precision::single) return relax_in<float>("Relaxation<float>", y, with);
  relax_in<double>("Relaxation<double>", y, with);
}

std::array<double, 3> moments(Vector& x, Vector& older, Vector& product, Vector& scale) {
  if (x.size() == 0) return {};
  return x.precision() == Precision::single ? moments_in<float>("Moments<float>", x, older, product, scale)
                                            : moments_in<double>("Moments<double>", x, older, product, scale);
}

Selection::Selection(const Context& context, std::vector<std::int32_t> indices)
    : indices_(std::make_shared<const std::vector<std::int32_t>>(std::move(indices))),
      on_device_(context.engine().constant(indices_, std::as_bytes(std::span(*indices_)))) {}

void solve_lines(Vector& y, const Bands& bands) {
  if (bands.entries.size() == 0) return;
  const Memory where = place(y);
  const kernel::LineSolve job{.count = bands.starts.size() - 1,
                              .width = bands.factors.size() / bands.entries.size(),
                              .y = y.update(where),
                              .work = bands.work.write(where),
                              .entries = bands.entries.at(where),
                              .starts = bands.starts.at(where),
                              .factors = bands.factors.read(where),
                              .diagonal = bands.diagonal.read(where)};
  if (where == Memory::host) return job.run(0, 1);
  launch(y.context(), "LineSolve", job, blocks_for(job.count, 1 << 20));
}

void turn(Vector& values, const Turns& turns, const Selection& groups, Vector& matrices) {
  if (groups.size() == 0) return;
  const Memory where = place(values);
  const kernel::Turning job{.count = groups.size() / 2 * turns.rows * turns.columns,
                            .components = turns.components,
                            .step = turns.step,
                            .columns = turns.columns,
                            .column_step = turns.column_step,
                            .rows = turns.rows,
                            .row_step = turns.row_step,
                            .values = values.update(where),
                            .groups = groups.at(where),
                            .matrices = matrices.read(where)};
  if (where == Memory::host) return job.run(0, 1);
  launch(values.context(), "Turning", job, blocks_for(job.count, 1 << 20));
  // The caller's list may go once this returns.
  values.context().engine().device().synchronize();
}

void convert(Vector& to, Vector& from, const Conversion& how) {
  const std::int64_t count = how.sources != nullptr ? how.sources->size() : from.size();
  if (count == 0) return;
  const Memory where = place(how.targets != nullptr ? to : from);
  const kernel::Conversion job{.count = count,
                               .to_floats = to.precision() == Precision::single ? 1 : 0,
                               .from_floats = from.precision() == Precision::single ? 1 : 0,
                               .adds = how.adds ? 1 : 0,
                               .to = to_change(to, where, how.adds || how.targets != nullptr),
                               .from = entries<void>(&from, where),
                               .targets = how.targets != nullptr ? how.targets->at(where) : nullptr,
                               .sources = how.sources != nullptr ? how.sources->at(where) : nullptr,
                               .factor = how.factor};
  if (where == Memory::host) return job.run(0, 1);
  launch(to.context(), "Conversion", job, blocks_for(count, 1 << 20));
}

}  // namespace sinter::algebra
