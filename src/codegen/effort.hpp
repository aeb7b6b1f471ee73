// Whether a kernel is worth the optimiser's time.
#pragma once

#include "codegen/program.hpp"

namespace sinter::codegen {

/// What a program expects to do.
struct Workload {
  double cells = 0, solves = 0;
  /// Zero if it is not known.
  double particles_a_cell = 0;
};

/// Whether a kernel that is little optimised would lose so little time in all that a user would not notice. It then
/// compiles in a third to a half of the time, or on a GPU in a half to four fifths. The answer does not depend on the
/// operator's own cells, so that all levels, regions and ranks that share a source also share a binary.
bool is_short_lived(const spec::Operator& op, const KernelPlan& kernel, const Program& program,
                    const Workload& workload);
/// The same for a kernel that visits each particle a number of times.
bool is_short_lived(double visits, const Workload& workload);

/// In a kernel's source, this asks for little optimisation.
inline constexpr const char* quick_pragma = "#pragma sinter quick\n";

}  // namespace sinter::codegen
