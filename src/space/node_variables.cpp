#include "space/node_variables.hpp"

#include "formula/tree.hpp"
#include "space/sources.hpp"

namespace sinter::petsc {

NodeVariables::NodeVariables(const Mesh& mesh, int degree, const Coefficients& formulas)
    : mesh_(mesh), formulas_(formulas), places_(mesh, degree) {
  for (const auto& [formula, entries, used] : formulas) {
    for (const int k : used) {
      check(entries[k].source && entries[k].row == 0 && !source_of(entries[k].source).tables(),
            "the formula '{}' is needed at nodes, where an unknown, a gradient or data at points have no value",
            formula.text());
    }
  }
  for (const auto& given : formulas.sources()) {
    Source& source = source_of(given);
    source.check_mesh(mesh);
    source.refresh();
    for (const CellBlock& block : mesh.blocks)
      sources_[&source].samplers.push_back(Sampler::at_nodes(block.shape, source.degree(), degree));
  }
}

std::span<double> NodeVariables::at(Index cell, int node, std::size_t formula) {
  const auto& [text, entries, used] = formulas_[formula];
  if (std::exchange(cell_, cell) != cell) x_ = places_.of(cell);
  variables_.assign(std::max(text.tree().variables, Coefficient::Scalar::first_entry), 0);
  std::ranges::copy(x_.subspan(std::size_t{1} * node * mesh_.space_dim, mesh_.space_dim), variables_.begin());
  for (const int k : used) {
    Source& source = source_of(entries[k].source);
    Sampled& sampled = sources_.at(&source);
    if (std::exchange(sampled.cell, cell) != cell)
      sampled.values = sampled.samplers[mesh_.block_of(cell)](source.of_cell(cell), source.components);
    variables_[Coefficient::Scalar::first_entry + k] = sampled.values[node * source.components + entries[k].component];
  }
  return variables_;
}

}  // namespace sinter::petsc
