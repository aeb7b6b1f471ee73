#pragma once

#include <functional>
#include <memory>

#include "petsc/access.hpp"

namespace sinter::petsc {

/// Moves entries between two Vectors through a star forest. A default one moves nothing.
class Scatter {
 public:
  Scatter() = default;
  explicit Scatter(Handle<PetscSF> forest) : forest_(std::move(forest)) {}
  /// Within a rank: leaf i takes from `roots[i]`.
  static Scatter local(std::int64_t root_count, std::span<const PetscInt> roots);

  [[nodiscard]] bool empty() const { return forest_ == nullptr; }

  /// From the roots to the leaves, which must have data. `meanwhile` runs while messages travel; it may read the roots.
  /// A rank that has failed sends NaN, and drops what it receives.
  template <class Work>
  void pull(Place place, Vector& roots, Vector& leaves, MPI_Op op, Failure& failure, const Work& meanwhile) const {
    exchange(Direction::pull, place, roots, leaves, op, failure, std::cref(meanwhile));
  }
  void pull(Place place, Vector& roots, Vector& leaves, MPI_Op op, Failure& failure) const {
    pull(place, roots, leaves, op, failure, [] {});
  }
  /// From the leaves to the roots. With MPI_SUM, `meanwhile` may add to the roots where they are.
  template <class Work>
  void push(Place place, Vector& leaves, Vector& roots, MPI_Op op, Failure& failure, const Work& meanwhile) const {
    exchange(Direction::push, place, leaves, roots, op, failure, std::cref(meanwhile));
  }
  void push(Place place, Vector& leaves, Vector& roots, MPI_Op op, Failure& failure) const {
    push(place, leaves, roots, op, failure, [] {});
  }

 private:
  enum class Direction { pull, push };
  /// PETSc cannot add floats, so those that travel are copied to doubles, which have a forest of their own.
  struct Staging;

  void exchange(Direction direction, Place place, Vector& source, Vector& target, MPI_Op op, Failure& failure,
                const std::function<void()>& meanwhile) const;

  Handle<PetscSF> forest_;
  /// It is made when floats first travel.
  mutable std::shared_ptr<Staging> staging_;
};

}  // namespace sinter::petsc
