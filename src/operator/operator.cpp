#include "operator/operator.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <numeric>
#include <optional>

#include "operator/launch.hpp"
#include "operator/overlap.hpp"
#include "operator/qfunction_check.hpp"
#include "operator/smoothing.hpp"
#include "reference/reference.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

using codegen::Binding;

constexpr std::array action_names{"apply", "transpose", "diagonal", "block diagonal", "matrix", "linearisation"};

bool is_reference(const Context& context) { return context.engine().resource.kind == Resource::Kind::reference; }

int storage_block(const Context& context, int points) {
  return is_reference(context) ? 1 : codegen::storage_block(context.engine().device().limits(), points);
}

/// The same operator with the points of its runs in its restriction, where the reference evaluator looks for them.
spec::Operator without_runs(const Context& context, spec::Operator op) {
  if (!op.points || !op.points->runs) return op;
  std::vector<std::array<std::int32_t, 3>> runs(op.points->runs->count);
  if (!runs.empty()) {
    context.engine().device().copy(runs.data(), op.points->runs->entries.get(), std::span(runs).size_bytes(),
                                   runtime::Copy::to_host);
  }
  std::ranges::sort(runs);
  spec::Restriction points = *op.points->restriction;
  for (const auto& [cell, first, count] : runs) {
    points.starts[cell + 1] += count;
    for (int i = 0; i < count; i++) points.offsets.push_back(first + i);
  }
  std::partial_sum(points.starts.begin(), points.starts.end(), points.starts.begin());
  for (auto* fields : {&op.inputs, &op.outputs}) {
    for (spec::Field& field : *fields) {
      if (field.eval != spec::Eval::none) continue;
      spec::Restriction own = *field.restriction;
      own.starts = points.starts;
      own.offsets = points.offsets;
      field.restriction = std::make_shared<const spec::Restriction>(std::move(own));
    }
  }
  op.points = {std::make_shared<const spec::Restriction>(std::move(points)), op.points->array};
  return op;
}

constexpr int routine_count = spec::action_count * Precisions::count;
int routine_index(Action action, Precisions vectors) {
  return static_cast<int>(action) * Precisions::count + vectors.index();
}

/// The kernels of one action, on vectors of some precisions.
struct Routine {
  bool by_reference = false;
  /// Whether other threads may add into its outputs meanwhile.
  bool shared = false;
  std::vector<Launch> setup, launches;
  std::vector<Vector> scratch;
  /// Whether the set-up kernels store more than geometry, and the version of the passive vectors that they last ran on.
  bool follows_state = false;
  std::optional<std::uint64_t> stored_version;
  std::optional<std::int64_t> in_size, out_size;
  double flops = 0;

  /// Gives the kernels the numbers of a weak form that has the same fields and usage. False if they cannot take them.
  bool renew(const spec::Operator& op) {
    for (std::vector<Launch>* list : {&setup, &launches}) {
      for (Launch& launch : *list) {
        const Launch::Renewal renewal = launch.renew(op);
        if (renewal == Launch::Renewal::other_kernel) return false;
        if (renewal == Launch::Renewal::other_numbers && list == &setup) stored_version.reset();
      }
    }
    return true;
  }
};

/// Whether two operators are weak forms that have the same plans.
bool differ_only_in_numbers(const spec::Operator& a, const spec::Operator& b) {
  const auto *first = std::get_if<spec::WeakForm>(&a.function), *second = std::get_if<spec::WeakForm>(&b.function);
  return first != nullptr && second != nullptr && !a.points && !b.points && a.inputs == b.inputs &&
         a.outputs == b.outputs && static_cast<const spec::FormUsage&>(*first) == *second;
}

}  // namespace

struct Operator::State {
  Context context;
  spec::Operator spec;
  std::vector<std::shared_ptr<Vector>> passive;
  codegen::Choices choices;
  std::shared_ptr<Mirror> data;
  std::array<std::optional<Routine>, routine_count> routines;
  /// Those from before an update, kept until they are replaced so that what they share stays on the device.
  std::array<std::vector<Launch>, routine_count> outdated;
  /// For the routines that are expected, and not yet built.
  std::array<std::shared_ptr<const Kernels::Forecast>, routine_count> forecasts;
  std::array<bool, spec::action_count> fell_back{};

