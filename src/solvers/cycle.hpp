#pragma once

#include <optional>
#include <string>

#include "solvers/bottom.hpp"
#include "solvers/direct.hpp"
#include "solvers/levels.hpp"

namespace sinter::petsc {

/// A V-cycle on a form's levels. All is collective.
class Cycle {
 public:
  /// What the user has chosen. The cycle chooses the rest.
  struct Settings {
    std::optional<Precision> precision;
    std::optional<int> steps;
  };

  Cycle(Mat fine, Settings settings);

  /// Whether it can follow that matrix as it is now.
  [[nodiscard]] bool fits(Mat fine) const;
  /// Takes up the matrix's values. Returns why it failed, if it did.
  PCFailedReason refresh();
  void apply(Vec b, Vec x, bool transpose) { apply(b, x, transpose, 1); }

  /// Only a factorisation of the whole matrix tells.
  [[nodiscard]] bool is_known_to_be_indefinite() const {
    return levels_.size() == 1 && bottom_.value().is_known_to_be_indefinite();
  }
  /// A line for each level, from the finest.
  [[nodiscard]] std::string describe() const;

  // solvers/remedies.cpp has these.

  /// What went wrong in a solve for some load.
  struct Trouble {
    enum class Kind { stall, breakdown, not_finite };
    Kind kind;
    Vec load;
    /// The cycles that a stalled solve would take.
    double cycles = 0;
  };
  /// Looks for a cycle that would do better, and returns whether there is one. Times are estimated from sizes, so that
  /// a run can be repeated.
  bool find_remedy(const Trouble& trouble);
  /// Changes to the cycle that was found, and says so. It needs a `refresh`.
  void take_remedy();

 private:
  /// How the cycle is made.
  struct Design {
    /// The level at which it ends, and how that is solved.
    std::size_t lowest = 0;
    Bottom::Method bottom = Bottom::Method::algebraic;
    Precision precision = Precision::full;
    int steps = 0;
    /// Whether it may keep its smoothers' bounds and Galerkin's levels over small changes of the matrix.
    bool keeps_old_values = true;
    /// Whether they solve along lines through thin cells.
    bool lines = false;

    [[nodiscard]] bool is_direct() const { return bottom == Bottom::Method::direct; }
  };
  /// The steps of a smoother on cells of a good shape, and the most on any.
  static constexpr int usual_steps = 3, most_steps = 16;

  [[nodiscard]] Design first_design() const;
  void redesign(Design design);
  void make_stages();
  /// Returns false if floats cannot hold the levels.
  bool refresh_stages();
  [[nodiscard]] bool may_keep_bottom() const;
  /// In single precision, the load is scaled by `factor` times what is safest.
  void apply(Vec b, Vec x, bool transpose, double factor);

  /// Whether a level of a thin body is factored in the time of some cycles.
  [[nodiscard]] bool is_quick_to_factor(const Discretization& level) const;
  /// Of one cycle with so many steps.
  [[nodiscard]] double seconds_a_cycle(int steps) const;
  [[nodiscard]] std::optional<Design> with_factorization(const Trouble& trouble);
  [[nodiscard]] bool coarser_meshes_may_mislead() const;
  [[nodiscard]] bool rounds_too_much(Vec load);

  Settings settings_;
  bool symmetric_, reaches_ancestors_;
  Levels levels_;
  Design design_;
  std::optional<Bottom> bottom_;
  /// For each level but the lowest.
  std::vector<Stage> stages_;
  /// In single precision, the finest level's load and result.
  Handle<Vec> load_, result_;
  /// If the bottom may be kept, the finest smoother's scale when that was assembled.
  Handle<Vec> assembled_at_;
  bool kept_bounds_ = false, kept_bottom_ = false, checked_rounding_ = false;
  /// What `find_remedy` has found; and what the lowest level takes to factor, once that has been asked.
  std::optional<Design> remedy_;
  std::optional<Factorization> lowest_;
};

}  // namespace sinter::petsc
