#include "runtime/devices.hpp"
#include "runtime/host_compiler.hpp"
#include "runtime/host_memory.hpp"

namespace sinter::runtime {
namespace {

class CpuKernel final : public Kernel {
 public:
  CpuKernel(const std::string& binary, const char* entry) : entry_(load_shared_object(binary, entry)) {}
  void launch(const Grid& /*grid*/, std::span<const std::uint64_t> arguments) override {
    reinterpret_cast<void (*)(const void*)>(entry_.get())(arguments.data());
  }

 private:
  std::shared_ptr<void> entry_;
};

std::vector<std::string> flags() {
  return {
      "-O3",
      "-fopenmp-simd",
      "-ffp-contract=fast",
      "-fno-math-errno",
      "-fno-trapping-math",
      "-fno-signed-zeros",
#ifdef __x86_64__
      "-march=native",
      "-mprefer-vector-width=512",
#else
      "-mcpu=native",
#endif
  };
}

std::vector<std::string> gcc_flags() {
  return {
      // GCC 12 can give two live arrays one place on the stack once it has rewritten the loops over them.
      "-fstack-reuse=none",
#ifdef __x86_64__
      // It would also copy a struct in pieces narrower than its vectors, and each load of one then stalls.
      "-mmove-max=512",
      "-mstore-max=512",
#endif
  };
}

class Cpu final : public HostMemory {
 public:
  std::string name() override { return "CPU"; }
  Limits limits() override {
    if (lanes_ == 0) {
      lanes_ = compiler_.defines("__AVX__") ? 4 : 2;
      if (compiler_.defines("__AVX512F__")) lanes_ = 8;
    }
    return {.lanes = lanes_};
  }
  Compiler& compiler() override { return compiler_; }
  std::unique_ptr<Kernel> load(const std::string& binary, const char* entry) override {
    return std::make_unique<CpuKernel>(binary, entry);
  }

 private:
  HostCompiler compiler_{"cpu", flags(), gcc_flags()};
  int lanes_ = 0;
};

}  // namespace

std::unique_ptr<Device> open_cpu() { return std::make_unique<Cpu>(); }

}  // namespace sinter::runtime
