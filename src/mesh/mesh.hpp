#pragma once

#include <map>
#include <memory>
#include <sinter/mesh.hpp>
#include <span>
#include <type_traits>
#include <vector>

#include "mesh/arrays.hpp"
#include "mesh/groups.hpp"
#include "operator/vector.hpp"
#include "petsc/call.hpp"
#include "spec/cell_map.hpp"

namespace sinter::petsc {

class Locator;

/// A cell, or one of its faces.
struct Side {
  Index cell = 0;
  /// Negative for the cell itself. In a Batch of edges or points, it is an index among the CellEntities.
  std::int8_t face = -1;
};

/// A vertex, edge or face of the mesh, or a cell, as one cell sees it.
struct Entity {
  Index point = 0;
  int dim = 0;
  /// Its place in the cell's CellEntities.
  int index = 0;
  Orientation orientation = 0;
};

/// A cell's entities.
struct Closure {
  const CellEntities* entities = nullptr;
  const Index* points = nullptr;
  const Orientation* orientations = nullptr;

  [[nodiscard]] Entity operator[](int index) const {
    return {points[index], (*entities)[index].dim, index, orientations[index]};
  }
  [[nodiscard]] Index vertex(int corner) const { return points[corner]; }
  [[nodiscard]] Index face(int number) const { return points[entities->face(number)]; }
  [[nodiscard]] Index cell() const { return points[entities->size() - 1]; }

  struct Iterator {
    const Closure* closure;
    int index;
    Entity operator*() const { return (*closure)[index]; }
    void operator++() { index++; }
    bool operator==(const Iterator&) const = default;
  };
  [[nodiscard]] Iterator begin() const { return {this, 0}; }
  [[nodiscard]] Iterator end() const { return {this, entities->size()}; }
};

/// A distributed mesh: its arrays, and what follows from them. All spaces on a DM share one.
class Mesh : public MeshArrays, public std::enable_shared_from_this<Mesh> {
 public:
  /// A cell of the coarser mesh, and which of its children (see mesh/subdivision.hpp) a cell is.
  struct Parent {
    Index cell = 0;
    std::int32_t child = 0;
  };

  /// Throws an Error that names a cell if cells overlap. Collective.
  Mesh(MPI_Comm comm, MeshArrays arrays);
  Mesh(const Mesh&) = delete;
  Mesh& operator=(const Mesh&) = delete;

  std::int64_t global_cells = 0;
  /// For each point, whether it is among the ghosts.
  std::vector<bool> ghost;
  /// If this mesh is a refinement: the mesh that was refined, and each cell's parent, which is on the same rank.
  std::shared_ptr<const Mesh> coarser;
  std::vector<Parent> parents;
  /// A box has a coarser mesh even if it is no refinement. It then has no parents, and keeps its `vertices_in_parents`.
  std::vector<Index> vertices_in_coarser;
  /// On rank 0, what the user should be told about it.
  std::vector<std::string> notices;

  [[nodiscard]] MPI_Comm comm() const;
  /// From the owners' points to the ghosts.
  [[nodiscard]] PetscSF forest() const { return forest_; }
  /// Whether any rank has a ghost.
  [[nodiscard]] bool has_ghosts() const { return has_ghosts_; }

  /// Whether another mesh is this one, or differs from it on this rank by no more than its groups.
  [[nodiscard]] bool has_cells_of(const Mesh& other) const;

  [[nodiscard]] Shape shape_of(std::int64_t cell) const { return blocks[block_of(cell)].shape; }
  [[nodiscard]] Closure closure(std::int64_t cell) const {
    const CellBlock& block = blocks[block_of(cell)];
    const CellEntities& entities = block.entities();
    const std::int64_t first = (cell - block.first) * entities.size();
    return {&entities, &block.points[first], &block.orientations[first]};
  }
  /// Negative if the point is a ghost.
  [[nodiscard]] Index cell_of_point(Index point) const { return cell_of_point_[point - strata[dim][0]]; }
  /// The coordinates for a context's kernels. Those who ask while it lives get the same vector.
  [[nodiscard]] std::shared_ptr<Vector> coordinates_on(const Context& context) const;
  /// The least and the greatest coordinates of all ranks, with zeros for directions that space lacks. Collective.
  [[nodiscard]] std::array<std::array<double, 3>, 2> bounds() const;

  /// For each block, what holds for the cells of all ranks. The coordinates must be final. Collective.
  [[nodiscard]] const std::vector<spec::CellMap>& cell_maps() const;

  [[nodiscard]] const GroupNames& group_names() const { return names_; }
  /// Whether a point is a face of just one cell of all ranks.
  [[nodiscard]] bool on_boundary(Index face) const { return boundary_[face]; }
  /// In the order of the cells. Each face is on one rank. It takes time by the size of the region's groups, and throws
  /// on all ranks alike if there is no such group. Not collective.
  [[nodiscard]] std::vector<Side> sides(const Region& region) const;
  /// This rank's points of a group, of the dimensions from `lowest` to `highest`, in order. An empty name means all
  /// cells, or the whole boundary. It throws as `sides` does.
  [[nodiscard]] std::vector<Index> members(const std::string& group, int lowest, int highest) const;
  /// Raises the value of each vertex and edge to the greatest of the edges and faces that have it. Collective.
  void spread_to_closures(std::vector<int>& by_point) const;
  /// For each point, whether it is in the closure, on any rank, of a group of faces, edges or points. Collective.
  [[nodiscard]] std::vector<bool> closure_of(const std::string& group) const;

  /// Gives each point the `op` of its values on all ranks that have it; with MPI_REPLACE, the owner's. The values are
  /// integers or doubles, `width` to a point. Collective.
  template <class T>
  void combine(std::vector<T>& by_point, MPI_Op op, int width = 1) const {
    static_assert(std::is_same_v<T, double> || (std::is_signed_v<T> && std::is_integral_v<T> && sizeof(T) != 2));
    MPI_Datatype integer = sizeof(T) == 1 ? MPI_SIGNED_CHAR : sizeof(T) == 4 ? MPI_INT : MPIU_INT64;
    if (has_ghosts_) combine_over(forest_, by_point.data(), std::is_integral_v<T> ? integer : MPI_DOUBLE, width, op);
  }

 private:
  friend class Locator;

  void match_faces();

  Handle<PetscSF> forest_;
  bool has_ghosts_ = false;
  GroupNames names_;
  std::vector<Index> cell_of_point_;
  std::vector<bool> boundary_;
  /// For each face, from the first on, the side from which it is integrated; the cell is negative on other ranks.
  std::vector<Side> side_of_face_;

  /// The cells of each group of a Region::among, and under the empty name those of none. They are kept so that many
  /// materials cost one pass over the mesh.
  using Shares = std::map<std::string, std::vector<Side>>;
  [[nodiscard]] Shares share_out(const std::vector<std::string>& among) const;
  mutable std::map<std::vector<std::string>, Shares> shares_;
  mutable std::pair<std::shared_ptr<const std::vector<std::string>>, const Shares*> last_shares_;
  mutable std::vector<std::weak_ptr<Vector>> vectors_;
  mutable std::vector<spec::CellMap> cell_maps_;
  /// Made when it is first needed. See mesh/locator.hpp.
  mutable std::shared_ptr<const Locator> locator_;
};

}  // namespace sinter::petsc
