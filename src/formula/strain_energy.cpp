// An energy is of second order in the strain, but is typed as a sum of parts of order zero and one that cancel. So each
// node is rewritten as its value at rest plus multiples of small terms. Whatever cancels then does so here, among the
// factors, and a kernel computes only small terms, each to its full precision.
#include "formula/strain_energy.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "formula/calculus.hpp"
#include "formula/taylor.hpp"

namespace sinter::formula {
namespace {

/// What is this small beside the numbers that it came from is taken for their rounding error.
constexpr double rounding = 1e-13;
/// Under this, the argument of a root counts as zero, so that no negative power of it overflows.
constexpr double zero_for_stress = 1e-100;
/// The same in second derivatives. A root makes them grow without bound towards rest, while their share of the tangent
/// vanishes. At this size, that share has fallen to their rounding error.
constexpr double zero_for_tangent = 1e-16;
/// A function whose series holds only for smaller strains than this has a linear part that dwarfs it at larger ones.
constexpr double least_linear_strain = 1e-4;
/// Whole powers up to this one are multiplied out.
constexpr int max_factors = 16;

/// `rest` plus the sum of factor times node, over nodes that vanish at rest. Which terms there are does not depend on
/// their factors, even if one is zero, so that other values of the parameters give the same kernel.
struct Sum {
  double rest = 0;
  std::map<int, double> terms;

  [[nodiscard]] double factor(int node) const { return terms.contains(node) ? terms.at(node) : 0; }
  [[nodiscard]] double largest_factor() const {
    double largest = 0;
    for (const auto& [node, factor] : terms) largest = std::max(largest, std::abs(factor));
    return largest;
  }
  [[nodiscard]] bool vanishes_at_rest() const { return std::abs(rest) <= rounding * largest_factor(); }
  [[nodiscard]] bool is_finite() const {
    return std::isfinite(rest) &&
           std::ranges::all_of(terms, [](const auto& term) { return std::isfinite(term.second); });
  }
  [[nodiscard]] Sum change() const { return {0, terms}; }
};

Sum operator*(double factor, Sum a) {
  a.rest *= factor;
  for (auto& term : a.terms) term.second *= factor;
  return a;
}

Sum operator+(Sum a, const Sum& b) {
  const auto add = [](double& x, double y) { x = std::abs(x + y) < rounding * std::abs(y) ? 0 : x + y; };
  add(a.rest, b.rest);
  for (const auto& [node, factor] : b.terms) add(a.terms[node], factor);
  return a;
}

Sum operator-(const Sum& a, const Sum& b) { return a + -1 * b; }

Sum term(int node) { return {0, {{node, 1}}}; }

/// A node that is not 0 where something is true.
struct Condition {
  int node = 0;
  bool at_rest = false;
};

class Rewriter {
 public:
  explicit Rewriter(const Expansion& energy) : energy_(energy) {
    // A bound on the rounding error of a term of second order, such as is left of J^(-2/3) I1 - 3 in a pure dilatation
    // or a rigid rotation.
    int strain = calculus_.number(rounding);
    for (const int variable : {s_, v_, l_}) strain = calculus_.plus(strain, calculus_.make(Op::abs, variable));
    noise_ = calculus_.times(calculus_.number(rounding), strain);
    for (int i = 0; i <= energy.roots[0]; i++) sums_.push_back(rewrite(i));
  }

  Expansion expansion() {
    const int energy = value(sums_.back());
    // These are the changes of s, v and L with I1, with I2 and with L.
    std::vector<int> roots = calculus_.derivatives(energy, {{{1, -2, 0}, {0, 1, 0}, {-2, 0, 1}}});
    for (std::size_t i = 1; i < roots.size(); i++) {
      if ((energy_.nonzero >> (i - 1) & 1U) == 0) roots[i] = calculus_.number(0);
    }
    roots[3] = calculus_.differentiate(std::array{energy}, {0, 0, 1})[0];
    calculus_.substitute(std::span(roots).last(6), zero_, constant(zero_for_tangent));
    Expansion result{
        .tree = {.text = energy_.tree.text, .variables = own_variables}, .roots = roots, .nonzero = energy_.nonzero};
    result.extract(calculus_.nodes, constants_);
    return result;
  }

