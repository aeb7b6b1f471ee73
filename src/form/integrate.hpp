#pragma once

#include "form/term.hpp"

namespace sinter::petsc {

/// The operators that give each cell its own integral, so that no two add into one place.
class CellIntegrals {
 public:
  /// Collective.
  CellIntegrals(Unknowns& space, const std::vector<Piece>& pieces, int extra_points);

  [[nodiscard]] int results() const { return terms_[0].results(); }
  /// Of the results of all cells.
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] Composite pose() const;

 private:
  Unknowns& space_;
  Tables finer_;
  bool has_extra_points_;
  std::vector<Term> terms_;
  std::vector<const Domain*> domains_;
  std::int64_t size_ = 0;
};

}  // namespace sinter::petsc
