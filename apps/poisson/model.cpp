#include "model.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <sinter/physics/conduction.hpp>
#include <sinter/physics/integrands.hpp>
#include <sstream>

namespace poisson {
namespace {

using sinter::Physics;
using sinter::Region;
namespace physics = sinter::physics;

/// More points a direction for the error than the solve has. Their number grows as the cube of the degree.
int points_for_error(const Problem& problem) {
  constexpr int usual = 3, at_high_degree = 2, high_degree = 4;
  return std::max((problem.space.degree < high_degree ? usual : at_high_degree) - problem.space.q_extra, 0);
}

/// The mean of the Dirichlet values; or else of those that Robin conditions of plain numbers draw u towards.
double typical_value(const Problem& problem, const sinter::Space& space) {
  std::vector<double> values;
  for (const sinter::Dirichlet& condition : problem.space.dirichlet) {
    const std::vector<double> sums =
        sinter::integrate(space, {physics::CoefficientChecks{}, {problem.at_points(condition.values[0])}}, nullptr,
                          sinter::region_of(space, condition.group));
    if (sums[4] > 0) values.push_back(sums[2] / sums[4]);
  }
  for (const Part& part : problem.faces) {
    const double level = part.source.formula.constant().value_or(NAN) / part.reaction.formula.constant().value_or(NAN);
    if (problem.space.dirichlet.empty() && std::isfinite(level)) values.push_back(level);
  }
  return values.empty() ? 0 : std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

sinter::Handle<Vec> start_of(const sinter::Options& options, const Problem& problem, const sinter::Space& space) {
  sinter::Handle<Vec> u = space.create_vector();
  if (problem.initial) {
    try {
      space.interpolate({problem.at_points(*problem.initial)}, u);
    } catch (const sinter::Error& error) {
      options.reject("initial", error.what());
    }
  } else if (problem.nonlinear && !problem.is_transient()) {
    sinter::call(VecSet(u, typical_value(problem, space)));
  }
  return u;
}

template <template <bool> class Kind, class... Members>
Physics for_conductivity(const Part& part, const sinter::Coefficients& coefficients, Members... members) {
  return part.tensor.empty() ? Physics(Kind<false>{members...}, coefficients)
                             : Physics(Kind<true>{members...}, coefficients);
}

}  // namespace

Model::Model(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh)
    : space(app.context(), mesh, problem.space),
      u(start_of(app.options(), problem, space)),
      coefficients(app.options(), problem, space, mesh, u),
      form(space),
      app_(app),
      problem_(problem),
      penalties_(coefficients.penalties()) {
  for (const Part& part : coefficients.parts()) form.add(physics_of(part), part.region);
  equilibrium.emplace(form, penalties_);
  forecast_report();
  if (space.prescribed() == 0) coefficients.forecast_absorption(forecast_);
  for (const sinter::Probe& probe : problem.probes) {
    if (sinter::sample(space, fields(), u, probe.in(app.options(), mesh.space_dimension())).empty())
      app.options().reject("probe_" + probe.name, "that point is outside the mesh.");
    probe_points_.push_back(probe.in(app.options(), mesh.space_dimension()));
  }
}

sinter::Coefficients Model::with_conductivity(std::vector<sinter::Coefficient> list, const Part& part,
                                              bool weighted) const {
  for (const sinter::Formula& entry : part.tensor.empty() ? std::vector{part.conductivity.formula} : part.tensor)
    list.push_back(weighted ? problem_.weighted(entry) : problem_.at_points(entry));
  return list;
}

Physics Model::physics_of(const Part& part) const {
  const bool stores = problem_.is_transient() && part.region.kind == Region::Kind::cells;
  const sinter::Coefficients all =
      with_conductivity({problem_.weighted(part.reaction.formula), problem_.weighted(part.source.formula),
                         problem_.weighted(stores ? part.capacity.formula : 0.0)},
                        part, true);
  return stores ? for_conductivity<physics::TransientConduction>(part, all)
                : for_conductivity<physics::Conduction>(part, all, level_);
}

std::vector<sinter::Piece> Model::fields() const {
  std::vector<sinter::Piece> pieces;
  for (const Part& part : coefficients.parts()) {
    if (part.region.kind == Region::Kind::cells)
      pieces.push_back(
          {for_conductivity<physics::ConductionFields>(part, with_conductivity({}, part, false)), part.region});
  }
  return pieces;
}

std::vector<sinter::Piece> Model::energies() const {
  std::vector<sinter::Piece> pieces;
  for (const Part& part : coefficients.parts()) {
    if (part.region.kind == Region::Kind::cells)
      pieces.push_back(
          {for_conductivity<physics::ConductionEnergy>(part, with_conductivity({problem_.weighted(1.0)}, part, false)),
           part.region});
  }
  return pieces;
}

std::vector<sinter::Piece> Model::integrand(const sinter::Formula& formula) const {
  return {{{physics::FirstCoefficient{}, {problem_.weighted(formula)}}}};
}

sinter::Formula Model::squared_error(const sinter::Formula& exact) const {
  std::ostringstream square;
  square.precision(17);
  square << "(u - ((" << exact.text() << ") - (" << level_ << ")))^2";
  return problem_.fields.parse(square.str());
}

void Model::forecast_report() {
  forecast_.integral(space, energies());
  if (problem_.exact) forecast_.integral(space, integrand(squared_error(*problem_.exact)), points_for_error(problem_));
  const std::vector<Part>& parts = coefficients.parts();
  for (int i = 0; i < std::ssize(parts); i++) {
    if (parts[i].region.kind != Region::Kind::cells && !std::ranges::binary_search(penalties_, i))
      forecast_.integral(space, {{physics_of(parts[i]), parts[i].region}});
  }
}

void Model::set_level(double level) {
  if (std::exchange(level_, level) == level) return;
  if (problem_.dirichlet_level != 0) space.set_time(level);
  const std::vector<Part>& parts = coefficients.parts();
  for (int i = 0; i < std::ssize(parts); i++) {
    if (parts[i].reaction.formula.constant() != 0.0) form.set(i, physics_of(parts[i]));
  }
}

double Model::loss() const {
  std::vector<sinter::Piece> losses;
  for (const Part& part : coefficients.parts()) losses.push_back({physics_of(part), part.region});
  return sinter::integrate(space, losses, u)[0];
}

double Model::integral(const sinter::Formula& formula, int extra_points) const {
  return sinter::integrate(space, integrand(formula), u, extra_points)[0];
}

double Model::mean() const { return integral(problem_.fields.parse("u")) / integral(1.0); }

void Model::announce() const {
  const sinter::Report& report = app_.report();
  for (const char* key : {"energy", "min", "max", "mean"}) report.announce(key);
  if (problem_.exact) report.announce("l2_error");
  for (const Part& part : problem_.faces) report.announce({"inflow", part.region.group});
  for (const sinter::Dirichlet& condition : problem_.space.dirichlet) report.announce({"inflow", condition.group});
  for (std::size_t i = 0; i < probe_points_.size(); i++) {
    report.announce({"probes", problem_.probes[i].name, "value"});
    report.announce({"probes", problem_.probes[i].name, "flux"}, static_cast<int>(probe_points_[i].size()));
  }
}

void Model::report(Vec rate) const {
  const sinter::Report& report = app_.report();
  const std::vector<double> sums = sinter::integrate(space, energies(), u);
  const auto [least, most] = space.extremes(u);
  report.set("cells", space.cells());
  report.set("dofs", space.dofs());
  report.set("volume", sums[0]);
  report.set("energy", sums[1]);
  report.set("min", least + level_);
  report.set("max", most + level_);
  report.set("mean", sums[2] / sums[0] + level_);
  report_inflows(rate);
  if (problem_.exact) report_error(*problem_.exact, std::isfinite(sums[1]));
  for (std::size_t i = 0; i < probe_points_.size(); i++) {
    const std::vector<double> values = sinter::sample(space, fields(), u, probe_points_[i]);
    report.set({"probes", problem_.probes[i].name, "value"}, values[3] + level_);
    report.set({"probes", problem_.probes[i].name, "flux"}, std::span(values).first(probe_points_[i].size()));
  }
}

void Model::report_inflows(Vec rate) const {
  std::map<std::string, double> inflows;
  const std::vector<std::vector<double>> reactions = equilibrium.value().reactions(u, rate);
  auto reaction = reactions.begin();
  const std::vector<Part>& parts = coefficients.parts();
  for (int i = 0; i < std::ssize(parts); i++) {
    if (parts[i].region.kind == Region::Kind::cells) continue;
    // Against the test function 1, a face's term is the integral of h u - g.
    inflows[parts[i].region.group] += std::ranges::binary_search(penalties_, i)
                                          ? reaction++->front()
                                          : -sinter::integrate(space, physics_of(parts[i]), u, parts[i].region)[0];
  }
  for (const sinter::Dirichlet& condition : problem_.space.dirichlet) inflows[condition.group] += reaction++->front();
  for (const auto& [group, inflow] : inflows) app_.report().set({"inflow", group}, inflow);
}

void Model::report_error(const sinter::Formula& exact, bool u_is_finite) const {
  const double sum = integral(squared_error(exact), points_for_error(problem_));
  if (u_is_finite && !std::isfinite(sum)) coefficients.reject({exact, "exact"}, "is NaN or infinite in the mesh");
  app_.report().set("l2_error", std::sqrt(sum));
}

}  // namespace poisson
