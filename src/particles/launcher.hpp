// Arrays in the backend's memory, and the kernels of jit/sinter/particles.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>
#include <sinter/formula.hpp>
#include <sinter/particles/data.hpp>
#include <span>
#include <string>
#include <vector>

#include "operator/engine.hpp"
#include "petsc/call.hpp"

namespace sinter::particles {

/// Unlike a Vector, it has room to grow, and is copied to the host only in parts and on request.
template <class T>
class Array {
 public:
  explicit Array(const Context& context) : device_(&context.engine().device()) {}
  Array(const Context& context, std::span<const T> values) : Array(context) {
    reserve(std::ssize(values));
    put(0, values);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(buffer_.get()); }

  /// Makes room for `size` entries, of which the first `kept` stay as they are.
  T* reserve(std::int64_t size, std::int64_t kept = 0) {
    if (size <= capacity_) return data();
    // An array that has grown once is likely to grow again.
    const std::int64_t wanted = capacity_ == 0 ? size : size + size / 16;
    if (kept == 0) buffer_ = {};
    runtime::Buffer larger(*device_, wanted * sizeof(T));
    if (kept > 0) device_->copy(larger.get(), data(), kept * sizeof(T), runtime::Copy::on_device);
    buffer_ = std::move(larger);
    capacity_ = wanted;
    return data();
  }
  /// Makes it a copy of the first entries of another, or of itself, with no more room than those need.
  void assign(const Array& other, std::int64_t size) {
    runtime::Buffer exact(*device_, size * sizeof(T));
    if (size > 0) device_->copy(exact.get(), other.data(), size * sizeof(T), runtime::Copy::on_device);
    buffer_ = std::move(exact);
    capacity_ = size;
  }
  void copy_from(const T* source, std::int64_t count) {
    if (count > 0) device_->copy(data(), source, count * sizeof(T), runtime::Copy::on_device);
  }
  void zero(std::int64_t first, std::int64_t count) {
    if (count > 0) device_->zero(data() + first, count * sizeof(T));
  }
  void put(std::int64_t first, std::span<const T> values) {
    if (!values.empty()) device_->copy(data() + first, values.data(), values.size_bytes(), runtime::Copy::to_device);
  }
  [[nodiscard]] std::vector<T> get(std::int64_t count, std::int64_t first = 0) const {
    std::vector<T> values(count);
    if (count > 0) device_->copy(values.data(), data() + first, count * sizeof(T), runtime::Copy::to_host);
    return values;
  }

 private:
  runtime::Device* device_;
  runtime::Buffer buffer_;
  std::int64_t capacity_ = 0;
};

/// The kernel of a job, which a header of jit/sinter/particles defines. It may name types of the `preamble`.
runtime::Source job_source(const std::string& header, const std::string& job, const std::string& preamble = {});

/// For the preamble of a job: a struct whose `at(variables, numbers, values)` evaluates formulas of x, y, z and t.
std::string formulas_text(const std::string& name, const std::vector<Formula>& formulas, std::vector<double>& numbers);

class Launcher {
 public:
  Launcher(const Context& context, MPI_Comm comm) : context_(context), comm_(comm), sums_(context) {}
  /// Collective. It must come before the jobs that sort and scan.
  void start() { sort_ = &kernel(source("sort", "Sort")); }

  /// The doubles of a CPU's SIMD register; 0 on a GPU.
  [[nodiscard]] int lanes() const { return context_.on_device() ? 0 : context_.engine().device().limits().lanes; }

  /// `job_source`, with as much optimisation as the job is worth. It runs in each step, unless just `once`.
  [[nodiscard]] runtime::Source source(const std::string& header, const std::string& job,
                                       const std::string& preamble = {}, bool once = false) const;
  /// Collective.
  runtime::Kernel& kernel(const runtime::Source& source) {
    runtime::Kernel*& known = kernels_[source.text];
    if (known != nullptr) return *known;
    runtime::Kernel* made = nullptr;
    petsc::one_a_node_first(comm_, [&] { made = &context_.engine().kernels().get(source); });
    return *(known = made);
  }
  /// Says that some kernels will be needed soon.
  void expect(std::vector<runtime::Source> sources) {
    forecasts_.push_back(context_.engine().kernels().expect([all = std::move(sources)] { return all; }));
  }

  /// Whether the order of a device's threads must not show in any result.
  [[nodiscard]] bool is_ordered() const { return context_.on_device() && context_.engine().resource.deterministic; }

  /// Queues a job for each index below `count`. With `sum`, it waits, and returns the total of the job's results. With
  /// `serial`, one thread does all.
  template <class Data>
  double run(runtime::Kernel& job, std::int64_t count, const Data& data, bool sum = false, bool serial = false) {
    if (count == 0) return 0;
    constexpr std::int64_t most_blocks = 8192, most_ordered_blocks = 512, shared_sums = 128;
    // The emulator starts a thread of the system for each of a block's.
    const bool emulated = context_.engine().resource.kind == Resource::Kind::emulator, ordered = sum && is_ordered();
    const bool parallel = context_.on_device() && !serial;
    const int threads = parallel ? (emulated ? 4 : Range::block_threads) : 1;
    const std::int64_t blocks = std::min((count + threads - 1) / threads, !parallel ? 1
                                                                          : ordered ? most_ordered_blocks
                                                                                    : most_blocks);
    const std::int64_t sums = !sum ? 0 : ordered ? blocks * threads : std::min(blocks * threads, shared_sums);
    struct Arguments {
      Range range;
      Data job;
    };
    const Arguments arguments{{count, threads, blocks * threads, sums, sum ? sums_.reserve(sums) : nullptr}, data};
    sums_.zero(0, sums);
    job.launch({blocks, threads}, std::bit_cast<std::array<std::uint64_t, sizeof(Arguments) / 8>>(arguments));
    const std::vector<double> parts = sums_.get(sums);
    return std::accumulate(parts.begin(), parts.end(), 0.0);
  }
  double run(std::int64_t count, const SortData& data) {
    return run(*sort_, count, data, data.kind == SortData::Kind::sum);
  }

  /// Replaces each entry by the sum of those before it. `work` has `scan_work(length)` entries.
  void scan(int* entries, std::int64_t length, int* work) {
    using Kind = SortData::Kind;
    const std::int64_t chunks = (length + SortData::chunk - 1) / SortData::chunk;
    if (chunks > 1) {
      run(chunks, {.kind = Kind::total, .size = length, .starts = entries, .other = work});
      scan(work, chunks, work + chunks);
    }
    run(chunks, {.kind = Kind::scan, .size = length, .starts = entries, .other = chunks > 1 ? work : nullptr});
  }
  static std::int64_t scan_work(std::int64_t length) { return length / (SortData::chunk - 1) + SortData::chunk; }

 private:
  Context context_;
  MPI_Comm comm_;
  std::map<std::string, runtime::Kernel*> kernels_;
  std::vector<std::shared_ptr<const Kernels::Forecast>> forecasts_;
  runtime::Kernel* sort_ = nullptr;
  Array<double> sums_;
};

}  // namespace sinter::particles