  /// For a user's QFunction: its check, and why its source is not used, if it is not.
  std::optional<QFunctionCheck> function_check;
  std::string doubt;

  // Of the call in progress.
  /// By the number of their array, the inputs that share memory with an output.
  std::map<int, Vector> copies;
  Routine* current = nullptr;
  Action action = Action::apply;
  Vector *in = nullptr, *out = nullptr;
  std::int64_t first = 0;

  void validate() const {
    spec::validate(spec);
    const auto check_array = [&](int array, const std::string& name, const spec::Restriction& restriction) {
      check(array >= 0 && array < std::ssize(passive) && passive[array], "Field '{}' has no vector", name);
      check(passive[array]->size() >= restriction.size,
            "Field '{}' has a vector of size {}, but its restriction needs {}", name, passive[array]->size(),
            restriction.size);
    };
    for (const auto* fields : {&spec.inputs, &spec.outputs}) {
      for (const spec::Field& field : *fields) {
        if (field.restriction && !field.is_active()) check_array(field.array, field.name, *field.restriction);
      }
    }
    if (spec.points) check_array(spec.points->array, "points", *spec.points->restriction);
  }

  [[nodiscard]] std::uint64_t passive_version() const {
    std::uint64_t sum = 0;
    for (const auto& vector : passive) sum += vector ? vector->version() : 0;
    return sum;
  }

  [[nodiscard]] int matrix_block() const { return storage_block(context, spec.points ? 0 : spec.cell_points()); }

  Routine& routine(Action wanted, Precisions vectors) {
    const int index = routine_index(wanted, vectors);
    std::optional<Routine>& known = routines[index];
    if (known && known->shared != context.engine().shares_outputs) known.reset();
    if (!known) {
      spec::validate(spec, wanted);
      inspect_function();
      expect(wanted, vectors);
      known = build_or_distrust(wanted, vectors);
      outdated[index].clear();
      forecasts[index].reset();
    }
    return *known;
  }

  [[nodiscard]] codegen::Plan plan_of(Action wanted, Precisions vectors) const {
    const Engine& engine = context.engine();
    return codegen::plan(spec, wanted,
                         {engine.device().limits(), engine.resource.deterministic, engine.shares_outputs, vectors},
                         choices);
  }

  void expect(Action wanted, Precisions vectors) {
    const int index = routine_index(wanted, vectors);
    if (routines[index] || forecasts[index] || is_reference(context)) return;
    forecasts[index] = context.engine().kernels().expect([this, wanted, vectors] {
      spec::validate(spec, wanted);
      if (!function_check) inspect_function();
      const codegen::Plan plan = plan_of(wanted, vectors);
      std::vector<runtime::Source> sources;
      for (const auto* kernels : {&plan.setup, &plan.kernels}) {
        for (const auto& kernel : *kernels)
          sources.push_back(kernel_source(spec, Launch::write(context.engine(), spec, kernel)));
      }
      return sources;
    });
  }

  /// The QFunction, if it is a user's and kernels have a copy of it.
  spec::QFunction* copied_function() {
    auto* function = std::get_if<spec::QFunction>(&spec.function);
    return function != nullptr && function->foreign && !function->header.empty() && !is_reference(context) ? function
                                                                                                           : nullptr;
  }

  void inspect_function() {
    spec::QFunction* function = copied_function();
    if (function == nullptr) return;
    if (!function_check) function_check.emplace(context.engine(), *function);
    function->may_fail = function_check->may_fail();
    distrust(doubt.empty() ? function_check->doubt() : doubt);
  }

  /// Given a reason, all kernels call the QFunction through its pointer from now on.
  void distrust(const std::string& reason) {
    if (reason.empty()) return;
    auto& function = std::get<spec::QFunction>(spec.function);
    doubt = reason;
    if (!context.on_device()) {
      context.engine().notice(fmt::format(
          "The QFunction '{}' of {} is called through its pointer, and is not compiled into the kernels, because {}.",
          function.name, function.header, reason));
    }
    function.header.clear();
    function.may_fail = true;
    routines = {};
  }

