// PETSc's vectors on the engine's memory, which stays on the device if PETSc's does.
#pragma once

#include <petscdm.h>

#include "operator/vector.hpp"
#include "petsc/failure.hpp"

namespace sinter::petsc {

/// Where PETSc works on a vector, in the engine's terms and in its own.
struct Place {
  Memory memory = Memory::host;
  PetscMemType type = PETSC_MEMTYPE_HOST;
};

/// The entries of a Vec that holds so many numbers of a precision.
constexpr PetscInt packed_size(std::int64_t count, Precision precision) {
  return static_cast<PetscInt>(precision == Precision::single ? (count + 1) / 2 : count);
}

/// Lends a Vec's local entries to a Vector of the same size while it lives. With device memory, the engine's work is
/// then queued on PETSc's stream. A Vector of floats takes a *packed* Vec, which holds two of them in each entry, and
/// on which PETSc must do no arithmetic.
class Access {
 public:
  enum class Mode { read, overwrite, update };

  /// Lends nothing after a failure.
  Access(Vector& vector, Vec source, Mode mode, Failure& failure);
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access();

  [[nodiscard]] Place place() const { return place_; }
  /// Brings the Vec up to date and orders PETSc's later work after the engine's, unless there has been a failure. The
  /// destructor alone does neither.
  void close(Failure& failure);

 private:
  void open();
  /// Gives the Vec back as it is.
  void release();

  Vector* vector_;
  Vec source_;
  Mode mode_;
  bool with_type_, has_array_ = false;
  Place place_;
  double* array_ = nullptr;
};

/// Times work as an event of -log_view.
class Event {
 public:
  enum class Kind { mesh, space, residual, integrate, mult, diagonal, assemble, output, transfer, carry };

  explicit Event(Kind kind);
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event();

  /// Counts work of the backend.
  static void count(const Context& context, double flops);

 private:
  PetscLogEvent event_ = 0;
};

}  // namespace sinter::petsc
