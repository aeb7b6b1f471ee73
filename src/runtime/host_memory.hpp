#pragma once

#include <cstring>
#include <new>

#include "runtime/device.hpp"
#include "support/check.hpp"

namespace sinter::runtime {

/// The memory of the devices that run on the host.
class HostMemory : public Device {
 public:
  void* allocate(std::size_t bytes) override {
    void* memory = ::operator new(bytes, alignment, std::nothrow);
    check(memory != nullptr, "Out of memory on the host: cannot take {} MB", bytes / 1000000);
    return memory;
  }
  void release(void* memory) noexcept override { ::operator delete(memory, alignment); }
  void copy(void* to, const void* from, std::size_t bytes, Copy /*direction*/) override {
    std::memmove(to, from, bytes);
  }
  void zero(void* memory, std::size_t bytes) override { std::memset(memory, 0, bytes); }

 private:
  static constexpr std::align_val_t alignment{64};
};

}  // namespace sinter::runtime
