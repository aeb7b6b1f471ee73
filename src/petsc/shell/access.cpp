#include "petsc/shell/access.hpp"

#include <petscdevice.h>

#include <array>
#include <string_view>

#include "operator/engine.hpp"

namespace sinter::petsc {
namespace {

/// The emulator's device memory is the host's, so it shares nothing with a GPU.
bool is_gpu(const Context& context) {
  const Resource::Kind kind = context.engine().resource.kind;
  return kind == Resource::Kind::cuda || kind == Resource::Kind::hip;
}

void follow_stream([[maybe_unused]] const Context& context) {
#if defined(PETSC_HAVE_CUDA) || defined(PETSC_HAVE_HIP)
  PetscDeviceContext current = nullptr;
  void* address_of_stream = nullptr;
  call(PetscDeviceContextGetCurrentContext(&current));
  call(PetscDeviceContextGetStreamHandle(current, &address_of_stream));
  // With a non-blocking stream, results are right only if the work is also ordered with the default one.
  context.engine().device().set_stream(nullptr);
  context.engine().device().set_stream(*static_cast<void**>(address_of_stream));
#endif
}

}  // namespace

void prefer_device_types(const Context& context, DM dm) {
#if defined(PETSC_HAVE_CUDA)
  // HIP on NVIDIA's platform works on CUDA's memory too.
  constexpr std::array types{VECCUDA, MATAIJCUSPARSE};
#elif defined(PETSC_HAVE_HIP)
  constexpr std::array types{VECHIP, MATAIJHIPSPARSE};
#else
  constexpr std::array types{VECSTANDARD, MATAIJ};
#endif
  VecType vector = nullptr;
  MatType matrix = nullptr;
  PetscBool vector_chosen = PETSC_FALSE, matrix_chosen = PETSC_FALSE;
  call(DMGetVecType(dm, &vector));
  call(DMGetMatType(dm, &matrix));
  call(PetscOptionsHasName(nullptr, nullptr, "-dm_vec_type", &vector_chosen));
  call(PetscOptionsHasName(nullptr, nullptr, "-dm_mat_type", &matrix_chosen));
  if (!is_gpu(context)) return;
  if (!vector_chosen && std::string_view(vector) == VECSTANDARD) call(DMSetVecType(dm, types[0]));
  call(DMGetVecType(dm, &vector));
  if (!matrix_chosen && std::string_view(matrix) == MATAIJ && std::string_view(vector) == types[0]) {
    call(DMSetMatType(dm, types[1]));
  }
}

Access::Access(Vector& vector, Vec source, Mode mode)
    : vector_(&vector), source_(source), mode_(mode), with_type_(is_gpu(vector.context())) {
  PetscInt size = 0;
  call(VecGetLocalSize(source, &size));
  check(size == vector.size(), "a vector has {} entries on this rank, where the space has {}", size, vector.size());
  if (mode == Mode::read) {
    const double* array = nullptr;
    call(with_type_ ? VecGetArrayReadAndMemType(source, &array, &place_.type) : VecGetArrayRead(source, &array));
    array_ = const_cast<double*>(array);  // NOLINT(cppcoreguidelines-pro-type-const-cast): it is only read
  } else if (mode == Mode::update) {
    call(with_type_ ? VecGetArrayAndMemType(source, &array_, &place_.type) : VecGetArray(source, &array_));
  } else {
    call(with_type_ ? VecGetArrayWriteAndMemType(source, &array_, &place_.type) : VecGetArrayWrite(source, &array_));
  }
  const Context& context = vector.context();
  if (PetscMemTypeDevice(place_.type)) {
    place_.memory = Memory::device;
    follow_stream(context);
  } else if (context.on_device() && rank_in(comm_of(source)) == 0) {
    static const std::string message =
        "PETSc's vectors are on the host, so each operator copies them to the device and back. A PETSc built with "
        "CUDA or HIP keeps them there.";
    context.engine().notice(message);
  }
  if (size > 0) vector.borrow(place_.memory, array_);
}

Access::~Access() {
  (void)guard([&] { close(); });
}

void Access::close() {
  Vec source = std::exchange(source_, nullptr);
  if (source == nullptr) return;
  if (vector_->size() > 0) vector_->give_back(place_.memory);
  if (place_.memory == Memory::device) follow_stream(vector_->context());
  if (mode_ == Mode::read) {
    const double* array = array_;
    call(with_type_ ? VecRestoreArrayReadAndMemType(source, &array) : VecRestoreArrayRead(source, &array));
  } else if (mode_ == Mode::update) {
    call(with_type_ ? VecRestoreArrayAndMemType(source, &array_) : VecRestoreArray(source, &array_));
  } else {
    call(with_type_ ? VecRestoreArrayWriteAndMemType(source, &array_) : VecRestoreArrayWrite(source, &array_));
  }
}

Scatter Scatter::local(std::int64_t root_count, std::span<const PetscInt> roots) {
  if (roots.empty()) return {};
  std::vector<PetscSFNode> nodes;
  nodes.reserve(roots.size());
  for (const PetscInt root : roots) nodes.push_back({0, root});
  return Scatter(star_forest(PETSC_COMM_SELF, root_count, {}, nodes));
}

Event::Event(Kind kind) {
  static constexpr std::array names{"SinterSpace",    "SinterResidual", "SinterIntegrate", "SinterMult",
                                    "SinterDiagonal", "SinterAssemble", "SinterOutput",    "SinterTransfer"};
  static std::array<PetscLogEvent, names.size()> events{};
  static bool registered = false;
  if (!registered) {
    PetscClassId library = 0;
    call(PetscClassIdRegister("Sinter", &library));
    for (std::size_t i = 0; i < names.size(); i++) call(PetscLogEventRegister(names[i], library, &events[i]));
    call(PetscRegisterFinalize([] {
      registered = false;
      return PETSC_SUCCESS;
    }));
    registered = true;
  }
  event_ = events[static_cast<std::size_t>(kind)];
  call(PetscLogEventBegin(event_, 0, 0, 0, 0));
}

Event::~Event() { (void)PetscLogEventEnd(event_, 0, 0, 0, 0); }

void Event::count([[maybe_unused]] const Context& context, double flops) {
#if defined(PETSC_HAVE_DEVICE)
  if (is_gpu(context)) {
    // As PETSc's own events do: wait for the device only if its times are asked for.
    static const bool timed = [] {
      PetscBool asked = PETSC_FALSE;
      call(PetscOptionsHasName(nullptr, nullptr, "-log_view_gpu_time", &asked));
      return asked == PETSC_TRUE;
    }();
    if (timed) context.engine().device().synchronize();
    return call(PetscLogGpuFlops(flops));
  }
#endif
  call(PetscLogFlops(flops));
}

}  // namespace sinter::petsc
