#pragma once

#include <petscdmplex.h>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <sinter/handle.hpp>
#include <string>
#include <vector>

namespace sinter {

namespace petsc {
struct MeshSource;
}
namespace particles {
class Cloud;
}

/// A mesh as a program has it. Nodes and cells are counted from 0, and the cells through one block after another.
struct MeshData {
  struct Block {
    /// As meshio names them, and with their nodes in VTK's order: line, triangle, quad, tetra, pyramid, wedge and
    /// hexahedron; line3, triangle6, quad8, quad9, tetra10, wedge15, hexahedron20 and hexahedron27.
    std::string type;
    /// As [cell][node].
    std::vector<std::int64_t> nodes;
  };

  int dim = 3;
  /// As [node][direction].
  std::vector<double> points;
  std::vector<Block> blocks;
  /// By name. A group of nodes stands also for the edges and faces that have no other nodes.
  std::map<std::string, std::vector<std::int64_t>> cell_groups, node_groups;
};

/// A distributed mesh that need not be a DMPlex, which takes many times as long to make. Copies share everything.
class Mesh {
 public:
  /// The mesh that PETSc's options describe: -dm_plex_filename, or else a unit box of hexahedra (-dm_plex_dim,
  /// -dm_plex_simplex, -dm_plex_box_faces, ...). -dm_refine keeps curved geometry, and -mesh_distort bends the result.
  /// Given a degree, it throws before it takes the mesh's memory if a Space would have too many unknowns. `components`
  /// may be `per_dimension`. Collective.
  static Mesh from_options(MPI_Comm comm, int degree = 0, int components = 1);
  /// From the data of rank 0, which are checked as a file's are. Collective.
  static Mesh from_data(MPI_Comm comm, const MeshData& data, int refinements = 0);
  /// Shares in owning a DMPlex, which must not change. Collective.
  static Mesh from_dm(DM dm);

  /// Of all ranks.
  [[nodiscard]] std::int64_t cells() const;
  /// Of the cells, and of the space that they lie in.
  [[nodiscard]] int dimension() const;
  [[nodiscard]] int space_dimension() const;
  [[nodiscard]] bool has_tetrahedra() const;
  /// The least and the greatest coordinates of the nodes, with zeros for directions that space lacks. Collective.
  [[nodiscard]] std::array<std::array<double, 3>, 2> bounds() const;
  /// The same mesh with its groups as labels, which the first call makes. The mesh owns it. Collective.
  [[nodiscard]] DM dm() const;

  /// For Sinter's own layers.
  explicit Mesh(std::shared_ptr<petsc::MeshSource> source) : source_(std::move(source)) {}
  [[nodiscard]] petsc::MeshSource& source() const { return *source_; }

 private:
  std::shared_ptr<petsc::MeshSource> source_;
};

/// The DMPlex of Mesh::from_options. The handle owns it. Collective.
Handle<DM> mesh_from_options(MPI_Comm comm);
Handle<DM> mesh_from_options(MPI_Comm comm, int degree, int components = 1);

/// The cells, faces, edges or points of a group. A group is the name of a label, a number in "Cell Sets" or "Face
/// Sets", or "boundary" for the whole boundary (unless a label has that name).
struct Region {
  enum class Kind { cells, faces, edges, points, particles };

  Kind kind = Kind::cells;
  /// Empty for all cells, or for the whole boundary.
  std::string group;
  /// Groups to leave out.
  std::vector<std::string> except;
  /// If not null, groups of cells that share out the mesh, as materials do: a cell belongs to the last of them that has
  /// it. `group` is then one of them, or empty for the cells that none has.
  std::shared_ptr<const std::vector<std::string>> among;
  /// See Particles::region.
  std::shared_ptr<particles::Cloud> cloud;
  std::string history;

  static Region cells(std::string group = {}) { return {Kind::cells, std::move(group), {}}; }
  /// The normal points out of the mesh; on a face between two cells, to either side.
  static Region faces(std::string group = {}) { return {Kind::faces, std::move(group), {}}; }
  /// These two are for terms of a form and for `integrate`. An integral over points is the sum of their values.
  static Region edges(std::string group) { return {Kind::edges, std::move(group), {}}; }
  static Region points(std::string group) { return {Kind::points, std::move(group), {}}; }

  bool operator==(const Region&) const = default;
};

}  // namespace sinter
