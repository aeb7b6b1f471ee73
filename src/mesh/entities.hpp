// A cell's vertices, edges and faces in one list, and the ways in which a mesh's own may lie on them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "basis/reference_cell.hpp"

namespace sinter::petsc {

/// Each edge and face of a mesh has an order of its own for its corners, on which all cells and ranks agree. A cell's
/// orientation of it says how that order lies on the cell's own cycle of n corners: a value o below n starts at corner
/// o and goes forward, and a value n + o starts there and goes back. Vertices and the cell itself have 0.
using Orientation = std::uint8_t;

/// A vertex, an edge or a face of a reference cell, or the cell itself.
struct CellEntity {
  Shape shape = Shape::point;
  int dim = 0;
  std::vector<int> corners;
  /// A bit for each of those corners.
  unsigned mask = 0;
  /// The entities on its boundary.
  std::vector<int> boundary;

  [[nodiscard]] int orientations() const { return dim < 2 ? dim + 1 : 2 * static_cast<int>(corners.size()); }
  /// The cell's corner that is corner `i` in the mesh's order.
  [[nodiscard]] int corner(Orientation orientation, int i) const {
    const int n = static_cast<int>(corners.size());
    return corners[orientation < n ? (orientation + i) % n : (orientation - i + n) % n];
  }
  /// The orientation in which the mesh's order begins with these two of the cell's corners.
  [[nodiscard]] Orientation orientation(int first, int second) const;
  /// For a face or an edge that is a side of the cell: whether the normal of the mesh's order points out of the cell.
  [[nodiscard]] bool keeps_normal(Orientation orientation) const {
    return orientation < (dim == 1 ? 1 : corners.size());
  }
};

/// The entities of a shape: its vertices, then its edges, then its faces, and last the cell.
class CellEntities {
 public:
  /// As many as a hexahedron has.
  static constexpr int most = 27;

  static const CellEntities& of(Shape shape);

  const ReferenceCell& reference;

  [[nodiscard]] int size() const { return static_cast<int>(all_.size()); }
  [[nodiscard]] const CellEntity& operator[](int index) const { return all_[index]; }
  [[nodiscard]] int corners() const { return first(1); }
  [[nodiscard]] int faces() const { return static_cast<int>(reference.faces.size()); }
  /// The index of the first entity of a dimension; above the cell's, it is `size()`.
  [[nodiscard]] int first(int dim) const { return first_[dim]; }
  /// The index of one of the reference cell's `faces`.
  [[nodiscard]] int face(int number) const { return first_[reference.dim - 1] + number; }
  /// The index of the smallest entity that has all corners of a mask.
  [[nodiscard]] int spanning(unsigned mask) const { return spanning_[mask]; }

 private:
  explicit CellEntities(Shape shape);

  std::vector<CellEntity> all_;
  std::array<int, 5> first_{};
  std::vector<int> spanning_;
};

/// The nodes of a Lagrange cell by entity, in the mesh's order for each.
class EntityNodes : public CellNodes {
 public:
  /// If the functions are discontinuous, all nodes are on the cell.
  EntityNodes(Shape shape, int degree, bool discontinuous = false);

  /// The nodes of an entity that are not on its boundary.
  [[nodiscard]] std::span<const int> on(int entity, Orientation orientation) const {
    return nodes_[entity * most_orientations + orientation];
  }
  /// The entities that have such nodes.
  [[nodiscard]] std::span<const int> carriers() const { return carriers_; }

 private:
  static constexpr int most_orientations = 8;

  std::vector<std::vector<int>> nodes_;
  std::vector<int> carriers_;
};

}  // namespace sinter::petsc
