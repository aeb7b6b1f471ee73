#pragma once

#include <sinter/form.hpp>

namespace pic {

/// The solver for the potential, attached to its form. Unless PETSc's options choose, it is a factorisation for a small
/// mesh and multigrid for a large one. `singular` says that there is no electrode. Collective.
sinter::Handle<KSP> create_field_solver(const sinter::Context& context, sinter::Form& form, int dim, bool singular);

}  // namespace pic
