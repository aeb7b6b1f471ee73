// sinter-poisson: see docs/poisson.md.
#include <algorithm>
#include <cmath>
#include <map>
#include <sinter/physics/diffusion.hpp>
#include <sinter/physics/integrands.hpp>
#include <sstream>

#include "problem.hpp"

namespace poisson {
namespace {

using sinter::call;
using sinter::Handle;

/// The share of the load that may be out of balance in a singular problem, since quadrature is not exact.
constexpr double imbalance_tolerance = 1e-3;

sinter::Physics physics_of(const Part& part) {
  return {sinter::physics::Diffusion{}, {part.conductivity.formula, part.reaction.formula, part.source.formula}};
}

class Run {
 public:
  Run(const sinter::App& app, const Problem& problem)
      : app_(app),
        problem_(problem),
        space_(app.context(), sinter::mesh_from_options(PETSC_COMM_WORLD, problem.space.degree), problem.space),
        form_(space_),
        u_(space_.create_vector()),
        load_(space_.create_vector()) {
    parts_ = problem.cells;
    parts_.insert(parts_.end(), problem.faces.begin(), problem.faces.end());
    for (const Part& part : parts_) {
      try {
        form_.add(physics_of(part), part.region);
      } catch (const sinter::Error& error) {
        app.options().reject(part.key, error.what());
      }
    }
    call(KSPCreate(PETSC_COMM_WORLD, ksp_.out()));
    PC pc = nullptr;
    call(KSPGetPC(ksp_, &pc));
    call(PCSetType(pc, "pmg"));
    call(KSPSetType(ksp_, KSPCG));
    call(KSPSetTolerances(ksp_, 1e-10, PETSC_CURRENT, PETSC_CURRENT, 50000));
    call(KSPSetFromOptions(ksp_));

    check_conductivities();
    form_.residual(nullptr, load_);
    call(VecScale(load_, -1));
    PetscReal size = 0;
    call(VecNorm(load_, NORM_1, &size));
    if (!std::isfinite(size)) name_formula_at_fault();
    if (app.options().has("dm_plex_filename")) check_parts_are_held();
    if (floats()) remove_constants(pc, size);
    form_.attach(ksp_);
  }

  /// Returns whether it converged.
  [[nodiscard]] bool solve() const {
    call(KSPSolve(ksp_, load_, u_));
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    PetscInt iterations = 0;
    call(KSPGetConvergedReason(ksp_, &reason));
    call(KSPGetIterationNumber(ksp_, &iterations));
    app_.report().set("cells", space_.cells());
    app_.report().set("dofs", space_.dofs());
    app_.report().set("converged", reason > 0);
    app_.report().set("ksp_iterations", iterations);
    if (reason > 0) return true;
    app_.report().set("ksp_reason", KSPConvergedReasons[reason]);
    app_.print("The solver failed. A negative reaction may need -ksp_type gmres.");
    return false;
  }

  void measure() const {
    if (singular_) remove_mean();
    std::array<double, 3> sums{};
    for (const Part& part : problem_.cells) {
      const std::vector<double> norms = sinter::integrate(
          space_, {sinter::physics::DiffusionNorms{}, {part.conductivity.formula, problem_.exact.value_or(0.0)}}, u_,
          part.region);
      for (std::size_t i = 0; i < sums.size(); i++) sums[i] += norms[i];
    }
    app_.report().set("volume", sums[0]);
    app_.report().set("energy", sums[1]);
    report_inflows();
    if (!problem_.exact) return;
    if (std::isfinite(sums[1]) && !std::isfinite(sums[2]))
      reject({*problem_.exact, "exact"}, "is NaN or infinite in the mesh");
    app_.report().set("l2_error", std::sqrt(sums[2]));
  }

  void write(const sinter::Output& output) const { output.write({{"u", space_, u_}}); }

 private:
  struct Survey {
    /// The integral of the coefficient's magnitude, and the measure of where it is not positive.
    double magnitude, not_positive;
  };

  [[nodiscard]] Survey survey(const Coefficient& coefficient, const sinter::Region& region) const {
    const auto sums =
        sinter::integrate(space_, {sinter::physics::CoefficientChecks{}, {coefficient.formula}}, nullptr, region);
    if (!std::isfinite(sums[0])) reject(coefficient, "is NaN or infinite in the mesh");
    return {sums[0], sums[1]};
  }

