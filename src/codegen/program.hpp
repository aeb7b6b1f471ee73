#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "codegen/plan.hpp"

namespace sinter::codegen {

/// What one of a kernel's pointers is to be.
struct Binding {
  enum class Kind { runs, reads, writes, offsets, flips, tridiagonal, data, function };
  Kind kind = Kind::runs;
  int array = 0;
  std::shared_ptr<const spec::Restriction> restriction;

  bool operator==(const Binding&) const = default;
};

/// A kernel's source, and the layout of its arguments: the number of items, these in order, and the physics.
struct Program {
  std::string source;
  std::vector<Binding> pointers;
  std::vector<std::int64_t> integers;
  std::vector<double> numbers;
  /// The integer that makes the kernel set its result and not add to it; -1 if it cannot.
  int sets_slot = -1;
};

Program write(const spec::Operator& op, const KernelPlan& kernel);

}  // namespace sinter::codegen
