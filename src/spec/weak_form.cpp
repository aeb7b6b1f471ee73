#include "spec/weak_form.hpp"

#include "support/check.hpp"

namespace sinter::spec {
namespace {

using detail::Trace;
using Number = Dual<Trace>;

// The inputs of physics, as bits of a trace.
constexpr std::uint32_t trial_value = 1, trial_gradient = 2, state_value = 4, state_gradient = 8, position = 16,
                        normal = 32;
constexpr int first_coefficient = 6;

struct Usage {
  std::uint32_t reads = 0;
  bool writes_value = false, writes_gradient = false;
  std::uint64_t varying_linearization = 0;
};

const detail::PhysicsInstance& instance(const Physics& physics, int dim) {
  check(dim >= 1 && dim <= 3 && physics.data().instances[dim - 1].components > 0,
        "The physics in {} does not apply in {} dimensions", physics.data().header, dim);
  return physics.data().instances[dim - 1];
}

/// Adds what the physics' own linearisation reads, which may be more than the derivative depends on.
void trace_own_tangent(const detail::PhysicsData& physics, const detail::PhysicsInstance& model,
                       const std::vector<Number>& duals, const std::vector<Number>& site, Usage& usage) {
  std::vector<Number> state, direction, result(duals.size(), Number(0.0));
  for (const Number& entry : duals) {
    state.push_back(Number::constant(entry.value));
    direction.push_back(Number::constant(entry.slope));
  }
  const std::vector<Number> stored = model.trace_tangent(physics.object.get(), physics.potential, state.data(),
                                                         direction.data(), site.data(), result.data());
  check(stored.size() <= 64, "The linearisation in {} has {} entries; 64 are the most", physics.header, stored.size());
  for (std::size_t i = 0; i < stored.size(); i++) {
    if ((stored[i].value.inputs | stored[i].value.fragile) != 0) usage.varying_linearization |= std::uint64_t{1} << i;
  }
  for (int i = 0; i < std::ssize(result); i++) {
    if (i < model.results ? usage.writes_value : usage.writes_gradient)
      usage.reads |= result[i].value.inputs | result[i].value.fragile;
  }
}

Usage trace(const Physics& physics, int dim, bool tangent) {
  const detail::PhysicsInstance& model = instance(physics, dim);
  const std::vector<Formula>& formulas = physics.data().coefficients;
  check(formulas.size() <= max_coefficients, "Physics takes at most {} coefficients, not {}", max_coefficients,
        formulas.size());

  std::vector<Number> state, site, result(static_cast<std::size_t>(1 + dim) * model.results, Number(0.0));
  for (int i = 0; i < (1 + dim) * model.components; i++) {
    const bool value = i < model.components;
    const Trace trial = Trace::of(value ? trial_value : trial_gradient);
    state.push_back(tangent ? Number(Trace::of(value ? state_value : state_gradient), trial) : Number::constant(trial));
  }
  site.resize(detail::site_normal, Number::constant(Trace::of(position)));
  site.resize(detail::site_coefficients, Number::constant(Trace::of(normal)));
  for (int i = 0; i < max_coefficients; i++) {
    const bool zero = i < std::ssize(formulas) && formulas[i].constant() == 0.0;
    site.push_back(Number::constant(zero ? Trace() : Trace::of(1U << (first_coefficient + i))));
  }
  model.trace(physics.data().object.get(), physics.data().potential, state.data(), site.data(), result.data());

  Usage usage;
  for (int i = 0; i < std::ssize(result); i++) {
    const bool zero = tangent ? result[i].slope.zero : result[i].value.zero;
    (i < model.results ? usage.writes_value : usage.writes_gradient) |= !zero;
  }
  for (int i = 0; i < std::ssize(result); i++) {
    const Trace& entry = tangent ? result[i].slope : result[i].value;
    if (i < model.results ? usage.writes_value : usage.writes_gradient) usage.reads |= entry.inputs | entry.fragile;
  }
  if (tangent && model.trace_tangent != nullptr) trace_own_tangent(physics.data(), model, state, site, usage);
  check(usage.reads >> (first_coefficient + formulas.size()) == 0,
        "The physics in {} reads more coefficients than the {} it was given", physics.data().header, formulas.size());
  return usage;
}

WeakForm::Rows add(std::vector<Field>& fields, const std::string& name, const Element& element, int array, bool value,
                   bool gradient) {
  const auto append = [&](Eval eval, const std::string& label) {
    check(element.restriction != nullptr, "The integral needs its {}", label);
    fields.push_back({label, element.basis ? eval : Eval::none, element.restriction, element.basis, array});
    return static_cast<int>(fields.size()) - 1;
  };
  WeakForm::Rows rows;
  if (value) rows.value = append(Eval::value, name);
  if (gradient) rows.gradient = append(Eval::gradient, name + " gradient");
  return rows;
}

}  // namespace

std::uint32_t WeakForm::varying_coefficients() const {
  std::uint32_t varying = 0;
  for (int i = 0; i < std::ssize(physics.data().coefficients); i++) {
    const Formula& formula = physics.data().coefficients[i];
    if (formula.uses(0) || formula.uses(1) || formula.uses(2)) varying |= 1U << i;
  }
  return varying & reads_coefficients;
}

Operator weak_form(const Integral& integral) {
  WeakForm form{.physics = integral.physics,
                .tangent = integral.tangent,
                .time = integral.time,
                .space_dim = integral.coordinates.restriction->components,
                .cell_dim = integral.coordinates.basis->dim};
  const detail::PhysicsInstance& model = instance(form.physics, form.space_dim);
  const Usage usage = trace(form.physics, form.space_dim, form.tangent);
  const auto reads = [&](std::uint32_t input) { return (usage.reads & input) != 0; };
  form.reads_normal = reads(normal) && form.cell_dim + 1 == form.space_dim;
  form.reads_coefficients = usage.reads >> first_coefficient;
  form.reads_x = reads(position);
  form.own_tangent = form.tangent && model.trace_tangent != nullptr;
  form.varying_linearization = usage.varying_linearization;

  // The end of a line has no directions of its own.
  const bool slopes = form.cell_dim > 0;
  std::vector<Field> in, out;
  form.trial = add(in, "trial", integral.trial, active, reads(trial_value), slopes && reads(trial_gradient));
  form.state =
      add(in, "state", integral.state, Integral::state_array, reads(state_value), slopes && reads(state_gradient));
  for (const Field& field : in) {
    check(field.components() == model.components, "The physics in {} has {} components, but its field has {}",
          form.physics.data().header, model.components, field.components());
  }
  form.coordinates = add(in, "coordinates", integral.coordinates, Integral::coordinates_array,
                         form.reads_x || form.varying_coefficients() != 0, true);
  if (integral.test.basis) {
    form.weight = static_cast<int>(in.size());
    in.push_back({"weight", Eval::weight, nullptr, integral.coordinates.basis});
  }
  check(integral.test.basis || !usage.writes_gradient, "A flux cannot be stored at points; return an integrand");
  form.test = add(out, "test", integral.test, active, usage.writes_value, slopes && usage.writes_gradient);
  check(out.empty() || out[0].components() == model.results, "The physics in {} has {} results, but its output has {}",
        form.physics.data().header, model.results, integral.test.restriction->components);
  return {integral.name, in, out, form, integral.points};
}

bool reads_state(const Physics& physics, int space_dim) {
  return (trace(physics, space_dim, true).reads & (state_value | state_gradient)) != 0;
}

}  // namespace sinter::spec
