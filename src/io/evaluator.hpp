// Integrands evaluated at any points of cells.
#pragma once

#include <functional>
#include <sinter/sample.hpp>

#include "form/term.hpp"

namespace sinter::petsc {

/// Runs the pieces' integrands on one state, which it keeps in the space's `in`.
class Evaluator {
 public:
  static constexpr int no_piece = -1;
  using Visit = std::function<void(Index cell, int point, std::span<const double> results)>;

  /// Collective.
  Evaluator(Unknowns& space, const std::vector<Piece>& pieces, Vec u);

  [[nodiscard]] int results() const { return terms_[0].results(); }
  /// For each cell, the last piece that has it, or `no_piece`.
  [[nodiscard]] const std::vector<int>& cell_pieces() const { return cell_pieces_; }

  /// These visit only cells that a piece has. The first takes a point of the reference cell.
  void at_point(Index cell, std::span<const double> reference, const Visit& visit) const;
  /// At the nodes of a degree, or at its equispaced lattice.
  void at_nodes(int degree, bool equispaced, const Visit& visit) const {
    in_all_cells(degree, equispaced, false, visit);
  }
  /// At those nodes, or else at the points of a piece that has its own.
  void anywhere(int degree, const Visit& visit) const { in_all_cells(degree, false, true, visit); }
  /// Those with the kernels that `anywhere` will run.
  [[nodiscard]] Composite operators(int degree) const;

 private:
  /// The cells of one piece and one shape, in stretches whose results fit in memory.
  struct Group {
    std::vector<std::vector<Side>> stretches;
    bool has_kernel = false;
  };

  [[nodiscard]] std::vector<Group> groups(int degree) const;
  [[nodiscard]] Pose pose(const Batch& batch, const Tables& wanted) const;
  void in_all_cells(int degree, bool equispaced, bool anywhere, const Visit& visit) const;
  /// The cells have one piece and one shape. `made` is the last operator of such cells, or null to use the host.
  void run(std::vector<Side> cells, const Tables& wanted, bool anywhere, std::shared_ptr<Operator>* made,
           const Visit& visit) const;

  const Unknowns& space_;
  const Mesh& mesh_;
  std::vector<Term> terms_;
  std::vector<int> cell_pieces_;
};

}  // namespace sinter::petsc
