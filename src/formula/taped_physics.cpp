#include "formula/taped_physics.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "formula/emit.hpp"
#include "formula/interpret.hpp"
#include "support/check.hpp"

namespace sinter::formula {
namespace {

using detail::PhysicsInstance;
using detail::PhysicsPart;
using detail::Role;

struct Taped {
  std::string name, source;
  Expansion expansion;
  /// The members of the struct.
  std::vector<double> numbers;
  std::array<PhysicsInstance, 3> instances;
};

bool has_gradient(Role role) { return role == Role::field || role == Role::rate; }

/// Returns the size of the flat array.
int list_parts(const Tape::Signature& signature, const std::vector<Tape::Signature::Part>& given,
               std::vector<PhysicsPart>& parts) {
  int size = 0;
  for (const Tape::Signature::Part& part : given) {
    const int count = static_cast<int>(part.nodes.size()), rows = has_gradient(part.role) ? 1 + signature.dim : 1;
    check(count > 0 && count % rows == 0, "the physics in {} has a part of {} numbers", signature.name, count);
    parts.push_back({part.role, count / rows, std::exchange(size, size + count)});
  }
  return size;
}

std::string type_of(const PhysicsPart& part, int dim) {
  if (!has_gradient(part.role))
    return fmt::format("{}<T, {}>", part.role == Role::history ? "History" : "Vec", part.components);
  return fmt::format("{}<T, {}, {}>", part.role == Role::rate ? "Rate" : "State", dim, part.components);
}

/// The entries of the flat arguments and the flat site, as the struct's call has them.
std::vector<std::string> variables_of(const PhysicsInstance& model, int dim) {
  std::vector<std::string> names;
  for (const PhysicsPart& part : model.arguments) {
    for (int i = 0; i < (has_gradient(part.role) ? 1 + dim : 1) * part.components; i++) {
      const int c = i % part.components, row = i / part.components;
      names.push_back(!has_gradient(part.role) ? fmt::format("u{}[{}]", part.first, c)
                      : row == 0               ? fmt::format("u{}.value[{}]", part.first, c)
                                               : fmt::format("u{}.gradient[{}][{}]", part.first, c, row - 1));
    }
  }
  for (int i = 0; i < detail::site_coefficients; i++)
    names.push_back(fmt::format("at.{}[{}]", i < detail::site_normal ? "x" : "normal", std::min(i % 3, dim - 1)));
  for (int i = 0; i < max_coefficients; i++) names.push_back(fmt::format("at.coefficient[{}]", i));
  return names;
}

std::string source_of(Taped& taped, int dim) {
  const PhysicsInstance& model = taped.instances[dim - 1];
  const std::string body = emit_physics(taped.expansion, variables_of(model, dim), taped.numbers);
  // A struct cannot have an empty array.
  taped.numbers.push_back(0);
  std::string parameters;
  std::vector<std::string> results;
  results.reserve(model.results.size());
  for (const PhysicsPart& part : model.arguments)
    parameters += fmt::format("const {}& u{}, ", type_of(part, dim), part.first);
  for (const PhysicsPart& part : model.results) {
    results.push_back(part.role == Role::numbers
                          ? fmt::format("generate<{}>([&](int i) {{ return w[{} + i]; }})", part.components, part.first)
                          : fmt::format("detail::Flat<{}>::load(w + {})", type_of(part, dim), part.first));
  }
  return fmt::format(
      "namespace sinter {{\nstruct Taped {{\ndouble n[{}];\n"
      "template <class T> SINTER_POINT auto operator()({}const Site<T, {}>& at) const {{\n"
      "T w[{}];\n{}return fluxes({});\n}}\n}};\n}}\n",
      taped.numbers.size(), parameters, dim, model.results_size, body, fmt::join(results, ", "));
}

/// Whether a matrix of [column][row] is symmetric but for rounding. It is not if an entry is not finite.
bool is_symmetric(const std::vector<std::vector<double>>& a) {
  for (std::size_t i = 0; i < a.size(); i++) {
    for (std::size_t j = 0; j < i; j++) {
      const double size = std::abs(a[i][j]) + std::abs(a[j][i]) + std::sqrt(std::abs(a[i][i] * a[j][j]));
      if (!(std::abs(a[i][j] - a[j][i]) <= 1e-11 * size)) return false;
    }
  }
  return true;
}

/// Tries states that are small and positive, as all laws allow. Choices are made by turns, whatever they compare, so
/// that a branch far from those states is seen too.
bool has_symmetric_tangent(const Expansion& given, const PhysicsInstance& model, int dim) {
  int size = 0, rates = 0;
  for (const PhysicsPart& part : model.arguments) {
    if (has_gradient(part.role)) (part.role == Role::field ? size : rates) += (1 + dim) * part.components;
  }
  if (model.results_size < size || model.results[0].role != Role::field) return false;
  const auto compares = [](const Node& node) { return operation(node.op).kind == Operation::Kind::comparison; };
  const int trials = std::ranges::any_of(given.tree.nodes, compares) ? 24 : 2;
  double turn = 0;
  const auto next = [&] { return turn = std::fmod(std::pow(turn + 2.718281828, 3), 1.0); };
  std::vector<Dual<double>> variables(given.tree.variables), results(model.results_size);
  for (int trial = 0; trial < trials; trial++) {
    Expansion chosen = given;
    for (Node& node : chosen.tree.nodes) {
      if (compares(node)) node = {.number = trial == 0 || (trial > 1 && next() < 0.5) ? 1.0 : 0.0};
    }
    for (Dual<double>& variable : variables) variable = 0.02 + 0.2 * next();
    for (const auto& [first, count] : {std::pair(0, size), std::pair(size, rates)}) {
      std::vector columns(size, std::vector<double>(size));
      for (int column = 0; column < count; column++) {
        Dual<double>& variable = variables[first + column];
        variable = {variable.value, 1};
        interpret(chosen, variables, results.data());
        variable = variable.value;
        for (int row = 0; row < size; row++) columns[column][row] = results[row].slope;
      }
      if (!is_symmetric(columns)) return false;
    }
  }
  return true;
}

}  // namespace

Physics taped_physics(const Tape::Signature& signature, Expansion results, Coefficients coefficients) {
  const auto taped = std::make_shared<Taped>(Taped{.name = signature.name, .expansion = std::move(results)});
  PhysicsInstance& model = taped->instances[signature.dim - 1];
  model.arguments_size = list_parts(signature, signature.arguments, model.arguments);
  model.results_size = list_parts(signature, signature.results, model.results);
  const auto run = [expansion = &taped->expansion, size = model.arguments_size]<class T>(
                       const void* /*physics*/, const detail::HostPotential& /*potential*/, const T* state,
                       const T* site, T* result) {
    std::vector<T> variables(state, state + size);
    variables.insert(variables.end(), site, site + detail::site_size);
    interpret(*expansion, variables, result);
  };
  model.evaluate = run;
  model.trace = run;
  taped->source = source_of(*taped, signature.dim);
  return Physics(detail::PhysicsData{.header = taped->name.c_str(),
                                     .source = taped->source.c_str(),
                                     .symmetric = signature.symmetric
                                                      ? *signature.symmetric
                                                      : has_symmetric_tangent(taped->expansion, model, signature.dim),
                                     .whole_gradient = signature.whole_gradient,
                                     .object = {taped, taped->numbers.data()},
                                     .bytes = taped->numbers.size() * sizeof(double),
                                     .coefficients = std::move(coefficients),
                                     .instances = taped->instances.data(),
                                     .owner = taped});
}

}  // namespace sinter::formula
