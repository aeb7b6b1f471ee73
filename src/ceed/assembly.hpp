#pragma once

#include "ceed/operator.hpp"

namespace sinter::ceed {

/// Sets the values to the matrix of the operator's QFunction at each point, making them and their restriction if they
/// are null. The layout is [cell][active input entry][active output entry][point], except at points.
void linearize(CeedOperator op, CeedOperator_private::Linearization& result);

}  // namespace sinter::ceed
