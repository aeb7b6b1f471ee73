#include "petsc/access.hpp"

#include <array>

#include "operator/engine.hpp"
#include "petsc/device.hpp"

namespace sinter::petsc {

Access::Access(Vector& vector, Vec source, Mode mode, Failure& failure)
    : vector_(&vector), source_(source), mode_(mode), with_type_(is_gpu(vector.context())) {
  failure.attempt([&] { open(); });
}

Access::~Access() {
  (void)guard([&] { release(); });
}

void Access::open() {
  PetscInt size = 0;
  call(VecGetLocalSize(source_, &size));
  check(size == packed_size(vector_->size(), vector_->precision()),
        "a vector has {} entries on this rank, where the space has {}", size, vector_->size());
  if (mode_ == Mode::read) {
    const double* array = nullptr;
    call(with_type_ ? VecGetArrayReadAndMemType(source_, &array, &place_.type) : VecGetArrayRead(source_, &array));
    array_ = const_cast<double*>(array);  // NOLINT(cppcoreguidelines-pro-type-const-cast): it is only read
  } else if (mode_ == Mode::update) {
    call(with_type_ ? VecGetArrayAndMemType(source_, &array_, &place_.type) : VecGetArray(source_, &array_));
  } else {
    call(with_type_ ? VecGetArrayWriteAndMemType(source_, &array_, &place_.type) : VecGetArrayWrite(source_, &array_));
  }
  has_array_ = true;

  const Context& context = vector_->context();
  if (PetscMemTypeDevice(place_.type)) {
    runtime::Device& gpu = context.engine().device();
    const int holder = size > 0 ? gpu.id_of(array_) : gpu.id();
    check(holder == gpu.id(),
          "A vector is on GPU {}, but the backend works on GPU {}. Make the Context after PetscInitialize and without "
          ":device_id, so that it takes PETSc's GPU, which -device_select chooses.",
          holder, gpu.id());
    place_.memory = Memory::device;
    follow_stream(context);
  } else if (context.on_device() && rank_in(comm_of(source_)) == 0) {
    static const std::string message =
        "PETSc's vectors are on the host, so each operator copies them to the device and back. A PETSc built with "
        "CUDA or HIP keeps them there.";
    context.engine().notice(message);
  }
  if (size > 0) vector_->borrow(place_.memory, array_);
}

void Access::close(Failure& failure) {
  failure.attempt([&] {
    if (vector_->size() > 0) vector_->give_back(place_.memory);
    if (place_.memory == Memory::device) follow_stream(vector_->context());
  });
  release();
}

void Access::release() {
  if (!std::exchange(has_array_, false)) return;
  if (vector_->borrows(place_.memory)) {
    // Once the borrowed side counts as current, giving it back copies nothing, and so cannot fail.
    vector_->write(place_.memory);
    vector_->give_back(place_.memory);
  }
  if (mode_ == Mode::read) {
    const double* array = array_;
    call(with_type_ ? VecRestoreArrayReadAndMemType(source_, &array) : VecRestoreArrayRead(source_, &array));
  } else if (mode_ == Mode::update) {
    call(with_type_ ? VecRestoreArrayAndMemType(source_, &array_) : VecRestoreArray(source_, &array_));
  } else {
    call(with_type_ ? VecRestoreArrayWriteAndMemType(source_, &array_) : VecRestoreArrayWrite(source_, &array_));
  }
}

Event::Event(Kind kind) {
  static constexpr std::array names{"SinterMesh",     "SinterSpace",    "SinterResidual", "SinterIntegrate",
                                    "SinterMult",     "SinterDiagonal", "SinterAssemble", "SinterOutput",
                                    "SinterTransfer", "SinterCarry"};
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
