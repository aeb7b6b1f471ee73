#pragma once

#include <cstdint>
#include <vector>

#include "space/numbering.hpp"

namespace sinter::petsc {

/// Numbers the places where an output file keeps values: each node of a scalar numbering, once for each piece of the
/// mesh that touches it. The mesh and the numbering must outlive it.
class PieceNodes {
 public:
  /// Not collective.
  PieceNodes(const Mesh& mesh, const Numbering& numbering, const std::vector<int>& cell_pieces);

  [[nodiscard]] std::size_t size() const { return places_.size(); }
  /// The places of the cells' nodes, as [cell][node].
  [[nodiscard]] const std::vector<std::int32_t>& of_cells() const { return of_cells_; }
  [[nodiscard]] const std::int32_t* of_cell(Index cell) const;

  /// Replaces each row of [place][width] by its sum over the ranks that have the same node in the same piece. This adds
  /// places, and rows, for pieces that touch a node of this rank only on other ranks. Collective.
  void sum_over_ranks(std::vector<double>& rows, int width);

 private:
  struct Place {
    std::int32_t piece;
    /// The next place of the same node, or -1.
    std::int32_t next;
  };

  std::int32_t find_or_add(std::int32_t node, std::int32_t piece);

  const Mesh& mesh_;
  const Numbering& numbering_;
  /// The first place of each node, or -1.
  std::vector<std::int32_t> first_;
  std::vector<Place> places_;
  std::vector<std::int32_t> of_cells_;
};

}  // namespace sinter::petsc
