#include <algorithm>
#include <sinter/formula.hpp>

#include "formula/parse.hpp"
#include "support/check.hpp"

namespace sinter {

using formula::Node;
using formula::Op;
using formula::Tree;

Formula::Formula(double value)
    : tree_(std::make_shared<const Tree>(Tree{.nodes = {{.number = value}}, .text = fmt::format("{}", value)})) {}

Formula::Formula(std::string_view text, const std::vector<std::string>& variables)
    : tree_(std::make_shared<const Tree>(formula::parse(text, variables))) {}

double Formula::operator()(std::span<const double> values) const {
  check(std::ssize(values) >= tree_->variables, "The formula '{}' has {} variables, but got {} values.", text(),
        tree_->variables, values.size());
  // Kept between calls, which come once a point.
  thread_local std::vector<double> scratch;
  std::vector<double>& results = scratch;
  results.resize(tree_->nodes.size());
  for (std::size_t i = 0; i < results.size(); i++) {
    const Node& node = tree_->nodes[i];
    const auto [a, b, c] = node.arguments;
    if (node.op == Op::number) {
      results[i] = node.number;
    } else if (node.op == Op::variable) {
      results[i] = values[node.variable];
    } else {
      results[i] = operation(node.op).evaluate(results[a], results[b], results[c]);
    }
  }
  return results.back();
}

std::optional<double> Formula::constant() const {
  const Node& root = tree_->nodes.back();
  return root.op == Op::number ? std::optional(root.number) : std::nullopt;
}

bool Formula::uses(int variable) const {
  return std::ranges::any_of(tree_->nodes,
                             [&](const Node& node) { return node.op == Op::variable && node.variable == variable; });
}

const std::string& Formula::text() const { return tree_->text; }

}  // namespace sinter
