// PETSc's objects and error codes in C++.
#pragma once

#include <petscsys.h>

#include <sinter/error.hpp>
#include <utility>

namespace sinter {

/// Throws an Error with PETSc's message, unless `code` is success. Not collective.
void call(PetscErrorCode code);

/// Holds one reference to a PETSc object, such as a Vec. Letting go of it is as collective as the object's Destroy, and
/// must happen before PetscFinalize.
template <class T>
class Handle {
 public:
  Handle() = default;
  Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { reset(); }

  operator T() const { return object_; }  // NOLINT(google-explicit-constructor): it stands in for the object
  /// For a function that creates an object: `VecDuplicate(x, y.out())`.
  T* out() {
    reset();
    return &object_;
  }
  /// Hands the reference to the caller.
  [[nodiscard]] T release() { return std::exchange(object_, nullptr); }

 private:
  void reset() noexcept {
    auto* object = reinterpret_cast<PetscObject>(release());
    if (object != nullptr) (void)PetscObjectDestroy(&object);
  }

  T object_ = nullptr;
};

}  // namespace sinter
