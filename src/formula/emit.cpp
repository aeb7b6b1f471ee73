#include "formula/emit.hpp"

#include <cmath>

#include "formula/expansion.hpp"
#include "formula/listing.hpp"
#include "support/check.hpp"

namespace sinter::formula {
namespace {

constexpr int max_whole_exponent = 16;

/// A function of the library takes the compiler as long as this many other steps.
constexpr int weight_of_call = 6;
/// Longer formulas become tables. A kernel may have a copy of a coefficient for each point of a line, but has just one
/// of a potential.
constexpr int heaviest_coefficient = 300, heaviest_potential = 1200, heaviest_physics = 8000;

/// Lists a node's step when its value is first asked for.
class Emitter {
 public:
  /// Each use of a number gets a slot of its own, so that the text is the same whether or not two numbers are equal.
  /// Derivatives use their numbers too often for that, and so they `share_slots`.
  Emitter(const Tree& tree, std::span<const double> constants, std::vector<double>& numbers, int max_numbers,
          bool share_slots)
      : tree_(tree),
        constants_(constants),
        numbers_(numbers),
        max_numbers_(max_numbers),
        share_slots_(share_slots),
        known_(tree.nodes.size()) {
    // A comparison is left to its users, since `if` needs its mask and not its value.
    for (int i = 0; i < std::ssize(tree_.nodes); i++) {
      const Operation::Kind kind = operation(tree_.nodes[i].op).kind;
      if (kind != Operation::Kind::leaf && kind != Operation::Kind::comparison) value(i);
    }
  }

  /// Adds a statement of `start` and a node's value.
  void use(const std::string& start, int index) { listing_.results.push_back({start + " {}", {typed(index)}}); }
  void set_results(const std::vector<int>& roots) {
    for (std::size_t i = 0; i < roots.size(); i++) use(fmt::format("w[{}] =", i), roots[i]);
  }
  void name_variables(const std::vector<std::string>& names) { listing_.variables = names; }
  [[nodiscard]] std::string text(int heaviest) const {
    return weight_ > heaviest ? as_table(listing_) : as_statements(listing_);
  }

 private:
  [[nodiscard]] std::optional<double> number_of(const Node& node) const {
    if (node.op == Op::number) return node.number;
    if (node.op != Op::variable || node.variable < tree_.variables) return {};
    return constants_[node.variable - tree_.variables];
  }

  Operand value(int index) {
    using enum Operand::Kind;
    const Node& node = tree_.nodes[index];
    std::optional<Operand>& known = known_[index];
    if (const std::optional<double> number = number_of(node)) {
      check(std::isfinite(*number), "The formula '{}' is not finite.", tree_.text);
      if (share_slots_ && known) return *known;
      if (std::ssize(numbers_) >= max_numbers_) return {literal, 0, *number};
      numbers_.push_back(*number);
      return known.emplace(Operand{slot, static_cast<int>(numbers_.size()) - 1});
    }
    if (node.op == Op::variable) return {variable, node.variable};
    if (known) return *known;
    listing_.steps.push_back(expression(node));
    weight_++;
    return known.emplace(Operand{step, static_cast<int>(listing_.steps.size()) - 1});
  }

  Operand typed(int index) {
    Operand operand = value(index);
    operand.typed = true;
    return operand;
  }

  Step infix(const Node& node) {
    return {fmt::format("{{}} {} {{}}", operation(node.op).name), {value(node.arguments[0]), value(node.arguments[1])}};
  }

  Step expression(const Node& node) {
    const Operation& what = operation(node.op);
    const auto [a, b, c] = node.arguments;
    if (node.op == Op::negate) return {"-{}", {value(a)}};
    if (what.kind == Operation::Kind::arithmetic) return infix(node);
    if (what.kind == Operation::Kind::comparison) {
      const Step test = infix(node);
      return {"sinter::select(" + test.pattern + ", T(1.0), T(0.0))", test.operands};
    }
    if (node.op == Op::select) {
      const bool compares = operation(tree_.nodes[a].op).kind == Operation::Kind::comparison;
      Step test = compares ? infix(tree_.nodes[a]) : Step{"{} != 0.0", {value(a)}};
      test.operands.insert(test.operands.end(), {typed(b), typed(c)});
      return {"sinter::select(" + test.pattern + ", {}, {})", test.operands};
    }
    if (const Node& exponent = tree_.nodes[b]; node.op == Op::pow && exponent.op == Op::number &&
                                               exponent.number == std::round(exponent.number) &&
                                               std::abs(exponent.number) <= max_whole_exponent) {
      return {fmt::format("sinter::power<{}>({{}})", static_cast<int>(exponent.number)), {value(a)}};
    }
    weight_ += weight_of_call;
    if (what.arity == 1) return {fmt::format("sinter::{}({{}})", what.name), {value(a)}};
    return {fmt::format("sinter::{}({{}}, {{}})", what.name), {value(a), value(b)}};
  }

  const Tree& tree_;
  std::span<const double> constants_;
  std::vector<double>& numbers_;
  int max_numbers_;
  bool share_slots_;
  std::vector<std::optional<Operand>> known_;
  Listing listing_;
  int weight_ = 0;
};

}  // namespace

std::string emit(const Formula& formula, std::vector<double>& numbers, int max_numbers) {
  Emitter emitter(formula.tree(), {}, numbers, max_numbers, false);
  emitter.use("return", static_cast<int>(formula.tree().nodes.size()) - 1);
  return emitter.text(heaviest_coefficient);
}

std::string emit(const Expansion& expansion, std::vector<double>& numbers, int max_numbers) {
  Emitter emitter(expansion.tree, expansion.constants, numbers, max_numbers, true);
  emitter.set_results(expansion.roots);
  return emitter.text(heaviest_potential);
}

std::string emit_physics(const Expansion& expansion, const std::vector<std::string>& variables,
                         std::vector<double>& numbers) {
  // The struct of physics has at most 2 KiB.
  constexpr int max_numbers = 255;
  Emitter emitter(expansion.tree, expansion.constants, numbers, max_numbers, true);
  emitter.set_results(expansion.roots);
  emitter.name_variables(variables);
  return emitter.text(heaviest_physics);
}

}  // namespace sinter::formula
