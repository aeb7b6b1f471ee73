#include "coefficients.hpp"

#include <algorithm>
#include <cmath>
#include <sinter/physics/integrands.hpp>
#include <sstream>

namespace poisson {
namespace {

/// The share of the sources that may be left over in a problem that nothing holds. Typed numbers are rounded, and cells
/// only approximate a curved body.
constexpr double leftover_share = 1e-3;
/// Over this Biot number of a cell, g - h u has lost too many digits to give the flux.
constexpr double penalty_biot_number = 1e4;

bool is_zero(const Coefficient& coefficient) { return coefficient.formula.constant() == 0.0; }

}  // namespace

Coefficients::Coefficients(const sinter::Options& options, const Problem& problem, const sinter::Space& space,
                           const sinter::Mesh& mesh, Vec u)
    : options_(options), problem_(problem), space_(space), mesh_(mesh), u_(u), dim_(mesh.dimension()) {
  const auto [low, high] = mesh.bounds();
  for (std::size_t d = 0; d < low.size(); d++) length_ = std::max(length_, high[d] - low[d]);
  for (const Part& part : problem.cells) add_cells(part);
  for (const Part& part : problem.faces) add_faces(part);
  check_supports();
}

sinter::Survey Coefficients::survey(const Part& part) const {
  try {
    return sinter::survey(space_, part.region);
  } catch (const sinter::Error& error) {
    options_.reject(part.key, error.what());
  }
}

double Coefficients::positive_mean(const Part& part, bool of_capacity) const {
  const Coefficient& coefficient = of_capacity ? part.capacity : part.conductivity;
  std::optional<double> mean = coefficient.formula.constant();
  if (!mean) {
    const Integrals of = integrals(coefficient, part.region);
    mean = of.not_positive > 0 ? 0 : of.measure / of.reciprocal;
  }
  if (*mean > 0) return *mean;
  if (!of_capacity && !part.tensor.empty())
    options_.reject(coefficient.key, "the tensor is not positive definite everywhere, as a conductivity must be");
  reject(coefficient,
         std::string("is not positive everywhere, as a ") + (of_capacity ? "capacity" : "conductivity") + " must be" +
             (problem_.uses_u(coefficient.formula) ? ". That is at the present u, whose start -initial gives" : ""));
}

void Coefficients::refuse_if_lacking(const Part& part, std::int64_t cells, const std::string& name) const {
  if (!part.region.group.empty()) {
    options_.reject(part.key, "'" + part.region.group + "' has no " + name +
                                  ", though other materials do. Give it one, or give -" + name +
                                  " for all that lack their own.");
  }
  // A group that no material touches was likely forgotten, unless it is the body around some inclusions.
  if (sinter::is_background(space_, part.region)) return;
  options_.reject(part.key, "no material covers " + std::to_string(cells) + " of the " +
                                std::to_string(space_.cells()) + " cells. List their groups too, or give -" + name +
                                " for them.");
}

void Coefficients::add_cells(const Part& part) {
  const std::int64_t cells = survey(part).size;
  if (cells == 0 && !part.conductivity.formula.constant()) return;
  const double mean = positive_mean(part, false);
  if (cells == 0) return;
  if (part.lacks_conductivity) refuse_if_lacking(part, cells, "conductivity");
  if (part.lacks_capacity) refuse_if_lacking(part, cells, "capacity");
  positive_mean(part, true);
  conductivity_ = std::min(conductivity_, mean);
  parts_.push_back(part);
}

void Coefficients::check_varying() const {
  for (const Part& part : parts_) {
    for (const bool of_capacity : {false, true}) {
      const sinter::Formula& formula = (of_capacity ? part.capacity : part.conductivity).formula;
      if (problem_.uses_u(formula) || formula.uses(sinter::Coefficient::Scalar::time)) positive_mean(part, of_capacity);
    }
  }
}

void Coefficients::add_faces(Part part) {
  const sinter::Survey faces = survey(part);
  if (faces.free[0] == 0 && !(is_zero(part.reaction) && is_zero(part.source))) {
    options_.reject(part.key, "the condition on '" + part.region.group + "' cannot act: " +
                                  (faces.size == 0 ? "that group has no faces." : "u is prescribed on all its faces."));
  }
  for (const sinter::Dirichlet& condition : problem_.space.dirichlet) {
    if (faces.free[0] < faces.size && sinter::has_faces(space_, condition.group))
      part.region.except.push_back(condition.group);
  }
  parts_.push_back(part);
}

void Coefficients::check_supports() const {
  const std::vector<sinter::Dirichlet>& conditions = problem_.space.dirichlet;
  for (const int i : sinter::overridden_conditions(space_)) {
    if (conditions[i].values[0].constant() == 0.0) continue;
    options_.reject("bc_dirichlet", "the value on '" + conditions[i].group +
                                        "' cannot act, since later groups cover that one. List it after them.");
  }
  // Only a file can have several bodies. On one that is loose the solver would just stall.
  if (!options_.has("dm_plex_filename") || problem_.is_transient() || problem_.nonlinear) return;
  std::vector<sinter::Region> anchors;
  for (const Part& part : parts_) {
    if (!is_zero(part.reaction)) anchors.push_back(part.region);
  }
  if (const std::string loose = sinter::free_part(space_, anchors); !loose.empty()) {
    throw sinter::Error("the problem is singular on this mesh: " + loose +
                        " has no Dirichlet or Robin condition and no reaction. Parts that touch must share nodes.");
  }
}

std::vector<int> Coefficients::penalties() const {
  const double cell = length_ / std::pow(static_cast<double>(space_.cells()), 1.0 / dim_);
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(parts_); i++) {
    if (parts_[i].region.kind != sinter::Region::Kind::faces) continue;
    std::optional<double> mean = parts_[i].reaction.formula.constant();
    if (!mean) {
      const Integrals of_h = integrals(parts_[i].reaction, parts_[i].region);
      mean = of_h.magnitude / of_h.measure;
    }
    if (*mean * cell > penalty_biot_number * conductivity_) indices.push_back(i);
  }
  return indices;
}

