// Whether a kernel is worth the optimiser's time.
#pragma once

#include "codegen/program.hpp"

namespace sinter::codegen {

/// What a program expects to do.
struct Workload {
  double cells = 0, solves = 0;
};

/// Whether a CPU kernel that is not optimised would take so little time in all that a user would not notice. It then
/// compiles in a third to a half of the time. The answer does not depend on the operator's own cells, so that all
/// levels, regions and ranks that share a source also share a binary.
bool is_short_lived(const spec::Operator& op, const KernelPlan& kernel, const Program& program,
                    const Workload& workload);

}  // namespace sinter::codegen
