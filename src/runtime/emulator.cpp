#include <algorithm>
#include <barrier>
#include <deque>
#include <limits>
#include <sinter/target/emulated_thread.hpp>
#include <thread>

#include "runtime/devices.hpp"
#include "runtime/host_compiler.hpp"
#include "runtime/host_memory.hpp"

namespace sinter::runtime {
namespace {

/// What the threads share that multiply tiles together.
struct Warp {
  static constexpr int lanes = 32;
  explicit Warp(int threads) : barrier(threads) {}

  std::barrier<> barrier;
  double numbers[lanes][3]{};
};

class EmulatedKernel final : public Kernel {
 public:
  EmulatedKernel(const std::string& binary, const char* entry, const Limits& limits)
      : entry_(load_shared_object(binary, entry)), limits_(limits) {}

  void launch(const Grid& grid, std::span<const std::uint64_t> arguments) override {
    check(grid.blocks >= 1 && grid.threads <= limits_.block_threads && grid.shared_bytes <= limits_.block_shared_bytes,
          "The emulator cannot launch {} blocks of {} threads with {} bytes of shared memory", grid.blocks,
          grid.threads, grid.shared_bytes);
    // Reading what no thread wrote gives NaN.
    std::vector<double> shared(grid.shared_bytes / sizeof(double));
    const auto poison = [&]() noexcept { std::ranges::fill(shared, std::numeric_limits<double>::quiet_NaN()); };
    std::barrier<> within(grid.threads);
    std::barrier between(grid.threads, poison);
    const auto wait = [](void* barrier) { static_cast<std::barrier<>*>(barrier)->arrive_and_wait(); };
    std::deque<Warp> warps;
    for (int first = 0; first < grid.threads; first += Warp::lanes)
      warps.emplace_back(std::min(Warp::lanes, grid.threads - first));

    std::vector<std::jthread> threads;
    threads.reserve(grid.threads);
    for (int rank = 0; rank < grid.threads; rank++) {
      threads.emplace_back([&, rank] {
        for (std::int64_t block = 0; block < grid.blocks; block++) {
          if (!shared.empty()) between.arrive_and_wait();
          Warp& warp = warps[rank / Warp::lanes];
          const target::EmulatedThread self{rank,    block,         shared.data(), wait,
                                            &within, &warp.barrier, warp.numbers,  std::this_thread::yield};
          reinterpret_cast<void (*)(const void*, const target::EmulatedThread*)>(entry_.get())(arguments.data(), &self);
        }
      });
    }
  }

 private:
  std::shared_ptr<void> entry_;
  Limits limits_;
};

class Emulator final : public HostMemory {
 public:
  explicit Emulator(int warp) : warp_(warp) {}

  std::string name() override { return fmt::format("emulator with warps of {}", warp_); }
  Limits limits() override { return warp_ == 32 ? hopper_limits : cdna_limits; }
  Compiler& compiler() override { return compiler_; }
  std::unique_ptr<Kernel> load(const std::string& binary, const char* entry) override {
    return std::make_unique<EmulatedKernel>(binary, entry, limits());
  }
  void* allocate(std::size_t bytes) override {
    // All bits set is a NaN, and a negative index.
    return std::memset(HostMemory::allocate(bytes), 0xff, bytes);
  }

 private:
  int warp_;
  HostCompiler compiler_{"emulator", {"-Og"}};
};

}  // namespace

std::unique_ptr<Device> open_emulator(int warp) { return std::make_unique<Emulator>(warp); }

}  // namespace sinter::runtime
