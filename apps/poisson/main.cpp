// sinter-poisson: see docs/poisson.md.
#include <algorithm>
#include <cmath>
#include <map>
#include <sinter/physics/diffusion.hpp>
#include <sinter/physics/integrands.hpp>

#include "coefficients.hpp"

namespace poisson {
namespace {

using sinter::call;
using sinter::Handle;

/// A level is taken out of u only if it dwarfs the rest by this much, since it may also make a small u large.
constexpr double high_level = 1e3;
/// An absorption under this share of the conductance is lost in the rounding of a matrix.
constexpr double negligible_absorption = 1e-12;
/// More points a direction for the error than the solve has. Their number grows as the cube of the degree.
constexpr int error_points = 3, error_points_at_high_degree = 2, high_degree = 4;

class Run {
 public:
  Run(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh)
      : app_(app),
        problem_(problem),
        space_(app.context(), mesh, problem.space),
        coefficients_(app.options(), problem, space_, mesh),
        form_(space_),
        u_(space_.create_vector()) {
    for (const Part& part : parts()) form_.add(physics_of(part), part.region);
    call(KSPCreate(PETSC_COMM_WORLD, ksp_.out()));
    PC pc = nullptr;
    call(KSPGetPC(ksp_, &pc));
    call(PCSetType(pc, "pmg"));
    call(KSPSetType(ksp_, KSPCG));
    call(KSPSetTolerances(ksp_, 1e-10, 0, PETSC_CURRENT, 50000));
    call(KSPSetFromOptions(ksp_));

    settle_level();
    form_.attach(ksp_);
    equilibrium_.emplace(form_, coefficients_.penalties());
  }

  void announce() const {
    for (const char* key : {"energy", "imbalance"}) app_.report().announce(key);
    if (problem_.exact) app_.report().announce("l2_error");
    for (const Part& part : problem_.faces) app_.report().announce({"inflow", part.region.group});
    for (const sinter::Dirichlet& condition : problem_.space.dirichlet)
      app_.report().announce({"inflow", condition.group});
  }

  /// Returns why it failed, or nothing.
  [[nodiscard]] std::string solve() {
    const sinter::Equilibrium::Result result = equilibrium_->solve(ksp_, u_);
    if (!std::isfinite(result.imbalance)) (void)load();
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    call(KSPGetConvergedReason(ksp_, &reason));
    app_.report().set("cells", space_.cells());
    app_.report().set("dofs", space_.dofs());
    app_.report().set("converged", result.failure.empty());
    app_.report().set("ksp_iterations", result.krylov_iterations);
    app_.report().set("imbalance", result.imbalance);
    if (reason > 0) return result.failure;
    app_.report().set("ksp_reason", KSPConvergedReasons[reason]);
    if (reason == KSP_DIVERGED_ITS) return result.failure;
    return result.failure +
           ". A negative reaction may need -ksp_type gmres, and conductivities that differ by over 1e14 " +
           "may be beyond double precision";
  }

  void measure() {
    if (singular_) fix_constant();
    std::vector<sinter::Piece> energies;
    for (const Part& part : parts()) {
      if (part.region.kind == sinter::Region::Kind::cells)
        energies.push_back({{sinter::physics::DiffusionNorms{}, {part.conductivity.formula, 0.0}}, part.region});
    }
    const std::vector<double> sums = sinter::integrate(space_, energies, u_);
    app_.report().set("volume", sums[0]);
    app_.report().set("energy", sums[1]);
    report_inflows();
    if (problem_.exact) report_error(*problem_.exact, std::isfinite(sums[1]));
  }

  void write(const sinter::Output& output) {
    call(VecShift(u_, level_));
    set_level(0);
    output.write({{"u", space_, u_}});
  }

 private:
  [[nodiscard]] const std::vector<Part>& parts() const { return coefficients_.parts(); }

  [[nodiscard]] sinter::Physics physics_of(const Part& part) const {
    return {sinter::physics::Diffusion{level_},
            {part.conductivity.formula, part.reaction.formula, part.source.formula}};
  }

  void set_level(double level) {
    if (std::exchange(level_, level) == level) return;
    if (problem_.dirichlet_level != 0) space_.set_time(level);
    for (int i = 0; i < std::ssize(parts()); i++) {
      if (parts()[i].reaction.formula.constant() != 0.0) form_.set(i, physics_of(parts()[i]));
    }
  }

  struct Load {
    double net = 0, magnitude = 0;
  };

  [[nodiscard]] Load load() const {
    const Handle<Vec> nodal = space_.create_vector();
    Load sums;
    form_.residual(nullptr, nodal);
    call(VecScale(nodal, -1));
    call(VecSum(nodal, &sums.net));
    call(VecNorm(nodal, NORM_1, &sums.magnitude));
    if (!std::isfinite(sums.magnitude)) coefficients_.name_formula_at_fault();
    return sums;
  }

