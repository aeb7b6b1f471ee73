#pragma once

#include "spec/restriction.hpp"

namespace sinter::spec {

/// Which entries of the cells' matrices lie on the diagonal of the whole one.
enum class Coincidence {
  none,
  /// Just the diagonal of each cell's matrix.
  aligned,
  any,
};

/// With `by_node`, components are not told apart, as for the block diagonal.
Coincidence coincidence(const Restriction& test, const Restriction& trial, bool by_node);

}  // namespace sinter::spec
