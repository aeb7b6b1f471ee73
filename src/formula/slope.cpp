#include "formula/slope.hpp"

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

}  // namespace sinter::formula
