#pragma once

#include <optional>

#include "mesh/mesh.hpp"
#include "operator/summation.hpp"
#include "particles/launcher.hpp"

namespace sinter::particles {

/// Changes between the nodal values of a Lagrange function and each cell's coefficients of the modes.
class Expansion {
 public:
  /// `nodes` has an entry for each block of the mesh. If it is `ordered`, sums are the same in every run.
  Expansion(const Context& context, const petsc::Mesh& mesh, int degree,
            const std::vector<std::shared_ptr<const spec::Restriction>>& nodes, bool ordered = false);

  /// The kernels' type for such modes, and for these.
  static std::string type_of(const petsc::Mesh& mesh, int degree);
  std::string type;
  /// The entries of all cells' modes.
  std::int64_t size = 0;

  /// `modes` and `work` have `size` entries each.
  void to_modes(Launcher& launcher, const double* nodal, double* modes, double* work) const;
  /// The transpose, which adds into `nodal` and overwrites `modes`.
  void add_to_nodes(Launcher& launcher, double* modes, double* work, double* nodal) const;

 private:
  struct Block {
    /// Its place among the modes, and its entries there.
    std::int64_t first, size;
    /// A tensor cell's modes change one direction at a time, so it takes several passes over short lines.
    int passes, line;
    Array<double> matrix;
    std::shared_ptr<const void> offsets;
    /// What takes the place of atomic additions, if their order must not show.
    std::optional<Summation> ordered;
  };
  std::vector<Block> blocks_;
};

}  // namespace sinter::particles
