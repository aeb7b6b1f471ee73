#include "formula/expansion.hpp"

#include <numbers>

#include "support/check.hpp"

namespace sinter::formula {
namespace {

constexpr int own_variables = 3;

/// Builds and differentiates nodes. It drops zeros and ones, so that a derivative which vanishes is the number 0.
class Calculus {
 public:
  Builder nodes;

  [[nodiscard]] bool is(int node, double value) const {
    return nodes[node].op == Op::number && nodes[node].number == value;
  }

  int make(Op op, int a, int b = 0, int c = 0) {
    const Node first = nodes[a];
    if (op == Op::add && is(a, 0)) return b;
    if (op == Op::subtract && is(a, 0) && !is(b, 0)) return make(Op::negate, b);
    if ((op == Op::add || op == Op::subtract) && is(b, 0)) return a;
    if (op == Op::multiply && (is(a, 1) || is(b, 0))) return b;
    if ((op == Op::multiply || op == Op::divide) && (is(a, 0) || is(b, 1))) return a;
    if (op == Op::negate && is(a, 0)) return a;
    if (op == Op::select && b == c) return b;
    if (op == Op::pow && is(b, 0)) return number(1);
    if (op == Op::pow && is(b, 1)) return a;
    // These undo the exponential of a logarithmic variable.
    if (op == Op::log && first.op == Op::exp) return first.arguments[0];
    if (op == Op::pow && first.op == Op::exp) return make(Op::exp, times(b, first.arguments[0]));
    return nodes.apply(op, a, b, c);
  }

  /// The derivatives of several nodes by a variable.
  std::vector<int> differentiate(std::span<const int> roots, int variable) {
    std::vector<int> slopes, result;
    for (const int root : roots) {
      while (std::ssize(slopes) <= root) slopes.push_back(slope(static_cast<int>(slopes.size()), variable, slopes));
      result.push_back(slopes[root]);
    }
    return result;
  }

 private:
  int number(double value) { return nodes.number(value); }
  int plus(int a, int b) { return make(Op::add, a, b); }
  int minus(int a, int b) { return make(Op::subtract, a, b); }
  int times(int a, int b) { return make(Op::multiply, a, b); }
  int over(int a, int b) { return make(Op::divide, a, b); }

  int slope(int y, int variable, const std::vector<int>& slopes) {
    const Node node = nodes[y];
    const Operation& what = operation(node.op);
    if (what.kind == Operation::Kind::leaf) return number(node.op == Op::variable && node.variable == variable ? 1 : 0);
    if (what.kind == Operation::Kind::comparison) return number(0);
    const auto [a, b, c] = node.arguments;
    const int da = slopes[a], db = slopes[b];
    if (node.op == Op::select) return make(Op::select, a, db, slopes[c]);
    if (what.arity == 1) return is(da, 0) ? da : times(by_argument(node.op, a, y), da);
    if (is(da, 0) && is(db, 0)) return da;
    // Named, since the order in which nodes are made must not be the compiler's choice.
    const int from_a = by_first(node.op, a, b, da);
    const int from_b = is(db, 0) ? db : by_second(node.op, a, b, y, db);
    return plus(from_a, from_b);
  }

  int squares(int a, int b) {
    const int first = times(a, a);
    return plus(first, times(b, b));
  }

  int by_first(Op op, int a, int b, int da) {
    const int zero = number(0);
    switch (op) {
      case Op::multiply:
        return times(da, b);
      case Op::divide:
        return over(da, b);
      case Op::pow:
        return times(times(b, make(Op::pow, a, minus(b, number(1)))), da);
      case Op::atan2:
        return times(over(b, squares(a, b)), da);
      case Op::min:
        return make(Op::select, make(Op::less, b, a), zero, da);
      case Op::max:
        return make(Op::select, make(Op::less, a, b), zero, da);
      default:
        return da;
    }
  }

  int by_second(Op op, int a, int b, int y, int db) {
    const int zero = number(0);
    switch (op) {
      case Op::subtract:
        return make(Op::negate, db);
      case Op::multiply:
        return times(a, db);
      case Op::divide:
        return make(Op::negate, times(over(y, b), db));
      case Op::pow:
        return times(times(y, make(Op::log, a)), db);
      case Op::atan2:
        return make(Op::negate, times(over(a, squares(a, b)), db));
      case Op::min:
        return make(Op::select, make(Op::less, b, a), db, zero);
      case Op::max:
        return make(Op::select, make(Op::less, a, b), db, zero);
      default:
        return db;
    }
  }

