// What each kernel reads, computes and writes. codegen/schedule.cpp decides how.
#include "codegen/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "codegen/methods.hpp"
#include "codegen/schedule.hpp"
#include "spec/coincidence.hpp"
#include "spec/tracing.hpp"
#include "spec/weak_form.hpp"

namespace sinter::codegen {
namespace {

using spec::Action;
using spec::Eval;
using spec::Field;
using spec::Restriction;
using Body = KernelPlan::Body;
using Form = FunctionPlan::Form;

constexpr std::size_t max_physics_bytes = 2048;
constexpr std::size_t most_fields = 48;

/// Active fields first. Returns the size of the flat array.
int lay_out(const std::vector<Field>& fields, const std::vector<int>& left_out, std::vector<int>& at) {
  at.assign(fields.size(), -1);
  int size = 0;
  for (const bool active : {true, false}) {
    for (int f = 0; f < std::ssize(fields); f++) {
      if (fields[f].is_active() != active || std::ranges::count(left_out, f) > 0) continue;
      at[f] = size;
      size += fields[f].size();
    }
  }
  return size;
}

bool has_history(const spec::WeakForm& form) {
  return spec::instance_of(form.physics, form.space_dim).count(detail::Role::history) > 0;
}

/// One that is long, or that has a history, usually has an iteration in it.
bool has_costly_linearization(const spec::WeakForm& form) {
  const int kept = std::popcount(form.varying_linearization);
  return kept > spec::long_linearization || (kept > 0 && has_history(form));
}

class Planner {
 public:
  Planner(const spec::Operator& op, Action action, const Target& target, const Choices& choices)
      : op_(op),
        form_(std::get_if<spec::WeakForm>(&op.function)),
        action_(action),
        target_(target),
        precision_(target.vectors.arithmetic()),
        choices_(choices) {}

  Plan run() && {
    plan_.obstacle = obstacle();
    if (!plan_.obstacle.empty() || op_.outputs.empty()) return plan_;
    if (spec::assembles(action_)) {
      assemble();
    } else if (action_ == Action::apply || !spec::blocks(op_).empty()) {
      apply();
    }
    if (!plan_.obstacle.empty()) return {.obstacle = plan_.obstacle};
    return plan_;
  }

 private:
  [[nodiscard]] std::string obstacle() const {
    if (op_.inputs.size() + op_.outputs.size() > most_fields) return fmt::format("it has over {} fields", most_fields);
    if (form_ != nullptr && form_->physics.data().bytes > max_physics_bytes) {
      return fmt::format("its physics has over {} bytes of parameters", max_physics_bytes);
    }
    if (form_ == nullptr && target_.is_gpu() && std::get<spec::QFunction>(op_.function).header.empty()) {
      return "its QFunction has no source, so it runs on the host only";
    }
    if (precision_ == Precision::single && (op_.points || (target_.deterministic && target_.is_gpu())))
      return "it has no such kernel in single precision";
    return "";
  }

  /// A CPU's register holds twice as many floats.
  [[nodiscard]] Limits limits_for(Precision precision) const {
    Limits limits = target_.limits;
    if (precision == Precision::single && !target_.is_gpu()) limits.lanes *= 2;
    return limits;
  }

  [[nodiscard]] Route route(const std::shared_ptr<const Restriction>& restriction, int array) const {
    Route result{.layout = restriction, .array = array};
    if (array < 0) result.precision = array == in_array ? target_.vectors.in : target_.vectors.out;
    if (restriction->kind != Restriction::Kind::indexed) return result;
    // A weak form's kernel must not depend on which cells a rank has.
    const bool unknowns = form_ != nullptr && restriction != op_.inputs[form_->coordinates.gradient].restriction;
    result.masked = unknowns || restriction->window ||
                    std::ranges::any_of(restriction->offsets, [](int offset) { return offset < 0; });
    if (!restriction->flipped.empty()) result.signs = restriction;
    return result;
  }

  /// With `separate`, a second field of the same kind starts a plan of its own, since methods have each row once.
  [[nodiscard]] std::vector<FieldPlan> field_plans(const std::vector<Field>& fields, const spec::Group& group,
                                                   const std::vector<int>& at, int array, bool separate = true) const {
    std::vector<FieldPlan> plans;
    for (const int f : group.fields) {
      if (at[f] < 0) continue;
      const Field& field = fields[f];
      if (plans.empty() || (separate && plans.back().at(field.eval) >= 0)) {
        plans.push_back(
            {.route = route(group.restriction, array), .basis = group.basis, .components = field.components()});
        if (form_ != nullptr && array == spec::Integral::coordinates_array) plans.back().cell_map = form_->cell_map;
      }
      for (int row = 0; row < field.rows(); row++) {
        plans.back().rows.push_back({field.eval, row, at[f] + row * field.components()});
      }
    }
    return plans;
  }

