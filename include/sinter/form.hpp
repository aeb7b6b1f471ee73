#pragma once

#include <petscts.h>

#include <memory>
#include <sinter/data.hpp>
#include <sinter/mesh.hpp>
#include <sinter/physics.hpp>
#include <sinter/sample.hpp>
#include <sinter/space.hpp>
#include <string>
#include <vector>

namespace sinter {

namespace petsc {
class FormState;
}

/// The equations F(u) = 0, or F(t, u, du/dt) = 0, where F is a sum of integrals of physics against the test functions
/// of one space or of several. Vectors are the space's global vectors. Copies share everything, and every member is
/// collective.
class Form {
 public:
  /// With no terms.
  explicit Form(const MixedSpace& space);
  /// With term 0, over all cells.
  Form(const MixedSpace& space, const Physics& physics);

  [[nodiscard]] MixedSpace space() const;

  /// Adds a term and returns its number. `fields` says which field of the space each State of the physics is; by
  /// default they are the first ones.
  int add(const Physics& physics, const Region& region = {}, const std::vector<int>& fields = {});
  /// Replaces the physics of a term. The Jacobian follows, and so does an attached solver's preconditioner. Other
  /// values of the struct's members, or of the numbers in its formulas, change only the kernels' arguments.
  void set(int term, const Physics& physics);

  /// Whether the Jacobian is the same at every state. Not collective.
  [[nodiscard]] bool is_linear() const;

  /// Overwrites `f` with F(u). A null `u` is zero but for the Dirichlet values.
  void residual(::Vec u, ::Vec f) const;
  /// Makes the Jacobian that of F at `u` and at the space's time. At first it is that at a null `u`.
  void linearize(::Vec u);
  /// The same two for physics that reads rates, which are otherwise zero. The rates of Dirichlet values are the
  /// derivatives of their formulas. The Jacobian is dF/du + shift dF/d(du/dt), as TSSetIJacobian wants it.
  void residual(::Vec u, ::Vec rate, ::Vec f) const;
  void linearize(::Vec u, ::Vec rate, double shift);
  /// Starts a step to another time. Linearizes at `u`, sets the space's time, gives `u` the new values of the
  /// prescribed entries that it has, and sets `f` to F(u) with the change of the Dirichlet values taken to first order.
  /// Then u - J^-1 f spreads that change over the body, where Newton's method would start with all of it in one layer
  /// of cells.
  void advance(double time, ::Vec u, ::Vec f);
  /// For each Dirichlet condition of a field, the sum of F(u) over the values that it fixes: [condition][component].
  /// Where the faces of two conditions meet, each gets the part of a node's force that passes through its own faces.
  [[nodiscard]] std::vector<std::vector<double>> reactions(::Vec u, ::Vec rate = nullptr, int field = 0) const;
  /// A MatShell with MatMult, MatMultTranspose, MatGetDiagonal, point blocks for PCPBJACOBI, and MatConvert to AIJ
  /// types. The form owns it; a reference that the caller adds keeps it usable after the form is gone.
  /// MatCreateSubMatrix with the indices of some fields gives a shell of the same kind for that block.
  [[nodiscard]] Mat jacobian() const;
  /// The derivative of F at `u` by the vector of a coefficient, as such a shell. Its transpose times an adjoint state
  /// is a gradient. The form owns it, and the next call for that vector moves it to another state.
  [[nodiscard]] Mat derivative(const Given& by, ::Vec u, ::Vec rate = nullptr);

  /// What a term's physics has kept at its points.
  [[nodiscard]] PointData history(int term) const;
  /// Replaces each history by what its physics returns at `u`. Nothing else changes them, so a step that is rejected
  /// leaves no trace. If `terms` are given, the others keep theirs.
  void commit(::Vec u, ::Vec rate = nullptr, const std::vector<int>& terms = {});
  /// Undoes the last commit.
  void rollback();

  /// Sets a solver's operators: the Jacobian, and an assembled copy, with its null spaces, if the preconditioner needs
  /// one. So choose the preconditioner first; the default is -pc_type, or else "hpmg". With
  /// several fields, PCFIELDSPLIT gets its splits, and multigrid becomes a field split with multigrid on its blocks.
  void attach(KSP ksp);
  /// Likewise, and sets the function and the Jacobian. The SNES keeps the form alive.
  void attach(SNES snes);
  /// Likewise for an implicit method. The TS sets the space's time, and commits the histories after each step.
  void attach(TS ts);

  /// For a saddle point: a form on the last fields whose Jacobian, such as a mass matrix over minus the viscosity,
  /// stands for their Schur complement in a field split. Without one, each field's mass matrix is scaled to fit.
  void approximate_schur_complement(const Form& approximation);

  /// For Sinter's own layers.
  [[nodiscard]] const std::shared_ptr<petsc::FormState>& state() const { return state_; }

 private:
  std::shared_ptr<petsc::FormState> state_;
};

/// The integral of each result of an integrand (see <sinter/point/physics.hpp>), on every rank. `u` is a global vector,
/// or null as for Form::residual. Collective.
std::vector<double> integrate(const MixedSpace& space, const Physics& integrand, ::Vec u, const Region& region = {});
/// Likewise, summed over several pieces. The rule has `extra_points` more points a direction than the space's own, as
/// an error norm needs: the error is smallest near the points that the solve used.
std::vector<double> integrate(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u, int extra_points = 0);

/// What a program will evaluate later. While this lives, a first run compiles those kernels beside the others that it
/// waits for, and not one by one at the end. The members are collective.
class Forecast {
 public:
  /// As for `integrate`.
  void integral(const MixedSpace& space, const std::vector<Piece>& pieces, int extra_points = 0);
  /// As for `peaks`. On particles, `sample` has the same kernels.
  void peaks(const MixedSpace& space, const std::vector<Piece>& pieces);

 private:
  std::vector<std::shared_ptr<const void>> operators_;
};

/// For a space of displacements: says in words how a body of the mesh can move rigidly in spite of the Dirichlet
/// conditions. Empty if none can. Cells that share a vertex are one body. A body of revolution about y can only move
/// along that. Collective.
std::string free_motion(const Space& space, bool axisymmetric = false);
/// If the mesh is in several bodies, says in words where one is that has no Dirichlet condition and touches none of
/// `anchors`. Empty otherwise. Collective.
std::string free_part(const Space& space, const std::vector<Region>& anchors);

}  // namespace sinter
