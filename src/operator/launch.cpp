#include "operator/launch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "spec/call.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

using codegen::Binding;

constexpr int longest_run = spec::Points::Runs::longest;

std::uint64_t word(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

/// As (cell, first point, count). Neighbours work in step, so within a window, which keeps them near each other in the
/// mesh, they are sorted by length; a block's first run is then its longest.
std::vector<std::int32_t> cut_into_runs(const spec::Restriction& points, int longest, std::ptrdiff_t window) {
  std::vector<std::array<std::int32_t, 3>> runs;
  for (std::int32_t cell = 0; cell < points.cells; cell++) {
    const std::int32_t end = points.starts[cell + 1];
    for (std::int32_t first = points.starts[cell]; first < end; first += runs.back()[2]) {
      runs.push_back({cell, first, std::min(longest, end - first)});
    }
  }
  for (std::ptrdiff_t first = 0; first < std::ssize(runs); first += window) {
    std::stable_sort(runs.begin() + first, runs.begin() + std::min(first + window, std::ssize(runs)),
                     [](const auto& a, const auto& b) { return a[2] > b[2]; });
  }
  std::vector<std::int32_t> flat;
  for (const auto& run : runs) flat.insert(flat.end(), run.begin(), run.end());
  return flat;
}

/// From [cell][entry] to [block][entry][lane], so that a CPU loads an entry of all its lanes at once. Lanes past the
/// last cell repeat it.
template <class Byte>
std::vector<Byte> side_by_side(const std::vector<Byte>& bytes, std::int64_t cells, int lanes) {
  const std::int64_t entries = std::ssize(bytes) / cells;
  std::vector<Byte> result;
  result.reserve((cells + lanes) * entries);
  for (std::int64_t first = 0; first < cells; first += lanes) {
    for (std::int64_t i = 0; i < entries; i++) {
      for (int lane = 0; lane < lanes; lane++) result.push_back(bytes[std::min(first + lane, cells - 1) * entries + i]);
    }
  }
  return result;
}

}  // namespace

runtime::Source kernel_source(const spec::Operator& op, const codegen::Program& program) {
  const auto* function = std::get_if<spec::QFunction>(&op.function);
  return {program.source, function != nullptr ? function->include_folders : std::vector<std::string>()};
}

codegen::Program Launch::write(const Engine& engine, const spec::Operator& op, const codegen::KernelPlan& plan) {
  codegen::Program program = codegen::write(op, plan);
  if (engine.workload && codegen::is_short_lived(op, plan, program, *engine.workload))
    program.source += codegen::quick_pragma;
  return program;
}

template <class T>
std::uint64_t Launch::hold(const std::shared_ptr<const void>& owner, const std::vector<T>& data) {
  return word(held_.emplace_back(engine_->constant(owner, std::as_bytes(std::span(data)))).get());
}

template <class T>
std::uint64_t Launch::hold(std::vector<T> data) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(data));
  return hold(owner, *owner);
}

Launch::Launch(Engine& engine, const spec::Operator& op, const codegen::KernelPlan& plan) : engine_(&engine) {
  const codegen::Program program = write(engine, op, plan);
  const runtime::Source source = kernel_source(op, program);
  const auto* form = std::get_if<spec::WeakForm>(&op.function);
  const bool users_physics = form != nullptr && form->recorder() != nullptr;
  try {
    kernel_ = &engine.kernels().get(source);
  } catch (const Error& error) {
    const std::string hint =
        users_physics ? fmt::format(
                            "\nThe run-time compiler reads {} as it is now, and without the program's -D and -I "
                            "flags. If that header has changed, build the program again.",
                            form->physics.data().header)
                      : "";
    throw BuildError(fmt::format("The kernel of operator '{}' cannot be built:\n{}{}", op.name, error.what(), hint),
                     error.what());
  }
  if (users_physics) check_.emplace(engine, engine.kernels().get(source, codegen::recorder_entry), *form).run();
  pointers_ = program.pointers;
  sets_slot_ = program.sets_slot;
  timetable_slot_ = program.timetable_slot;
  std::int64_t items = op.cells();
  words_.assign(1 + pointers_.size(), 0);
  for (std::size_t i = 0; i < pointers_.size(); i++) {
    const auto& restriction = pointers_[i].restriction;
    if (pointers_[i].kind == Binding::Kind::offsets) words_[1 + i] = hold(restriction, restriction->offsets);
    const auto hold_bytes = [&](const auto& bytes) {
      const bool in_lanes = plan.schedule == codegen::KernelPlan::Schedule::lanes && !plan.at_points();
      return in_lanes ? hold(side_by_side(bytes, restriction->cells, plan.cells)) : hold(restriction, bytes);
    };
    if (pointers_[i].kind == Binding::Kind::flips) words_[1 + i] = hold_bytes(restriction->flipped);
    if (pointers_[i].kind == Binding::Kind::tridiagonal) words_[1 + i] = hold_bytes(restriction->tridiagonal);
    if (pointers_[i].kind == Binding::Kind::function)
      words_[1 + i] = std::bit_cast<std::uint64_t>(std::get<spec::QFunction>(op.function).pointer);
    if (pointers_[i].kind == Binding::Kind::fortran_caller)
      words_[1 + i] = std::bit_cast<std::uint64_t>(&spec::call_fortran);
    if (pointers_[i].kind == Binding::Kind::status) {
      function_ = std::get<spec::QFunction>(op.function).name;
      status_ = runtime::Buffer(engine.device(), sizeof(int));
      engine.device().zero(status_.get(), sizeof(int));
      words_[1 + i] = word(status_.get());
    }
  }
  if (op.points && op.points->runs) {
    items = op.points->runs->count;
    words_[1] = word(held_.emplace_back(op.points->runs->entries).get());
  } else if (op.points) {
    // One thread adds all of a cell's points in order only if they are one run.
    const bool whole = engine.resource.deterministic && plan.schedule != codegen::KernelPlan::Schedule::lanes;
    auto runs =
        cut_into_runs(*op.points->restriction, whole ? std::numeric_limits<int>::max() : longest_run, 64L * plan.cells);
    items = std::ssize(runs) / 3;
    words_[1] = hold(std::move(runs));
  }
  items_ = items;
  block_items_ = plan.cells;
  words_.insert(words_.end(), program.integers.begin(), program.integers.end());
  std::ranges::copy(parameters(form, program.numbers), std::back_inserter(words_));
  function_plan_.function = plan.function;
  function_text_ = program.function;
  grid_ = {(items + plan.cells - 1) / plan.cells, plan.threads, plan.shared_bytes()};
  zeroing_ = Zeroing::of(engine, plan, grid_.blocks);

  if (plan.assembly && plan.assembly->sink == codegen::Assembly::Sink::entries) {
    first_ = plan.assembly->first;
    if (plan.assembly->out.adds)
      zeroed_ = spec::coo_size(*plan.assembly->test.route.layout, *plan.assembly->trial.route.layout);
  }
  for (const codegen::OrderedSum& sum : plan.sums) add_sum(sum);
}