  /// The derivative of y = op(x).
  int by_argument(Op op, int x, int y) {
    const int zero = number(0), one = number(1), minus_one = number(-1);
    const auto scaled = [&](int node, double factor) { return times(number(factor), node); };
    switch (op) {
      case Op::negate:
        return minus_one;
      case Op::abs:
        return make(Op::select, make(Op::less, x, zero), minus_one, one);
      case Op::sqrt:
        return over(number(0.5), y);
      case Op::cbrt:
        return over(y, scaled(x, 3));
      case Op::exp:
        return y;
      case Op::expm1:
        return plus(y, one);
      case Op::log:
        return over(one, x);
      case Op::log1p:
        return over(one, plus(one, x));
      case Op::log10:
        return over(number(std::numbers::log10e), x);
      case Op::sin:
        return make(Op::cos, x);
      case Op::cos:
        return make(Op::negate, make(Op::sin, x));
      case Op::tan:
        return plus(one, times(y, y));
      case Op::asin:
      case Op::acos:
        return over(op == Op::asin ? one : minus_one, make(Op::sqrt, minus(one, times(x, x))));
      case Op::atan:
        return over(one, plus(one, times(x, x)));
      case Op::sinh:
        return make(Op::cosh, x);
      case Op::cosh:
        return make(Op::sinh, x);
      case Op::tanh:
        return minus(one, times(y, y));
      case Op::erf:
        return scaled(make(Op::exp, make(Op::negate, times(x, x))), 2 * std::numbers::inv_sqrtpi);
      default:
        return zero;
    }
  }
};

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

/// The value of each node that depends on parameters at most.
std::vector<std::optional<double>> fold(const Builder& nodes, const std::vector<double>& parameters) {
  std::vector<std::optional<double>> values(nodes.size());
  for (int i = 0; i < nodes.size(); i++) {
    const Node& node = nodes[i];
    const Operation& what = operation(node.op);
    const auto [a, b, c] = node.arguments;
    if (node.op == Op::number) {
      values[i] = node.number;
    } else if (node.op == Op::variable) {
      if (node.variable >= own_variables) values[i] = parameters[node.variable - own_variables];
    } else if (values[a] && (what.arity < 2 || values[b]) && (what.arity < 3 || values[c])) {
      values[i] = what.evaluate(*values[a], values[b].value_or(0), values[c].value_or(0));
    }
  }
  return values;
}

/// Keeps what the roots need, with a constant in place of each expression of parameters.
void extract(const Builder& nodes, const std::vector<double>& parameters, Expansion& expansion) {
  const std::vector<std::optional<double>> values = fold(nodes, parameters);
  std::vector<bool> needed(nodes.size());
  for (const int root : expansion.roots) needed[root] = true;
  for (int i = nodes.size() - 1; i >= 0; i--) {
    for (int a = 0; needed[i] && !values[i] && a < operation(nodes[i].op).arity; a++)
      needed[nodes[i].arguments[a]] = true;
  }
  std::vector<int> renumbered(nodes.size());
  for (int i = 0; i < nodes.size(); i++) {
    if (!needed[i]) continue;
    Node node = nodes[i];
    if (values[i] && node.op != Op::number) {
      node = {.op = Op::variable, .variable = own_variables + static_cast<int>(expansion.constants.size())};
      expansion.constants.push_back(*values[i]);
    }
    for (int a = 0; a < operation(node.op).arity; a++) node.arguments[a] = renumbered[node.arguments[a]];
    renumbered[i] = static_cast<int>(expansion.tree.nodes.size());
    expansion.tree.nodes.push_back(node);
  }
  for (int& root : expansion.roots) root = renumbered[root];
}

}  // namespace

Expansion expand(const Potential& potential) {
  const Tree& given = potential.formula.tree();
  check(given.variables <= own_variables + std::ssize(potential.parameters),
        "The potential '{}' has {} names, but there are only three variables and {} parameters", given.text,
        given.variables, potential.parameters.size());
  Calculus calculus;
  std::vector<int> roots{copy_formula(potential, calculus)};
  for (int i = 0; i < own_variables; i++) roots.push_back(calculus.differentiate({roots.data(), 1}, i)[0]);
  for (int i = 0; i < own_variables; i++) {
    const std::vector<int> row = calculus.differentiate(std::span(roots).subspan(1 + i, own_variables - i), i);
    roots.insert(roots.end(), row.begin(), row.end());
  }

  Expansion expansion{.tree = {.text = given.text, .variables = own_variables}};
  for (std::size_t i = 0; i < roots.size(); i++) {
    expansion.roots[i] = roots[i];
    if (i > 0 && !calculus.is(roots[i], 0)) expansion.nonzero |= 1U << (i - 1);
  }
  extract(calculus.nodes, potential.parameters, expansion);
  return expansion;
}

}  // namespace sinter::formula