  [[noreturn]] void reject(const Coefficient& coefficient, const std::string& fault) const {
    app_.options().reject(coefficient.key, "the formula '" + coefficient.formula.text() + "' " + fault);
  }

  void check_conductivities() const {
    for (const Part& part : problem_.cells) {
      const std::optional<double> constant = part.conductivity.formula.constant();
      if (constant ? !(*constant > 0) : survey(part.conductivity, part.region).not_positive > 0) {
        reject(part.conductivity, "is not positive everywhere, as a conductivity must be");
      }
    }
  }

  [[noreturn]] void name_formula_at_fault() const {
    for (const Part& part : parts_) {
      for (const Coefficient* coefficient : {&part.source, &part.reaction}) {
        if (coefficient->formula.constant() != 0.0) (void)survey(*coefficient, part.region);
      }
    }
    throw sinter::Error("the load overflows: the coefficients or the Dirichlet values are too large");
  }

  /// On such a problem the solver would only stall.
  void check_parts_are_held() const {
    std::vector<sinter::Region> anchors;
    for (const Part& part : parts_) {
      if (part.reaction.formula.constant() != 0.0) anchors.push_back(part.region);
    }
    if (const std::string loose = sinter::free_part(space_, anchors); !loose.empty()) {
      throw sinter::Error("the problem is singular on this mesh: " + loose +
                          " has no Dirichlet or Robin condition and no reaction. Parts that touch must share nodes.");
    }
  }

  /// Whether nothing fixes the constant in u.
  [[nodiscard]] bool floats() const {
    if (space_.prescribed() > 0) return false;
    return std::ranges::none_of(parts_, [&](const Part& part) {
      const std::optional<double> constant = part.reaction.formula.constant();
      if (constant && (*constant == 0 || part.region.except.empty())) return *constant != 0;
      return survey(part.reaction, part.region).magnitude > 0;
    });
  }

  void remove_constants(PC pc, double load_size) {
    PetscScalar net = 0;
    call(VecSum(load_, &net));
    if (std::abs(net) > imbalance_tolerance * load_size) {
      std::ostringstream message;
      message << "the problem is singular and has no solution: with no Dirichlet or Robin condition and no reaction, "
                 "the source and the Neumann fluxes must sum to zero, but they sum to "
              << net;
      throw sinter::Error(message.str());
    }
    app_.print("Nothing fixes the constant in u, so this is the solution whose mean is zero.");
    singular_ = true;
    Handle<MatNullSpace> constants;
    call(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.out()));
    call(MatSetNullSpace(form_.jacobian(), constants));
    call(MatNullSpaceRemove(constants, load_));
    call(PCFactorSetShiftType(pc, MAT_SHIFT_NONZERO));
  }

  void report_inflows() const {
    std::map<std::string, double> inflows;
    // Against the test function 1, a face's term is the integral of h u - g.
    for (const Part& part : problem_.faces)
      inflows[part.region.group] -= sinter::integrate(space_, physics_of(part), u_, part.region)[0];
    for (const auto& [group, inflow] : inflows) app_.report().set({"inflow", group}, inflow);
  }

  void remove_mean() const {
    const auto sums = sinter::integrate(space_, sinter::physics::Moments{}, u_);
    call(VecShift(u_, -sums[1] / sums[0]));
  }

  const sinter::App& app_;
  const Problem& problem_;
  std::vector<Part> parts_;
  sinter::Space space_;
  sinter::Form form_;
  Handle<Vec> u_, load_;
  Handle<KSP> ksp_;
  bool singular_ = false;
};

void run(const sinter::App& app) {
  const Problem problem(app.options());
  const std::filesystem::path path = app.options().output_path("output", "A .vtkhdf or .vtu file for the solution");
  app.begin_setup();
  std::optional<sinter::Output> output;
  if (!path.empty()) output.emplace(PETSC_COMM_WORLD, path);
  const Run run(app, problem);
  app.begin_solve();
  const bool converged = run.solve();
  app.end_solve();
  run.measure();
  if (!output || !converged) return;
  run.write(*output);
  app.print("Wrote " + path.string());
}

}  // namespace
}  // namespace poisson

int main(int argc, char** argv) {
  return sinter::App::main(argc, argv, "Solves -div(k grad u) + c u = f with matrix-free finite elements.",
                           poisson::run);
}