  /// Chooses the constant that the unknown is measured from: that of the Dirichlet values, or else the one at which the
  /// body as a whole is in balance.
  void settle_level() {
    if (space_.prescribed() > 0 && problem_.dirichlet_level == 0) return;
    const Load at_zero = load();
    if (space_.prescribed() > 0) {
      set_level(problem_.dirichlet_level);
    } else if (absorption_ = coefficients_.absorption(); absorption_ > 0) {
      set_level(at_zero.net / absorption_);
      if (absorption_ < negligible_absorption * coefficients_.conductance()) leave_constant_free();
      if (high_level * absorption_ < coefficients_.conductance()) return;
    } else {
      coefficients_.check_that_sources_cancel(app_.context(), at_zero.net, at_zero.magnitude);
      app_.print("Nothing fixes the constant in u, so this is the solution whose mean is zero.");
      leave_constant_free();
    }
    if (level_ != 0 && high_level * load().magnitude > at_zero.magnitude) set_level(0);
  }

  void leave_constant_free() {
    singular_ = true;
    Handle<MatNullSpace> constants;
    call(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, constants.out()));
    call(MatSetNullSpace(form_.jacobian(), constants));
  }

  /// Chooses that constant so that as much is absorbed as comes in; or, if nothing is, so that the mean is zero.
  void fix_constant() {
    if (absorption_ == 0) {
      const std::vector<double> moments = sinter::integrate(space_, sinter::physics::Moments{}, u_);
      return call(VecShift(u_, -moments[1] / moments[0]));
    }
    std::vector<sinter::Piece> losses;
    losses.reserve(parts().size());
    for (const Part& part : parts()) losses.push_back({physics_of(part), part.region});
    set_level(level_ - sinter::integrate(space_, losses, u_)[0] / absorption_);
  }

  void report_inflows() const {
    std::map<std::string, double> inflows;
    const std::vector<std::vector<double>> reactions = equilibrium_->reactions(u_);
    auto reaction = reactions.begin();
    const std::vector<int> penalties = coefficients_.penalties();
    for (int i = 0; i < std::ssize(parts()); i++) {
      const Part& part = parts()[i];
      if (part.region.kind == sinter::Region::Kind::cells) continue;
      // Against the test function 1, a face's term is the integral of h u - g.
      inflows[part.region.group] += std::ranges::binary_search(penalties, i)
                                        ? reaction++->front()
                                        : -sinter::integrate(space_, physics_of(part), u_, part.region)[0];
    }
    for (const sinter::Dirichlet& condition : problem_.space.dirichlet) inflows[condition.group] += reaction++->front();
    for (const auto& [group, inflow] : inflows) app_.report().set({"inflow", group}, inflow);
  }

  void report_error(const sinter::Formula& exact, bool u_is_finite) const {
    const int extra = problem_.space.degree < high_degree ? error_points : error_points_at_high_degree;
    const std::vector<sinter::Piece> everywhere{{{sinter::physics::SquaredError{level_}, {exact}}, {}}};
    const double square = sinter::integrate(space_, everywhere, u_, std::max(extra - problem_.space.q_extra, 0))[0];
    if (u_is_finite && !std::isfinite(square)) coefficients_.reject({exact, "exact"}, "is NaN or infinite in the mesh");
    app_.report().set("l2_error", std::sqrt(square));
  }

  const sinter::App& app_;
  const Problem& problem_;
  sinter::Space space_;
  Coefficients coefficients_;
  sinter::Form form_;
  /// The solution is u_ + level_.
  Handle<Vec> u_;
  double level_ = 0, absorption_ = 0;
  Handle<KSP> ksp_;
  std::optional<sinter::Equilibrium> equilibrium_;
  bool singular_ = false;
};

void run(const sinter::App& app) {
  const Problem problem(app.options());
  const std::filesystem::path path = app.options().output_path("output", "A .vtkhdf or .vtu file for the solution");
  app.begin_setup();
  std::optional<sinter::Output> output;
  if (!path.empty()) output.emplace(PETSC_COMM_WORLD, path);
  const sinter::Mesh mesh = sinter::Mesh::from_options(PETSC_COMM_WORLD, problem.space.degree);
  Run run(app, problem, mesh);
  run.announce();
  app.begin_solve();
  const std::string failure = run.solve();
  app.end_solve();
  run.measure();
  if (!failure.empty()) throw sinter::Error("the run did not converge: " + failure + ".");
  if (!output) return;
  run.write(*output);
  app.print("Wrote " + path.string());
}

}  // namespace
}  // namespace poisson

int main(int argc, char** argv) {
  return sinter::App::main(argc, argv, "Solves -div(k grad u) + c u = f with matrix-free finite elements.",
                           poisson::run);
}
