#pragma once

#include <map>

#include "form/linearization.hpp"
#include "form/parent_means.hpp"

namespace sinter::petsc {

/// A form's terms at degree 1 on its mesh's parent. Their state is the finer one's at the vertices that the two meshes
/// share, and a coefficient that reads data is its mean in each cell. All is collective.
class CoarserForm {
 public:
  /// Histories and particles lie on one mesh, so a form that has any has no coarser one.
  static bool exists(const Linearization& finer);

  explicit CoarserForm(std::shared_ptr<const Linearization> finer);

  const std::shared_ptr<Linearization> linearization;

  /// Takes up the finer one's terms, time and state.
  void follow();

 private:
  /// What a coefficient's means were last taken from.
  struct Means {
    ParentMeans values;
    std::array<std::uint64_t, 2> version{};
  };

  /// The term with its means in the place of its data.
  Term without_data(std::size_t number, const Linearization::Entry& entry);
  void follow_state();

  std::shared_ptr<const Linearization> finer_;
  /// By term and coefficient.
  std::map<std::pair<std::size_t, std::size_t>, Means> means_;
  std::vector<Index> parents_;
  /// For each field, from a finer local vector to a coarser one. They are made when there first is a state.
  std::vector<Scatter> injections_;
};

}  // namespace sinter::petsc
