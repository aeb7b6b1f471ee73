#include "mesh/stretch.hpp"

#include <algorithm>
#include <cmath>

namespace sinter::petsc {

double stretch_of(const Mesh& mesh) {
  constexpr std::int64_t samples = 2000;
  // A few bad cells cost a Krylov method only a few iterations.
  constexpr double share_of_few = 0.02;
  std::vector<double> ratios{1}, x;
  for (const CellBlock& block : mesh.blocks) {
    const CellEntities& entities = block.entities();
    const CellNodes nodes(block.shape, mesh.degree);
    // An odd stride meets all children of refined cells.
    for (std::int64_t cell = block.first; cell < block.first + block.count; cell += mesh.cells() / samples | 1) {
      mesh.cell_coordinates(cell, x);
      double shortest = INFINITY, longest = 0;
      for (int edge = entities.first(1); edge < entities.first(2); edge++) {
        const auto end = [&](int i, int d) { return x[nodes.corner(entities[edge].corners[i]) * mesh.space_dim + d]; };
        double square = 0;
        for (int d = 0; d < mesh.space_dim; d++) square += std::pow(end(1, d) - end(0, d), 2);
        shortest = std::min(shortest, square);
        longest = std::max(longest, square);
      }
      if (shortest > 0) ratios.push_back(std::sqrt(longest / shortest));
    }
  }
  const auto chosen = ratios.begin() + static_cast<std::ptrdiff_t>(share_of_few * static_cast<double>(ratios.size()));
  std::ranges::nth_element(ratios, chosen, std::greater());
  double most = *chosen;
  MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_DOUBLE, MPI_MAX, mesh.comm());
  return most;
}

}  // namespace sinter::petsc
