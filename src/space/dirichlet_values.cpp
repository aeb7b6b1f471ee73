#include "space/dirichlet_values.hpp"

#include <algorithm>
#include <cmath>

#include "space/node_variables.hpp"

namespace sinter::petsc {

constexpr int time_variable = Coefficient::Scalar::time;

double checked_value(const Formula& formula, std::span<const double> at, double value) {
  if (!std::isfinite(value)) {
    fail("the formula '{}' gives {} at x = {:.6g}, y = {:.6g}, z = {:.6g}, t = {:.6g}", formula.text(),
         std::isnan(value) ? "NaN" : "infinity", at[0], at[1], at[2], at[time_variable]);
  }
  return value;
}

bool is_prescribed(const Constraints& constraints, const NodeFrames& frames, Index point, std::int32_t offset,
                   int component) {
  if (constraints.kind(point) == Constraints::Kind::none) return false;
  const NodeFrame* frame = frames.at(offset);
  return frame != nullptr ? frame->prescribed[component] : constraints.condition(point, component) >= 0;
}

DirichletValues::DirichletValues(const Mesh& mesh, const Constraints& constraints, const Numbering& numbering,
                                 const NodeFrames& frames, int degree) {
  const int components = numbering.restrictions[0]->components;
  std::map<const Formula*, std::size_t> place;
  Coefficients formulas;
  for (const Dirichlet& condition : constraints.conditions()) {
    for (const Formula& formula : condition.values) {
      if (formula.constant() == 0.0) continue;
      place[&formula] = terms_.size();
      terms_.emplace_back(&formula, Terms());
      formulas.push_back(Coefficient(formula, condition.given).scalars[0]);
      move_ = move_ || formula.uses(time_variable);
    }
  }
  NodeVariables variables(mesh, degree, formulas);

  const auto add_node = [&](Index cell, Index point, int node, std::int32_t offset) {
    const NodeFrame* frame = frames.at(offset);
    const auto add_term = [&](int component, double weight) {
      const auto found = place.find(constraints.value(point, component));
      if (found == place.end() || weight == 0) return;
      Terms& terms = terms_[found->second].second;
      terms.entries.push_back(static_cast<std::int32_t>(entries_.size()));
      terms.weights.push_back(weight);
      std::ranges::copy(variables.at(cell, node, found->second), std::back_inserter(terms.variables));
    };
    for (int c = 0; c < components; c++) {
      if (!is_prescribed(constraints, frames, point, offset, c)) continue;
      if (frame == nullptr) add_term(c, 1);
      for (int k = 0; frame != nullptr && k < components; k++) add_term(k, frame->weights[3 * c + k]);
      entries_.push_back(offset + c);
    }
  };
  agree(mesh.comm(), [&] {
    std::vector<bool> seen(mesh.points());
    for (Index cell = 0; cell < mesh.cells(); cell++) {
      if (!constraints.constrained()[cell]) continue;
      const EntityNodes& element = numbering.elements[mesh.block_of(cell)];
      const Closure closure = mesh.closure(cell);
      for (const int e : element.carriers()) {
        const Index point = closure.points[e];
        if (constraints.kind(point) == Constraints::Kind::none || seen[point]) continue;
        seen[point] = true;
        std::int32_t offset = numbering.offsets[point];
        for (const int node : element.on(e, closure.orientations[e]))
          add_node(cell, point, node, std::exchange(offset, offset + components));
      }
    }
  });
}

std::vector<double> DirichletValues::at(double time, bool rates) const {
  std::vector<double> values(entries_.size());
  for (const auto& [formula, terms] : terms_) {
    if (terms.entries.empty() || (rates && !formula->uses(time_variable))) continue;
    const std::size_t width = terms.variables.size() / terms.entries.size();
    if (!terms.values) terms.values.emplace(*formula, terms.variables, terms.entries.size(), time_variable);
    const std::span<const Dual<double>> results = terms.values.value().at(time);
    for (std::size_t i = 0; i < results.size(); i++) {
      const double value = rates ? results[i].slope : results[i].value;
      values[terms.entries[i]] += terms.weights[i] * value;
      if (std::isfinite(value)) continue;
      check(!rates, "the formula '{}' has no finite derivative in time at t = {:.6g}", formula->text(), time);
      const double* x = &terms.variables[i * width];
      checked_value(*formula, std::array{x[0], x[1], x[2], time}, value);
    }
    if (!formula->uses(time_variable)) terms.values.reset();
  }
  return values;
}

}  // namespace sinter::petsc
