// Typed energies that use the principal stretches.
#pragma once

#include <sinter/physics.hpp>
#include <string>
#include <vector>

namespace elasticity {

inline constexpr std::array stretch_names{"lambda1", "lambda2", "lambda3"};

/// An energy as a formula of the stretches and then of its parameters. `names` has I1, I2, J and the parameters.
sinter::Formula in_stretches(const std::string& energy, std::vector<std::string> names);

bool treats_stretches_alike(const sinter::Potential& energy);

}  // namespace elasticity
