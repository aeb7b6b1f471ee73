// Reference cells and their quadrature rules. Tensor cells are [-1, 1]^dim; a simplex has the origin and the unit
// points as its corners.
#pragma once

#include <vector>

namespace sinter {

enum class Shape { point, line, triangle, quadrilateral, tetrahedron, hexahedron };

int dimension(Shape shape);
/// True for lines, quadrilaterals and hexahedra.
bool is_tensor(Shape shape);

/// On a tensor cell, the rule of one direction.
struct Quadrature {
  std::vector<double> points;  ///< [point][direction]
  std::vector<double> weights;
};

Quadrature gauss(int points);
/// Includes the ends, so it needs two points or more.
Quadrature lobatto(int points);
/// `points` Gauss points a direction, or a simplex rule as exact: to degree 2 points - 1.
Quadrature quadrature(Shape shape, int points);

}  // namespace sinter
