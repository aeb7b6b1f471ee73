#pragma once

#include <sinter/tape.hpp>

#include "formula/expansion.hpp"

namespace sinter::formula {

/// The source of a struct for kernels, and its interpreter for the host. The variables of `results` are the flat
/// arguments and then the flat site.
Physics taped_physics(const Tape::Signature& signature, Expansion results, Coefficients coefficients);

}  // namespace sinter::formula
