#ifdef __HIP_PLATFORM_NVIDIA__
#include "runtime/gpu/hip_on_cuda13.hpp"
#endif

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include "runtime/devices.hpp"
#include "runtime/gpu/compiler.hpp"
#include "runtime/gpu/gpu.hpp"

#ifndef __HIP_PLATFORM_NVIDIA__
// From AMD's code object manager, which hipRTC compiles with. Not every distribution ships its header.
extern "C" int amd_comgr_get_isa_count(std::size_t* count);
extern "C" int amd_comgr_get_isa_name(std::size_t index, const char** name);
#endif

namespace sinter::runtime {
namespace {

#define SINTER_HIP(function, ...) verify(function(__VA_ARGS__), #function)

void verify(hipError_t result, const char* call) {
  if (result != hipSuccess) fail("HIP failed in {}: {}", call, hipGetErrorString(result));
}

/// For what destructors call.
void ignore(hipError_t /*result*/) {}

struct Hiprtc {
  using Program = hiprtcProgram;
  static constexpr const char* name = "hipRTC";
  static constexpr auto create = hiprtcCreateProgram;
  static constexpr auto compile = hiprtcCompileProgram;
  static constexpr auto log_size = hiprtcGetProgramLogSize, code_size = hiprtcGetCodeSize;
  static constexpr auto log = hiprtcGetProgramLog, code = hiprtcGetCode;
  static constexpr auto destroy = hiprtcDestroyProgram;
  static constexpr const char* target = "hip";

#ifdef __HIP_PLATFORM_NVIDIA__
  static constexpr std::array report_options{"--ptxas-options=-v"};
  static std::string build() { return build_of_library(nvrtcCompileProgram); }
  explicit Hiprtc(const std::string& architecture)
      : options{"-arch=" + architecture, "-std=c++20", "-default-device", "-w"} {}
#else
  static constexpr std::array report_options{"-Rpass-analysis=kernel-resource-usage", "-Rpass=atomic-expand"};
  static std::string build() { return build_of_library(compile) + " " + build_of_library(amd_comgr_get_isa_count); }
  explicit Hiprtc(const std::string& architecture) {
    // hipRTC crashes on an architecture that it does not know.
    const std::string processor = "--" + architecture.substr(0, architecture.find(':'));
    std::size_t count = 0;
    amd_comgr_get_isa_count(&count);
    bool known = false;
    for (std::size_t i = 0; i < count; i++) {
      const char* isa = "";
      amd_comgr_get_isa_name(i, &isa);
      known = known || std::string_view(isa).ends_with(processor);
    }
    check(known, "This hipRTC does not know the architecture {}. A newer ROCm may.", architecture);
    // Without unsafe atomics, adding doubles is a compare-and-swap loop. They are safe in memory from hipMalloc.
    options = {"--offload-arch=" + architecture, "-std=c++20", "-O3", "-munsafe-fp-atomics", "-w"};
  }
#endif

  std::vector<std::string> options;
  static constexpr const char* quick_option = nullptr;
};

class Hip {
 public:
  using Compiler = GpuCompiler<Hiprtc>;
  using Stream = hipStream_t;
  using Event = hipEvent_t;
  using Module = hipModule_t;
  using Function = hipFunction_t;

  struct Scope {
    explicit Scope(const Hip& api) {
      ignore(hipGetDevice(&before));
      ignore(hipSetDevice(api.device_));
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { ignore(hipSetDevice(before)); }
    int before = 0;
  };

  static Gpus find() {
    Gpus found;
    const hipError_t result = hipGetDeviceCount(&found.count);
    check(result == hipSuccess, "There is no HIP device on this machine ({}). The backend /cpu/self needs none.",
          hipGetErrorString(result));
    SINTER_HIP(hipGetDevice, &found.current);
    // HIP starts on device 0, so only another one shows that the program has chosen.
    if (found.current == 0) found.current = -1;
    return found;
  }

  explicit Hip(int device_id) : device_(device_id) {
    const Gpus found = find();
    check(device_id < found.count, "There is no HIP device {}: this machine has {}", device_id, found.count);
    if (device_id < 0) device_ = std::max(found.current, 0);
    SINTER_HIP(hipGetDeviceProperties, &properties_, device_);
  }

