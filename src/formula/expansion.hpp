#pragma once

#include <sinter/physics.hpp>

#include "formula/tree.hpp"

namespace sinter::formula {

/// Several formulas that share their subexpressions, such as a potential with its first and second derivatives.
struct Expansion {
  /// The variables past its own stand for `constants`, so the nodes do not depend on the parameters' values.
  Tree tree;
  std::vector<double> constants;
  /// For a potential, the nodes of the members of Derivatives, in order.
  std::vector<int> roots;
  /// Bit i is clear if root i + 1 is zero whatever the variables and the parameters are.
  unsigned nonzero = 0;

  /// Keeps what the roots need of `nodes`, with a constant in place of each expression of parameters, and renumbers the
  /// roots. `parameters` is [variable past the tree's own].
  void extract(const Builder& nodes, const std::vector<double>& parameters);
};

Expansion expand(const Potential& potential);

}  // namespace sinter::formula