  void add_fields(std::vector<FieldPlan>& plans, const std::vector<Field>& fields, const std::vector<int>& at,
                  std::optional<int> active_array, bool passive) const {
    for (const spec::Group& group : spec::groups(fields)) {
      const bool active = group.array == spec::active;
      if (active ? !active_array : !passive) continue;
      std::ranges::move(field_plans(fields, group, at, active ? *active_array : group.array),
                        std::back_inserter(plans));
    }
    for (std::size_t f = 0; f < fields.size() && passive; f++) {
      if (fields[f].eval != Eval::weight || at[f] < 0) continue;
      plans.push_back({.method = Method::weight, .basis = fields[f].basis, .rows = {{Eval::weight, 0, at[f]}}});
    }
  }

  /// A kernel with the passive inputs.
  [[nodiscard]] KernelPlan start(const std::vector<int>& left_out = {}) const {
    KernelPlan kernel{.body = op_.points ? Body::apply_at_points : Body::apply, .precision = precision_};
    kernel.shared = target_.shared;
    FunctionPlan& function = kernel.function;
    function.inputs = lay_out(op_.inputs, left_out, function.input_at);
    function.outputs = lay_out(op_.outputs, {}, function.output_at);
    function.active_inputs = spec::active_size(op_.inputs);
    function.active_outputs = spec::active_size(op_.outputs);
    add_fields(kernel.inputs, op_.inputs, function.input_at, std::nullopt, true);
    return kernel;
  }

  int add_scratch(std::int64_t size) {
    plan_.scratch_sizes.push_back(size);
    return first_scratch + 1 - static_cast<int>(plan_.scratch_sizes.size());
  }

  [[nodiscard]] FieldPlan stored(const Restriction& layout, int array, int at) const {
    return {.route = {.layout = std::make_shared<Restriction>(layout),
                      .array = array,
                      .adds = false,
                      .precision = precision_},
            .components = layout.components,
            .rows = {{Eval::none, 0, at}}};
  }

  /// The factors of a straight cell cost less to compute than to read, unless they vary within it and one number is all
  /// that one component needs. At arbitrary points the map is dearer, unless they carry it.
  [[nodiscard]] bool stores_geometry() const {
    const std::shared_ptr<const Basis>& map = op_.inputs[form_->coordinates.gradient].basis;
    if (!map) return false;
    const bool scalar = op_.outputs[0].components() == 1;
    const bool straight = !op_.points && (is_multilinear(*map) || is_affine(*map) || is_linear_prism(*map));
    const bool varies = map->tensor && form_->cell_map == spec::CellMap::general;
    return choices_.store_geometry.value_or(!straight || (!form_->needs_gradients() && scalar && varies));
  }

  /// For so many numbers at each point.
  [[nodiscard]] Restriction storage(int components) const {
    Restriction layout = op_.points ? *op_.points->restriction
                                    : Restriction{.kind = Restriction::Kind::blocked,
                                                  .cells = op_.cells(),
                                                  .nodes = op_.cell_points(),
                                                  .size = op_.cells() * op_.cell_points(),
                                                  .block = storage_block(limits_for(precision_), op_)};
    layout.size = layout.size / layout.components * components;
    layout.components = components;
    return layout;
  }

