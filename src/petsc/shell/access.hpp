// PETSc's vectors and star forests on the engine's memory, which stays on the device if PETSc's does.
#pragma once

#include <petscdm.h>

#include "operator/vector.hpp"
#include "petsc/call.hpp"

namespace sinter::petsc {

/// Where PETSc works on a vector, in the engine's terms and in its own.
struct Place {
  Memory memory = Memory::host;
  PetscMemType type = PETSC_MEMTYPE_HOST;
};

/// Gives a DM the device's vector and matrix types if the backend can share their memory, and none were chosen.
void prefer_device_types(const Context& context, DM dm);

/// Lends a Vec's local entries to a Vector of the same size while it lives. With device memory, the engine's work is
/// then queued on PETSc's stream.
class Access {
 public:
  enum class Mode { read, overwrite, update };

  Access(Vector& vector, Vec source, Mode mode);
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access();

  [[nodiscard]] Place place() const { return place_; }
  /// As the destructor, but throws if that fails.
  void close();

 private:
  Vector* vector_;
  Vec source_;
  Mode mode_;
  bool with_type_;
  Place place_;
  double* array_ = nullptr;
};

/// Moves entries between two Vectors through a star forest. A default one moves nothing.
class Scatter {
 public:
  Scatter() = default;
  explicit Scatter(Handle<PetscSF> forest) : forest_(std::move(forest)) {}
  /// Within a rank: leaf i takes from `roots[i]`.
  static Scatter local(std::int64_t root_count, std::span<const PetscInt> roots);

  [[nodiscard]] bool empty() const { return forest_ == nullptr; }

  /// From the roots to the leaves, which must have data. `meanwhile` runs while messages travel; it may read the roots.
  template <class Work>
  void pull(Place place, Vector& roots, Vector& leaves, MPI_Op op, const Work& meanwhile) const {
    if (empty()) return meanwhile();
    const double* from = roots.read(place.memory);
    double* to = leaves.update(place.memory);
    call(PetscSFBcastWithMemTypeBegin(forest_, MPIU_SCALAR, place.type, from, place.type, to, op));
    meanwhile();
    call(PetscSFBcastEnd(forest_, MPIU_SCALAR, from, to, op));
  }
  void pull(Place place, Vector& roots, Vector& leaves, MPI_Op op) const {
    pull(place, roots, leaves, op, [] {});
  }
  /// From the leaves to the roots. With MPI_SUM, `meanwhile` may add to the roots where they are.
  template <class Work>
  void push(Place place, Vector& leaves, Vector& roots, MPI_Op op, const Work& meanwhile) const {
    if (empty()) return meanwhile();
    const double* from = leaves.read(place.memory);
    double* to = roots.update(place.memory);
    call(PetscSFReduceWithMemTypeBegin(forest_, MPIU_SCALAR, place.type, from, place.type, to, op));
    meanwhile();
    call(PetscSFReduceEnd(forest_, MPIU_SCALAR, from, to, op));
  }
  void push(Place place, Vector& leaves, Vector& roots, MPI_Op op) const {
    push(place, leaves, roots, op, [] {});
  }

 private:
  Handle<PetscSF> forest_;
};

/// Times work as an event of -log_view.
class Event {
 public:
  enum class Kind { space, residual, integrate, mult, diagonal, assemble, output, transfer };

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
