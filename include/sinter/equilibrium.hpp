#pragma once

#include <cstdint>
#include <memory>
#include <sinter/form.hpp>
#include <string>
#include <vector>

namespace sinter {

namespace petsc {
class Balance;
}

/// Solves a form's equations, and judges the result by the balance of the forces, or fluxes, that act on the body.
///
/// A solver's own test compares with its first residual. Prescribed values on a stiff part inflate that, and a
/// preconditioned norm hides what a high level of u dwarfs. So the true residual is measured here, and the solver is
/// called again on what is left. docs/convergence.md has the rules. Every member is collective.
class Equilibrium {
 public:
  struct Result {
    /// Why the equations are not solved, as a phrase. Empty if they are.
    std::string failure;
    /// The sum of the residual's magnitudes over that of the forces that act.
    double imbalance = 0;
    std::int64_t newton_iterations = 0, krylov_iterations = 0;
    /// Whether Newton's last Jacobian had a negative eigenvalue, as past a buckling load. Only the direct solver of
    /// -pc_type hpmg finds that out.
    bool unstable = false;
  };

  /// The form must have all its terms. `penalties` numbers those of them that hold u on their faces almost as a
  /// Dirichlet condition would, such as a huge Robin coefficient. Their own forces have no correct digits, so they
  /// count as supports. `inertia` numbers the terms of a time step that are a large multiple of u less a known field.
  /// Only that difference is a force that acts.
  explicit Equilibrium(const Form& form, const std::vector<int>& penalties = {}, const std::vector<int>& inertia = {});
  ~Equilibrium();
  Equilibrium(const Equilibrium&) = delete;
  Equilibrium& operator=(const Equilibrium&) = delete;

  /// These improve the guess `u` with a solver that the form is attached to. The first is for a linear form. The second
  /// replaces the solver's test of convergence while it runs.
  Result solve(KSP ksp, ::Vec u);
  Result solve(SNES snes, ::Vec u);

  /// As Form::reactions, with a row for each penalty before those of the Dirichlet conditions. `u` is the result of the
  /// last solve that succeeded, if any did. The forces are then right even where its rounding strains a stiff part.
  /// With a `rate`, `u` is any state of a time stepper.
  [[nodiscard]] std::vector<std::vector<double>> reactions(::Vec u, ::Vec rate = nullptr) const;

 private:
  Result refine(KSP ksp, ::Vec u, double tolerance, Result result);

  std::unique_ptr<petsc::Balance> balance_;
  /// If not null, the last solution is the sum of these two, of which `u` has only the leading digits.
  Handle<::Vec> base_, correction_;
};

}  // namespace sinter
