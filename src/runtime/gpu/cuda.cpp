#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <charconv>

#include "runtime/devices.hpp"
#include "runtime/gpu/compiler.hpp"
#include "runtime/gpu/gpu.hpp"

namespace sinter::runtime {
namespace {

/// The compute capability, times ten, that a kernel's __grid_constant__ parameter needs.
constexpr int oldest_capability = 70;

struct Release {
  int major = 0, minor = 0;
};

Release nvrtc_release() {
  Release release;
  nvrtcVersion(&release.major, &release.minor);
  return release;
}

struct Nvrtc {
  using Program = nvrtcProgram;
  static constexpr const char *name = "NVRTC", *target = "cuda";
  static constexpr std::array report_options{"--ptxas-options=-v"};
  static constexpr auto create = nvrtcCreateProgram;
  static constexpr auto compile = nvrtcCompileProgram;
  static constexpr auto log_size = nvrtcGetProgramLogSize;
  static constexpr auto log = nvrtcGetProgramLog;
  static constexpr auto destroy = nvrtcDestroyProgram;
  static std::string build() { return build_of_library(compile); }

  explicit Nvrtc(const std::string& architecture) {
    int capability = 0, count = 0;
    check(architecture.starts_with("sm_"), "'{}' is not an architecture of CUDA, such as sm_90", architecture);
    std::from_chars(architecture.data() + 3, architecture.data() + architecture.size(), capability);
    check(capability >= oldest_capability, "This GPU ({}) is too old: Sinter needs sm_{} or later", architecture,
          oldest_capability);
    nvrtcGetNumSupportedArchs(&count);
    std::vector<int> known(count);
    nvrtcGetSupportedArchs(known.data());
    const auto newer = std::ranges::upper_bound(known, capability);
    const Release release = nvrtc_release();
    check(newer != known.begin(),
          "NVRTC {}.{} cannot compile for this GPU ({}): it begins at sm_{}. Build Sinter with an older CUDA toolkit; "
          "CUDA 12 has sm_{}.",
          release.major, release.minor, architecture, known.at(0), oldest_capability);
    options = {"-arch=" + architecture, "-std=c++20", "-default-device", "-w"};
    if (std::pair(release.major, release.minor) >= std::pair(12, 9)) quick_option = "--Ofast-compile=min";
    if (const int nearest = *std::prev(newer); nearest != capability) {
      // The card is newer than NVRTC. Its driver knows it, and finishes the work from PTX for an older card.
      options[0] = fmt::format("-arch=compute_{}", nearest);
      code_size = nvrtcGetPTXSize;
      code = nvrtcGetPTX;
    }
  }