 private:
  Sum rewrite(int index) {
    const Node& node = energy_.tree.nodes[index];
    if (node.op == Op::number) return {node.number, {}};
    if (node.op == Op::variable) {
      if (node.variable == 0) return {3, {{s_, 1}, {l_, 2}}};
      if (node.variable == 1) return {3, {{s_, 2}, {v_, 1}, {l_, 4}}};
      return node.variable == 2 ? term(l_) : Sum{energy_.constants[node.variable - own_variables], {}};
    }
    const Sum result = apply(index);
    // A branch that is not taken at rest need not be finite there.
    return result.is_finite() ? result : as_typed(node);
  }

  Sum apply(int index) {
    const Node& node = energy_.tree.nodes[index];
    const Sum &a = sums_[node.arguments[0]], &b = sums_[node.arguments[1]], &c = sums_[node.arguments[2]];
    if (operation(node.op).kind == Operation::Kind::comparison) {
      return branch(conditions_[index] = compare(node.op, a, b), {1, {}}, {});
    }
    switch (node.op) {
      case Op::negate:
        return -1 * a;
      case Op::add:
        return a + b;
      case Op::subtract:
        return a - b;
      case Op::multiply:
        return product(a, b);
      case Op::divide:
        return product(a, b.terms.empty() ? Sum{1 / b.rest, {}} : smooth(Op::pow, b, -1, calculus_.number(-1)));
      case Op::select: {
        const auto known = conditions_.find(node.arguments[0]);
        return choose(known != conditions_.end() ? known->second : Condition{value(a), a.rest != 0}, b, c);
      }
      case Op::min:
        return choose(compare(Op::less, b, a), b, a);
      case Op::max:
        return choose(compare(Op::less, a, b), b, a);
      case Op::abs:
        return choose(compare(Op::less, a, {}), -1 * a, a);
      case Op::sqrt:
        return a.vanishes_at_rest() ? square_root(a.change()) : smooth(Op::sqrt, a);
      case Op::cbrt:
        return a.vanishes_at_rest() ? term(root(Op::cbrt, a)) : smooth(Op::cbrt, a);
      case Op::pow:
        return power(a, b, energy_.tree.nodes[node.arguments[1]].op == Op::number);
      case Op::atan2:
      case Op::floor:
      case Op::ceil:
        return as_typed(node);
      default:
        return smooth(node.op, a);
    }
  }

  /// The operation on the values of its arguments, as one term.
  Sum as_typed(const Node& node) {
    std::array<int, 3> values{};
    std::array<double, 3> rests{};
    for (int i = 0; i < operation(node.op).arity; i++) {
      values[i] = value(sums_[node.arguments[i]]);
      rests[i] = sums_[node.arguments[i]].rest;
    }
    double rest = operation(node.op).evaluate(rests[0], rests[1], rests[2]);
    if (!std::isfinite(rest)) rest = 0;
    const int whole = calculus_.make(node.op, values[0], values[1], values[2]);
    return Sum{rest, {}} + term(calculus_.minus(whole, constant(rest)));
  }

  Sum product(const Sum& a, const Sum& b) {
    return Sum{a.rest * b.rest, {}} + a.rest * b.change() + b.rest * a.change() + product_of_changes(a, b);
  }

  Sum product_of_changes(Sum a, Sum b) {
    const auto one_term = [&](const Sum& x, const Sum& y) {
      if (x.terms.empty() || y.terms.empty()) return Sum{};
      const int first = change(x);
      return term(calculus_.times(first, change(y)));
    };
    Sum result;
    // A root times itself is its argument, which has derivatives at rest where the root has none.
    for (const auto& [node, square] : squares_) {
      if (!a.terms.contains(node) || !b.terms.contains(node)) continue;
      const double in_a = a.terms.extract(node).mapped(), in_b = b.terms.extract(node).mapped();
      result = result + in_a * in_b * square + one_term(term(node), in_a * b + in_b * a);
    }
    return result + one_term(a, b);
  }

