// Errors across PETSc's C frames and across ranks, and small helpers for its objects.
#pragma once

#include <petscmat.h>
#include <petscsf.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <sinter/handle.hpp>
#include <span>
#include <string>
#include <vector>

#include "support/check.hpp"

namespace sinter::petsc {

/// In namespace sinter, the plain name is the small vector of the physics contract.
using Vec = ::Vec;

/// The largest index of a restriction.
inline constexpr std::int64_t max_index = std::numeric_limits<std::int32_t>::max();

/// Of the exception that is being handled.
std::string message_of_exception();
/// Raises a PETSc error with that message.
PetscErrorCode raise_as_petsc_error() noexcept;

/// Runs the body of a callback from PETSc, so that no exception crosses its frames.
template <class Body>
PetscErrorCode guard(const Body& body) noexcept {
  try {
    body();
    return PETSC_SUCCESS;
  } catch (...) {
    return raise_as_petsc_error();
  }
}

/// Runs work that does not communicate. If it throws on some ranks, all throw the first such rank's message.
void agree(MPI_Comm comm, const std::function<void()>& work);

/// As `agree`, but one rank of each node goes first, so that the others find its kernels in the cache.
void one_a_node_first(MPI_Comm comm, const std::function<void()>& work);

int rank_in(MPI_Comm comm);
/// Among the ranks that share its memory. Collective.
int rank_on_node(MPI_Comm comm);
int size_of(MPI_Comm comm);
std::int64_t all_reduce(MPI_Comm comm, std::int64_t value, MPI_Op op);
/// The sum over the lower ranks.
std::int64_t sum_before(MPI_Comm comm, std::int64_t value);
/// The ranks' texts, one after the other.
std::string all_gather(MPI_Comm comm, const std::string& text);

template <class T>
PetscObject object(T* pointer) {
  return reinterpret_cast<PetscObject>(pointer);
}
template <class T>
PetscObject object(const Handle<T>& handle) {
  return object(static_cast<T>(handle));
}
template <class T>
MPI_Comm comm_of(const T& thing) {
  return PetscObjectComm(object(thing));
}
/// Another reference to an object.
template <class T>
Handle<T> share(T thing) {
  call(PetscObjectReference(object(thing)));
  Handle<T> handle;
  *handle.out() = thing;
  return handle;
}

/// Makes a PETSc object share in owning something, in place of what it kept under that name before.
void keep_alive(PetscObject owner, const char* name, std::shared_ptr<void> kept);
/// What it keeps under that name, or null.
void* kept_by(PetscObject owner, const char* name);

/// Collective.
double norm_of(Vec vector, NormType type);
bool is_known_to_be_symmetric(Mat matrix);

/// None for a null set.
std::vector<PetscInt> indices_of(IS set);

/// Leaf `leaves[i]`, or i if that is empty, takes from `roots[i]`. Collective.
Handle<PetscSF> star_forest(MPI_Comm comm, std::int64_t root_count, std::span<const PetscInt> leaves,
                            std::span<const PetscSFNode> roots);

/// For a forest whose roots and leaves are entries of one array, each `width` numbers of a type: gives each root the
/// `op` of itself and its leaves, unless that is MPI_REPLACE, and then gives the leaves their roots' values.
/// Collective.
void combine_over(PetscSF forest, void* entries, MPI_Datatype type, int width, MPI_Op op);

}  // namespace sinter::petsc
