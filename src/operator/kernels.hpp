#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/cache.hpp"
#include "runtime/compile_queue.hpp"
#include "runtime/source.hpp"

namespace sinter {

/// A device's kernels, by their sources.
class Kernels {
 public:
  Kernels(runtime::Device& device, std::function<void(const std::string&)> notice)
      : device_(&device), notice_(std::move(notice)) {}

  /// From memory, else from the cache on disk, else from the compiler.
  runtime::Kernel& get(const runtime::Source& source, const std::string& entry = "sinter_kernel");

  /// Gives the sources of kernels that will be asked for soon. It must not communicate.
  using Forecast = std::function<std::vector<runtime::Source>()>;
  /// Once the cache lacks any kernel, the forecast's are compiled beside that one. A run that finds all its kernels
  /// never calls it, and nor does one that has dropped the result of this function.
  [[nodiscard]] std::shared_ptr<const Forecast> expect(Forecast forecast);

  [[nodiscard]] std::int64_t compilations() const { return compilations_; }
  /// The time that `get` has waited for the compiler.
  [[nodiscard]] double compile_seconds() const { return compile_seconds_; }

 private:
  struct Binary {
    std::string code;
    std::map<std::string, std::unique_ptr<runtime::Kernel>> entries;
  };
  struct Compilation {
    std::shared_ptr<const std::string> unit;
    runtime::CompileQueue::Result binary;
  };

  /// Takes a binary from the cache, or else queues its source, unless either has been done.
  void request(const runtime::Source& source);
  void request_forecasts();
  std::string wait_for(Compilation compilation);
  [[nodiscard]] std::string key_of(const std::string& unit) const;

  runtime::Device* device_;
  std::function<void(const std::string&)> notice_;
  runtime::Cache cache_;
  std::map<runtime::Source, Binary> binaries_;
  std::map<runtime::Source, Compilation> queued_;
  std::vector<std::weak_ptr<const Forecast>> forecasts_;
  std::int64_t compilations_ = 0;
  double compile_seconds_ = 0;
  std::optional<runtime::CompileQueue> queue_;
};

}  // namespace sinter