  std::vector<std::string> options;
  /// For less optimisation; null if there is no such option.
  const char* quick_option = nullptr;
  decltype(&nvrtcGetCUBINSize) code_size = nvrtcGetCUBINSize;
  decltype(&nvrtcGetCUBIN) code = nvrtcGetCUBIN;
};

/// The driver is loaded on first use, so that kernels can be compiled on a machine that has none.
void* driver_symbol(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  check(driver != nullptr, "There is no CUDA driver (libcuda.so.1) on this machine. The backend /cpu/self needs none.");
  void* symbol = dlsym(driver, name);
  check(symbol != nullptr, "The CUDA driver is too old: it lacks {}", name);
  return symbol;
}

// cuda.h renames functions by macro, so the name is quoted only after it is expanded.
#define SINTER_QUOTE(name) #name
#define SINTER_DRIVER(function)                                                                                  \
  ([] {                                                                                                          \
    static auto* const address = reinterpret_cast<decltype(&(function))>(driver_symbol(SINTER_QUOTE(function))); \
    return address;                                                                                              \
  }())
#define SINTER_CUDA(function, ...) verify(SINTER_DRIVER(function)(__VA_ARGS__), #function)

void verify(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  SINTER_DRIVER(cuGetErrorString)(result, &text);
  fail("CUDA failed in {}: {}", call, text == nullptr ? "no usable driver" : text);
}

CUdeviceptr address(const void* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

class Cuda {
 public:
  using Compiler = GpuCompiler<Nvrtc>;
  using Stream = CUstream;
  using Event = CUevent;
  using Module = CUmodule;
  using Function = CUfunction;

  struct Scope {
    explicit Scope(const Cuda& api) : pushed(SINTER_DRIVER(cuCtxPushCurrent)(api.context_) == CUDA_SUCCESS) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      CUcontext popped = nullptr;
      if (pushed) SINTER_DRIVER(cuCtxPopCurrent)(&popped);
    }
    bool pushed;
  };

  static Gpus find() {
    SINTER_CUDA(cuInit, 0);
    // A driver loads the code of any toolkit of its own major release, and of older ones.
    int driver = 0;
    SINTER_CUDA(cuDriverGetVersion, &driver);
    const Release release = nvrtc_release();
    check(
        driver / 1000 >= release.major,
        "This machine's driver is for CUDA {0}.{1}, and cannot load kernels from NVRTC {2}.{3}. Update the driver, or "
        "build Sinter with a toolkit that is no newer, and of CUDA 12.0 or later.",
        driver / 1000, driver % 1000 / 10, release.major, release.minor);
    Gpus found;
    CUcontext current = nullptr;
    SINTER_CUDA(cuDeviceGetCount, &found.count);
    SINTER_CUDA(cuCtxGetCurrent, &current);
    if (current != nullptr) SINTER_CUDA(cuCtxGetDevice, &found.current);
    return found;
  }

  explicit Cuda(int device_id) {
    const Gpus found = find();
    check(device_id < found.count, "There is no CUDA device {}: this machine has {}", device_id, found.count);
    SINTER_CUDA(cuDeviceGet, &device_, device_id >= 0 ? device_id : std::max(found.current, 0));
    // The primary context is the one that the CUDA runtime, and so PETSc, works in.
    SINTER_CUDA(cuDevicePrimaryCtxRetain, &context_, device_);
  }
  Cuda(const Cuda&) = delete;
  Cuda& operator=(const Cuda&) = delete;
  ~Cuda() { SINTER_DRIVER(cuDevicePrimaryCtxRelease)(device_); }

  [[nodiscard]] int id() const { return device_; }
  [[nodiscard]] int id_of(const void* memory) const {
    // Memory that the driver does not know, such as the host's on a machine with coherent memory, serves any device.
    int ordinal = -1;
    const CUresult result =
        SINTER_DRIVER(cuPointerGetAttribute)(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address(memory));
    return result == CUDA_SUCCESS && ordinal >= 0 ? ordinal : id();
  }
  [[nodiscard]] std::string name() const {
    std::array<char, 256> text{};
    SINTER_CUDA(cuDeviceGetName, text.data(), static_cast<int>(text.size()), device_);
    return text.data();
  }
  [[nodiscard]] std::string architecture() const {
    return fmt::format("sm_{}{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                       attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  }
  [[nodiscard]] Limits limits() const {
    return {.warp = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
            .block_threads = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            .block_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
            .processor_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
            // Cards that are made for floats have the instruction too, but it is no faster there.
            .has_tiles = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) >= 8 &&
                         attribute(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO) <= 2,
            .starts_in_order = true};
  }

  static void* allocate(std::size_t bytes) {
    CUdeviceptr memory = 0;
    const CUresult result = SINTER_DRIVER(cuMemAlloc)(&memory, bytes);
    if (result != CUDA_ERROR_OUT_OF_MEMORY) verify(result, "cuMemAlloc");
    return reinterpret_cast<void*>(memory);  // NOLINT(performance-no-int-to-ptr)
  }
  static void release(void* memory) { SINTER_DRIVER(cuMemFree)(address(memory)); }
  static void copy(void* to, const void* from, std::size_t bytes, Copy /*direction*/, Stream stream) {
    SINTER_CUDA(cuMemcpyAsync, address(to), address(from), bytes, stream);
  }
  static void zero(void* memory, std::size_t bytes, Stream stream) {
    SINTER_CUDA(cuMemsetD8Async, address(memory), 0, bytes, stream);
  }

  static Stream make_stream() {
    Stream stream = nullptr;
    SINTER_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return stream;
  }
  static Event make_event() {
    Event event = nullptr;
    SINTER_CUDA(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    return event;
  }
  static void follow(Stream later, Stream earlier, Event event) {
    SINTER_CUDA(cuEventRecord, event, earlier);
    SINTER_CUDA(cuStreamWaitEvent, later, event, 0);
  }
  static void synchronize(Stream stream) { SINTER_CUDA(cuStreamSynchronize, stream); }
  static bool is_capturing(Stream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    SINTER_CUDA(cuStreamIsCapturing, stream, &status);
    return status != CU_STREAM_CAPTURE_STATUS_NONE;
  }

  static Module load(const std::string& binary) {
    Module module = nullptr;
    SINTER_CUDA(cuModuleLoadData, &module, binary.data());
    return module;
  }
  static Function function(Module module, const char* symbol, int shared_bytes) {
    Function found = nullptr;
    SINTER_CUDA(cuModuleGetFunction, &found, module, symbol);
    SINTER_CUDA(cuFuncSetAttribute, found, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes);
    return found;
  }
  static void launch(Function kernel, const Grid& grid, Stream stream, void** parameters) {
    SINTER_CUDA(cuLaunchKernel, kernel, grid.blocks, 1, 1, grid.threads, 1, 1, grid.shared_bytes, stream, parameters,
                nullptr);
  }

  static void destroy(Stream stream) { SINTER_DRIVER(cuStreamDestroy)(stream); }
  static void destroy(Event event) { SINTER_DRIVER(cuEventDestroy)(event); }
  static void destroy(Module module) { SINTER_DRIVER(cuModuleUnload)(module); }

 private:
  [[nodiscard]] int attribute(CUdevice_attribute which) const {
    int value = 0;
    SINTER_CUDA(cuDeviceGetAttribute, &value, which, device_);
    return value;
  }

  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
};

}  // namespace
}  // namespace sinter::runtime

sinter::runtime::Device* sinter_open_device(int device_id) {
  return new sinter::runtime::Gpu<sinter::runtime::Cuda>(device_id);
}
sinter::runtime::Compiler* sinter_open_compiler(const char* architecture) {
  return new sinter::runtime::Cuda::Compiler(architecture);
}
void sinter_find_gpus(sinter::runtime::Gpus* found) { *found = sinter::runtime::Cuda::find(); }
