#include "petsc/app/backend.hpp"

#include <dlfcn.h>
#include <petscdevice.h>

#include "operator/resource.hpp"
#include "petsc/call.hpp"
#include "support/check.hpp"

namespace sinter::app {
namespace {

/// PETSc's own macro says what its MPI could do when it was built; only the running library knows what it can do now.
bool mpi_is_gpu_aware() {
  if (const char* cray = std::getenv("MPICH_GPU_SUPPORT_ENABLED")) return std::string_view(cray) == "1";
#if !defined(OMPI_MAJOR_VERSION) || OMPI_MAJOR_VERSION >= 5
  for (const char* name : {"MPIX_Query_cuda_support", "MPIX_Query_hip_support", "MPIX_Query_rocm_support"}) {
    auto* query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, name));
    if (query != nullptr && query() == 1) return true;
  }
#endif
  return false;
}

struct PetscBackend {
  PetscDeviceType device;
  const char* vector;
  const char* matrix;
};

/// A PETSc with CUDA serves the HIP backend too, which is then HIP's NVIDIA platform.
std::optional<PetscBackend> petsc_backend(Resource::Kind kind) {
  constexpr bool has_hip = PetscDefined(HAVE_HIP);
  constexpr bool has_cuda = PetscDefined(HAVE_CUDA);
  if (has_hip && kind == Resource::Kind::hip) return PetscBackend{PETSC_DEVICE_HIP, "hip", "aijhipsparse"};
  if (has_cuda) return PetscBackend{PETSC_DEVICE_CUDA, "cuda", "aijcusparse"};
  return std::nullopt;
}

/// PETSc deals the devices out to the ranks in turn.
std::optional<int> petsc_device_id(PetscDeviceType type) {
  PetscDevice device = nullptr;
  if (PetscDeviceCreate(type, PETSC_DECIDE, &device) != PETSC_SUCCESS) return std::nullopt;
  PetscInt id = 0;
  call(PetscDeviceGetDeviceId(device, &id));
  call(PetscDeviceDestroy(&device));
  return static_cast<int>(id);
}

Context on_device(const std::string& name, int id) { return Context(fmt::format("{}:device_id={}", name, id)); }

/// Device `rank` modulo their number, which is one more than the highest id that opens.
Context share_devices(const std::string& name, int rank) {
  for (int id = rank; id > 0; id--) {
    try {
      const Context context = on_device(name, id);
      return id == rank ? context : on_device(name, rank % (id + 1));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): device 0 reports what is wrong
    }
  }
  return on_device(name, 0);
}

void set_default(const char* key, const std::string& value) {
  PetscBool given = PETSC_FALSE;
  call(PetscOptionsHasName(nullptr, nullptr, key, &given));
  if (given == PETSC_FALSE) call(PetscOptionsSetValue(nullptr, key, value.c_str()));
}

Resource parse(const Setting& setting) {
  try {
    return Resource(setting.value);
  } catch (const Error& error) {
    setting.reject(error.what());
  }
}

}  // namespace

void prepare_device(const Settings& settings) {
  if (!PetscDefined(HAVE_DEVICE)) return;
  if (!mpi_is_gpu_aware()) set_default("-use_gpu_aware_mpi", "0");
  const Setting* ceed = settings.find("ceed");
  if (ceed == nullptr || ceed->value.empty()) return;
  if (const int id = parse(*ceed).device_id; id >= 0) set_default("-device_select", std::to_string(id));
}

Context open_backend(const Options& options) {
  std::string name =
      options.string("ceed", "The backend: /cpu/self/gen, /cpu/self/ref, /gpu/cuda/gen or /gpu/hip/gen", "/cpu/self");
  if (options.flag("no_fallback", "Fail if an operator cannot be fused")) name += ":no_fallback";
  try {
    const Resource resource(name);
    if (resource.kind != Resource::Kind::cuda && resource.kind != Resource::Kind::hip) return Context(name);
    const int rank = petsc::rank_on_node(PETSC_COMM_WORLD);
    std::optional<int> id;
    if (const std::optional<PetscBackend> petsc = petsc_backend(resource.kind)) {
      id = petsc_device_id(petsc->device);
      if (id) {
        set_default("-dm_vec_type", petsc->vector);
        set_default("-dm_mat_type", petsc->matrix);
      }
    }
    if (resource.device_id >= 0) return Context(name);
    return id ? on_device(name, *id) : share_devices(name, rank);
  } catch (const Error& error) {
    options.reject("ceed", error.what());
  }
}

}  // namespace sinter::app