  /// `op(a)`, or `op(a, second)`, which is smooth at rest. Its series gives the terms of low order, and one more term
  /// holds the remainder.
  Sum smooth(Op op, const Sum& a, double second = 0, int second_node = 0) {
    const Taylor taylor(op, a.rest, second);
    std::array<double, Taylor::degree + 1> series = taylor.coefficients;
    if (!std::ranges::all_of(series, [](double x) { return std::isfinite(x); })) return {NAN, {}};

    // A root is of first order in the strain, so its square counts towards the stiffness at rest.
    const bool roots = has_roots(a);
    const double slope = std::max({std::abs(a.factor(s_)), std::abs(a.factor(v_)), std::abs(a.factor(l_))});
    const double linear = roots || taylor.reach >= least_linear_strain * slope ? series[1] : 0;
    const int step = change(a);
    Sum result = Sum{series[0], {}} + linear * a.change();
    int low_orders = constant(linear);
    series[1] -= linear;
    if (roots) {
      result = result + series[2] * product_of_changes(a, a);
      low_orders = calculus_.plus(low_orders, calculus_.times(constant(std::exchange(series[2], 0)), step));
    }

    const int function = calculus_.make(op, calculus_.plus(constant(a.rest), step), second_node);
    const int rise = calculus_.minus(function, constant(series[0]));
    const int far = calculus_.minus(rise, calculus_.times(low_orders, step));
    int near = calculus_.number(0);
    for (int k = Taylor::degree; k > 0; k--) near = calculus_.times(calculus_.plus(near, constant(series[k])), step);
    const int distance = calculus_.make(Op::abs, step);
    const int is_near = calculus_.make(Op::less, distance, constant(taylor.reach));
    return result + term(calculus_.make(Op::select, is_near, near, far));
  }

  /// `literal` says that the exponent is a number of the formula, and no parameter.
  Sum power(const Sum& base, const Sum& exponent, bool literal) {
    if (!exponent.terms.empty()) {
      return smooth(Op::exp,
                    product(exponent, base.terms.empty() ? Sum{std::log(base.rest), {}} : smooth(Op::log, base)));
    }
    const double n = exponent.rest;
    if (literal && n == std::round(n) && n > 0 && n <= max_factors) return whole_power(base, static_cast<int>(n));
    if (!base.vanishes_at_rest() || n < 0) return smooth(Op::pow, base, n, literal ? calculus_.number(n) : constant(n));
    const Sum a = base.change();
    if (n == 0.5) return square_root(a);
    if (literal) return term(root(Op::pow, a, calculus_.number(n)));
    // Only these whole powers have a value, a slope or a curvature at zero, which `root` would drop.
    const auto is = [&](int whole) { return n == whole ? 1.0 : 0.0; };
    const double other = 1 - is(0) - is(1) - is(2);
    const Sum low = Sum{is(0), {}} + is(1) * a + is(2) * product(a, a);
    return low + other * term(root(Op::pow, a, constant(other != 0 ? n : 3)));
  }

  Sum whole_power(const Sum& a, int n) {
    if (n == 1) return a;
    const Sum half = whole_power(a, n / 2), even = product(half, half);
    return n % 2 == 0 ? even : product(even, a);
  }

  Sum square_root(const Sum& a) {
    const int node = root(Op::sqrt, a);
    squares_.emplace(node, a);
    return term(node);
  }

