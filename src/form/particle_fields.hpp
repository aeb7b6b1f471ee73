// Between particles and the fields of a space. All is collective.
#pragma once

#include "particles/cloud.hpp"
#include "space/discretization.hpp"

namespace sinter::particles {

/// Throws unless the particles can work with the space.
const Expansion& expansion_of(Cloud& cloud, const petsc::Discretization& space);

/// Overwrites a global vector with the sum of the space's functions at the particles, each times its value in a column.
void deposit(Cloud& cloud, petsc::Discretization& space, ::Vec f, Cloud::Column& from, int component);

}  // namespace sinter::particles