  [[nodiscard]] int id() const { return device_; }
  [[nodiscard]] int id_of(const void* memory) const {
    hipPointerAttribute_t attributes{};
    if (hipPointerGetAttributes(&attributes, memory) == hipSuccess && attributes.device >= 0) return attributes.device;
    ignore(hipGetLastError());
    return id();
  }
  [[nodiscard]] std::string name() const { return properties_.name; }
  [[nodiscard]] std::string architecture() const {
#ifdef __HIP_PLATFORM_NVIDIA__
    return fmt::format("sm_{}{}", properties_.major, properties_.minor);
#else
    return properties_.gcnArchName;
#endif
  }
  [[nodiscard]] Limits limits() const {
    Limits limits{.warp = properties_.warpSize,
                  .block_threads = properties_.maxThreadsPerBlock,
                  .block_shared_bytes = static_cast<int>(properties_.sharedMemPerBlock)};
    SINTER_HIP(hipDeviceGetAttribute, &limits.processor_shared_bytes,
               hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, device_);
#ifdef __HIP_PLATFORM_NVIDIA__
    cudaDeviceGetAttribute(&limits.block_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device_);
#endif
    return limits;
  }

  static void* allocate(std::size_t bytes) {
    void* memory = nullptr;
    const hipError_t result = hipMalloc(&memory, bytes);
    if (result != hipErrorOutOfMemory) verify(result, "hipMalloc");
    // The runtime keeps a failure, and PETSc would take it for its own.
    if (result != hipSuccess) ignore(hipGetLastError());
    return memory;
  }
  static void release(void* memory) { ignore(hipFree(memory)); }
  static void copy(void* to, const void* from, std::size_t bytes, Copy /*direction*/, Stream stream) {
    SINTER_HIP(hipMemcpyAsync, to, from, bytes, hipMemcpyDefault, stream);
  }
  static void zero(void* memory, std::size_t bytes, Stream stream) {
    SINTER_HIP(hipMemsetAsync, memory, 0, bytes, stream);
  }

  static Stream make_stream() {
    Stream stream = nullptr;
    SINTER_HIP(hipStreamCreateWithFlags, &stream, hipStreamNonBlocking);
    return stream;
  }
  static Event make_event() {
    Event event = nullptr;
    SINTER_HIP(hipEventCreateWithFlags, &event, hipEventDisableTiming);
    return event;
  }
  static void follow(Stream later, Stream earlier, Event event) {
    SINTER_HIP(hipEventRecord, event, earlier);
    SINTER_HIP(hipStreamWaitEvent, later, event, 0);
  }
  static void synchronize(Stream stream) { SINTER_HIP(hipStreamSynchronize, stream); }
  static bool is_capturing(Stream stream) {
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
    SINTER_HIP(hipStreamIsCapturing, stream, &status);
    return status != hipStreamCaptureStatusNone;
  }

  static Module load(const std::string& binary) {
    Module module = nullptr;
    SINTER_HIP(hipModuleLoadData, &module, binary.data());
    return module;
  }
  static Function function(Module module, const char* symbol, [[maybe_unused]] int shared_bytes) {
    Function found = nullptr;
    SINTER_HIP(hipModuleGetFunction, &found, module, symbol);
#ifdef __HIP_PLATFORM_NVIDIA__
    cuFuncSetAttribute(found, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes);
#endif
    return found;
  }
  static void launch(Function kernel, const Grid& grid, Stream stream, void** parameters) {
    SINTER_HIP(hipModuleLaunchKernel, kernel, grid.blocks, 1, 1, grid.threads, 1, 1, grid.shared_bytes, stream,
               parameters, nullptr);
  }

  static void destroy(Stream stream) { ignore(hipStreamDestroy(stream)); }
  static void destroy(Event event) { ignore(hipEventDestroy(event)); }
  static void destroy(Module module) { ignore(hipModuleUnload(module)); }

 private:
  int device_;
  hipDeviceProp_t properties_{};
};

}  // namespace
}  // namespace sinter::runtime

sinter::runtime::Device* sinter_open_device(int device_id) {
  return new sinter::runtime::Gpu<sinter::runtime::Hip>(device_id);
}
sinter::runtime::Compiler* sinter_open_compiler(const char* architecture) {
  return new sinter::runtime::Hip::Compiler(architecture);
}
void sinter_find_gpus(sinter::runtime::Gpus* found) { *found = sinter::runtime::Hip::find(); }