  Routine build_or_distrust(Action wanted, Precisions vectors) {
    try {
      return build(wanted, vectors);
    } catch (const BuildError& error) {
      const spec::QFunction* function = copied_function();
      if (function == nullptr || function->pointer == nullptr) throw;
      distrust(QFunctionCheck::does_not_compile(error.messages));
    }
    return build(wanted, vectors);
  }

  void compare_function(Vector* input) {
    inspect_function();
    if (copied_function() == nullptr || !function_check->is_due()) return;
    reference::Arrays arrays{.passive = std::vector<double*>(passive.size())};
    const auto host = [](Mirror& mirror) { return const_cast<void*>(mirror.read(Memory::host)); };
    if (input != nullptr && input->has_data() && input->size() >= spec::active_length(spec.inputs))
      arrays.in = input->read(Memory::host);
    for (const int array : passive_inputs()) arrays.passive[array] = static_cast<double*>(host(*passive[array]));
    if (data) arrays.data = host(*data);
    distrust(function_check.value().compare(context.engine(), spec, arrays, data ? data->bytes() : 0));
  }

  [[nodiscard]] std::vector<int> passive_inputs() const {
    std::vector<int> arrays;
    if (spec.points) arrays.push_back(spec.points->array);
    for (const spec::Field& field : spec.inputs) {
      if (field.restriction && !field.is_active()) arrays.push_back(field.array);
    }
    return arrays;
  }

  [[nodiscard]] std::vector<Vector*> outputs(Action wanted, Vector* output) const {
    std::vector<Vector*> vectors;
    if (output != nullptr) vectors.push_back(output);
    for (const spec::Field& field : spec.outputs) {
      if (wanted == Action::apply && !field.is_active()) vectors.push_back(passive[field.array].get());
    }
    return vectors;
  }

  void copy_overwritten_inputs(Vector* input, const std::vector<Vector*>& written) {
    copies.clear();
    const auto copy_if_written = [&](int array, Vector* vector) {
      if (vector == nullptr || std::ranges::none_of(written, [&](Vector* other) { return overlap(*vector, *other); }))
        return;
      Vector& copy = copies.try_emplace(array, context, vector->size(), vector->precision()).first->second;
      copy.copy_from(Memory::device, vector->read(Memory::device));
    };
    copy_if_written(codegen::in_array, input);
    for (const int array : passive_inputs()) copy_if_written(array, passive[array].get());
  }

  Routine build(Action wanted, Precisions vectors) {
    Routine made{.by_reference = is_reference(context), .shared = context.engine().shares_outputs};
    if (wanted == Action::apply) made.in_size = spec::active_length(spec.inputs);
    if (wanted == Action::transpose) made.in_size = spec::active_length(spec.outputs);
    made.out_size = wanted == Action::transpose ? spec::active_length(spec.inputs)
                                                : spec::active_length(spec.outputs, wanted == Action::block_diagonal);
    if (wanted == Action::coo) made.out_size = spec::coo_size(spec);
    if (wanted == Action::linearize) made.out_size = spec::matrix_storage(spec, 1).size;
    if (made.by_reference) return made;

    Engine& engine = context.engine();
    const codegen::Plan plan = plan_of(wanted, vectors);
    const int index = static_cast<int>(wanted);
    made.by_reference = !plan.obstacle.empty();
    if (made.by_reference && !fell_back[index]) {
      const bool doubted = !doubt.empty() && context.on_device();
      engine.fall_back(fmt::format("The {} of operator '{}' cannot be fused: {}", action_names[index], spec.name,
                                   doubted ? "its QFunction must run on the host, because " + doubt : plan.obstacle));
      fell_back[index] = true;
    }
    for (const std::int64_t size : plan.scratch_sizes) made.scratch.emplace_back(context, size, vectors.arithmetic());
    for (const auto& kernel : plan.kernels) {
      for (const auto& sum : kernel.sums) made.scratch[codegen::first_scratch - sum.route.terms.value().array].zero();
    }
    for (const auto& kernel : plan.setup) {
      made.setup.emplace_back(engine, spec, kernel);
      made.follows_state |=
          spec.points || kernel.function.linearization_at >= 0 || kernel.function.stored_coefficients != 0;
    }
    for (const auto& kernel : plan.kernels) {
      made.launches.emplace_back(engine, spec, kernel);
      made.flops += codegen::flops(spec, kernel);
    }
    return made;
  }