double Coefficients::absorption() const {
  double sum = 0;
  for (const Part& part : parts_) {
    if (!is_zero(part.reaction)) sum += integrals(part.reaction, part.region, true).magnitude;
  }
  return sum;
}

void Coefficients::forecast_absorption(sinter::Forecast& forecast) const {
  for (const Part& part : parts_) {
    if (is_zero(part.reaction)) continue;
    const sinter::Physics checks(sinter::physics::CoefficientChecks{}, {problem_.weighted(part.reaction.formula)});
    forecast.integral(space_, {{checks, part.region}});
  }
}

double Coefficients::conductance() const {
  return conductivity_ * std::pow(length_, problem_.axisymmetric ? 1 : dim_ - 2);
}

void Coefficients::name_formula_at_fault() const {
  for (const Part& part : parts_) {
    for (const Coefficient* coefficient : {&part.source, &part.reaction}) {
      if (!is_zero(*coefficient)) (void)integrals(*coefficient, part.region);
    }
  }
  throw sinter::Error("the load overflows: the coefficients or the Dirichlet values are too large");
}

void Coefficients::check_that_sources_cancel(const sinter::Context& context, double net, double magnitude) const {
  if (std::abs(net) <= leftover_share * magnitude) return;
  // A source that jumps inside a cell is integrated badly. Finer rules show whether that is all there is to it.
  const sinter::Space linear(context, mesh_, {});
  double low = net, high = net;
  for (const int points : {5, dim_ == 3 ? 10 : 17}) {
    std::vector<sinter::Piece> sources;
    for (const Part& part : parts_) {
      if (!is_zero(part.source))
        sources.push_back(
            {{sinter::physics::CoefficientChecks{}, {problem_.weighted(part.source.formula)}}, part.region});
    }
    net = sinter::integrate(linear, sources, nullptr, points - 2)[2];
    low = std::min(low, net);
    high = std::max(high, net);
  }
  if (std::abs(net) <= leftover_share * magnitude + (high - low)) return;
  std::ostringstream message;
  message << "the problem is singular and has no solution: with no Dirichlet or Robin condition and no reaction, "
             "the source and the Neumann fluxes must sum to zero, but they sum to "
          << net;
  throw sinter::Error(message.str());
}

Coefficients::Integrals Coefficients::integrals(const Coefficient& coefficient, const sinter::Region& region,
                                                bool weighted) const {
  const sinter::Coefficient values =
      weighted ? problem_.weighted(coefficient.formula) : problem_.at_points(coefficient.formula);
  const std::vector<double> sums =
      sinter::integrate(space_, {sinter::physics::CoefficientChecks{}, {values}}, u_, region);
  if (!std::isfinite(sums[0])) reject(coefficient, "is NaN or infinite in the mesh");
  return {sums[0], sums[1], sums[2], sums[3], sums[4]};
}

void Coefficients::reject(const Coefficient& coefficient, const std::string& fault) const {
  options_.reject(coefficient.key, "the formula '" + coefficient.formula.text() + "' " + fault);
}

}  // namespace poisson
