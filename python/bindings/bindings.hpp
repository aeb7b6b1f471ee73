// The extension module sinter._core, which shows the library to the package beside it. _core.pyi lists what it has.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <sinter/sinter.hpp>

namespace sinter::python {

namespace nb = nanobind;

template <class T>
using Input = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Input<T>& array) {
  return {array.data(), array.size()};
}

template <class T>
nb::ndarray<nb::numpy, T> to_numpy(std::vector<T> values) {
  auto* kept = new std::vector<T>(std::move(values));
  return {kept->data(), {kept->size()}, nb::capsule(kept, [](void* p) noexcept {
            delete static_cast<std::vector<T>*>(p);
          })};
}

/// A PETSc object that petsc4py has, by its `handle`.
template <class T>
T from_handle(std::uintptr_t handle) {
  return reinterpret_cast<T>(handle);  // NOLINT(performance-no-int-to-ptr)
}
/// The object of petsc4py that shares in owning one of PETSc's. `kind` is its class, such as "Vec".
nb::object to_petsc4py(const char* kind, void* object);

/// A Vec whose memory Python may read and write at any time, without PETSc's knowledge.
class Vector : public std::enable_shared_from_this<Vector> {
 public:
  explicit Vector(Handle<::Vec> made) : vector_(std::move(made)) {}
  Vector(const Vector&) = delete;
  Vector& operator=(const Vector&) = delete;
  ~Vector();

  operator ::Vec() const { return vector_; }  // NOLINT(google-explicit-constructor): it stands in for the object

  /// DLPack's type of device, and its number.
  [[nodiscard]] std::pair<int, int> device() const;
  /// The entries where PETSc works on them. The array keeps this alive.
  template <class... Framework>
  nb::ndarray<Framework..., double> lend(std::size_t components);
  /// Makes another's memory the vector's own.
  void borrow(const nb::ndarray<double, nb::c_contig>& array);
  /// Tells PETSc that the entries may have changed, if Python could reach them, and brings that copy up to date.
  void touch();

 private:
  double* address();

  Handle<::Vec> vector_;
  nb::ndarray<double, nb::c_contig> borrowed_;
  /// The arrays that are lent, and whether any has been since the last `touch`.
  int loans_ = 0;
  bool was_lent_ = false;
};

inline std::shared_ptr<Vector> vector_of(Handle<::Vec> made) { return std::make_shared<Vector>(std::move(made)); }

template <class T>
Handle<T> another_reference(T object) {
  call(PetscObjectReference(reinterpret_cast<PetscObject>(object)));
  Handle<T> handle;
  *handle.out() = object;
  return handle;
}

/// Formulas, and the values of fields.
using CoefficientList = std::vector<std::variant<std::string, PointValues>>;
Coefficients coefficients_of(const CoefficientList& list);

void bind_vectors(nb::module_& module);
void bind_spaces(nb::module_& module);
void bind_forms(nb::module_& module);
void bind_solvers(nb::module_& module);

}  // namespace sinter::python
