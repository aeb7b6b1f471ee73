#pragma once

#include <petscmat.h>

#include <functional>
#include <string>
#include <vector>

#include "petsc/node_rotation.hpp"
#include "petsc/scatter.hpp"

namespace sinter::petsc {

/// How operators reach a global vector of [node][component]. Inner cells index its local entries directly. Outer cells,
/// which touch other ranks' entries or prescribed ones of a node that has free ones too, index a small halo vector.
struct VectorLayout {
  /// Outlives the layout.
  MPI_Comm comm = MPI_COMM_NULL;
  std::string vector_type = VECSTANDARD, matrix_type = MATAIJ;
  int components = 1;
  /// This rank's entries, and the global index of the first.
  PetscInt size = 0, start = 0;

  /// From the global vector to the halo; empty only if no rank has a halo.
  Scatter halo;
  /// If each entry belongs to one cell, outer cells reach the global vector directly too, and there is no halo.
  bool needs_no_halo = false;
  /// The global index of each entry of the halo; negative for one that reads as zero and is not written.
  std::vector<PetscInt> halo_indices;
  /// Takes the halo from its nodes' own axes to Cartesian ones; null on all ranks if they are the same.
  std::shared_ptr<const NodeRotation> halo_rotation;

  /// This rank's entries whose rows and columns are the identity's, and a scatter from them to a vector of just those.
  std::vector<PetscInt> prescribed_indices;
  Scatter prescribed;

  /// Throws on a rank where the mesh is no longer the one that the operators were made for.
  std::function<void()> check_mesh = [] {};

  /// Sets a halo vector, which starts as zeros, from the local entries of a global one. See Scatter::pull.
  template <class Work>
  void fill_halo(Place place, Vector& global, Vector& into, Failure& failure, const Work& meanwhile) const {
    // The last rotation has written to the entries that no message fills.
    if (halo_rotation) failure.attempt([&] { into.zero(); });
    halo.pull(place, global, into, MPI_REPLACE, failure, meanwhile);
    if (halo_rotation) failure.attempt([&] { halo_rotation->apply(into); });
  }

  /// Zeros. Collective.
  [[nodiscard]] Handle<Vec> create_vector() const {
    Handle<Vec> vector;
    call(VecCreate(comm, vector.out()));
    call(VecSetSizes(vector, size, PETSC_DETERMINE));
    call(VecSetBlockSize(vector, components));
    call(VecSetType(vector, vector_type.c_str()));
    return vector;
  }
};

}  // namespace sinter::petsc
