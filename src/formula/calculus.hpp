#pragma once

#include <optional>

#include "formula/tree.hpp"

namespace sinter::formula {

/// A potential has three variables. Those after them are constants to the calculus.
inline constexpr int own_variables = 3;

/// Builds and differentiates nodes. It drops zeros and ones, so that a derivative which vanishes is the number 0.
class Calculus {
 public:
  /// The rate of change of each variable.
  using Direction = std::array<double, own_variables>;

  Builder nodes;

  [[nodiscard]] bool is(int node, double value) const {
    return nodes[node].op == Op::number && nodes[node].number == value;
  }

  int make(Op op, int a, int b = 0, int c = 0);
  int number(double value) { return nodes.number(value); }
  int plus(int a, int b) { return make(Op::add, a, b); }
  int minus(int a, int b) { return make(Op::subtract, a, b); }
  int times(int a, int b) { return make(Op::multiply, a, b); }
  int over(int a, int b) { return make(Op::divide, a, b); }

  /// The derivative of each root.
  std::vector<int> differentiate(std::span<const int> roots, const Direction& direction);
  /// A node and its first and second derivatives in three directions, in the order of the members of Derivatives.
  std::vector<int> derivatives(int value, const std::array<Direction, own_variables>& directions);
  /// The derivatives of one node by some leaves, in one pass backwards.
  std::vector<int> gradient(int root, std::span<const int> leaves);
  /// Replaces each root by a copy that has one leaf in the place of another.
  void substitute(std::span<int> roots, int old_leaf, int new_leaf);

 private:
  /// Whether a node depends on one of the three variables.
  bool varies(int index);
  int slope(int y, const Direction& direction, const std::vector<int>& slopes);
  /// What an argument of a node gets of the derivative `outer` by that node.
  int pull_back(int y, int argument, int outer);
  int squares(int a, int b);
  /// The parts of the slope of y = op(a, b) that come from the slopes of a and of b.
  int by_first(Op op, int a, int b, int da);
  int by_second(Op op, int a, int b, int y, int db);
  /// The derivative of y = op(x).
  int by_argument(Op op, int x, int y);

  std::vector<bool> varying_;
};

/// The value of each node that depends only on the variables that have one.
std::vector<std::optional<double>> evaluate(const Builder& nodes, std::span<const std::optional<double>> variables);

}  // namespace sinter::formula
