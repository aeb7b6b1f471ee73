#include "operator/qfunction_check.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstring>

#include "codegen/c_source.hpp"
#include "codegen/program.hpp"
#include "operator/rounding.hpp"
#include "spec/call.hpp"
#include "support/check.hpp"

namespace sinter {
namespace {

using Values = std::vector<double>;

constexpr int sample_points = 16;

/// One call of a QFunction, as one array: the code that it returns, its inputs, its outputs and its data.
class Trial {
 public:
  Trial(const spec::Operator& op, int points) : points_(points) {
    for (const auto* fields : {&op.inputs, &op.outputs}) {
      for (const spec::Field& field : *fields) starts_.push_back(starts_.back() + std::int64_t{field.size()} * points);
    }
    inputs_ = op.inputs.size();
    memory_.resize(starts_.back());
  }

  double& input(std::size_t field, int entry, int point) { return memory_[starts_[field] + entry * points_ + point]; }
  void set_data(const void* data, std::size_t bytes) {
    memory_.resize(starts_.back() + (bytes + 7) / 8);
    if (bytes > 0) std::memcpy(&memory_[starts_.back()], data, bytes);
  }

  [[nodiscard]] Values on_host(const spec::QFunction& function) const {
    Values memory = memory_;
    const std::vector<double*> arrays = addresses(memory.data());
    const std::vector<const double*> in(arrays.begin(), arrays.begin() + static_cast<std::ptrdiff_t>(inputs_));
    memory[0] = spec::call(function, arrays.back(), points_, in,
                           std::span(arrays).subspan(inputs_, arrays.size() - inputs_ - 1));
    return memory;
  }

  [[nodiscard]] Values in_kernel(runtime::Device& device, runtime::Kernel& kernel) const {
    Values memory = memory_;
    const std::size_t bytes = std::span(memory).size_bytes();
    const runtime::Buffer buffer(device, bytes), table(device, starts_.size() * sizeof(double*));
    const std::vector<double*> arrays = addresses(static_cast<double*>(buffer.get()));
    device.copy(buffer.get(), memory.data(), bytes, runtime::Copy::to_device);
    device.copy(table.get(), static_cast<const void*>(arrays.data()), std::span(arrays).size_bytes(),
                runtime::Copy::to_device);
    const std::array<void*, 4> arguments{buffer.get(), arrays.back(), table.get(),
                                         static_cast<std::byte*>(table.get()) + inputs_ * sizeof(double*)};
    kernel.launch({}, std::bit_cast<std::array<std::uint64_t, 4>>(arguments));
    device.copy(memory.data(), buffer.get(), bytes, runtime::Copy::to_host);
    return memory;
  }

  /// The first output that rounding cannot explain, given the results of both sides in the same rounding modes.
  [[nodiscard]] std::string difference(const spec::Operator& op, const std::vector<Values>& host,
                                       const std::vector<Values>& kernel) const {
    if (host[0][0] != kernel[0][0])
      return fmt::format("its source returns {} where the program's function returns {}", kernel[0][0], host[0][0]);
    // A function that fails need not set its outputs.
    if (host[0][0] != 0) return "";
    for (std::size_t f = 0; f < op.outputs.size(); f++) {
      const std::int64_t first = starts_[inputs_ + f], end = starts_[inputs_ + f + 1];
      double largest = 0;
      for (std::int64_t i = first; i < end; i++) largest = std::max(largest, std::abs(host[0][i]));
      for (std::int64_t i = first; i < end; i++) {
        // An entry that has cancelled to almost nothing is judged by the others of its field.
        if (std::isfinite(largest) && std::abs(host[0][i] - kernel[0][i]) <= 1e-13 * largest) continue;
        if (equal_but_for_rounding(column(host, i), column(kernel, i))) continue;
        return fmt::format("its source gives {} for the output '{}' where the program's function gives {}",
                           kernel[0][i], op.outputs[f].name, host[0][i]);
      }
    }
    return "";
  }

 private:
  /// Of each field, and then of the data, which is null if there is none.
  [[nodiscard]] std::vector<double*> addresses(double* memory) const {
    std::vector<double*> all;
    all.reserve(starts_.size());
    for (const std::int64_t start : starts_) all.push_back(memory + start);
    if (starts_.back() == std::ssize(memory_)) all.back() = nullptr;
    return all;
  }
  static Values column(const std::vector<Values>& results, std::int64_t i) {
    Values entries;
    entries.reserve(results.size());
    for (const Values& result : results) entries.push_back(result[i]);
    return entries;
  }

