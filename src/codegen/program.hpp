#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "codegen/plan.hpp"

namespace sinter::codegen {

/// What one of a kernel's pointers is to be.
struct Binding {
  enum class Kind { runs, reads, writes, offsets, flips, tridiagonal, data, function, fortran_caller, status };
  Kind kind = Kind::runs;
  int array = 0;
  std::shared_ptr<const spec::Restriction> restriction;
  /// The bytes of a vector that come before the pointer.
  std::int64_t shift = 0;

  bool operator==(const Binding&) const = default;
};

/// A kernel's source, and the layout of its arguments: the number of items, these in order, and the physics.
struct Program {
  std::string source;
  std::vector<Binding> pointers;
  std::vector<std::int64_t> integers;
  std::vector<double> numbers;
  /// The part of the source that depends on the pointwise function.
  std::string function;
  /// The integer that makes the kernel set its result and not add to it; -1 if it cannot.
  int sets_slot = -1;
  /// The first of the integers that hold a kernel::Timetable; -1 if there is none.
  int timetable_slot = -1;
};

Program write(const spec::Operator& op, const KernelPlan& kernel);
/// Just the `numbers` and the `function` of that program, which takes far less time.
Program write_function(const spec::Operator& op, const KernelPlan& kernel);

/// The entry point that a kernel's binary also has if its weak form has a `recorder`. It takes a RecordingJob.
inline constexpr const char* recorder_entry = "sinter_record";
/// A source that has this entry point alone.
std::string recorder_source(const spec::WeakForm& form);

/// The lines that bring in a QFunction's source.
std::string qfunction_include(const spec::QFunction& function);
/// A kernel that calls a QFunction once, for so many points. Its arguments are the address of a double for the code
/// that the function returns, and then the function's data, inputs and outputs.
std::string trial_source(const spec::QFunction& function, int points);

/// A type as source code names it.
std::string type_name(const std::type_info& type);

}  // namespace sinter::codegen
