#pragma once

#include <petscksp.h>

#include <optional>
#include <string>

#include "solvers/direct.hpp"
#include "solvers/levels.hpp"
#include "solvers/smoother.hpp"

namespace sinter::petsc {

/// A V-cycle on a form's levels. The lowest of them is factored, or else algebraic multigrid gives more levels under
/// it. All is collective.
class Cycle {
 public:
  explicit Cycle(Mat fine);

  /// Whether it can follow that matrix as it is now.
  [[nodiscard]] bool fits(Mat fine) const;
  /// Takes up the matrix's values. Returns why it failed, if it did.
  PCFailedReason refresh();
  void apply(Vec b, Vec x, bool transpose) { run(stages_.size(), b, x, transpose); }

  /// Looks for a stronger cycle that costs less than so many of this one and so much more time, and returns whether
  /// there is one. Times are estimated from sizes, so that a run can be repeated.
  bool find_remedy(double cycles, double spare_seconds);
  /// Likewise for a cycle that gives NaN, as it may if the state turns a coarser cell inside out.
  bool blame_coarser_meshes();
  /// Changes to the cycle that was found, and says so. It needs a `refresh`.
  void take_remedy();

  /// Only a factorisation of the whole matrix tells.
  [[nodiscard]] bool is_known_to_be_indefinite() const;

  /// A line for each level, from the finest.
  [[nodiscard]] std::string describe() const;

 private:
  /// A level that is smoothed.
  struct Stage {
    Mat matrix, prolongation;
    Smoother smoother;
    /// Of the level below.
    Handle<Vec> load, correction;
  };
  struct Remedy {
    std::size_t lowest;
    bool direct;
  };

  void start_at(Remedy bottom);
  void add_stage(Mat matrix, Mat prolongation, int steps, double lower_share);
  void add_algebraic_stages();
  /// One cycle on so many of the lowest stages.
  void run(std::size_t stages, Vec b, Vec x, bool transpose);
  /// The same, but twice if those are the algebraic ones.
  void correct(std::size_t stages, Vec b, Vec x, bool transpose);

  bool symmetric_, reaches_ancestors_;
  Levels levels_;
  bool direct_ = false;
  /// GAMG is there only for its matrices and for its own lowest solver.
  Handle<PC> algebraic_;
  Handle<KSP> bottom_;
  /// From the lowest. The first `algebraic_stages_` are assembled.
  std::vector<Stage> stages_;
  std::size_t algebraic_stages_ = 0;
  /// Of the top algebraic stage.
  Handle<Vec> residual_, second_correction_;
  /// What `find_remedy` has found; and what the lowest level takes to factor, once that has been asked.
  std::optional<Remedy> remedy_;
  std::optional<Factorization> lowest_;
};

}  // namespace sinter::petsc
