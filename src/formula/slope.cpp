#include "formula/slope.hpp"

#include <algorithm>
#include <utility>

#include "formula/tree.hpp"

namespace sinter::formula {
namespace {

using Number = Dual<double>;

Number apply(Op op, const Number& a, const Number& b, const Number& c) {
#define SINTER_CASE(name, value) \
  case Op::name:                 \
    return value;
#define SINTER_UNARY(name) SINTER_CASE(name, sinter::name(a))
#define SINTER_BINARY(name) SINTER_CASE(name, sinter::name(a, b))
  // clang-format off
  switch (op) {
    SINTER_CASE(negate, -a) SINTER_CASE(add, a + b) SINTER_CASE(subtract, a - b) SINTER_CASE(multiply, a * b)
    SINTER_CASE(divide, a / b) SINTER_CASE(select, a.value != 0 ? b : c)
    SINTER_BINARY(pow) SINTER_BINARY(atan2) SINTER_BINARY(min) SINTER_BINARY(max)
    SINTER_UNARY(abs) SINTER_UNARY(sqrt) SINTER_UNARY(cbrt) SINTER_UNARY(exp) SINTER_UNARY(expm1) SINTER_UNARY(log)
    SINTER_UNARY(log1p) SINTER_UNARY(log10) SINTER_UNARY(sin) SINTER_UNARY(cos) SINTER_UNARY(tan) SINTER_UNARY(asin)
    SINTER_UNARY(acos) SINTER_UNARY(atan) SINTER_UNARY(sinh) SINTER_UNARY(cosh) SINTER_UNARY(tanh) SINTER_UNARY(erf)
    // Comparisons, floor and ceil have no slope.
    default: return operation(op).evaluate(a.value, b.value, c.value);
  }
  // clang-format on
}

}  // namespace

Dual<double> with_slope(const Formula& formula, std::span<const Number> variables) {
  // It is kept between calls, which come once a point.
  thread_local std::vector<Number> scratch;
  std::vector<Number>& results = scratch;
  const std::vector<Node>& nodes = formula.tree().nodes;
  results.resize(nodes.size(), 0.0);
  for (std::size_t i = 0; i < nodes.size(); i++) {
    const auto [a, b, c] = nodes[i].arguments;
    if (nodes[i].op == Op::number) {
      results[i] = nodes[i].number;
    } else if (nodes[i].op == Op::variable) {
      results[i] = variables[nodes[i].variable];
    } else {
      results[i] = apply(nodes[i].op, results[a], results[b], results[c]);
    }
  }
  return results.back();
}

AtPoints::AtPoints(Formula formula, std::span<const double> variables, std::size_t count, int changing)
    : formula_(std::move(formula)), kept_(formula_.tree().nodes.size()), results_(count, 0.0) {
  const std::vector<Node>& nodes = formula_.tree().nodes;
  const auto keep = [&](std::size_t i) { kept_[i].resize(varies_[i] && !changes_[i] ? count : 0); };
  for (const Node& node : nodes) {
    const auto arguments = std::span(node.arguments).first(operation(node.op).arity);
    const auto any = [&](const std::vector<bool>& flags) {
      return std::ranges::any_of(arguments, [&](int a) { return flags[a]; });
    };
    changes_.push_back(node.op == Op::variable ? node.variable == changing : any(changes_));
    varies_.push_back(node.op == Op::variable ? node.variable != changing : any(varies_));
    if (changes_.back()) std::ranges::for_each(arguments, keep);
  }
  keep(nodes.size() - 1);
  std::vector<double> values(nodes.size());
  for (std::size_t point = 0; point < count && varies_.back(); point++) {
    const std::span<const double> here = variables.subspan(point * (variables.size() / count));
    for (std::size_t i = 0; i < nodes.size(); i++) {
      if (changes_[i]) continue;
      const auto [op, arguments, variable, number] = nodes[i];
      values[i] = op == Op::number ? number
                  : op == Op::variable
                      ? here[variable]
                      : operation(op).evaluate(values[arguments[0]], values[arguments[1]], values[arguments[2]]);
      if (!kept_[i].empty()) kept_[i][point] = values[i];
    }
  }
}

std::span<const Number> AtPoints::at(double changing) {
  if (std::exchange(last_, changing) == changing) return results_;
  // Each operation is chosen once for so many points, whose numbers stay in the cache.
  constexpr std::size_t together = 64;
  const std::vector<Node>& nodes = formula_.tree().nodes;
  std::vector<Number> rows(nodes.size() * together, 0.0);
  for (std::size_t first = 0; first < results_.size(); first += together) {
    const std::size_t count = std::min(together, results_.size() - first);
    for (std::size_t i = 0; i < nodes.size(); i++) {
      const Node& node = nodes[i];
      const auto row = [&](std::size_t of) { return &rows[of * together]; };
      const Number *a = row(node.arguments[0]), *b = row(node.arguments[1]), *c = row(node.arguments[2]);
      const auto set = [&](const auto& value) {
        for (std::size_t k = 0; k < count; k++) row(i)[k] = value(k);
      };
      if (!kept_[i].empty()) {
        set([&](std::size_t k) { return kept_[i][first + k]; });
      } else if (varies_[i] ? !changes_[i] : first > 0) {
        continue;
      } else if (node.op == Op::number || node.op == Op::variable) {
        set([&](std::size_t /*k*/) { return changes_[i] ? Number(changing, 1) : Number(node.number); });
      } else if (node.op == Op::multiply) {
        set([&](std::size_t k) { return a[k] * b[k]; });
      } else {
        set([&](std::size_t k) { return apply(node.op, a[k], b[k], c[k]); });
      }
    }
    std::copy_n(&rows[(nodes.size() - 1) * together], count, &results_[first]);
  }
  return results_;
}

}  // namespace sinter::formula
