#pragma once

#include <string>

#include "codegen/plan.hpp"

namespace sinter::codegen {

/// Decides the methods, the threads and the work memory of a kernel whose fields are known. `points` are those of a
/// cell, or 0 at points. Returns why the kernel does not fit the device, or nothing.
std::string schedule(KernelPlan& kernel, int points, const Limits& limits, const Choices& choices);

/// After that, for an apply: see KernelPlan::zeroes.
void choose_zeroing(KernelPlan& kernel, const Limits& limits, const Choices& choices);

}  // namespace sinter::codegen
