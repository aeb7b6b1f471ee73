#pragma once

#include "codegen/plan.hpp"

namespace sinter::codegen {

/// Places each field in a cell's work memory, without padding.
void lay_out_work(KernelPlan& kernel);

/// Pads a team's work memory, up to `most` numbers a cell, so that its threads meet in few banks.
void pad_work(KernelPlan& kernel, int most);

/// Then, for an apply on a CPU: see FieldPlan::staged.
void stage_indexed_fields(KernelPlan& kernel);

}  // namespace sinter::codegen
