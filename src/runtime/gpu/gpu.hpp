// A GPU, in terms of the calls that differ between vendors.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "runtime/device.hpp"
#include "support/check.hpp"

namespace sinter::runtime {

/// An `Api` holds one device. While an `Api::Scope` lives, calls go to that device whatever other libraries have made
/// current.
template <class Api>
class Gpu final : public Device {
 public:
  explicit Gpu(int device_id) : api_(device_id), compiler_(api_.architecture()), limits_(api_.limits()) {}
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() override {
    const Scope scope(api_);
    for (const Stream stream : side_streams_) api_.destroy(stream);
    if (event_ != nullptr) api_.destroy(event_);
  }

  std::string name() override { return api_.name(); }
  Limits limits() override { return limits_; }
  Compiler& compiler() override { return compiler_; }
  std::unique_ptr<Kernel> load(const std::string& binary, const char* entry) override {
    const Scope scope(api_);
    return std::make_unique<Loaded>(*this, binary, entry);
  }

  int id() override { return api_.id(); }
  int id_of(const void* memory) override { return api_.id_of(memory); }

  void* allocate(std::size_t bytes) override {
    const Scope scope(api_);
    void* memory = api_.allocate(bytes);
    if (memory == nullptr) fail("Out of memory on the {}: cannot take {} MB", name(), bytes / 1000000);
    return memory;
  }
  void release(void* memory) noexcept override {
    const Scope scope(api_);
    api_.release(memory);
  }
  void copy(void* to, const void* from, std::size_t bytes, Copy direction) override {
    const Scope scope(api_);
    api_.copy(to, from, bytes, direction, stream_);
    if (direction != Copy::on_device) api_.synchronize(stream_);
  }
  void zero(void* memory, std::size_t bytes) override {
    const Scope scope(api_);
    api_.zero(memory, bytes, stream_);
  }

  void synchronize() override {
    const Scope scope(api_);
    api_.synchronize(stream_);
  }
  void set_stream(void* stream) override {
    if (stream == stream_) return;
    const Scope scope(api_);
    follow(static_cast<Stream>(stream), stream_);
    stream_ = static_cast<Stream>(stream);
  }
  bool is_capturing() override {
    if (stream_ == nullptr) return false;
    const Scope scope(api_);
    return api_.is_capturing(stream_);
  }
  void concurrently(int count, const std::function<void(int)>& queue) override {
    const Scope scope(api_);
    const Stream main = stream_;
    const int sides = std::min(count - 1, max_side_streams);
    while (std::ssize(side_streams_) < sides) side_streams_.push_back(api_.make_stream());
    for (int s = 0; s < sides; s++) follow(side_streams_[s], main);
    const auto join = [&] {
      stream_ = main;
      for (int s = 0; s < sides; s++) follow(main, side_streams_[s]);
    };
    try {
      for (int i = 0; i < count; i++) {
        const int turn = i % (sides + 1);
        stream_ = turn == 0 ? main : side_streams_[turn - 1];
        queue(i);
      }
    } catch (...) {
      join();
      throw;
    }
    join();
  }

 private:
  using Scope = typename Api::Scope;
  using Stream = typename Api::Stream;
  static constexpr int max_side_streams = 7;

  class Loaded final : public Kernel {
   public:
    Loaded(Gpu& gpu, const std::string& binary, const char* entry) : gpu_(gpu), module_(gpu.api_.load(binary)) {
      function_ = gpu.api_.function(module_, entry, gpu.limits_.block_shared_bytes);
    }
    Loaded(const Loaded&) = delete;
    Loaded& operator=(const Loaded&) = delete;
    ~Loaded() override {
      const Scope scope(gpu_.api_);
      gpu_.api_.destroy(module_);
    }

    void launch(const Grid& grid, std::span<const std::uint64_t> arguments) override {
      check(grid.blocks <= std::numeric_limits<int>::max(), "A kernel cannot have {} blocks", grid.blocks);
      const Scope scope(gpu_.api_);
      std::array<void*, 1> parameters{const_cast<std::uint64_t*>(arguments.data())};
      gpu_.api_.launch(function_, grid, gpu_.stream_, parameters.data());
    }

   private:
    Gpu& gpu_;
    typename Api::Module module_;
    typename Api::Function function_;
  };

  void follow(Stream later, Stream earlier) {
    if (event_ == nullptr) event_ = api_.make_event();
    api_.follow(later, earlier, event_);
  }

  Api api_;
  typename Api::Compiler compiler_;
  Limits limits_;
  Stream stream_ = nullptr;
  std::vector<Stream> side_streams_;
  typename Api::Event event_ = nullptr;
};

}  // namespace sinter::runtime
