// Lines of nodes that run through thin cells, in the direction in which those are thin.
#pragma once

#include <vector>

#include "space/discretization.hpp"

namespace sinter::petsc {

/// A line ends where the cells are thin no more, at a prescribed node, and at a node of another rank. Two of its nodes
/// share a cell only if they are at most the space's degree apart on it.
struct Lines {
  /// The space must be continuous, and not adopted. Collective.
  explicit Lines(const Discretization& space);

  /// The nodes' offsets in the rank's part of a global vector, line after line; and where each line starts, and the
  /// last one ends.
  std::vector<std::int32_t> nodes, starts;
  /// Lines of one colour share no cell, on any rank.
  std::vector<int> colours;
  /// Of all ranks; 0 if there are no lines.
  int colour_count = 0;
};

}  // namespace sinter::petsc
