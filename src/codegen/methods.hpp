// Which method suits a basis, and what it costs.
#pragma once

#include "codegen/plan.hpp"

namespace sinter::codegen {

/// Whether the tables are those of degree 1 on [-1, 1]^dim, or on the unit simplex.
bool is_multilinear(const Basis& basis);
bool is_affine(const Basis& basis);
/// Degree 1 on a prism whose points lie in layers.
bool is_linear_prism(const Basis& basis);

/// Sets `method`, and what goes with it, given the kernel's schedule and its lines.
void choose_method(FieldPlan& field, bool output, const KernelPlan& kernel, const Choices& choices);

/// Gives the field a basis with tables of the whole cell; the identity, if it had none.
void make_dense(FieldPlan& field, int points);

std::vector<FieldPlan*> all_fields(KernelPlan& kernel);

/// Whether a point takes so much work that a CPU gains nothing from a copy of that for each point of a line. The
/// compiler's time grows faster than those copies do.
bool has_heavy_points(const KernelPlan& kernel);

}  // namespace sinter::codegen