  void* address(const Binding& binding, Memory where) {
    if (binding.kind == Binding::Kind::data) {
      if (!data) return nullptr;
      return std::get<spec::QFunction>(spec.function).writes_context ? data->update(where)
                                                                     : const_cast<void*>(data->read(where));
    }
    if (binding.array <= codegen::first_scratch)
      return current->scratch[codegen::first_scratch - binding.array].write(where);
    if (binding.kind == Binding::Kind::reads && copies.contains(binding.array))
      return const_cast<double*>(copies.at(binding.array).read(where));
    if (binding.array == codegen::in_array) return const_cast<double*>(in->read(where));
    if (binding.array == codegen::out_array) {
      const bool sets = action == Action::coo || action == Action::linearize;
      const bool all = sets && (!out->has_data() || current->out_size == out->size());
      return (all ? out->write(where) : out->update(where)) + first;
    }
    Vector& vector = *passive[binding.array];
    return binding.kind == Binding::Kind::writes ? vector.update(where) : const_cast<double*>(vector.read(where));
  }

  /// The reference evaluator knows only doubles.
  void run_reference_on_floats() {
    Vector wide_in(context, in->size()), wide_out(context, out->size());
    algebra::convert(wide_in, *in);
    wide_out.zero();
    copies.erase(codegen::in_array);
    Vector& result = *std::exchange(out, &wide_out);
    in = &wide_in;
    run_reference();
    algebra::convert(result, wide_out, {.adds = true});
  }

  void run_reference() {
    if (precisions_of(in, out).arithmetic() == Precision::single) return run_reference_on_floats();
    const auto host = [&](Binding::Kind kind, int array) {
      return static_cast<double*>(address({kind, array}, Memory::host));
    };
    reference::Arrays arrays{.passive = std::vector<double*>(passive.size())};
    if (current->in_size) arrays.in = host(Binding::Kind::reads, codegen::in_array);
    for (const int array : passive_inputs()) arrays.passive[array] = host(Binding::Kind::reads, array);
    arrays.written.resize(passive.size());
    for (const spec::Field& field : spec.outputs) {
      if (action == Action::apply && !field.is_active())
        arrays.written[field.array] = host(Binding::Kind::writes, field.array);
    }
    if (current->out_size) arrays.out = host(Binding::Kind::writes, codegen::out_array);
    arrays.data = address({Binding::Kind::data}, Memory::host);
    reference::run(without_runs(context, spec), action, arrays, matrix_block());
  }
};

Operator::Operator(Context context, spec::Operator spec, std::vector<std::shared_ptr<Vector>> passive,
                   codegen::Choices choices)
    : state_(new State{std::move(context), std::move(spec), std::move(passive), choices}) {
  if (const char* more = std::getenv("SINTER_PLAN")) state_->choices = codegen::parse_choices(more, choices);
  state_->validate();
}

Operator::~Operator() = default;

const Context& Operator::context() const { return state_->context; }
const spec::Operator& Operator::spec() const { return state_->spec; }
const std::vector<std::shared_ptr<Vector>>& Operator::passive() const { return state_->passive; }
void Operator::set_data(std::shared_ptr<Mirror> data) { state_->data = std::move(data); }
void Operator::expect(Action action, Precisions vectors) { state_->expect(action, vectors); }
void Operator::prepare(Action action, Precisions vectors) { state_->routine(action, vectors); }
double Operator::flops(Action action, Precisions vectors) { return state_->routine(action, vectors).flops; }
std::int64_t Operator::coo_size() const { return spec::coo_size(state_->spec); }

