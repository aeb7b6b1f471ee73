#include "operator/physics_check.hpp"

#include <array>
#include <bit>
#include <limits>
#include <optional>
#include <string_view>

#include "codegen/program.hpp"
#include "operator/rounding.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

using detail::RecordingJob;
using detail::Step;
using Steps = std::vector<Step>;

/// The steps that the results depend on, numbered from the results backwards. Compilers evaluate a call's arguments in
/// different orders, and this order depends on the formula alone.
Steps in_canonical_order(const Steps& recorded) {
  Steps ordered;
  std::ranges::copy_if(recorded, std::back_inserter(ordered),
                       [](const Step& step) { return step.kind == Step::Kind::result; });
  std::vector<int> place(recorded.size(), -1);
  for (std::size_t i = 0; i < ordered.size(); i++) {
    for (const int k : {0, 1, 2}) {
      const int operand = ordered[i].operand[k];
      if (operand < 0) continue;
      if (place[operand] < 0) {
        place[operand] = static_cast<int>(ordered.size());
        ordered.push_back(recorded[operand]);
      }
      ordered[i].operand[k] = place[operand];
    }
  }
  return ordered;
}

bool same_operations(const Steps& a, const Steps& b) {
  return std::ranges::equal(
      a, b, [](const Step& x, const Step& y) { return x.kind == y.kind && std::ranges::equal(x.operand, y.operand); });
}

/// For each step of a formula, its number and then what each recording in `all` has for it. Where rounding has led to
/// other operations the steps do not correspond. Each number may then be off by a float's rounding of the largest.
std::vector<std::vector<double>> numbers(const Steps& formula, const std::vector<Steps>& all) {
  std::vector<std::vector<double>> result;
  double slack = 0;
  for (const Step& step : formula) {
    result.push_back({step.number});
    if (step.kind == Step::Kind::constant && std::isfinite(step.number))
      slack = std::max(slack, std::numeric_limits<float>::epsilon() * std::abs(step.number));
  }
  for (const Steps& other : all) {
    const bool corresponds = same_operations(formula, other);
    for (std::size_t i = 0; i < formula.size(); i++) {
      if (corresponds) result[i].push_back(other[i].number);
      if (!corresponds && formula[i].kind == Step::Kind::constant) result[i].push_back(formula[i].number + slack);
    }
  }
  return result;
}

/// How two formulas differ, if they do. `hosts` and `kernels` are their recordings in the rounding modes tried so far.
std::optional<std::string> difference(const Steps& host, const std::vector<Steps>& hosts, const Steps& kernel,
                                      const std::vector<Steps>& kernels) {
  constexpr const char* other = "it computes another formula";
  if (!same_operations(host, kernel)) return other;
  const auto ours = numbers(host, hosts), theirs = numbers(kernel, kernels);
  for (std::size_t i = 0; i < host.size(); i++) {
    if (equal_but_for_rounding(ours[i], theirs[i])) continue;
    if (host[i].kind != Step::Kind::constant) return other;
    return fmt::format("it uses the number {} where the program uses {}", kernel[i].number, host[i].number);
  }
  return std::nullopt;
}

/// Rounding may also decide an `if` on the members, so any pair may be the one that agrees.
bool any_agree(const std::vector<Steps>& hosts, const std::vector<Steps>& kernels) {
  return std::ranges::any_of(hosts, [&](const Steps& host) {
    return std::ranges::any_of(kernels, [&](const Steps& kernel) { return !difference(host, hosts, kernel, kernels); });
  });
}

std::size_t hash(const void* memory, std::size_t bytes) {
  return std::hash<std::string_view>()({static_cast<const char*>(memory), bytes});
}

}  // namespace

PhysicsCheck::PhysicsCheck(Engine& engine, runtime::Kernel& recorder, const spec::WeakForm& form)
    : engine_(&engine), recorder_(&recorder), form_(form) {}

void PhysicsCheck::run() {
  record_on_host(latest_);
  const detail::PhysicsData& physics = form_.physics.data();
  const std::array key{reinterpret_cast<std::size_t>(recorder_), hash(physics.object.get(), physics.bytes),
                       hash(latest_.data(), std::span(latest_).size_bytes())};
  auto& checked = engine_->checked_physics;
  if (checked.contains(key)) return;
  compare();
  // A member that changes in each step must not make this grow without end.
  constexpr std::size_t most_remembered = 1 << 16;
  if (checked.size() == most_remembered) checked.clear();
  checked.insert(key);
}