  /// Starts the kernel of an operator that is applied again and again, and adds the one that stores its factors.
  KernelPlan start_with_factors() {
    const spec::WeakForm& form = *form_;
    const bool gradients = form.needs_gradients(), geometry = stores_geometry();
    const std::uint32_t coefficients = choices_.store_coefficients.value_or(true) ? form.storable : 0;
    const int linearization = std::popcount(form.varying_linearization);
    if (!geometry && coefficients == 0 && linearization == 0) return start();

    const int for_geometry =
        1 + (gradients ? form.cell_dim * form.space_dim : 0) + (form.reads_normal ? form.space_dim : 0);
    const int first_coefficient = geometry ? for_geometry : 0;
    const int first_linearization = first_coefficient + std::popcount(coefficients);
    const Restriction layout = storage(first_linearization + linearization);
    const int array = add_scratch(layout.size);

    // The state goes to just one of the two kernels.
    std::vector<int> not_in_setup, not_in_apply;
    const auto leave_out = [](const std::vector<spec::FormUsage::Rows>& list, std::vector<int>& fields) {
      for (const auto& [value, gradient] : list) fields.insert(fields.end(), {value, gradient});
    };
    leave_out(form.trial, not_in_setup);
    leave_out(form.state, linearization > 0 ? not_in_apply : not_in_setup);
    leave_out({form.carried}, linearization > 0 ? not_in_apply : not_in_setup);
    for (int f = 0; f < std::ssize(form.readers); f++) {
      if (form.readers[f] != 0 && (form.readers[f] & ~coefficients) == 0) not_in_apply.push_back(f);
    }

    KernelPlan setup = start(not_in_setup);
    // A history's tangent jumps, as at a yield surface, and rounding must not put a point on the other side.
    if (linearization > 0 && has_history(form)) setup.precision = Precision::full;
    setup.function.form = Form::factors;
    setup.function.outputs = layout.components;
    setup.function.geometry_at = geometry ? 0 : -1;
    setup.function.coefficients_at = first_coefficient;
    setup.function.linearization_at = linearization > 0 ? first_linearization : -1;
    setup.function.stored_coefficients = coefficients;
    setup.outputs.push_back(stored(layout, array, 0));
    finish(setup, plan_.setup, {});

    const bool needs_x = form.reads_x || (form.of_position & ~coefficients) != 0;
    if (!needs_x) not_in_apply.push_back(form.coordinates.value);
    if (geometry) not_in_apply.insert(not_in_apply.end(), {form.coordinates.gradient, form.weight});
    KernelPlan kernel = start(not_in_apply);
    FunctionPlan& function = kernel.function;
    kernel.inputs.push_back(stored(layout, array, function.inputs));
    function.geometry_at = geometry ? function.inputs : -1;
    function.coefficients_at = function.inputs + first_coefficient;
    function.linearization_at = linearization > 0 ? function.inputs + first_linearization : -1;
    function.stored_coefficients = coefficients;
    function.inputs += layout.components;
    return kernel;
  }

  void apply() {
    const bool repeated = form_ != nullptr && form_->tangent && action_ != Action::linearize;
    KernelPlan kernel = repeated ? start_with_factors() : start();
    FunctionPlan& function = kernel.function;
    if (action_ == Action::apply) {
      add_fields(kernel.inputs, op_.inputs, function.input_at, in_array, false);
      add_fields(kernel.outputs, op_.outputs, function.output_at, out_array, true);
    } else if (action_ == Action::transpose) {
      function.form = Form::transposed;
      std::vector<int> shifted = function.output_at;
      for (int& at : shifted) at += function.inputs;
      add_fields(kernel.inputs, op_.outputs, shifted, in_array, false);
      add_fields(kernel.outputs, op_.inputs, function.input_at, out_array, false);
    } else {
      function.form = Form::linearized;
      const int block = storage_block(limits_for(precision_), op_.points ? 0 : op_.cell_points());
      kernel.outputs.push_back(stored(spec::matrix_storage(op_, block), out_array, 0));
    }
    for (FieldPlan& output : kernel.outputs) {
      stage(kernel, output.route, output.components);
      // Of the methods at quadrature points, only the dense one stores each node of a curl-oriented field just once.
      if (output.route.terms && output.route.is_curl_oriented() && !op_.points) make_dense(output, op_.cell_points());
    }
    if (kernel.outputs.size() == 1 && target_.is_gpu() && !op_.points && precision_ == Precision::full) {
      Route& route = kernel.outputs[0].route;
      route.can_set = route.can_set || (route.array == out_array && route.adds && spec::tiles_vector(*route.layout));
    }
    finish(kernel, plan_.kernels, choices_);
    choose_zeroing(plan_.kernels.back(), target_.limits, choices_);
  }