  /// A positive power of what vanishes at rest. Where that is zero to rounding, the power and its
  /// derivatives are zero: in an energy with a finite stiffness, the infinite ones have factors that vanish faster.
  int root(Op op, const Sum& a, int exponent = 0) {
    const int x = change(a), size = constant(a.largest_factor()), function = calculus_.make(op, x, exponent);
    // In a pure dilatation, rounding may as well leave it positive, where a low power would magnify it.
    const int of_dilatation = calculus_.times(calculus_.number(rounding), calculus_.times(l_, l_));
    const int small = calculus_.make(Op::less_equal, x, calculus_.times(size, calculus_.plus(zero_, of_dilatation)));
    const int rounded = calculus_.make(Op::less_equal, calculus_.make(Op::negate, calculus_.times(size, noise_)), x);
    return calculus_.make(Op::select, small, calculus_.make(Op::select, rounded, calculus_.number(0), function),
                          function);
  }

  /// Two things that are equal at rest compare there as they do under a slight shear, whatever rounding says. So a
  /// guard such as max(0, J^(-2/3) I1 - 3) does not take the stiffness away.
  Condition compare(Op op, const Sum& a, const Sum& b) {
    const Sum gap = a - b;
    const double in_shear = gap.rest == 0 ? gap.factor(s_) - gap.factor(v_) : 0;
    const int nudge = calculus_.times(constant(in_shear), noise_), nudged = calculus_.plus(value(gap), nudge);
    return {calculus_.make(op, nudged, calculus_.number(0)), operation(op).evaluate(gap.rest + in_shear, 0, 0) != 0};
  }

  /// `a` where the condition holds, and else `b`.
  Sum choose(const Condition& condition, const Sum& a, const Sum& b) {
    if (!has_roots(a) && !has_roots(b)) return branch(condition, a, b);
    const Sum common = linear_part(condition.at_rest ? a : b), more_a = a - common, more_b = b - common;
    const int first = value(more_a), node = calculus_.make(Op::select, condition.node, first, value(more_b));
    const Sum square_a = product(more_a, more_a);
    squares_.emplace(node, branch(condition, square_a, product(more_b, more_b)));
    return common + term(node);
  }

  /// Likewise, but the result counts as no root.
  Sum branch(const Condition& condition, const Sum& a, const Sum& b) {
    // Other terms must stay within their branch, since they may not be finite outside it.
    const Sum common = linear_part(condition.at_rest ? a : b);
    const int first = value(a - common);
    return common + term(calculus_.make(Op::select, condition.node, first, value(b - common)));
  }

  [[nodiscard]] Sum linear_part(const Sum& a) const {
    return {a.rest, {{s_, a.factor(s_)}, {v_, a.factor(v_)}, {l_, a.factor(l_)}}};
  }

  [[nodiscard]] bool has_roots(const Sum& a) const {
    return std::ranges::any_of(a.terms, [&](const auto& term) { return squares_.contains(term.first); });
  }

  int constant(double number) {
    constants_.push_back(number);
    return calculus_.nodes.variable(own_variables + static_cast<int>(constants_.size()) - 1);
  }

  /// The nodes of a sum without and with its value at rest.
  int change(const Sum& a) {
    int sum = calculus_.number(0);
    for (const auto& [node, factor] : a.terms) sum = calculus_.plus(sum, calculus_.times(constant(factor), node));
    return sum;
  }
  int value(const Sum& a) {
    const int rest = constant(a.rest);
    return calculus_.plus(rest, change(a));
  }

  const Expansion& energy_;
  Calculus calculus_;
  std::vector<double> constants_;
  int s_ = calculus_.nodes.variable(0), v_ = calculus_.nodes.variable(1), l_ = calculus_.nodes.variable(2);
  int zero_ = constant(zero_for_stress), noise_ = 0;
  /// By the energy's nodes.
  std::vector<Sum> sums_;
  std::map<int, Condition> conditions_;
  /// The terms that are square roots of what vanishes at rest, and their squares.
  std::map<int, Sum> squares_;
};

}  // namespace

Expansion expand_about_rest(const Expansion& energy) { return Rewriter(energy).expansion(); }

}  // namespace sinter::formula
