// The faces of a reference cell, as the cell sees them.
#pragma once

#include <array>

#include "basis/quadrature.hpp"
#include "basis/reference_cell.hpp"

namespace sinter {

/// A rule on one face, in the cell's coordinates.
struct FaceRule {
  FaceRule(Shape shape, int face, int points);

  Quadrature rule;
  /// It points out, and its length turns the weights into areas.
  std::array<int, 3> normal{};
};

/// The first of a cell's faces that has a shape.
int first_face(Shape shape, Shape of_face);

/// A cell's nodes in the order of a rotated or mirrored copy of it, in which `face` is the first face of its shape. So
/// one table, and one kernel, serves all such faces.
std::vector<int> nodes_with_face_first(Shape shape, int degree, int face);

}  // namespace sinter
