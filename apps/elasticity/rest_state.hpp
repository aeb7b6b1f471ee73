#pragma once

#include <sinter/physics.hpp>

namespace elasticity {

/// What a typed energy does in and near the undeformed state.
struct RestState {
  explicit RestState(const sinter::Potential& potential);

  /// Whether the energy and the stress are finite at rest, and under a slight shear, swelling and shrinking.
  bool defined = true;
  /// Whether the stiffness stays bounded as each of those strains goes to zero.
  bool bounded = true;
  /// Cauchy's stress at rest, which is a multiple of the identity, and the two moduli there.
  double tension = 0, shear = 0, bulk = 0;
};

}  // namespace elasticity
