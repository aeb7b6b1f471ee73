#include "formula/expansion.hpp"

#include "formula/calculus.hpp"
#include "support/check.hpp"

namespace sinter::formula {
namespace {

int copy_formula(const Potential& potential, Calculus& calculus) {
  std::vector<int> copies;
  for (const Node& node : potential.formula.tree().nodes) {
    if (node.op == Op::number) {
      copies.push_back(calculus.nodes.number(node.number));
    } else if (node.op == Op::variable) {
      const int variable = calculus.nodes.variable(node.variable);
      const bool logarithmic = node.variable < own_variables && potential.logarithmic[node.variable];
      copies.push_back(logarithmic ? calculus.make(Op::exp, variable) : variable);
    } else {
      const auto [a, b, c] = node.arguments;
      std::array arguments{copies[a], copies[b], copies[c]};
      std::fill(arguments.begin() + operation(node.op).arity, arguments.end(), 0);
      copies.push_back(calculus.make(node.op, arguments[0], arguments[1], arguments[2]));
    }
  }
  return copies.back();
}

}  // namespace

void Expansion::extract(const Builder& nodes, const std::vector<double>& parameters) {
  std::vector<std::optional<double>> known(tree.variables);
  known.insert(known.end(), parameters.begin(), parameters.end());
  const std::vector<std::optional<double>> values = evaluate(nodes, known);
  std::vector<bool> needed(nodes.size());
  for (const int root : roots) needed[root] = true;
  for (int i = nodes.size() - 1; i >= 0; i--) {
    for (int a = 0; needed[i] && !values[i] && a < operation(nodes[i].op).arity; a++)
      needed[nodes[i].arguments[a]] = true;
  }
  std::vector<int> renumbered(nodes.size());
  for (int i = 0; i < nodes.size(); i++) {
    if (!needed[i]) continue;
    Node node = nodes[i];
    if (values[i] && node.op != Op::number) {
      node = {.op = Op::variable, .variable = tree.variables + static_cast<int>(constants.size())};
      constants.push_back(*values[i]);
    }
    for (int a = 0; a < operation(node.op).arity; a++) node.arguments[a] = renumbered[node.arguments[a]];
    renumbered[i] = static_cast<int>(tree.nodes.size());
    tree.nodes.push_back(node);
  }
  for (int& root : roots) root = renumbered[root];
}

Expansion expand(const Potential& potential) {
  const Tree& given = potential.formula.tree();
  check(given.variables <= own_variables + std::ssize(potential.parameters),
        "The potential '{}' has {} names, but there are only three variables and {} parameters", given.text,
        given.variables, potential.parameters.size());
  Calculus calculus;
  const std::vector<int> roots =
      calculus.derivatives(copy_formula(potential, calculus), {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}});

  Expansion expansion{.tree = {.text = given.text, .variables = own_variables}, .roots = roots};
  for (std::size_t i = 1; i < roots.size(); i++) {
    if (!calculus.is(roots[i], 0)) expansion.nonzero |= 1U << (i - 1);
  }
  expansion.extract(calculus.nodes, potential.parameters);
  return expansion;
}

}  // namespace sinter::formula
