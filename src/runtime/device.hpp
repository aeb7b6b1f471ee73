// Memory, streams and launches of one CPU or GPU. Knows no finite elements.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "support/limits.hpp"

namespace sinter::runtime {

/// Turns a whole translation unit into a binary. It needs no device.
class Compiler {
 public:
  virtual ~Compiler() = default;
  /// All that decides the binary besides the source: version, flags and architecture.
  virtual std::string identity() = 0;
  /// Its header under <sinter/target/>.
  [[nodiscard]] virtual std::string target() const = 0;
  [[nodiscard]] virtual bool has_standard_headers() const = 0;
  /// Throws an Error with the compiler's messages. `log`, if given, gets its report on registers and spills.
  /// After `identity`, several threads may call it at once.
  virtual std::string compile(const std::string& source, std::string* log) = 0;
};

/// Whether a unit has the line `#pragma sinter WORD`, which stands for options that the compilers' own pragmas cannot
/// set.
inline bool asks_for(const std::string& unit, const std::string& word) {
  return unit.find("\n#pragma sinter " + word + "\n") != std::string::npos;
}

struct Grid {
  std::int64_t blocks = 1;
  int threads = 1;
  int shared_bytes = 0;
};

/// A function of a binary, which takes one struct.
class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void launch(const Grid& grid, std::span<const std::uint64_t> arguments) = 0;
};

enum class Copy { to_device, to_host, on_device };

/// Work is queued in order on the current stream. Copies to and from the host return when they are done.
class Device {
 public:
  virtual ~Device() = default;

  virtual std::string name() = 0;
  virtual Limits limits() = 0;
  virtual Compiler& compiler() = 0;
  virtual std::unique_ptr<Kernel> load(const std::string& binary, const char* entry = "sinter_kernel") = 0;

  /// A GPU's number among those that the process sees.
  virtual int id() { return 0; }
  /// The number of the GPU that holds some device memory, which may be another library's.
  virtual int id_of(const void* /*memory*/) { return id(); }

  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes, Copy direction) = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;

  /// Waits for the current stream.
  virtual void synchronize() {}
  /// Queues later work on a stream of the vendor's runtime, after the work so far. Null is the default stream.
  virtual void set_stream(void* /*stream*/) {}
  /// Whether the caller is capturing that stream in a graph, which will repeat launches with the same arguments.
  virtual bool is_capturing() { return false; }
  /// Calls `queue(i)` for each i with a stream of its own as the current one. Those streams wait for the work so
  /// far, and later work waits for them.
  virtual void concurrently(int count, const std::function<void(int)>& queue) {
    for (int i = 0; i < count; i++) queue(i);
  }

  /// The most bytes that its Buffers have held at once.
  [[nodiscard]] std::size_t peak_bytes() const { return peak_; }

 private:
  friend class Buffer;
  std::size_t held_ = 0, peak_ = 0;
};

/// Owns a device's memory, and must not outlive the device.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Device& device, std::size_t bytes) : memory_(bytes == 0 ? nullptr : device.allocate(bytes), {&device, bytes}) {
    device.held_ += bytes;
    device.peak_ = std::max(device.peak_, device.held_);
  }
  [[nodiscard]] void* get() const { return memory_.get(); }

 private:
  struct Release {
    Device* device;
    std::size_t bytes;
    void operator()(void* memory) const {
      device->held_ -= bytes;
      device->release(memory);
    }
  };
  std::unique_ptr<void, Release> memory_{nullptr, Release{}};
};

}  // namespace sinter::runtime
