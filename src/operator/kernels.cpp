#include "operator/kernels.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdio>

#include "support/check.hpp"

namespace sinter {
namespace {

/// A line at the end of a terminal that is rewritten, and is gone with this object.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { show(""); }

  void show(const std::string& text) {
    if (!on_terminal_ || text == shown_) return;
    std::fputs(fmt::format("\r{:{}}\r{}", "", shown_.size(), text).c_str(), stderr);
    shown_ = text;
  }

 private:
  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
  std::string shown_;
};

}  // namespace

runtime::Kernel& Kernels::get(const runtime::Source& source, const std::string& entry) {
  auto known = binaries_.find(source);
  if (known == binaries_.end()) {
    request(source);
    if (queued_.contains(source)) {
      request_forecasts();
      binaries_.emplace(source, Binary{wait_for(std::move(queued_.extract(source).mapped()))});
    }
    known = binaries_.find(source);
  }
  std::unique_ptr<runtime::Kernel>& kernel = known->second.entries[entry];
  if (!kernel) kernel = device_->load(known->second.code, entry.c_str());
  return *kernel;
}

std::shared_ptr<const Kernels::Forecast> Kernels::expect(Forecast forecast) {
  if (forecasts_.size() == forecasts_.capacity()) {
    std::erase_if(forecasts_, [](const auto& known) { return known.expired(); });
    forecasts_.reserve(2 * forecasts_.size());
  }
  auto kept = std::make_shared<const Forecast>(std::move(forecast));
  forecasts_.push_back(kept);
  return kept;
}

std::string Kernels::key_of(const std::string& unit) const { return device_->compiler().identity() + '\n' + unit; }

void Kernels::request(const runtime::Source& source) {
  if (binaries_.contains(source) || queued_.contains(source)) return;
  const auto unit = std::make_shared<const std::string>(runtime::translation_unit(source, device_->compiler()));
  if (std::optional<std::string> binary = cache_.find(key_of(*unit))) {
    binaries_.emplace(source, Binary{*std::move(binary)});
    return;
  }
  if (!queue_) queue_.emplace(device_->compiler());
  queued_.emplace(source, Compilation{unit, queue_->add(unit)});
}

void Kernels::request_forecasts() {
  for (const auto& known : std::exchange(forecasts_, {})) {
    const std::shared_ptr<const Forecast> forecast = known.lock();
    try {
      for (const runtime::Source& source : forecast ? (*forecast)() : std::vector<runtime::Source>()) request(source);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): whoever asks for those kernels meets the fault again
    }
  }
}

std::string Kernels::wait_for(Compilation compilation) {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  runtime::CompileQueue& queue = queue_.value();
  queue.hurry(compilation.unit);
  for (StatusLine line; compilation.binary.wait_for(50ms) != std::future_status::ready;) {
    const auto [done, added] = queue.progress();
    line.show(fmt::format("sinter: compiling kernels for the cache: {} of {}", done, added));
  }
  compile_seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  std::string binary = compilation.binary.get();
  compilations_++;
  if (!cache_.store(key_of(*compilation.unit), binary)) {
    notice_(
        fmt::format("Kernels are not cached: the folder '{}' cannot be written, or others can write to it. "
                    "SINTER_CACHE_DIR chooses another.",
                    cache_.folder().string()));
  }
  return binary;
}

}  // namespace sinter
