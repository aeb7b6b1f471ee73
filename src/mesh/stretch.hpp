#pragma once

#include "mesh/mesh.hpp"

namespace sinter::petsc {

/// The ratio of the longest edge to the shortest that all but a few of the cells stay under, from a sample of them.
/// Collective.
double stretch_of(const Mesh& mesh);

}  // namespace sinter::petsc
