#include "spec/weak_form.hpp"

#include <algorithm>

#include "spec/tracing.hpp"
#include "support/check.hpp"

namespace sinter::spec {
namespace {

using detail::PhysicsPart;
using detail::Role;
using Rows = FormUsage::Rows;
using Set = FormUsage::Set;

/// The coefficients among `set` for which `has(coefficient)` holds.
Set those_with(const Physics& physics, Set set, const auto& has) {
  Set found = 0;
  for (int i = 0; i < std::ssize(physics.data().coefficients); i++) {
    if ((set >> i & 1U) != 0 && has(physics.data().coefficients[i])) found |= 1U << i;
  }
  return found;
}

bool uses_time(const Coefficient::Scalar& coefficient) { return coefficient.formula.uses(Coefficient::Scalar::time); }

class Builder {
 public:
  explicit Builder(const Integral& integral)
      : integral_(integral),
        sources_(integral.physics.data().coefficients.sources()),
        form_{{.tangent = integral.tangent,
               .by_source = integral.by_source,
               .space_dim = integral.coordinates.restriction->components,
               .cell_dim = integral.coordinates.basis->dim,
               .face_normal = integral.face_normal,
               .cell_map = integral.cell_map},
              integral.physics,
              integral.time,
              integral.shift},
        model_(instance_of(integral.physics, form_.space_dim)),
        answer_(trace(form_.physics, form_.space_dim, question())) {}

  Operator build() && {
    form_.reads_x = answer_.has(Input::position);
    form_.reads_normal = answer_.has(Input::normal) && (form_.cell_dim + 1 == form_.space_dim || form_.on_face());
    form_.reads_coefficients = answer_.coefficients();
    form_.moving = answer_.moving;
    form_.own_tangent = answer_.own_tangent;
    form_.varying_linearization = answer_.varying_linearization;
    form_.of_time = those_with(form_.physics, form_.reads_coefficients, uses_time);
    form_.of_position = those_with(form_.physics, form_.reads_coefficients, [](const Coefficient::Scalar& each) {
      return each.formula.uses(0) || each.formula.uses(1) || each.formula.uses(2);
    });
    form_.storable = form_.of_position;
    if (!answer_.has(Input::shift)) form_.shift = 0;

    add_directions();
    for (int a = 0; a < std::ssize(model_.arguments); a++) {
      form_.state.push_back(add(in_, "state", element(integral_.state, a), model_.arguments[a].components,
                                answer_.has(Input::argument(a, false)), answer_.has(Input::argument(a, true))));
    }
    for (int s = 0; s < std::ssize(sources_); s++) add_data(s);
    form_.storable &= ~form_.moving;
    add_geometry();
    add_results();
    form_.readers.resize(in_.size());
    return {integral_.name, std::move(in_), std::move(out_), std::move(form_), integral_.points};
  }

 private:
  static Element element(const std::vector<Element>& list, int index) {
    return index < std::ssize(list) ? list[index] : Element();
  }

  [[nodiscard]] Question question() const {
    Question made{integral_.tangent, integral_.by_source < 0 ? nullptr : sources_.at(integral_.by_source).get()};
    for (int f = 0; f < model_.count(Role::field); f++)
      made.directions.push_back(element(integral_.trial, f).restriction != nullptr);
    for (int r = 0; r < std::ssize(model_.results); r++)
      made.results.push_back(element(integral_.test, r).restriction != nullptr);
    return made;
  }

  Rows add(std::vector<Field>& fields, const std::string& name, const Element& element, int components, bool value,
           bool gradient) const {
    const auto append = [&](Eval eval, const std::string& label) {
      check(element.restriction != nullptr, "The integral needs its {}", label);
      check(element.restriction->components == components, "The physics in {} has {} components, but its {} has {}",
            form_.physics.data().header, components, &fields == &in_ ? "field" : "output",
            element.restriction->components);
      fields.push_back({label, element.basis ? eval : Eval::none, element.restriction, element.basis, element.array});
      return static_cast<int>(fields.size()) - 1;
    };
    Rows rows;
    if (value) rows.value = append(Eval::value, name);
    // The end of a line has no directions of its own, but its map has a gradient all the same.
    if (gradient && (form_.cell_dim > 0 || element.basis == integral_.coordinates.basis))
      rows.gradient = append(Eval::gradient, name + " gradient");
    return rows;
  }

  /// The coefficients that read a source's value, or its gradient.
  [[nodiscard]] Set readers_of(int source, bool gradient) const {
    return those_with(form_.physics, form_.reads_coefficients, [&](const Coefficient::Scalar& each) {
      return std::ranges::any_of(each.used, [&](int i) {
        return each.entries[i].source == sources_[source] && (each.entries[i].row > 0) == gradient;
      });
    });
  }

  void add_directions() {
    if (const int source = integral_.by_source; source >= 0) {
      const bool matters = answer_.has(Input::source_direction);
      form_.trial.push_back(add(in_, "trial", element(integral_.trial, 0), sources_[source]->components,
                                matters && readers_of(source, false) != 0, matters && readers_of(source, true) != 0));
      return;
    }
    for (int f = 0; f < model_.count(Role::field) && integral_.tangent; f++) {
      form_.trial.push_back(add(in_, "trial", element(integral_.trial, f), model_.arguments[f].components,
                                answer_.has(Input::direction(f, false)), answer_.has(Input::direction(f, true))));
    }
  }

  void add_data(int source) {
    const Element given = element(integral_.data, source);
    const Set of_value = readers_of(source, false), of_gradient = readers_of(source, true);
    const Rows rows = add(in_, "data", given, sources_[source]->components, of_value != 0, of_gradient != 0);
    form_.data.push_back(rows);
    form_.readers.resize(in_.size());
    if (rows.value >= 0) form_.readers[rows.value] = of_value;
    if (rows.gradient >= 0) form_.readers[rows.gradient] = of_gradient;
    if (given.basis && given.basis->nodes > 1) form_.storable |= of_value | of_gradient;
  }

