// Where integrals are taken.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "mesh/mesh.hpp"

namespace sinter::petsc {

using RestrictionPointer = std::shared_ptr<const spec::Restriction>;

/// Cells of one block, or faces, edges or points of one shape on such cells: what one kernel runs over.
class Batch {
 public:
  /// What each of the sides is. A face that is `seen_from_cell` has all the nodes of its cell.
  enum class Kind { cells, faces, seen_from_cell, entities };

  /// Some cells of one block, in the order of the mesh.
  static Batch of_cells(const Mesh& mesh, std::vector<Side> cells);

  Kind kind = Kind::cells;
  int block = 0;
  /// Of its sides, and of their cells.
  Shape shape = Shape::point, cell_shape = Shape::point;
  /// Whether its cells are outer ones. See VectorLayout.
  bool outer = false;
  spec::CellMap cell_map = spec::CellMap::general;
  std::vector<Side> sides;
  /// Their nodes in the mesh's coordinates. A point has a second node, which at the end of a line lies behind it.
  RestrictionPointer geometry;

  /// The batch's part of the nodes of its block's cells, which are of a degree.
  [[nodiscard]] RestrictionPointer pick(const Mesh& mesh, int degree, const RestrictionPointer& all) const;
  /// What `make` gave for that key, for as long as both are in use. So operators share it, and keep their plans.
  RestrictionPointer remembered(const std::shared_ptr<const void>& key,
                                const std::function<spec::Restriction()>& make) const;

 private:
  struct Memory {
    std::weak_ptr<const void> key;
    std::weak_ptr<const spec::Restriction> value;
  };
  mutable std::vector<Memory> memories_;
};

/// A region as batches, with the inner ones first. All ranks have the same batches, some of them empty.
using Domain = std::vector<Batch>;

/// The domains of a mesh whose cells are divided into inner and outer ones. The levels of multigrid share them.
class Domains {
 public:
  /// `outer` has an entry for each cell.
  Domains(std::shared_ptr<const Mesh> mesh, std::vector<bool> outer)
      : mesh_(std::move(mesh)), outer_(std::move(outer)) {}

  [[nodiscard]] const std::vector<bool>& outer() const { return outer_; }
  /// With `whole_gradient`, faces are seen from their cells. It lasts as long as this object. Collective.
  const Domain& of(const Region& region, bool whole_gradient = false);

 private:
  using Key = std::tuple<Region::Kind, std::string, std::vector<std::string>, decltype(Region::among), Batch::Kind>;

  std::shared_ptr<const Mesh> mesh_;
  std::vector<bool> outer_;
  std::map<Key, Domain> known_;
};

}  // namespace sinter::petsc
