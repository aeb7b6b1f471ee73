// The force, or the flux, that each of several supports exerts.
#pragma once

#include <vector>

#include "form/form_state.hpp"

namespace sinter::petsc {

/// [component][point]: the index of the condition that holds there, which is the last of those that meet, or -1.
/// Collective.
std::vector<std::vector<int>> holders(const Discretization& space, const std::vector<Dirichlet>& conditions);

/// Sums the nodal forces that a form's last `apply` has left for a field, as [condition][component]. A node where the
/// faces of several conditions meet has a force from each, so it is split by the flux through those faces. Collective.
std::vector<std::vector<double>> reactions(const FormState& form, int field, const std::vector<Dirichlet>& conditions);

}  // namespace sinter::petsc
