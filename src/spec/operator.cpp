#include "spec/operator.hpp"

#include <algorithm>

#include "support/check.hpp"

namespace sinter::spec {
namespace {

bool at_points(const Restriction& restriction) { return restriction.kind == Restriction::Kind::points; }

void validate_basis(const Operator& op, const Field& field) {
  const Basis& basis = *field.basis;
  if (field.eval == Eval::weight) {
    check(op.points || std::ssize(basis.rule.weights) == basis.points, "The basis of field '{}' has no weights",
          field.name);
    return;
  }
  check(!at_points(*field.restriction), "Field '{}' is at points, so it cannot have a basis", field.name);
  check(field.restriction->nodes == basis.cell_nodes(),
        "Field '{}' has {} nodes in its restriction and {} in its basis", field.name, field.restriction->nodes,
        basis.cell_nodes());
  if (op.points) {
    check(!basis.expansion.empty() && (field.eval == Eval::value || field.eval == Eval::gradient),
          "Field '{}' cannot be evaluated at arbitrary points: that takes the value or the gradient of a polynomial "
          "basis",
          field.name);
    check(basis.dim == op.points->restriction->components, "Field '{}' has dimension {}, but the points have {}",
          field.name, basis.dim, op.points->restriction->components);
  } else {
    const std::size_t entries = table(basis, field.eval).size();
    check(entries > 0 && entries % (static_cast<std::size_t>(basis.points) * basis.nodes) == 0,
          "The basis of field '{}' has no table for its evaluation mode", field.name);
  }
}

int points_of(const Field& field) {
  return field.eval == Eval::none ? field.restriction->nodes : field.basis->cell_points();
}

void validate(const Operator& op, const Field& field) {
  check(field.restriction || field.eval == Eval::weight, "Field '{}' has no restriction", field.name);
  check((field.basis == nullptr) == (field.eval == Eval::none), "Field '{}' {}", field.name,
        field.basis ? "is not evaluated, so it cannot have a basis" : "has no basis");
  if (field.restriction) {
    check(field.restriction->cells == op.cells(), "Field '{}' has {} cells, but the operator has {}", field.name,
          field.restriction->cells, op.cells());
  }
  if (field.basis) validate_basis(op, field);
  if (!op.points) {
    check(!field.restriction || !at_points(*field.restriction), "Field '{}' is at points, but the operator is not",
          field.name);
    check(points_of(field) == op.cell_points(), "Field '{}' has {} points a cell, but the operator has {}", field.name,
          points_of(field), op.cell_points());
  } else if (field.eval == Eval::none) {
    check(at_points(*field.restriction) && field.restriction->starts == op.points->restriction->starts,
          "Field '{}' must have a restriction at points, with as many in each cell as the operator", field.name);
  }
}

}  // namespace

std::span<const double> table(const Basis& basis, Eval eval) {
  if (eval == Eval::value) return basis.value;
  if (eval == Eval::gradient) return basis.gradient;
  if (eval == Eval::divergence) return basis.divergence;
  if (eval == Eval::curl) return basis.curl;
  return {};
}

int Field::rows() const {
  if (eval == Eval::none || eval == Eval::weight) return 1;
  if (basis->tensor || !basis->expansion.empty()) return eval == Eval::gradient ? basis->dim : 1;
  return static_cast<int>(table(*basis, eval).size()) / (basis->points * basis->nodes);
}

int Field::components() const { return eval == Eval::weight ? 1 : restriction->components; }

std::int64_t Operator::cells() const {
  if (points) return points->restriction->cells;
  for (const auto* fields : {&inputs, &outputs}) {
    for (const Field& field : *fields) {
      if (field.restriction) return field.restriction->cells;
    }
  }
  return 0;
}

int Operator::cell_points() const {
  if (inputs.empty() && outputs.empty()) return 0;
  return points_of(inputs.empty() ? outputs.front() : inputs.front());
}

int size(const std::vector<Field>& fields) {
  int sum = 0;
  for (const Field& field : fields) sum += field.size();
  return sum;
}

int active_size(const std::vector<Field>& fields) {
  int sum = 0;
  for (const Field& field : fields) sum += field.is_active() ? field.size() : 0;
  return sum;
}

std::optional<std::int64_t> active_length(const std::vector<Field>& fields, bool blocks) {
  std::optional<std::int64_t> length;
  for (const Field& field : fields) {
    if (field.is_active())
      length = std::max(length.value_or(0), field.restriction->size * (blocks ? field.components() : 1));
  }
  return length;
}

void validate(const Operator& op) {
  check(!op.points || (op.points->restriction && at_points(*op.points->restriction)),
        "The operator's points need a restriction at points");
  for (const Field& field : op.inputs) validate(op, field);
  for (const Field& field : op.outputs) {
    check(field.eval != Eval::weight, "Output field '{}' cannot be a weight", field.name);
    validate(op, field);
  }
  if (const auto* function = std::get_if<QFunction>(&op.function)) {
    check(function->pointer != nullptr || !function->header.empty(), "The operator has no pointwise function");
  }
}

std::vector<Group> groups(const std::vector<Field>& fields) {
  std::vector<Group> result;
  for (int i = 0; i < std::ssize(fields); i++) {
    const Field& field = fields[i];
    if (field.eval == Eval::weight) continue;
    auto group = std::ranges::find_if(result, [&](const Group& g) {
      return g.restriction == field.restriction && g.basis == field.basis && g.array == field.array;
    });
    if (group == result.end()) group = result.insert(group, {field.restriction, field.basis, field.array, {}});
    group->fields.push_back(i);
  }
  return result;
}

std::vector<Block> blocks(const Operator& op) {
  const std::vector<Group> tests = groups(op.outputs), trials = groups(op.inputs);
  std::vector<Block> result;
  for (int test = 0; test < std::ssize(tests); test++) {
    for (int trial = 0; trial < std::ssize(trials); trial++) {
      if (tests[test].array == active && trials[trial].array == active) result.push_back({test, trial});
    }
  }
  return result;
}

}  // namespace sinter::spec
