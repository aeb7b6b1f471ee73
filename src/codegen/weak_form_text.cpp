// The struct of constants for jit/sinter/kernel/weak_form.hpp.
#include <fmt/ranges.h>

#include <algorithm>

#include "codegen/text.hpp"
#include "formula/emit.hpp"

namespace sinter::codegen {
namespace {

using Form = FunctionPlan::Form;
using Rows = spec::FormUsage::Rows;

/// Where the sources of the coefficients lie in the flat array of data.
class DataPlaces {
 public:
  explicit DataPlaces(const spec::WeakForm& form) : sources_(form.physics.data().coefficients.sources()) {
    for (const auto& source : sources_) starts_.push_back(starts_.back() + (1 + form.space_dim) * source->components);
  }

  [[nodiscard]] int size() const { return starts_.back(); }
  [[nodiscard]] detail::PhysicsPart part(int source) const {
    return {detail::Role::field, sources_[source]->components, starts_[source]};
  }
  [[nodiscard]] int of(const detail::DataEntry& entry) const {
    return starts_[std::ranges::find(sources_, entry.source) - sources_.begin()] +
           entry.row * entry.source->components + entry.component;
  }

 private:
  std::vector<std::shared_ptr<detail::DataSource>> sources_;
  std::vector<int> starts_{0};
};

void add_slots(Struct& text, const spec::Operator& op, const spec::WeakForm& form, const FunctionPlan& plan,
               const DataPlaces& data) {
  const detail::PhysicsInstance& model = form.model();
  std::map<std::string, std::vector<std::string>> slots;
  const auto add = [&](const std::string& list, Rows rows, const detail::PhysicsPart& part) {
    const bool output = list == "Test";
    const auto at = [&](int field) { return field < 0 ? -1 : (output ? plan.output_at : plan.input_at)[field]; };
    const bool weighted = !output || rows.value < 0 || op.outputs[rows.value].basis;
    slots[list].push_back(fmt::format("Slot<{}, {}, {}, {}, {}>", at(rows.value), at(rows.gradient), part.components,
                                      part.first, weighted));
  };
  const int fields = model.count(detail::Role::field);
  for (std::size_t a = 0; a < form.state.size(); a++) add("State", form.state[a], model.arguments[a]);
  for (int s = 0; s < std::ssize(form.data); s++) add("Data", form.data[s], data.part(s));
  for (std::size_t r = 0; r < form.test.size(); r++) add("Test", form.test[r], model.results[r]);
  if (form.by_source >= 0) add("TrialData", form.trial[0], data.part(form.by_source));
  for (int f = 0; f < std::ssize(form.trial) && form.by_source < 0; f++) {
    add("Trial", form.trial[f], model.arguments[f]);
    if (f < model.count(detail::Role::rate)) add("TrialRate", form.trial[f], model.arguments[fields + f]);
  }
  for (const char* list : {"State", "Data", "Test", "Trial", "TrialRate", "TrialData"})
    text.type(list, fmt::format("Slots<{}>", fmt::join(slots[list], ", ")));
  text.number("state_size", model.arguments_size).number("data_size", data.size());
  text.number("result_size", model.results_size);
}

/// The statement that sets coefficient i from its formula.
std::string evaluation(const spec::WeakForm& form, int i, const DataPlaces& data, int time_slot) {
  const Coefficient::Scalar& coefficient = form.physics.data().coefficients[i];
  std::vector<std::string> variables{"x[0]", "x[1]", "x[2]", fmt::format("T(n[{}])", time_slot)};
  for (const int k : coefficient.used) {
    const detail::DataEntry& entry = coefficient.entries[k];
    variables.resize(Coefficient::Scalar::first_entry + k, "T(0.0)");
    if (entry.source) {
      variables.push_back(fmt::format("data[{}]", data.of(entry)));
    } else {
      const detail::PhysicsPart& part = form.model().arguments[entry.field];
      variables.push_back(fmt::format("state[{}]", part.first + entry.row * part.components + entry.component));
    }
  }
  return fmt::format("  {{ const T v[] = {{{1}}}; c[{0}] = coefficient{0}(v, n); }}", i, fmt::join(variables, ", "));
}

/// Adds the members that set the coefficients that the physics reads, and returns the functions that those call.
std::string add_coefficients(Struct& text, const spec::WeakForm& form, const FunctionPlan& plan, const DataPlaces& data,
                             Pools& pools) {
  const Coefficients& coefficients = form.physics.data().coefficients;
  // A kernel that stores factors runs again whenever one of its arguments has changed, so it gets only those it reads.
  const int time_slot = static_cast<int>(pools.program.numbers.size());
  pools.program.numbers.push_back(form.of_time != 0 ? form.time : 0);
  pools.program.numbers.push_back(plan.form != Form::factors ? form.shift : 0);
  text.number("shift_slot", time_slot + 1);

  std::string functions;
  std::vector<int> stored;
  for (const bool moving : {false, true}) {
    text.member(fmt::format(
        "template <class T> SINTER_POINT static void {}(const T* x, const T* data, const double* n, const T* {}, T* c) "
        "{{",
        moving ? "moving" : "coefficients", moving ? "state" : "in"));
    for (int i = 0; i < std::ssize(coefficients); i++) {
      if (((form.reads_coefficients & (moving ? form.moving : ~form.moving)) >> i & 1U) == 0) continue;
      const bool kept = (plan.stored_coefficients >> i & 1U) != 0;
      if (kept && plan.form != Form::factors) {
        text.member(fmt::format("  c[{}] = in[{}];", i, plan.coefficients_at + std::ssize(stored)));
      } else {
        functions +=
            fmt::format("template <class T> SINTER_POINT T coefficient{}(const T* v, const double* n) {{\n{}\n}}\n", i,
                        formula::emit(coefficients[i].formula, pools.program.numbers));
        text.member(evaluation(form, i, data, time_slot));
      }
      if (kept) stored.push_back(i);
    }
    text.member("}");
  }
  text.list("Stored", stored).number("coefficients_at", plan.coefficients_at);
  return functions;
}

void add_linearization(Struct& text, const spec::WeakForm& form, const FunctionPlan& plan) {
  std::vector<int> varying;
  for (int i = 0; i < 64 && plan.linearization_at >= 0; i++) {
    if ((form.varying_linearization >> i & 1U) != 0) varying.push_back(i);
  }
  text.flag("own_tangent", form.own_tangent).number("linearization_at", plan.linearization_at).list("Kept", varying);
}

void add_potential(Struct& text, const detail::HostPotential& potential, Pools& pools) {
  text.number("potential_terms", static_cast<int>(potential.nonzero));
  const auto add = [&](const char* name, const std::shared_ptr<const formula::Expansion>& expansion) {
    if (!expansion) return;
    text.member(
        fmt::format("template <class T> SINTER_POINT static void {}(const T* v, const double* n, T* w) {{\n{}  }}",
                    name, formula::emit(*expansion, pools.program.numbers)));
  };
  add("potential", potential.expansion);
  add("strain_energy", potential.about_rest);
}

/// A second entry point, by which the physics as this compiler sees it is compared with the program's.
std::string recorder_text(const spec::WeakForm& form) {
  if (form.recorder() == nullptr) return "";
  return fmt::format(
      "#include <sinter/point/record.hpp>\n"
      "#define sinter_kernel {}\n"
      "namespace sinter::recorder {{\n"
      "using Arguments = detail::RecordingJob;\n"
      "SINTER_KERNEL(64, 1) {{ arguments.run<::{}, {}, {}>(); }}\n"
      "}}  // namespace sinter::recorder\n",
      recorder_entry, type_name(*form.physics.data().type), form.space_dim, form.own_tangent);
}

}  // namespace

std::string recorder_source(const spec::WeakForm& form) {
  return include_line(form.physics.data().header) + recorder_text(form);
}

FunctionText weak_form_text(const spec::Operator& op, const spec::WeakForm& form, const KernelPlan& kernel,
                            Pools& pools) {
  const FunctionPlan& plan = kernel.function;
  const detail::PhysicsData& physics = form.physics.data();
  const DataPlaces data(form);
  const auto in = [&](int field) { return field < 0 ? -1 : plan.input_at[field]; };

  Struct text("Form");
  text.number("inputs", plan.inputs).number("outputs", plan.outputs);
  text.number("space_dim", form.space_dim).number("cell_dim", form.cell_dim);
  text.number("x_at", in(form.coordinates.value)).number("jacobian_at", in(form.coordinates.gradient));
  text.number("weight_at", in(form.weight)).number("stored_geometry_at", plan.geometry_at);
  text.number("carried_value_at", in(form.carried.value)).number("carried_gradient_at", in(form.carried.gradient));
  text.flag("cartesian", form.cell_map == spec::CellMap::cartesian);
  text.flag("tangent", form.tangent).flag("weighted", form.weight >= 0);
  text.flag("needs_dual", form.needs_gradients()).flag("needs_normal", form.reads_normal);
  text.list("FaceNormal", {form.face_normal.begin(), form.face_normal.begin() + (form.on_face() ? form.cell_dim : 0)});
  add_slots(text, op, form, plan, data);
  add_linearization(text, form, plan);
  const std::string functions = add_coefficients(text, form, plan, data, pools);
  add_potential(text, physics.potential, pools);
  return {.head = "#include <sinter/kernel/weak_form.hpp>\n" +
                  (physics.source != nullptr ? physics.source : include_line(physics.header)),
          .body = functions + text.text(),
          .tail = recorder_text(form),
          .type = plan.form == Form::factors ? "Factors<Form>" : "WeakForm<Form>",
          .physics_type = physics.source != nullptr ? "::sinter::Taped" : "::" + type_name(*physics.type)};
}

}  // namespace sinter::codegen
