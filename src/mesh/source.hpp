#pragma once

#include <memory>
#include <string>

#include "mesh/mesh.hpp"

namespace sinter::petsc {

/// What a public Mesh is.
struct MeshSource {
  std::shared_ptr<const Mesh> mesh;
  /// Null until someone asks for it, unless PETSc made the mesh. Its owner may change it, so it then has the last word.
  Handle<DM> dm;
  /// Of -dm_vec_type and -dm_mat_type; empty if not given.
  std::string vector_type, matrix_type;

  void give_types_to(DM target) const;
};

/// A described mesh, dealt out to the ranks and then refined. The description is on rank 0, unless all
/// ranks have its `box`. Collective.
std::shared_ptr<const Mesh> mesh_of(MPI_Comm comm, read::Description description, int refinements = 0,
                                    double distortion = 0);

}  // namespace sinter::petsc
