#pragma once

#include "form/term.hpp"

namespace sinter::petsc {

/// How a state changes in time.
struct Rates {
  /// A global vector, or null in a steady problem.
  Vec values = nullptr;
  double shift = 0;
  /// That of a time stepper, or 0. See Discretization::expand_rate.
  double step = 0;
};

/// Sets local vectors from a state and its rates. Collective.
void expand(Unknowns& space, Vec u, const Rates& rates, const LocalState& state);

/// A form's terms, and the state at which their tangents are taken. A Jacobian shares one with its blocks and its
/// levels, each of which takes up a change when it is next used. All members but the accessors are collective.
class Linearization {
 public:
  struct Entry {
    Term term;
    spec::Dependence dependence;
    /// The `version` at which its tangent's physics, time, shift or particles last changed, and Term::points_version
    /// then.
    std::uint64_t version = 0, points_version = 0;
  };

  /// A derivative by data may read the state even where the Jacobian does not.
  Linearization(std::shared_ptr<Unknowns> unknowns, bool by_data) : space(std::move(unknowns)), by_data_(by_data) {}

  const std::shared_ptr<Unknowns> space;
  /// Null, or what stands for the Schur complement of the last `schur_fields` fields in a preconditioner.
  Handle<Mat> schur_complement;
  int schur_fields = 0;

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::uint64_t version() const { return version_; }
  /// It is empty while all terms are linear.
  [[nodiscard]] const LocalState& state() const { return state_; }
  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] double shift() const { return shift_; }
  [[nodiscard]] double prescribed_diagonal() const { return prescribed_diagonal_; }
  [[nodiscard]] bool is_symmetric() const { return unsymmetric_ == 0; }

  /// Replaces a term, or adds one after the last.
  void set(std::size_t number, const Term& term);
  /// These return whether the Jacobian has changed. The first takes up the space's time too.
  bool move_to(Vec u, const Rates& rates);
  bool refresh_data();
  /// Whether `refresh_data` is needed before the particles of any term can be read.
  [[nodiscard]] bool particles_have_moved() const;
  [[nodiscard]] bool has_particles() const;
  /// Takes the time and the shift of one on another mesh, and `terms` that stand for its own. It makes room for a state
  /// if that has one.
  void copy_terms(const Linearization& other, const std::vector<Term>& terms);

  /// Throws unless the terms cover the natural conditions of an adopted DM.
  void check_conditions(bool jacobian) const;
  /// How many of the last fields have no derivatives in their own equations, as a pressure has none.
  [[nodiscard]] int constraint_fields() const;

 private:
  bool by_data_;
  std::vector<Entry> entries_;
  std::uint64_t version_ = 0, data_version_ = 0;
  int unsymmetric_ = 0;
  LocalState state_;
  double time_ = 0, shift_ = 0, prescribed_diagonal_ = 1;
};

}  // namespace sinter::petsc
