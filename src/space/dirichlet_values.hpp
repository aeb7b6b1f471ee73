#pragma once

#include "formula/slope.hpp"
#include "space/adopted.hpp"
#include "space/node_frames.hpp"

namespace sinter::petsc {

/// The prescribed entries of a space's local vector, and their values at any time.
class DirichletValues {
 public:
  /// Collective.
  DirichletValues(const Mesh& mesh, const Constraints& constraints, const Numbering& numbering,
                  const NodeFrames& frames, int degree);

  [[nodiscard]] const std::vector<PetscInt>& entries() const { return entries_; }
  /// Whether a formula has t, on any rank.
  [[nodiscard]] bool move() const { return move_; }
  /// The value of each entry, or its derivative in time. Throws an Error that names a formula that is not finite.
  [[nodiscard]] std::vector<double> at(double time, bool rates = false) const;

 private:
  /// The terms that one formula gives. Only at a node with axes of its own does an entry have more than one.
  struct Terms {
    /// For each: an index into `entries_`, a factor, and the formula's variables.
    std::vector<std::int32_t> entries;
    std::vector<double> weights, variables;
    /// The formula at those. It is kept only if it has t.
    mutable std::optional<formula::AtPoints> values;
  };

  std::vector<PetscInt> entries_;
  /// The constraints own the formulas.
  std::vector<std::pair<const Formula*, Terms>> terms_;
  bool move_ = false;
};

/// Whether a component of the node at an offset of a local vector is prescribed. `point` has that node.
bool is_prescribed(const Constraints& constraints, const NodeFrames& frames, Index point, std::int32_t offset,
                   int component);

/// Throws an Error that names the formula and the place unless its value is finite. `at` starts with x, y, z and t.
double checked_value(const Formula& formula, std::span<const double> at, double value);

}  // namespace sinter::petsc