  void assemble() {
    const auto tests = spec::groups(op_.outputs), trials = spec::groups(op_.inputs);
    std::int64_t first = 0;
    const std::vector<spec::Block> blocks = spec::blocks(op_);
    // Assembly calls the physics many times at each point, so a costly linearisation is stored first.
    const bool stores = form_ != nullptr && blocks.size() == 1 && has_costly_linearization(*form_);
    for (const spec::Block& block : blocks) {
      KernelPlan kernel = stores ? start_with_factors() : start();
      kernel.body = op_.points ? Body::assemble_at_points : Body::assemble_dense;
      Assembly& assembly = kernel.assembly.emplace();
      assembly.test = field_plans(op_.outputs, tests[block.test], kernel.function.output_at, out_array, false)[0];
      assembly.trial = field_plans(op_.inputs, trials[block.trial], kernel.function.input_at, out_array, false)[0];
      const Restriction &rows = *assembly.test.route.layout, &columns = *assembly.trial.route.layout;
      assembly.out = assembly.test.route;
      if (action_ == Action::coo) {
        // The runs and batches of a cell each add their part.
        assembly.out.adds = op_.points.has_value();
        assembly.first = first;
        first += spec::coo_size(rows, columns);
      } else if (!aim_at_diagonal(kernel, spec::coincidence(rows, columns, action_ == Action::block_diagonal))) {
        continue;
      }
      finish(kernel, plan_.kernels, choices_);
    }
  }

  bool aim_at_diagonal(KernelPlan& kernel, spec::Coincidence coincidence) {
    if (coincidence == spec::Coincidence::none) return false;
    Assembly& assembly = kernel.assembly.value();
    const int components = assembly.test.components;
    assembly.sink = coincidence == spec::Coincidence::aligned ? Assembly::Sink::diagonal : Assembly::Sink::coinciding;
    assembly.blocks = action_ == Action::block_diagonal;
    assembly.out.signs = nullptr;
    assembly.out.tridiagonal = false;
    if (assembly.blocks)
      assembly.out.scale = static_cast<int>(spec::block_diagonal_index(*assembly.out.layout, 1, 0, 0));
    if (assembly.sink == Assembly::Sink::coinciding && target_.deterministic && target_.is_gpu()) {
      plan_.obstacle = "a cell meets one unknown twice, and that diagonal has no deterministic kernel";
    }
    stage(kernel, assembly.out, assembly.blocks ? components * components : components);
    return true;
  }

  void stage(KernelPlan& kernel, Route& route, int components) {
    if (!target_.deterministic || !target_.is_gpu() || route.layout->kind != Restriction::Kind::indexed) return;
    const auto shares_vector = [&](const FieldPlan& output) {
      return &output.route != &route && output.route.array == route.array;
    };
    auto layout = std::make_shared<Restriction>(spec::without_window(*route.layout));
    auto sums = std::make_shared<spec::Sums>(
        spec::separate_writers(*layout, std::ranges::none_of(kernel.outputs, shares_vector)));
    route.can_set = kernel.body == Body::apply && kernel.outputs.size() == 1 && route.array == out_array &&
                    spec::covers_once(*layout);
    route.layout = std::move(layout);
    route.terms = {add_scratch(std::int64_t{sums->starts.back()} * components), components, kernel.at_points()};
    kernel.sums.push_back({std::move(sums), route});
  }

  void finish(KernelPlan& kernel, std::vector<KernelPlan>& list, const Choices& choices) {
    if (std::string obstacle =
            schedule(kernel, op_.points ? 0 : op_.cell_points(), limits_for(kernel.precision), choices);
        !obstacle.empty()) {
      plan_.obstacle = std::move(obstacle);
    }
    list.push_back(std::move(kernel));
  }

  const spec::Operator& op_;
  const spec::WeakForm* form_;
  Action action_;
  Target target_;
  Precision precision_;
  const Choices& choices_;
  Plan plan_;
};

}  // namespace

int FieldPlan::at(Eval eval) const {
  const auto row = std::ranges::find(rows, eval, &Row::eval);
  return row == rows.end() ? -1 : row->at;
}

int FieldPlan::line_nodes() const {
  if (!factors) return basis->nodes;
  int most = 0;
  for (const Factors::Part& part : factors->parts)
    most = std::max(most, std::ranges::max(part.along, {}, &Basis::nodes).nodes);
  return most;
}

int FieldPlan::arrays() const {
  if (!factors) return at(Eval::gradient) < 0 ? 1 : basis->dim;
  int sum = 0;
  for (const Factors::Part& part : factors->parts) sum += arrays(part);
  return sum;
}

int FieldPlan::arrays(const Factors::Part& part) const {
  int count = 1;
  // The derivative in the last direction is taken in registers.
  for (int d = 0; d + 1 < basis->dim && derived_at() >= 0; d++) count += part.derivative_row[d] < 0 ? 0 : 1;
  return count;
}

Plan plan(const spec::Operator& op, Action action, const Target& target, const Choices& choices) {
  return Planner(op, action, target, choices).run();
}

}  // namespace sinter::codegen
