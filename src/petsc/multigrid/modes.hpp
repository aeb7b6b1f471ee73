// Null spaces and near null spaces for the levels of multigrid. All is collective.
#pragma once

#include <petscmat.h>

#include "petsc/space/discretization.hpp"

namespace sinter::petsc {

/// The translations and rotations, with zeros at prescribed entries. Null unless the space has a component for each
/// of two or three directions.
Handle<MatNullSpace> rigid_body_modes(const Discretization& space);

/// The same functions on a space of another degree. Null for null `modes`.
Handle<MatNullSpace> interpolated(MatNullSpace modes, const std::shared_ptr<Discretization>& from,
                                  const std::shared_ptr<Discretization>& to);

}  // namespace sinter::petsc
