#include "codegen/methods.hpp"

#include <algorithm>
#include <cmath>

#include "basis/matrix.hpp"

namespace sinter::codegen {
namespace {

using spec::Eval;
using Schedule = KernelPlan::Schedule;

bool at_nodes(const Basis& basis) {
  return basis.nodes == basis.points && nearly_equal(basis.value, identity_matrix(basis.nodes));
}

/// The D with D B = G, from the polynomials through the points. Empty if those do not give it.
std::vector<double> derivative_at_points(const Basis& basis) {
  if (at_nodes(basis)) return basis.gradient;
  if (basis.points < basis.nodes) return {};
  Basis through{.dim = 1, .tensor = true, .nodes = basis.points, .points = basis.points, .rule = basis.rule};
  through.value = identity_matrix(basis.points);
  if (!fit_expansion(through)) return {};
  std::vector<double> derivative = tabulate(through, basis.rule.points).gradient;
  const bool exact = nearly_equal(basis.gradient, multiply(derivative, basis.points, basis.value), 5e-14);
  return exact ? derivative : std::vector<double>();
}

void choose_tensor_method(FieldPlan& field, bool output, const KernelPlan& kernel, const Choices& choices) {
  const Basis& basis = *field.basis;
  const bool gradient = field.at(Eval::gradient) >= 0;
  field.interpolates = !at_nodes(basis);
  if (field.cell_map != spec::CellMap::general && is_multilinear(basis)) {
    field.method = Method::parallelepiped;
    return;
  }
  if (!gradient && !field.interpolates) {
    field.method = Method::pointwise;
    return;
  }
  if (is_multilinear(basis) && (!output || kernel.schedule != Schedule::team)) {
    // In a team an active input may as well share its memory with the output.
    const bool shares = kernel.schedule == Schedule::team && field.route.array == in_array && !kernel.at_points();
    field.method = Method::multilinear;
    if (!shares) return;
  }
  field.method = Method::direct;
  const int registers = field.components * static_cast<int>(field.rows.size()) * basis.points;
  // A CPU has so few registers that it gains from shorter lines on.
  const bool is_long = basis.points > 7 || (kernel.schedule == Schedule::lanes && basis.nodes > 5);
  const bool relays = kernel.relays && basis.dim == 3 && basis.nodes <= basis.points && !field.route.is_curl_oriented();
  const bool wanted = relays || !field.interpolates || ((registers > 45 || is_long) && 2 * basis.nodes > basis.points);
  if (gradient && basis.dim > 1 && choices.collocate.value_or(wanted)) {
    field.derivative = derivative_at_points(basis);
    if (!field.derivative.empty()) field.method = Method::collocated;
  }
  if (relays && (gradient ? field.method == Method::collocated : field.components > 1)) field.held = 0;
}

double line_flops(int rows, int columns) { return 1.0 * rows * columns + rows + columns; }

double factored_flops(const FieldPlan& field) {
  const Factors& factors = field.factors.value();
  double sum = 0;
  for (const Factors::Part& part : factors.parts) {
    double entries = 1;
    for (const Basis& along : part.along) entries *= along.nodes;
    for (const Basis& along : part.along) {
      const double lines = entries / along.nodes;
      sum += field.arrays(part) * lines * line_flops(along.points, along.nodes);
      entries = lines * along.points;
    }
  }
  return sum;
}

/// For one component of one cell, or of one point.
double method_flops(const FieldPlan& field) {
  if (field.method == Method::pointwise || field.method == Method::weight) return 0;
  const Basis& basis = *field.basis;
  const auto rows = static_cast<double>(field.rows.size());
  if (field.method == Method::dense || field.method == Method::tiled) return 2 * rows * basis.nodes * basis.points;
  if (field.method == Method::parallelepiped) return basis.dim;
  if (field.method == Method::affine) return 2.0 * basis.dim * basis.points;
  if (field.method == Method::linear_prism) return 4.0 * basis.points + 6.0 * basis.line->points;
  if (field.method == Method::layered) {
    return 2 * rows * basis.triangle->nodes * basis.points + 2 * std::min(rows, 2.0) * basis.nodes * basis.line->points;
  }
  if (field.method == Method::factored) return factored_flops(field);
  if (field.method == Method::multilinear) return 2 * rows * basis.cell_points();
  if (field.method == Method::modal_at_points || field.method == Method::tensor_at_points ||
      field.method == Method::private_sums)
    return basis.tensor ? 2 * std::min(rows, 2.0) * basis.cell_nodes() : 2 * rows * basis.nodes * (basis.nodes + 1);
  const bool collocated = field.method == Method::collocated;
  double sum =
      collocated ? basis.dim * std::pow(basis.points, basis.dim - 1) * line_flops(basis.points, basis.points) : 0;
  for (int d = 0; d < basis.dim && field.interpolates; d++) {
    const double passes = collocated ? 1 : std::min(rows, d + 2.0);
    sum += passes * std::pow(basis.points, d) * std::pow(basis.nodes, basis.dim - 1 - d) *
           line_flops(basis.points, basis.nodes);
  }
  return sum;
}

}  // namespace

bool is_multilinear(const Basis& basis) {
  if (!basis.tensor || basis.nodes != 2) return false;
  std::vector<double> value, gradient;
  for (std::size_t i = 0; i < basis.value.size(); i += 2) {
    value.insert(value.end(), {1 - basis.value[i + 1], basis.value[i + 1]});
    gradient.insert(gradient.end(), {-0.5, 0.5});
  }
  return nearly_equal(value, basis.value) && nearly_equal(gradient, basis.gradient);
}

bool is_affine(const Basis& basis) {
  const std::size_t entries = static_cast<std::size_t>(basis.nodes) * basis.points;
  if (basis.tensor || basis.dim == 0 || basis.nodes != basis.dim + 1 || basis.value.size() != entries) return false;
  std::vector<double> gradient;
  for (std::size_t i = 0; i < basis.dim * entries; i++) {
    const std::size_t node = i % basis.nodes;
    gradient.push_back(node == 0 ? -1 : static_cast<int>(node == 1 + i / entries));
  }
  const std::vector<double> sums = multiply(basis.value, basis.points, std::vector<double>(basis.nodes, 1));
  return nearly_equal(gradient, basis.gradient) && nearly_equal(sums, std::vector<double>(basis.points, 1));
}

bool is_linear_prism(const Basis& basis) { return basis.triangle && basis.degree == 1; }

void make_dense(FieldPlan& field, int points) {
  if (!field.basis) {
    field.basis = std::make_shared<Basis>(Basis{.nodes = points, .points = points, .value = identity_matrix(points)});
    for (Row& row : field.rows) row.eval = Eval::value;
  } else if (field.basis->tensor) {
    field.basis = std::make_shared<Basis>(expand(*field.basis));
  }
}

void choose_method(FieldPlan& field, bool output, const KernelPlan& kernel, const Choices& choices) {
  if (!field.basis) return;
  if (kernel.at_points()) {
    if (field.method != Method::weight)
      field.method = field.basis->tensor ? Method::tensor_at_points : Method::modal_at_points;
    if (output && kernel.private_sums) field.method = Method::private_sums;
    return;
  }
  if (kernel.in_layers) {
    const bool linear = is_linear_prism(*field.basis) && (!output || kernel.schedule != Schedule::team);
    if (field.method != Method::weight) field.method = linear ? Method::linear_prism : Method::layered;
    return;
  }
  const int points = kernel.lines * kernel.length;
  if (field.basis->points != kernel.length) make_dense(field, points);
  if (field.method == Method::weight) return;
  if (field.factors && field.factors->points != kernel.length) field.factors.reset();
  if (field.basis->tensor) {
    choose_tensor_method(field, output, kernel, choices);
  } else if (field.factors) {
    field.method = Method::factored;
  } else {
    const bool scalar = field.at(Eval::divergence) < 0 && field.at(Eval::curl) < 0;
    field.method = !output && scalar && is_affine(*field.basis) ? Method::affine : Method::dense;
    if (field.method == Method::dense && kernel.in_tiles) field.method = Method::tiled;
  }
}

std::vector<FieldPlan*> all_fields(KernelPlan& kernel) {
  std::vector<FieldPlan*> fields;
  if (kernel.assembly) fields = {&kernel.assembly->test, &kernel.assembly->trial};
  for (FieldPlan& field : kernel.outputs) fields.push_back(&field);
  for (FieldPlan& field : kernel.inputs) fields.push_back(&field);
  return fields;
}

bool has_heavy_points(const KernelPlan& kernel) {
  constexpr int few_numbers = 24;
  return kernel.assembly || kernel.function.form != FunctionPlan::Form::plain ||
         kernel.function.inputs + kernel.function.outputs > few_numbers;
}

Classes classes(const Assembly& assembly) {
  const int last = assembly.test.basis->dim - 1;
  const bool diagonal = assembly.sink == Assembly::Sink::diagonal && assembly.test.basis == assembly.trial.basis;
  Classes result;
  for (const Row& test : assembly.test.rows) {
    for (const Row& trial : assembly.trial.rows) {
      const auto kind = [&](int d) {
        const int bits = (test.direction() == d ? 1 : 0) + (trial.direction() == d ? 2 : 0);
        // On the diagonal it does not matter which of the two is differentiated.
        return diagonal && bits == 2 ? 1 : bits;
      };
      const int x = last > 0 ? kind(0) : 0, y = last > 1 ? kind(1) : 0;
      int group = 0;
      while (group < std::ssize(result.kind_x) && (result.kind_x[group] != x || result.kind_y[group] != y)) group++;
      if (group == std::ssize(result.kind_x)) {
        result.kind_x.push_back(x);
        result.kind_y.push_back(y);
      }
      result.of_pair.push_back(group);
      result.kind_last.push_back(kind(last));
    }
  }
  return result;
}

double flops(const spec::Operator& op, const KernelPlan& kernel) {
  double each = 0, scatter = 0;
  for (const FieldPlan& field : kernel.inputs) each += field.components * method_flops(field);
  for (const FieldPlan& field : kernel.outputs) {
    each += field.components * method_flops(field);
    scatter += field.components * field.route.layout->nodes;
  }
  if (kernel.assembly) {
    const FieldPlan &test = kernel.assembly->test, &trial = kernel.assembly->trial;
    const bool diagonal = kernel.assembly->sink == Assembly::Sink::diagonal;
    const double entries = test.components * test.basis->cell_nodes() * (diagonal ? 1.0 : trial.basis->cell_nodes()) *
                           (diagonal && !kernel.assembly->blocks ? 1 : trial.components);
    int points = kernel.lines * kernel.length;
    if (kernel.body == KernelPlan::Body::assemble_tensor) points = kernel.length;
    if (kernel.body == KernelPlan::Body::assemble_prism) points = kernel.lines;
    each += 2 * entries * points * static_cast<double>(test.rows.size());
  }
  const auto cells = static_cast<double>(op.cells());
  return each * (op.points ? op.points->restriction->starts.back() : cells) + scatter * cells;
}

}  // namespace sinter::codegen