  void add_carried(const Integral::Carried& carried, bool weighted) {
    const int dim = form_.space_dim, components = model_.arguments[0].components;
    const auto field = [&](const char* name, const Element& element, int numbers, bool needed) {
      return add(in_, name, element, numbers, needed && element.restriction, false).value;
    };
    form_.cell_map = CellMap::general;
    form_.coordinates = {field("position", carried.position, dim, form_.reads_x || form_.of_position != 0),
                         field("Jacobian", carried.jacobian, dim * dim, true)};
    form_.weight = field("weight", carried.weight, 1, weighted);
    form_.carried = {field("carried value", carried.value, components, form_.state[0].value >= 0),
                     field("carried gradient", carried.gradient, components * dim, form_.state[0].gradient >= 0)};
  }

  void add_geometry() {
    const bool weighted =
        std::ranges::any_of(integral_.test, [](const Element& test) { return test.basis != nullptr; });
    if (integral_.carried) return add_carried(*integral_.carried, weighted);
    form_.coordinates = add(in_, "coordinates", integral_.coordinates.in(Integral::coordinates_array), form_.space_dim,
                            form_.reads_x || form_.of_position != 0, true);
    if (!weighted) return;
    form_.weight = static_cast<int>(in_.size());
    in_.push_back({"weight", Eval::weight, nullptr, integral_.coordinates.basis});
  }

  void add_results() {
    for (int r = 0; r < std::ssize(model_.results); r++) {
      const Element test = element(integral_.test, r);
      const auto [value, gradient] = answer_.writes[r];
      check(test.basis || !gradient, "A flux cannot be stored at points; return an integrand");
      form_.test.push_back(add(out_, "test", test, model_.results[r].components, value, gradient));
    }
  }

  const Integral& integral_;
  std::vector<std::shared_ptr<detail::DataSource>> sources_;
  WeakForm form_;
  const detail::PhysicsInstance& model_;
  Answer answer_;
  std::vector<Field> in_, out_;
};

}  // namespace

bool FormUsage::needs_gradients() const {
  return std::ranges::any_of(std::array{&trial, &state, &data, &test}, [](const std::vector<Rows>* list) {
    return std::ranges::any_of(*list, [](const Rows& rows) { return rows.gradient >= 0; });
  });
}

const detail::PhysicsInstance& instance_of(const Physics& physics, int space_dim) {
  const detail::PhysicsData& data = physics.data();
  check(space_dim >= 1 && space_dim <= 3 && !data.instances[space_dim - 1].arguments.empty(),
        "The physics in {} does not apply in {} dimensions", data.header, space_dim);
  const detail::PhysicsInstance& model = data.instances[space_dim - 1];
  const int fields = model.count(Role::field), rates = model.count(Role::rate);
  check(fields >= 1 && fields <= max_fields && rates <= fields && model.count(Role::history) <= 1 &&
            std::ranges::is_sorted(model.arguments, {}, &PhysicsPart::role),
        "The physics in {} must take 1 to {} States, then at most as many Rates, and then at most one History",
        data.header, max_fields);
  for (int f = 0; f < rates; f++) {
    check(model.arguments[fields + f].components == model.arguments[f].components,
          "The physics in {} has a Rate with other components than its State", data.header);
  }
  check(data.coefficients.size() <= max_coefficients, "Physics takes at most {} coefficients, not {}", max_coefficients,
        data.coefficients.size());
  for (const Coefficient::Scalar& coefficient : data.coefficients) {
    for (const detail::DataEntry& entry : coefficient.entries) {
      check(entry.source || (entry.field >= 0 && entry.field < fields && entry.component >= 0 &&
                             entry.component < model.arguments[entry.field].components),
            "A coefficient depends on component {} of field {}, which the physics in {} lacks", entry.component,
            entry.field, data.header);
    }
  }
  return model;
}

Operator weak_form(const Integral& integral) { return Builder(integral).build(); }

std::optional<int> polynomial_degree(const Operator& op) {
  int sum = 0;
  for (const auto* fields : {&op.inputs, &op.outputs}) {
    int most = 0;
    for (const Field& field : *fields) {
      if (field.eval == Eval::weight) continue;
      if (!field.basis) return std::nullopt;
      const int degree = field.basis->degree - (field.eval == Eval::gradient ? 1 : 0);
      if (!field.is_active() && degree > 0) return std::nullopt;
      most = std::max(most, degree);
    }
    sum += most;
  }
  return sum;
}

Dependence dependence_of_tangent(const Physics& physics, int space_dim) {
  const detail::PhysicsInstance& model = instance_of(physics, space_dim);
  Question question{.tangent = true, .directions = std::vector<bool>(max_fields, true)};
  for (const PhysicsPart& result : model.results) question.results.push_back(result.role != Role::history);
  const Answer answer = trace(physics, space_dim, question);
  return {answer.reads >= Input::argument(0, false), answer.has(Input::shift),
          those_with(physics, answer.coefficients(), uses_time) != 0, answer.coefficients()};
}

bool has_derivatives(const Physics& physics, int space_dim, int field) {
  Question question{.tangent = true,
                    .directions = std::vector<bool>(max_fields),
                    .results = std::vector<bool>(instance_of(physics, space_dim).results.size())};
  question.directions[field] = question.results[field] = true;
  const Answer answer = trace(physics, space_dim, question);
  return answer.has(Input::direction(field, true) | Input::shift) || answer.writes[field][1];
}

}  // namespace sinter::spec
