// The vertices, edges and faces of each shape, and the nodes that lie on them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "basis/nodes.hpp"

namespace sinter {

/// Vertices and faces are numbered as DMPlex numbers them.
struct ReferenceCell {
  Shape shape = Shape::point;
  int dim = 0;
  /// As points of the lattice of degree 1.
  std::vector<Lattice> corners;
  /// The two corners of each edge. A line is its own edge, and a polygon's edges are its faces, in their order.
  std::vector<std::array<int, 2>> edges;
  /// The corners of each side of one dimension less. In 3D they form a cycle, anticlockwise as seen from outside.
  std::vector<std::vector<int>> faces;

  [[nodiscard]] Shape face_shape(int face) const;

  static const ReferenceCell& of(Shape shape);
};

/// A vertex, edge or face with axes of its own: the cell's corners at its origin and at the ends of its two axes. A
/// vertex is {v, v, v}, an edge {from, to, to}, and a face {a corner, one of its neighbours, the other}. Cells of any
/// shapes that name the same mesh vertices in the same order get the same nodes in the same order.
using Frame = std::array<int, 3>;

/// The nodes of a Lagrange cell by entity, as indices into `lattice(shape, degree)`. At degree 0, each face has
/// the one node.
class CellNodes {
 public:
  CellNodes(Shape shape, int degree);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int index(const Lattice& at) const {
    return index_[at[0] + (degree_ + 1) * (at[1] + (degree_ + 1) * at[2])];
  }
  [[nodiscard]] int corner(int corner) const { return inside({corner, corner, corner})[0]; }
  /// The nodes of a vertex, edge or face that are not on its boundary, in the order of its own lattice. A line or a
  /// polygon may be asked for as an edge or a face of itself.
  [[nodiscard]] std::span<const int> inside(const Frame& frame) const { return inside_[key(frame)]; }
  /// The nodes that are on no face.
  [[nodiscard]] std::span<const int> interior() const { return interior_; }
  /// All nodes of a face, as a cell of one dimension less whose normal points out of a cell that is `mirrored` or not.
  [[nodiscard]] std::vector<int> face(int face, bool mirrored) const;

 private:
  static constexpr int max_corners = 8;
  static int key(const Frame& frame) { return (frame[0] * max_corners + frame[1]) * max_corners + frame[2]; }
  [[nodiscard]] std::vector<int> nodes_of(Shape entity, const Frame& frame, bool inside_only) const;

  const ReferenceCell* reference_;
  int degree_, count_ = 0;
  std::vector<int> index_, interior_;
  std::vector<std::vector<int>> inside_;
};

/// How many nodes a vertex, edge, face or cell of this shape has that are not on its boundary.
int interior_node_count(Shape shape, int degree);

}  // namespace sinter
