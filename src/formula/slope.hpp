#pragma once

#include <sinter/formula.hpp>
#include <sinter/point/dual.hpp>

namespace sinter::formula {

/// A formula's value, and its derivative in the direction that the variables' slopes give. It needs a value for each
/// variable that it uses.
Dual<double> with_slope(const Formula& formula, std::span<const Dual<double>> variables);

}  // namespace sinter::formula