  int points_;
  std::size_t inputs_ = 0;
  std::vector<std::int64_t> starts_{1};
  Values memory_;
};

/// Passive inputs may be indices or flags, so they are never made up. Active ones are, where all are zero, which would
/// hide most differences.
std::vector<Trial> trials(const spec::Operator& op, const reference::Arrays& arrays, int points) {
  constexpr int cells = 4;
  std::vector<Trial> all;
  for (int c = 0; c < std::min<std::int64_t>(cells, op.cells()); c++) {
    const std::int64_t cell = op.cells() <= cells ? c : (op.cells() - 1) * c / (cells - 1);
    const int count = op.points ? op.points->restriction->count(cell) : op.cell_points();
    if (count == 0) continue;
    const reference::Fields in = reference::inputs(op, arrays, cell);
    bool at_rest = true;
    for (std::size_t f = 0; f < in.size(); f++)
      at_rest = at_rest && (!op.inputs[f].is_active() || std::ranges::count(in[f], 0.0) == std::ssize(in[f]));
    for (int p = 0; p < sample_points / 2; p++) {
      if (p % points == 0) all.emplace_back(op, points);
      for (std::size_t f = 0; f < in.size(); f++) {
        for (int entry = 0; entry < op.inputs[f].size(); entry++) {
          const double made_up = 0.5 + 0.25 * std::sin(static_cast<double>(1 + c + 3 * p + 7 * entry + 11 * f));
          all.back().input(f, entry, p % points) = at_rest && op.inputs[f].is_active()
                                                       ? made_up
                                                       : in[f][entry * count + (2 * p + 1) * count / sample_points];
        }
      }
    }
  }
  return all;
}

/// Whether any word is an address that this process has mapped.
bool holds_an_address(const void* data, std::size_t bytes) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  for (std::size_t i = 0; i + sizeof(void*) <= bytes; i += sizeof(void*)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const char*>(data) + i, sizeof word);
    // This spares a system call for each double and each small integer.
    if (word < 16 * page || word >> 56U != 0) continue;
    unsigned char resident = 0;
    if (mincore(std::bit_cast<void*>(word - word % page), 1, &resident) == 0) return true;
  }
  return false;
}

}  // namespace

std::string QFunctionCheck::does_not_compile(std::string_view messages) {
  // The first error is enough, with its file and line.
  const std::size_t found = messages.find("error"),
                    start = found == std::string_view::npos ? 0 : messages.rfind('\n', found) + 1;
  return fmt::format("its source does not compile as C++ ({})",
                     messages.substr(start, messages.find('\n', start) - start));
}

QFunctionCheck::QFunctionCheck(Engine& engine, const spec::QFunction& function) {
  const bool gpu = engine.device().limits().warp > 0;
  const std::string unit = runtime::translation_unit({codegen::qfunction_include(function), function.include_folders},
                                                     engine.device().compiler());
  const codegen::SourceFacts facts = codegen::inspect(unit, function.name);
  // To learn the code, the host must wait for a GPU.
  may_fail_ = !gpu || facts.may_fail;
  may_follow_pointers_ = facts.may_follow_pointers;
  if (function.pointer == nullptr) return;
  // A GPU cannot call the pointer, and its context may hold the device's addresses. So there a mere doubt about a macro
  // leads to a comparison, and no doubt to none.
  compares_ = !gpu || !facts.outside_macro.empty();
  if (!facts.variable.empty()) {
    doubt_ = fmt::format("{} the variable '{}', of which a kernel would have its own copy",
                         facts.found ? "it uses" : "a macro makes it, so for all that Sinter can tell it may use",
                         facts.variable);
  } else if (!gpu && !facts.outside_macro.empty()) {
    doubt_ = fmt::format("its source tests the macro {}, which the program's build may define", facts.outside_macro);
  }
}

bool QFunctionCheck::is_due() { return compares_ && std::has_single_bit(++uses_); }

std::string QFunctionCheck::compare(Engine& engine, const spec::Operator& op, const reference::Arrays& arrays,
                                    std::size_t data_bytes) const {
  const auto& function = std::get<spec::QFunction>(op.function);
  const Limits limits = engine.device().limits();
  // Trial calls get a copy of the context, but could still write to what it points at. The padding of a struct often
  // has a stale address, so the source counts too.
  if (may_follow_pointers_ && holds_an_address(arrays.data, data_bytes))
    return limits.warp > 0 ? "" : "its context holds a pointer, so its source cannot be tried without side effects";
  const int points = limits.warp > 0 ? 1 : limits.lanes;
  runtime::Kernel* kernel = nullptr;
  try {
    kernel = &engine.kernels().get({codegen::trial_source(function, points), function.include_folders});
  } catch (const Error& error) {
    return does_not_compile(error.what());
  }
  for (Trial& trial : trials(op, arrays, points)) {
    trial.set_data(arrays.data, data_bytes);
    std::vector<Values> host, copy;
    std::string difference;
    for (const int mode : rounding_modes) {
      {
        const Rounding rounding(mode);
        host.push_back(trial.on_host(function));
        copy.push_back(trial.in_kernel(engine.device(), *kernel));
      }
      difference = trial.difference(op, host, copy);
      if (difference.empty()) break;
    }
    if (!difference.empty()) return difference;
  }
  return "";
}

}  // namespace sinter
