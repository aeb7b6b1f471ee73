#pragma once

#include "codegen/c_tokens.hpp"

namespace sinter::codegen {

/// Whether source could take a pointer out of untyped memory: as a member of a struct, through a pointer to a pointer,
/// or by copying its bytes. It errs on the side of yes.
bool may_read_a_pointer(const std::vector<Tokens>& lines);

}  // namespace sinter::codegen
