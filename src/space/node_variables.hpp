#pragma once

#include <map>
#include <sinter/coefficient.hpp>

#include "mesh/mesh.hpp"
#include "mesh/sampler.hpp"

namespace sinter::petsc {

/// The variables of some formulas at the nodes of a degree, on the host. The arguments must outlive it.
class NodeVariables {
 public:
  /// Throws unless the formulas use only the values of fields and of cells. Collective.
  NodeVariables(const Mesh& mesh, int degree, const Coefficients& formulas);

  /// Those of one formula, with 0 for t. The result lasts until the next call, which is quick if it has the same cell.
  std::span<double> at(Index cell, int node, std::size_t formula);

 private:
  struct Sampled {
    /// By block.
    std::vector<Sampler> samplers;
    Index cell = -1;
    std::span<const double> values;
  };

  const Mesh& mesh_;
  const Coefficients& formulas_;
  NodePlaces places_;
  Index cell_ = -1;
  std::span<const double> x_;
  std::map<const detail::DataSource*, Sampled> sources_;
  std::vector<double> variables_;
};

}  // namespace sinter::petsc
