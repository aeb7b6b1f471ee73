#include <algorithm>
#include <map>
#include <sinter/tape.hpp>

#include "formula/calculus.hpp"
#include "formula/taped_physics.hpp"
#include "support/check.hpp"

namespace sinter {

using formula::Op;

struct Tape::State {
  formula::Calculus calculus;
  /// For each variable, its number among the parameters, or -1 for an input.
  std::vector<int> variables;
  int parameters = 0;
  /// For the nodes so far, whether they depend on an input.
  std::vector<bool> varying;

  void check_nodes(const Nodes& nodes) const {
    for (const int node : nodes) check(node >= 0 && node < calculus.nodes.size(), "a tape has no node {}", node);
  }

  bool varies(int index) {
    while (std::ssize(varying) <= index) {
      const formula::Node& node = calculus.nodes[static_cast<int>(varying.size())];
      const std::span operands(node.arguments.data(), formula::operation(node.op).arity);
      varying.push_back(node.op == Op::variable
                            ? variables[node.variable] < 0
                            : std::ranges::any_of(operands, [&](int i) -> bool { return varying[i]; }));
    }
    return varying[index];
  }

  int make(Op op, int a, int b, int c) {
    // The host then divides once, where a kernel would at each point.
    if (op == Op::divide && varies(a) && !varies(b) && !calculus.is(b, 0))
      return make(Op::multiply, a, calculus.over(calculus.number(1), b), 0);
    if (op == Op::pow && calculus.is(b, 0.5)) return calculus.make(Op::sqrt, a);
    // As choices, these show both of their sides to the test for symmetry.
    if (op == Op::min) return calculus.make(Op::select, calculus.make(Op::less, b, a), b, a);
    if (op == Op::max) return calculus.make(Op::select, calculus.make(Op::less, a, b), b, a);
    // So that the two halves of a symmetric matrix are the same nodes.
    if ((op == Op::add || op == Op::multiply) && a > b) std::swap(a, b);
    return calculus.make(op, a, b, c);
  }

  /// Copies what the roots depend on. `leaf` gives the copy of a number or a variable, and `join` that of the others.
  Nodes copy(Nodes roots, const auto& leaf, const auto& join) const {
    if (roots.empty()) return roots;
    const std::vector<bool> needed = calculus.nodes.needed_by(roots);
    Nodes copies(needed.size());
    for (int i = 0; i < std::ssize(needed); i++) {
      if (!needed[i]) continue;
      formula::Node node = calculus.nodes[i];
      const int arity = formula::operation(node.op).arity;
      for (int a = 0; a < arity; a++) node.arguments[a] = copies[node.arguments[a]];
      const auto [a, b, c] = node.arguments;
      copies[i] = arity == 0 ? leaf(i, node) : join(node.op, a, b, c);
    }
    for (int& root : roots) root = copies[root];
    return roots;
  }
};

Tape::Tape() : state_(std::make_shared<State>()) { number(0); }

// Adding zero drops the sign of a negative zero.
int Tape::number(double value) { return state_->calculus.number(value + 0.0); }

int Tape::input() {
  state_->variables.push_back(-1);
  return state_->calculus.nodes.variable(static_cast<int>(state_->variables.size()) - 1);
}

int Tape::parameter() {
  const int node = input();
  state_->variables.back() = state_->parameters++;
  return node;
}

int Tape::apply(std::string_view operation, const Nodes& operands) {
  const auto known = formula::operations();
  const auto found = std::ranges::find_if(known, [&](const formula::Operation& each) {
    return each.name == operation && each.arity == std::ssize(operands) && each.arity > 0;
  });
  check(found != known.end(), "there is no operation '{}' of {} numbers", operation, operands.size());
  state_->check_nodes(operands);
  std::array<int, 3> all{};
  std::ranges::copy(operands, all.begin());
  return state_->make(found->op, all[0], all[1], all[2]);
}

std::optional<double> Tape::constant(int node) const {
  state_->check_nodes({node});
  const formula::Node& found = state_->calculus.nodes[node];
  return found.op == Op::number ? std::optional(found.number) : std::nullopt;
}

Tape::Nodes Tape::gradient(int node, const Nodes& by) {
  state_->check_nodes({node});
  state_->check_nodes(by);
  return state_->calculus.gradient(node, by);
}

Tape::Nodes Tape::substitute(const Nodes& nodes, const Nodes& inputs, const Nodes& replacements) {
  for (const Nodes* each : {&nodes, &inputs, &replacements}) state_->check_nodes(*each);
  check(inputs.size() == replacements.size(), "{} inputs cannot have {} replacements", inputs.size(),
        replacements.size());
  return state_->copy(
      nodes,
      [&](int index, const formula::Node& /*node*/) {
        const auto found = std::ranges::find(inputs, index);
        return found == inputs.end() ? index : replacements[found - inputs.begin()];
      },
      [&](Op op, int a, int b, int c) { return state_->make(op, a, b, c); });
}

Physics Tape::physics(const Signature& signature, const std::vector<double>& parameters,
                      Coefficients coefficients) const {
  check(signature.dim >= 1 && signature.dim <= 3 && std::ssize(signature.x) == signature.dim &&
            signature.normal.size() == signature.x.size() && signature.coefficients.size() == coefficients.size() &&
            std::ssize(parameters) == state_->parameters && !signature.results.empty(),
        "the physics in {} needs results, a place, a normal, and a value for each coefficient and parameter",
        signature.name);
  check(coefficients.size() <= max_coefficients,
        "the physics in {} takes {} numbers from fields and formulas, and {} are the most", signature.name,
        coefficients.size(), max_coefficients);
  // The variables are the flat arguments, then the flat site, and then the parameters.
  std::map<int, int> places;
  int count = 0;
  const auto place = [&](const Nodes& nodes, int room) {
    for (int i = 0; i < std::ssize(nodes); i++) places[nodes[i]] = count + i;
    count += room;
  };
  for (const Signature::Part& part : signature.arguments) place(part.nodes, static_cast<int>(part.nodes.size()));
  place(signature.x, detail::site_normal);
  place(signature.normal, detail::site_coefficients - detail::site_normal);
  place(signature.coefficients, max_coefficients);

  Nodes results;
  for (const Signature::Part& part : signature.results) std::ranges::copy(part.nodes, std::back_inserter(results));
  state_->check_nodes(results);
  formula::Builder nodes;
  formula::Expansion expansion{.tree = {.text = signature.name, .variables = count}};
  expansion.roots = state_->copy(
      results,
      [&](int index, const formula::Node& node) {
        if (node.op == Op::number) return nodes.number(node.number);
        const int parameter = state_->variables[node.variable];
        check(parameter >= 0 || places.contains(index), "the physics in {} uses a number that is none of its inputs",
              signature.name);
        return nodes.variable(parameter >= 0 ? count + parameter : places.at(index));
      },
      [&](Op op, int a, int b, int c) { return nodes.apply(op, a, b, c); });
  expansion.extract(nodes, parameters);
  return formula::taped_physics(signature, std::move(expansion), std::move(coefficients));
}

}  // namespace sinter
