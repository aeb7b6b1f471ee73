#include "formula/interpret.hpp"

namespace sinter::formula {
namespace {

template <class T>
T apply(Op op, const T& a, const T& b, const T& c) {
#define SINTER_UNARY(name) \
  case Op::name:           \
    return sinter::name(a);
#define SINTER_BINARY(name) \
  case Op::name:            \
    return sinter::name(a, b);
  const T yes(1.0), no(0.0);
  // clang-format off
  switch (op) {
    case Op::negate: return -a;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::less: return sinter::select(a < b, yes, no);
    case Op::less_equal: return sinter::select(a <= b, yes, no);
    case Op::equal: return sinter::select(a == b, yes, no);
    case Op::not_equal: return sinter::select(a != b, yes, no);
    case Op::select: return sinter::select(a != no, b, c);
    SINTER_BINARY(pow) SINTER_BINARY(atan2) SINTER_BINARY(min) SINTER_BINARY(max)
    SINTER_UNARY(abs) SINTER_UNARY(floor) SINTER_UNARY(ceil) SINTER_UNARY(sqrt) SINTER_UNARY(cbrt) SINTER_UNARY(exp)
    SINTER_UNARY(expm1) SINTER_UNARY(log) SINTER_UNARY(log1p) SINTER_UNARY(log10) SINTER_UNARY(sin) SINTER_UNARY(cos)
    SINTER_UNARY(tan) SINTER_UNARY(asin) SINTER_UNARY(acos) SINTER_UNARY(atan) SINTER_UNARY(sinh) SINTER_UNARY(cosh)
    SINTER_UNARY(tanh) SINTER_UNARY(erf)
    default: return no;
  }
    // clang-format on
#undef SINTER_UNARY
#undef SINTER_BINARY
}

template <class T>
void run(const Expansion& expansion, std::span<const T> variables, T* results) {
  const int own = expansion.tree.variables;
  // A parameter that happens to be zero must not change the kernel.
  const auto constant = [](double value) { return T(is_same<T, Dual<double>> ? value : 1.0); };
  std::vector<T> values(expansion.tree.nodes.size(), T(0.0));
  for (std::size_t i = 0; i < values.size(); i++) {
    const Node& node = expansion.tree.nodes[i];
    const auto [a, b, c] = node.arguments;
    if (node.op == Op::number) {
      values[i] = T(node.number);
    } else if (node.op == Op::variable) {
      values[i] = node.variable < own ? variables[node.variable] : constant(expansion.constants[node.variable - own]);
    } else {
      values[i] = formula::apply(node.op, values[a], values[b], values[c]);
    }
  }
  for (const int root : expansion.roots) *results++ = values[root];
}

}  // namespace

void interpret(const Expansion& expansion, std::span<const Dual<double>> variables, Dual<double>* results) {
  run(expansion, variables, results);
}

void interpret(const Expansion& expansion, std::span<const Dual<detail::Trace>> variables,
               Dual<detail::Trace>* results) {
  run(expansion, variables, results);
}

}  // namespace sinter::formula
