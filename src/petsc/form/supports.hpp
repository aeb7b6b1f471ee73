#pragma once

#include <vector>

#include "petsc/space/discretization.hpp"

namespace sinter::petsc {

/// The sums of all ranks' local vectors over the entries that each Dirichlet condition fixes, as
/// [condition][component]. Collective.
std::vector<std::vector<double>> sum_by_condition(const Discretization& space, Vector& local);

}  // namespace sinter::petsc
