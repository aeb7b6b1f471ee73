#pragma once

#include "form/term.hpp"

namespace sinter::petsc {

/// A coefficient of a term, as its mean over each cell of the mesh's parent. A mean keeps the energy of smooth
/// functions, which a value at a point would not where the data are rough. All is collective.
class ParentMeans {
 public:
  /// `parents` has the coarser cell of each finer one.
  ParentMeans(const Unknowns& finer, const Unknowns& coarser, const std::vector<Index>& parents, const Term& term);

  /// Takes up the values of the term's coefficient. The term has the region of the first.
  void follow(const Term& term, const Coefficient::Scalar& coefficient);
  [[nodiscard]] const std::shared_ptr<PointStore>& store() const { return store_; }

 private:
  /// Overwrites `sums` with the integral over each coarser cell.
  void integrate(const Term& term, const Coefficient::Scalar& coefficient, Composite& operators, Vector& sums) const;

  const Unknowns& finer_;
  std::shared_ptr<PointStore> store_;
  /// For each batch of the term, where its cells add.
  std::vector<RestrictionPointer> targets_;
  Composite operators_;
  Vector inverse_measures_, means_;
};

}  // namespace sinter::petsc
