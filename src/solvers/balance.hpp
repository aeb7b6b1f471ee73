#pragma once

#include <memory>
#include <vector>

#include "form/form_state.hpp"

namespace sinter::petsc {

/// Measures how far a form's equations are from holding. All is collective.
///
/// A state is a global vector `u` and a tiny `correction`, which may be null. The two are never added, since the sum's
/// last digit can be a large force in a stiff part. The forces are those at `u`, and their first-order change.
///
/// Forces are the equations of the first field. Those of any other are measured against the size of their own terms.
class Balance {
 public:
  /// The lists are as for Equilibrium.
  Balance(std::shared_ptr<FormState> form, const std::vector<int>& penalties, const std::vector<int>& inertia);

  [[nodiscard]] FormState& form() const { return *form_; }
  /// The residual of the last state that was evaluated, with zeros at the prescribed entries.
  [[nodiscard]] Vec residual() const { return residual_; }

  /// Sets `residual`.
  void evaluate(Vec u, Vec correction = nullptr);
  /// Does that, and returns the sum of the residual's magnitudes over that of the forces that act. Those are summed
  /// only as far as it takes to get under `tolerance`.
  double imbalance(Vec u, Vec correction, double tolerance);
  /// The size of the step by which Jacobi's method would remove the residual, over that of `u`. This shows an error in
  /// a soft part, whose forces are small beside the others.
  [[nodiscard]] double jacobi_step(Vec u) const;
  /// The largest magnitude in `u` and the Dirichlet values, of the first field.
  [[nodiscard]] double magnitude(Vec u) const;

  [[nodiscard]] std::vector<std::vector<double>> reactions(Vec u, Vec correction, Vec rate = nullptr) const;

 private:
  void find_supported_entries(std::size_t penalties);
  /// Sets the space's `out` to the forces of some terms, and its `in` to `u`.
  void forces(Vec u, Vec correction, const std::vector<bool>& chosen, Vec rate = nullptr) const;
  [[nodiscard]] double sum_of_local_forces() const;
  [[nodiscard]] double sum_without_penalties(Vec nodal) const;
  /// Of the first field, as is the result of the next.
  [[nodiscard]] Handle<Vec> diagonal() const;
  [[nodiscard]] double imbalance_of_forces(Vec u, Vec correction, double tolerance);
  [[nodiscard]] double imbalance_of_other_fields(Vec u);

  std::shared_ptr<FormState> form_;
  Unknowns& unknowns_;
  /// The first field's.
  Discretization& space_;
  /// With several fields: how far the forces of the others would move a node of the first.
  double reach_ = 0;
  /// For each term.
  std::vector<bool> of_cells_, not_penalty_, is_inertia_, may_be_load_;
  /// The penalties' faces, and then the Dirichlet conditions.
  std::vector<Dirichlet> supports_;
  Handle<Vec> residual_;
  /// For the first field: ones, with zeros at the prescribed entries and on the penalties' faces. Each is null if it
  /// would have no zeros.
  Handle<Vec> not_prescribed_, not_penalized_;
};

}  // namespace sinter::petsc
