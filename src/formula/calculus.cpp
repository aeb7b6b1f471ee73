#include "formula/calculus.hpp"

#include <algorithm>
#include <numbers>

namespace sinter::formula {

int Calculus::make(Op op, int a, int b, int c) {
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

std::vector<int> Calculus::differentiate(std::span<const int> roots, const Direction& direction) {
  const std::vector<bool> needed = nodes.needed_by(roots);
  std::vector<int> slopes(needed.size()), result;
  for (int i = 0; i < std::ssize(needed); i++) {
    if (needed[i]) slopes[i] = slope(i, direction, slopes);
  }
  for (const int root : roots) result.push_back(slopes[root]);
  return result;
}

std::vector<int> Calculus::derivatives(int value, const std::array<Direction, own_variables>& directions) {
  std::vector<int> roots(10, value);
  auto next = roots.begin() + 1;
  for (const Direction& direction : directions) *next++ = differentiate(std::array{value}, direction)[0];
  for (int i = 0; i < own_variables; i++) {
    next =
        std::ranges::copy(differentiate(std::span(roots).subspan(1 + i, own_variables - i), directions[i]), next).out;
  }
  return roots;
}

std::vector<int> Calculus::gradient(int root, std::span<const int> leaves) {
  const int zero = number(0);
  std::vector<int> sums(nodes.size(), zero), result;
  sums[root] = number(1);
  for (int y = root; y >= 0; y--) {
    const Node node = nodes[y];
    const Operation& what = operation(node.op);
    if (is(sums[y], 0) || what.kind == Operation::Kind::comparison) continue;
    for (int a = node.op == Op::select ? 1 : 0; a < what.arity; a++)
      sums[node.arguments[a]] = plus(sums[node.arguments[a]], pull_back(y, a, sums[y]));
  }
  for (const int leaf : leaves) result.push_back(sums[leaf]);
  return result;
}

int Calculus::pull_back(int y, int argument, int outer) {
  const Node node = nodes[y], factor = nodes[outer];
  if (is(outer, 0)) return outer;
  // A choice stays outermost, since the side that is not chosen may have no finite slope.
  if (const auto [test, yes, no] = factor.arguments; factor.op == Op::select && (is(yes, 0) || is(no, 0))) {
    const int if_so = pull_back(y, argument, yes);
    return make(Op::select, test, if_so, pull_back(y, argument, no));
  }
  const auto [a, b, c] = node.arguments;
  const int zero = number(0);
  if (node.op == Op::select) return make(Op::select, a, argument == 1 ? outer : zero, argument == 1 ? zero : outer);
  if (operation(node.op).arity == 1) return times(by_argument(node.op, a, y), outer);
  return argument == 0 ? by_first(node.op, a, b, outer) : by_second(node.op, a, b, y, outer);
}

void Calculus::substitute(std::span<int> roots, int old_leaf, int new_leaf) {
  const std::vector<bool> needed = nodes.needed_by(roots);
  std::vector<int> copies(needed.size());
  for (int i = 0; i < std::ssize(needed); i++) {
    if (!needed[i]) continue;
    Node node = nodes[i];
    const int arity = operation(node.op).arity;
    for (int a = 0; a < arity; a++) node.arguments[a] = copies[node.arguments[a]];
    const auto [a, b, c] = node.arguments;
    copies[i] = arity > 0 ? nodes.apply(node.op, a, b, c) : i == old_leaf ? new_leaf : i;
  }
  for (int& root : roots) root = copies[root];
}

bool Calculus::varies(int index) {
  while (std::ssize(varying_) <= index) {
    const Node& node = nodes[static_cast<int>(varying_.size())];
    const std::span arguments(node.arguments.data(), operation(node.op).arity);
    varying_.push_back((node.op == Op::variable && node.variable < own_variables) ||
                       std::ranges::any_of(arguments, [&](int argument) -> bool { return varying_[argument]; }));
  }
  return varying_[index];
}

int Calculus::slope(int y, const Direction& direction, const std::vector<int>& slopes) {
  const Node node = nodes[y];
  const Operation& what = operation(node.op);
  if (!varies(y) || what.kind == Operation::Kind::comparison) return number(0);
  if (node.op == Op::variable) return number(direction[node.variable]);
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

int Calculus::squares(int a, int b) {
  const int first = times(a, a);
  return plus(first, times(b, b));
}

int Calculus::by_first(Op op, int a, int b, int da) {
  const int zero = number(0);
  switch (op) {
    case Op::multiply:
      return times(da, b);
    case Op::divide:
      return over(da, b);
    case Op::pow: {
      int lowered = minus(b, number(1));
      // The slope of a^0 is 0 where a is 0 too, which 0 * a^-1 is not.
      if (!varies(b)) lowered = make(Op::select, b, lowered, zero);
      return times(times(b, make(Op::pow, a, lowered)), da);
    }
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

int Calculus::by_second(Op op, int a, int b, int y, int db) {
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

int Calculus::by_argument(Op op, int x, int y) {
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

std::vector<std::optional<double>> evaluate(const Builder& nodes, std::span<const std::optional<double>> variables) {
  std::vector<std::optional<double>> values(nodes.size());
  for (int i = 0; i < nodes.size(); i++) {
    const Node& node = nodes[i];
    const Operation& what = operation(node.op);
    const auto [a, b, c] = node.arguments;
    if (node.op == Op::number) {
      values[i] = node.number;
    } else if (node.op == Op::variable) {
      values[i] = variables[node.variable];
    } else if (values[a] && (what.arity < 2 || values[b]) && (what.arity < 3 || values[c])) {
      values[i] = what.evaluate(*values[a], values[b].value_or(0), values[c].value_or(0));
    }
  }
  return values;
}

}  // namespace sinter::formula
