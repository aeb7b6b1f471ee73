#pragma once

#include "form/linearization.hpp"

namespace sinter::petsc {

/// A form's terms at degree 1 on its mesh's parent. Their state is the finer one's at the vertices that the two meshes
/// share. All is collective.
class CoarserForm {
 public:
  /// Data and histories lie on one mesh, so a form that has any has no coarser one.
  static bool exists(const Linearization& finer);

  explicit CoarserForm(std::shared_ptr<const Linearization> finer);

  const std::shared_ptr<Linearization> linearization;

  /// Takes up the finer one's terms, time and state.
  void follow();

 private:
  std::shared_ptr<const Linearization> finer_;
  /// For each field, from a finer local vector to a coarser one. They are made when there first is a state.
  std::vector<Scatter> injections_;
};

}  // namespace sinter::petsc
