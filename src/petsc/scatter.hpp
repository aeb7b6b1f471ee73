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
    if (empty()) return failure.attempt(meanwhile);
    if (has_floats(roots, leaves)) return stage(true, place, roots, leaves, op, failure, meanwhile);
    const Ends ends(place, roots, leaves, failure);
    call(PetscSFBcastWithMemTypeBegin(forest_, MPIU_SCALAR, ends.type, ends.from, ends.type, ends.to, op));
    failure.attempt(meanwhile);
    call(PetscSFBcastEnd(forest_, MPIU_SCALAR, ends.from, ends.to, op));
  }
  void pull(Place place, Vector& roots, Vector& leaves, MPI_Op op, Failure& failure) const {
    pull(place, roots, leaves, op, failure, [] {});
  }
  /// From the leaves to the roots. With MPI_SUM, `meanwhile` may add to the roots where they are.
  template <class Work>
  void push(Place place, Vector& leaves, Vector& roots, MPI_Op op, Failure& failure, const Work& meanwhile) const {
    if (empty()) return failure.attempt(meanwhile);
    if (has_floats(roots, leaves)) return stage(false, place, leaves, roots, op, failure, meanwhile);
    const Ends ends(place, leaves, roots, failure);
    call(PetscSFReduceWithMemTypeBegin(forest_, MPIU_SCALAR, ends.type, ends.from, ends.type, ends.to, op));
    failure.attempt(meanwhile);
    call(PetscSFReduceEnd(forest_, MPIU_SCALAR, ends.from, ends.to, op));
  }
  void push(Place place, Vector& leaves, Vector& roots, MPI_Op op, Failure& failure) const {
    push(place, leaves, roots, op, failure, [] {});
  }

 private:
  /// The arrays of one exchange.
  struct Ends {
    Ends(Place place, Vector& source, Vector& target, Failure& failure);

    PetscMemType type;
    const double* from = nullptr;
    double* to = nullptr;
    /// Stands in for both after a failure, which may be the device's.
    std::vector<double> spare;
  };

  /// PETSc cannot add floats, so those that travel are copied to doubles, which have a forest of their own.
  struct Staging;
  static bool has_floats(const Vector& a, const Vector& b) {
    return a.precision() == Precision::single || b.precision() == Precision::single;
  }
  void stage(bool pulls, Place place, Vector& source, Vector& target, MPI_Op op, Failure& failure,
             const std::function<void()>& meanwhile) const;

  Handle<PetscSF> forest_;
  /// It is made when floats first travel.
  mutable std::shared_ptr<Staging> staging_;
};

}  // namespace sinter::petsc
