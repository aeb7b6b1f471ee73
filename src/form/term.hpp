// Physics on a region, and the operators that it becomes.
#pragma once

#include <memory>
#include <sinter/sample.hpp>
#include <vector>

#include "operator/operator.hpp"
#include "particles/rule.hpp"
#include "space/sources.hpp"
#include "space/unknowns.hpp"

namespace sinter::petsc {

using Locals = std::vector<std::shared_ptr<Vector>>;

/// Local vectors of each field of a space, and of their rates. Either may be empty if it is not read.
struct LocalState {
  Locals values, rates;
};

/// The choices for an operator that runs too seldom to be worth stored data.
inline const codegen::Choices recompute{.store_geometry = false, .store_coefficients = false};

struct Term {
  /// Throws unless the physics takes those fields of the space, which by default are the first ones. Collective.
  Term(const Unknowns& space, Physics given, Region where, std::vector<int> which);
  /// Likewise, and unless the physics is an integrand.
  Term(const Unknowns& space, const Piece& piece);

  Physics physics;
  Region region;
  /// For each State of the physics, a field of the space.
  std::vector<int> fields;
  const detail::PhysicsInstance* model;
  /// What its coefficients read.
  std::vector<std::shared_ptr<detail::DataSource>> sources;
  /// Each is null unless the physics takes a History, is reduced, or is on particles.
  std::shared_ptr<Source> history;
  std::shared_ptr<const Tables> reduced;
  std::shared_ptr<particles::Rule> rule;

  [[nodiscard]] bool reads_rates() const { return model->count(detail::Role::rate) > 0; }
  /// Null unless it is reduced, or reads data at points, whose rule it then needs.
  [[nodiscard]] std::shared_ptr<const Tables> own_tables() const;
  /// Collective.
  [[nodiscard]] const Domain& domain(Domains& domains) const {
    return domains.of(rule ? Region::cells() : region, physics.data().whole_gradient);
  }
  /// The number of an integrand's results.
  [[nodiscard]] int results() const { return model->results[0].components; }
  /// Changes when its particles move, after which its operators must be posed again.
  [[nodiscard]] std::uint64_t points_version() const { return rule ? rule->version() : 0; }
  /// Takes up new values of its data and its history, and the places of its particles. Collective.
  void refresh() const;

 private:
  void take_particles(const Unknowns& space);
};

/// A term on a batch, with the vectors that it reads. The caller adds what it is tested with. Not collective.
class Pose {
 public:
  Pose(const char* name, const Unknowns& space, const Term& term, const LocalState& state, const Batch& batch,
       const Tables& at);

  spec::Integral integral;

  /// The element, in a vector other than the one that the operator is applied to or adds into.
  [[nodiscard]] spec::Element in(const spec::Element& element, const std::shared_ptr<Vector>& vector);
  /// Makes an operator, or brings one up to date. It becomes null if it would add nothing.
  void update(std::shared_ptr<Operator>& made, const codegen::Choices& choices) const;
  /// Adds into `out` with the reference evaluator, for cells that are too few to be worth a kernel.
  void add_on_host(double* out) const;

 private:
  void take_particles(const Term& term, const Batch& batch);

  Context context_;
  std::vector<std::shared_ptr<Vector>> passive_;
};

/// Gives each cell of a batch so many nodes of its own, as [cell][node][component] from `first` on.
RestrictionPointer apart(const Batch& batch, int nodes, int components, std::int64_t first, std::int64_t size);

}  // namespace sinter::petsc