std::vector<std::uint64_t> Launch::parameters(const spec::WeakForm* form, const std::vector<double>& numbers) {
  std::vector<std::uint64_t> words(numbers.size() + (form != nullptr ? (form->physics.data().bytes + 7) / 8 : 1));
  std::ranges::transform(numbers, words.begin(), [](double number) { return std::bit_cast<std::uint64_t>(number); });
  if (form != nullptr)
    std::memcpy(&words[numbers.size()], form->physics.data().object.get(), form->physics.data().bytes);
  return words;
}

Launch::Renewal Launch::renew(const spec::Operator& op) {
  const auto& form = std::get<spec::WeakForm>(op.function);
  const codegen::Program program = codegen::write_function(op, function_plan_);
  if (program.function != function_text_) return Renewal::other_kernel;
  const std::vector<std::uint64_t> words = parameters(&form, program.numbers);
  const std::span<std::uint64_t> own = std::span(words_).last(words.size());
  if (std::ranges::equal(words, own)) return Renewal::same;
  std::ranges::copy(words, own.begin());
  if (check_) check_->follow(form);
  return Renewal::other_numbers;
}

void Launch::add_sum(const codegen::OrderedSum& plan) {
  const codegen::Route& route = plan.route;
  const auto [array, components, adds] = route.terms.value();
  const Summation::Layout layout{components, route.scale, route.scale > 1 ? 1 : route.layout->component_stride};
  sums_.push_back({Summation(*engine_, plan.sums, layout), array, route.array,
                   adds ? sizeof(double) * plan.sums->starts.back() * components : 0});
}

void Launch::bind(const Resolver& resolve) {
  // The program may have changed a global variable that the physics reads.
  if (check_) check_->run();
  // Reads first: a vector that is also written must be current before it counts as changed.
  for (const auto kind : {Binding::Kind::reads, Binding::Kind::data, Binding::Kind::writes}) {
    for (std::size_t i = 0; i < pointers_.size(); i++) {
      if (pointers_[i].kind != kind) continue;
      void* address = resolve(pointers_[i]);
      if (kind == Binding::Kind::writes && pointers_[i].array == codegen::out_array)
        address = out_ = static_cast<double*>(address) + first_;
      words_[1 + i] = word(static_cast<std::byte*>(address) + pointers_[i].shift);
    }
  }
  for (Sum& sum : sums_) {
    sum.terms = static_cast<double*>(resolve({Binding::Kind::writes, sum.terms_array}));
    sum.out = static_cast<double*>(resolve({Binding::Kind::writes, sum.out_array}));
  }
}

void Launch::run(Cells cells, bool sets) {
  if (cells != Cells::second_half) {
    runtime::Device& device = engine_->device();
    if (zeroed_ > 0) device.zero(out_, zeroed_ * sizeof(double));
    for (const Sum& sum : sums_) {
      if (sum.zeroed_bytes > 0) device.zero(sum.terms, sum.zeroed_bytes);
    }
  }
  const std::int64_t first = cells == Cells::second_half ? grid_.blocks / 2 : 0;
  const std::int64_t end = cells == Cells::first_half ? grid_.blocks / 2 : grid_.blocks;
  std::uint64_t* integers = &words_[1 + pointers_.size()];
  if (sets_slot_ >= 0) integers[sets_slot_] = sets ? 1 : 0;
  std::int64_t blocks = end - first;
  if (timetable_slot_ >= 0) {
    const kernel::Timetable table = sets ? zeroing_->next(out_) : kernel::Timetable();
    std::memcpy(integers + timetable_slot_, &table, sizeof table);
    if (sets) blocks = table.lead + table.turn_of(blocks - 1) + 1;
  }
  words_[0] = std::min(items_, end * block_items_);
  integers[0] = first * block_items_;
  if (blocks > 0) kernel_->launch({blocks, grid_.threads, grid_.shared_bytes}, words_);
  if (cells == Cells::first_half) return;
  for (const Sum& sum : sums_) sum.summation.add(sum.terms, sum.out);
  if (status_.get() != nullptr) check_status();
}

void Launch::check_status() {
  int code = 0;
  engine_->device().copy(&code, status_.get(), sizeof code, runtime::Copy::to_host);
  if (code == 0) return;
  engine_->device().zero(status_.get(), sizeof code);
  throw spec::QFunctionFailed(function_, code);
}

}  // namespace sinter
