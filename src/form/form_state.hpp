#pragma once

#include <petscksp.h>

#include <memory>
#include <vector>

#include "form/jacobian.hpp"

namespace sinter::petsc {

/// What a Form is. All members but the accessors are collective.
class FormState {
 public:
  explicit FormState(const std::shared_ptr<Unknowns>& space);

  const std::shared_ptr<Unknowns> space;
  const std::shared_ptr<Linearization> linearization;

  [[nodiscard]] std::size_t size() const { return parts_.size(); }
  /// Throws unless there is such a term.
  [[nodiscard]] const Term& term(int number) const;
  [[nodiscard]] Mat matrix() const { return matrix_; }
  /// Whether the Jacobian is the same at every state.
  [[nodiscard]] bool is_linear() const { return linearization->state().values.empty(); }
  [[nodiscard]] bool has_history() const;
  /// What `apply` reads.
  [[nodiscard]] const LocalState& locals() const { return locals_; }

  /// Replaces a term, or adds one after the last.
  void set(std::size_t number, Term term);
  /// With `if_changed`, a Jacobian that would stay the same is left alone, and so its preconditioner is kept.
  void linearize(Vec u, const Rates& rates = {}, bool if_changed = false);
  void residual(Vec u, const Rates& rates, Vec f);
  void advance(double time, Vec u, Vec f);
  /// Gives `u` the values of the prescribed entries that it has.
  void prescribe(Vec u);
  /// Sets `locals`, and takes up the time and the data.
  void load(Vec u, const Rates& rates = {});
  /// Overwrites the space's `out` with the terms on this rank's cells; or with just those that are `chosen`, by number.
  void apply(const std::vector<bool>& chosen = {});

  Mat derivative(const std::shared_ptr<detail::DataSource>& source, Vec u, const Rates& rates);
  /// With no `terms`, of all.
  void commit(Vec u, const Rates& rates, const std::vector<int>& terms = {});
  void rollback();

  /// An empty matrix of the type that the Jacobian is assembled into.
  Handle<Mat> create_sparse();
  /// From now on, assembles the Jacobian into `sparse` whenever it changes. Returns the matrix that it keeps, which is
  /// an earlier one if there is one.
  Mat keep_assembled(Handle<Mat> sparse, bool within_snes);

 private:
  /// What the form keeps for each term.
  struct Part {
    /// For each batch; null for one that is zero.
    std::vector<std::shared_ptr<Operator>> residuals, updates;
    double time = 0;
    std::uint64_t points_version = 0;
    /// If it keeps a history: what the `updates` write, and the history before the last commit.
    std::shared_ptr<Vector> next, previous;
  };
  struct Derivative {
    std::shared_ptr<Linearization> at;
    Handle<Mat> matrix;
    /// Of the form's linearization, when the terms were copied.
    std::uint64_t version = 0;
  };

  void pose(std::size_t number, const Term& term, Part& part);
  void jacobian_changed(bool assemble);

  LocalState locals_;
  std::vector<Part> parts_;
  std::shared_ptr<Jacobian> jacobian_;
  Handle<Mat> matrix_, sparse_;
  std::map<const detail::DataSource*, Derivative> derivatives_;
  bool prepared_ = false, serves_ksp_ = false, can_roll_back_ = false, assembled_ = false;
};

}  // namespace sinter::petsc
