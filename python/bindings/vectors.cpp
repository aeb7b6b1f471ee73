// PETSc's vectors as arrays of NumPy and DLPack, with no copy.
#include <petscdevice.h>

#include "bindings.hpp"
#include "support/check.hpp"

namespace sinter::python {
namespace {

constexpr int host = nb::device::cpu::value;

std::size_t size_of(::Vec vector) {
  PetscInt size = 0;
  call(VecGetLocalSize(vector, &size));
  return size;
}

PetscDeviceContext device_context() {
  PetscDeviceContext current = nullptr;
  call(PetscDeviceContextGetCurrentContext(&current));
  return current;
}

/// With a null array, the vector gets its own memory back.
PetscErrorCode place(::Vec vector, int device, const double* array) {
  if (device == nb::device::cuda::value)
    return array != nullptr ? VecCUDAPlaceArray(vector, array) : VecCUDAResetArray(vector);
  if (device == nb::device::rocm::value)
    return array != nullptr ? VecHIPPlaceArray(vector, array) : VecHIPResetArray(vector);
  return array != nullptr ? VecPlaceArray(vector, array) : VecResetArray(vector);
}

std::vector<double> copy_to_host(const Vector& vector) {
  const double* entries = nullptr;
  call(VecGetArrayRead(vector, &entries));
  std::vector<double> copy(entries, entries + size_of(vector));
  call(VecRestoreArrayRead(vector, &entries));
  return copy;
}

void copy_from_host(Vector& vector, const Input<double>& values) {
  check(values.size() == size_of(vector), "there are {} values for {} entries", values.size(), size_of(vector));
  double* entries = nullptr;
  call(VecGetArrayWrite(vector, &entries));
  std::copy_n(values.data(), values.size(), entries);
  call(VecRestoreArrayWrite(vector, &entries));
}

}  // namespace

Vector::~Vector() {
  if (borrowed_.is_valid()) (void)place(vector_, borrowed_.device_type(), nullptr);
}

std::pair<int, int> Vector::device() const {
  VecType type = nullptr;
  call(VecGetType(vector_, &type));
  const bool cuda = std::string_view(type).ends_with(VECCUDA), hip = std::string_view(type).ends_with(VECHIP);
  if (!cuda && !hip) return {host, 0};
  PetscDevice gpu = nullptr;
  PetscInt id = 0;
  call(PetscDeviceContextGetDevice(device_context(), &gpu));
  call(PetscDeviceGetDeviceId(gpu, &id));
  return {cuda ? nb::device::cuda::value : nb::device::rocm::value, static_cast<int>(id)};
}

double* Vector::address() {
  const bool on_host = device().first == host;
  double* entries = nullptr;
  call(on_host ? VecGetArray(vector_, &entries) : VecGetArrayAndMemType(vector_, &entries, nullptr));
  double* kept = entries;
  call(on_host ? VecRestoreArray(vector_, &entries) : VecRestoreArrayAndMemType(vector_, &entries));
  // The other side may work on another stream.
  if (!on_host) call(PetscDeviceContextSynchronize(device_context()));
  return kept;
}

template <class... Framework>
nb::ndarray<Framework..., double> Vector::lend(std::size_t components) {
  using Owner = std::shared_ptr<Vector>;
  const nb::capsule owner(new Owner(shared_from_this()), [](void* kept) noexcept {
    (*static_cast<Owner*>(kept))->loans_--;
    delete static_cast<Owner*>(kept);
  });
  loans_++;
  was_lent_ = true;
  const std::array shape{size_of(vector_) / components, components};
  const auto [type, id] = device();
  return {address(), components > 1 ? 2U : 1U, shape.data(), owner, nullptr, nb::dtype<double>(), type, id};
}

void Vector::borrow(const nb::ndarray<double, nb::c_contig>& array) {
  check(std::pair<int, int>(array.device_type(), array.device_id()) == device(),
        "the array is not in the memory that this backend's vectors are in");
  check(array.size() == size_of(vector_), "the array has {} values, and the space has {} on this rank", array.size(),
        size_of(vector_));
  if (array.size() == 0) return;
  call(place(vector_, array.device_type(), array.data()));
  borrowed_ = array;
}

void Vector::touch() {
  if (std::exchange(was_lent_, loans_ > 0) || borrowed_.is_valid()) address();
}

void bind_vectors(nb::module_& module) {
  nb::class_<Vector>(module, "Vector")
      .def_static("from_handle",
                  [](std::uintptr_t handle) { return vector_of(another_reference(from_handle<::Vec>(handle))); })
      .def("to_petsc4py", [](const Vector& self) { return to_petsc4py("Vec", self); })
      .def("device", &Vector::device)
      .def("size", [](const Vector& self) { return size_of(self); })
      .def("to_numpy", &Vector::lend<nb::numpy>)
      .def("to_dlpack", &Vector::lend<>)
      .def("borrow", &Vector::borrow, nb::arg("array").noconvert())
      .def("touch", &Vector::touch)
      .def("copy_to_host", [](const Vector& self) { return to_numpy(copy_to_host(self)); })
      .def("copy_from_host", copy_from_host)
      .def("copy_from", [](Vector& self, const Vector& other) { call(VecCopy(other, self)); })
      .def("add", [](Vector& self, double factor, const Vector& other) { call(VecAXPY(self, factor, other)); })
      .def("dot", [](const Vector& self, const Vector& other) {
        double product = 0;
        call(VecDot(self, other, &product));
        return product;
      });
}

}  // namespace sinter::python