void Operator::update(spec::Operator spec, std::vector<std::shared_ptr<Vector>> passive) {
  State next{state_->context, std::move(spec), std::move(passive)};
  next.validate();
  const bool same_plans = differ_only_in_numbers(state_->spec, next.spec) && state_->passive == next.passive;
  state_->spec = std::move(next.spec);
  state_->passive = std::move(next.passive);
  for (int i = 0; i < routine_count; i++) {
    if (same_plans && state_->routines[i] && state_->routines[i]->renew(state_->spec)) continue;
    if (auto old = std::exchange(state_->routines[i], std::nullopt)) state_->outdated[i] = std::move(old->launches);
  }
}

void Operator::begin(Action action, Vector* in, Vector* out, Cells cells) {
  if (cells == Cells::second_half) return;
  state_->compare_function(action == Action::apply ? in : nullptr);
  state_->copy_overwritten_inputs(in, state_->outputs(action, out));
}

bool Operator::bind(Action action, Vector* in, Vector* out, std::int64_t first) {
  State& state = *state_;
  Routine& routine = state.routine(action, precisions_of(in, out));
  const auto check_size = [&](const char* role, const Vector* vector, std::optional<std::int64_t> size,
                              std::int64_t start) {
    if (!size) return;
    check(vector != nullptr, "Operator '{}' needs an {} vector", state.spec.name, role);
    check(vector->size() >= start + *size, "Operator '{}' needs an {} vector of size {}, not {}", state.spec.name, role,
          start + *size, vector->size());
  };
  check_size("input", in, routine.in_size, 0);
  check_size("output", out, routine.out_size, first);
  state.current = &routine;
  state.action = action;
  state.in = in;
  state.out = out;
  state.first = first;
  if (routine.by_reference) return false;

  const Resolver resolve = [&state](const Binding& binding) { return state.address(binding, Memory::device); };
  if (!routine.setup.empty() && routine.stored_version != state.passive_version()) {
    for (Launch& launch : routine.setup) {
      launch.bind(resolve);
      launch.run();
    }
    routine.stored_version = state.passive_version();
    // Freeing what only those kernels read waits for them.
    if (!routine.follows_state) routine.setup.clear();
  }
  for (Launch& launch : routine.launches) launch.bind(resolve);
  return true;
}

void Operator::launch(Cells cells) {
  if (state_->current->by_reference && cells != Cells::first_half) state_->run_reference();
  for (Launch& launch : state_->current->launches) launch.run(cells);
}

bool Operator::try_to_set(Action action, Vector* in, Vector& out) {
  const auto can_set = [&] {
    const Routine& routine = state_->routine(action, precisions_of(in, &out));
    return routine.launches.size() == 1 && routine.launches[0].can_set() && routine.out_size == out.size();
  };
  if (!can_set()) return false;
  // This may replace the kernel.
  begin(action, in, &out, Cells::all);
  if (!can_set() || !state_->copies.empty()) return false;
  out.write(Memory::device);
  bind(action, in, &out, 0);
  state_->current->launches[0].run(Cells::all, true);
  return true;
}

void Operator::run(Action action, Vector* in, Vector* out, std::int64_t first) {
  work(action, in, out, first, Cells::all);
}

void Operator::work(Action action, Vector* in, Vector* out, std::int64_t first, Cells cells) {
  begin(action, in, out, cells);
  std::optional<Claim> claim;
  if (!context().on_device()) {
    const std::vector<Vector*> outputs = state_->outputs(action, out);
    if (Claim::is_taken(outputs)) context().engine().shares_outputs = true;
    const Routine& routine = state_->routine(action, precisions_of(in, out));
    claim.emplace(outputs, routine.shared && !routine.by_reference);
  }
  bind(action, in, out, first);
  launch(cells);
}

spec::Restriction point_storage(const Context& context, std::int64_t cells, int points, int components) {
  return {.kind = spec::Restriction::Kind::blocked,
          .cells = cells,
          .nodes = points,
          .components = components,
          .size = cells * points * components,
          .block = storage_block(context, points)};
}

}  // namespace sinter
