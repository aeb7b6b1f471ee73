#pragma once

#include <span>

#include "spec/restriction.hpp"

namespace sinter::spec {

/// What is known of the maps of straight lines, quadrilaterals or hexahedra. An affine cell has the same Jacobian at
/// all its points. That of a Cartesian one is diagonal too.
enum class CellMap { general, affine, cartesian };

/// The most that holds for all of some cells of degree 1, to the rounding of their coordinates.
CellMap simplest_map(int dim, const Restriction& corners, std::span<const double> coordinates);

}  // namespace sinter::spec