void PhysicsCheck::record_on_host(Steps& steps) const {
  const detail::PhysicsData& physics = form_.physics.data();
  for (bool fits = false; !fits;) {
    detail::Recording recording{steps.data(), static_cast<int>(steps.size()), 0};
    form_.recorder()(physics.object.get(), physics.potential.nonzero, recording);
    fits = recording.count <= recording.capacity;
    steps.resize(recording.count);
  }
}

Steps PhysicsCheck::record_in_kernel(runtime::Device& device, runtime::Kernel& recorder, std::size_t capacity) const {
  const detail::PhysicsData& physics = form_.physics.data();
  const runtime::Buffer members(device, physics.bytes), room(device, capacity * sizeof(Step)),
      report(device, sizeof(RecordingJob::Outcome));
  device.copy(members.get(), physics.object.get(), physics.bytes, runtime::Copy::to_device);
  const RecordingJob job{.physics = members.get(),
                         .bytes = static_cast<long long>(physics.bytes),
                         .potential_terms = physics.potential.nonzero,
                         .capacity = static_cast<long long>(capacity),
                         .steps = static_cast<Step*>(room.get()),
                         .outcome = static_cast<RecordingJob::Outcome*>(report.get())};
  recorder.launch({}, std::bit_cast<std::array<std::uint64_t, sizeof(job) / 8>>(job));

  RecordingJob::Outcome outcome{};
  device.copy(&outcome, report.get(), sizeof(outcome), runtime::Copy::to_host);
  if (outcome.bytes != job.bytes)
    refuse(fmt::format("its struct has {} bytes, and the program's has {}", outcome.bytes, job.bytes));
  if (outcome.steps > job.capacity) return record_in_kernel(device, recorder, outcome.steps);
  Steps steps(outcome.steps);
  device.copy(steps.data(), room.get(), std::span(steps).size_bytes(), runtime::Copy::to_host);
  return steps;
}

bool PhysicsCheck::agrees(runtime::Device& device, runtime::Kernel& recorder, std::vector<Steps>& hosts,
                          std::vector<Steps>& kernels) const {
  for (const int mode : rounding_modes) {
    {
      const Rounding rounding(mode);
      Steps steps = latest_;
      record_on_host(steps);
      hosts.push_back(in_canonical_order(steps));
      kernels.push_back(in_canonical_order(record_in_kernel(device, recorder, steps.size())));
    }
    if (any_agree(hosts, kernels)) return true;
  }
  return false;
}

void PhysicsCheck::compare() const {
  std::vector<Steps> hosts, kernels;
  if (agrees(engine_->device(), *recorder_, hosts, kernels)) return;
  const std::string found = difference(hosts[0], hosts, kernels[0], kernels).value();
  if (engine_->resource.kind != Resource::Kind::cuda && engine_->resource.kind != Resource::Kind::hip) refuse(found);

  // A GPU has one rounding mode, so it cannot show what its fused multiply-adds do to a*b - c*d. A copy for the CPU
  // can.
  std::vector<Steps> copies;
  try {
    Engine cpu("/cpu/self");
    runtime::Kernel& recorder = cpu.kernels().get({codegen::recorder_source(form_)}, codegen::recorder_entry);
    for (const int mode : rounding_modes) {
      const Rounding rounding(mode);
      copies.push_back(in_canonical_order(record_in_kernel(cpu.device(), recorder, latest_.size())));
    }
  } catch (const Error&) {
    // With no compiler for the CPU, nothing explains the difference.
    refuse(found);
  }
  if (!any_agree(hosts, copies) || !any_agree(copies, kernels)) refuse(found);
}

void PhysicsCheck::refuse(const std::string& difference) const {
  const detail::PhysicsData& physics = form_.physics.data();
  fail(
      "The physics {} that the run-time compiler reads in {} is not the one in this program: {}. If the header has "
      "changed, build the program again. Otherwise the physics probably depends on a macro (from -D, or defined "
      "outside the header) or on a global variable. The run-time compiler sees neither, so make that value a member "
      "of the struct.",
      codegen::type_name(*physics.type), physics.header, difference);
}

}  // namespace sinter
