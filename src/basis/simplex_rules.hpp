#pragma once

#include "basis/quadrature.hpp"

namespace sinter {

/// A rule on the triangle (dim 2) or the tetrahedron (dim 3) that is exact to the total degree, with positive weights
/// and interior points.
Quadrature simplex_rule(int dim, int degree);

}  // namespace sinter
