#pragma once

#include <memory>
#include <sinter/space.hpp>
#include <vector>

#include "mesh/mesh.hpp"

namespace sinter::petsc {

/// For each point of a mesh, the index of the last of some conditions that is `chosen` and has the point in its group's
/// closure, or -1. Collective.
std::vector<int> last_conditions(const Mesh& mesh, const std::vector<Dirichlet>& conditions,
                                 const std::vector<bool>& chosen);

/// Which Dirichlet condition holds at each point of a mesh. It does not depend on the degree.
class Constraints {
 public:
  /// How many of a point's components are prescribed.
  enum class Kind : std::uint8_t { none, some, all };

  /// Collective.
  Constraints(const Mesh& mesh, const SpaceOptions& options);
  /// Zeros where [component][point] is set.
  Constraints(const Mesh& mesh, const std::vector<std::vector<bool>>& prescribed);
  /// The same with zeros for all values.
  [[nodiscard]] Constraints homogeneous() const;

  [[nodiscard]] Kind kind(Index point) const { return pattern(point).kind; }
  /// The index of the condition that prescribes a component, or -1.
  [[nodiscard]] int condition(Index point, int component) const { return pattern(point).conditions[component]; }
  /// Null if the component is free.
  [[nodiscard]] const Formula* value(Index point, int component) const;
  /// Those of the options, and then one for the points outside their `support`.
  [[nodiscard]] const std::vector<Dirichlet>& conditions() const { return conditions_; }
  [[nodiscard]] const std::string& group(int condition) const { return conditions_[condition].group; }

  /// Whether the components are those of a vector in space. Only then are there the linear constraints of NodeFrames,
  /// whose points count as partly prescribed.
  [[nodiscard]] bool is_vector() const { return is_vector_; }
  [[nodiscard]] bool on_roller(Index point) const {
    return pattern(point).conditions[components_ + roller_column] >= 0;
  }
  [[nodiscard]] std::vector<std::string> roller_groups() const;

  /// For each cell, whether it has a point with a prescribed component.
  [[nodiscard]] const std::vector<bool>& constrained() const { return table_->constrained; }
  /// For each cell, whether it needs the halo: it has a ghost that is not wholly prescribed, or a point that is partly.
  [[nodiscard]] const std::vector<bool>& outer() const { return table_->outer; }

 private:
  /// The conditions at a point. Few points differ in these, so each only has the index of its pattern.
  struct Pattern {
    /// For each component, and then for the columns below.
    std::vector<int> conditions;
    Kind kind = Kind::none;
  };
  static constexpr int roller_column = 0, axis_column = 1, more_columns = 2;
  struct Table {
    std::vector<Pattern> patterns;
    std::vector<std::int32_t> pattern_of;
    std::vector<bool> constrained, outer;

    Table(const Mesh& mesh, int components);
    /// `conditions` has an index or -1 for each point.
    void set(int component, const std::vector<int>& conditions);
    void classify(const Mesh& mesh);
  };

  [[nodiscard]] const Pattern& pattern(Index point) const { return table_->patterns[table_->pattern_of[point]]; }

  void complete_conditions(const Mesh& mesh);
  void check_seam(const Mesh& mesh) const;

  int components_;
  bool is_vector_ = false;
  /// With a value for each of their components.
  std::vector<Dirichlet> conditions_;
  std::shared_ptr<const Table> table_;
};

}  // namespace sinter::petsc
