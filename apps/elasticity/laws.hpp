// Makes the physics of general solids. Each kind is in a file of its own, since they are slow to compile.
#pragma once

#include <sinter/physics/general_solid.hpp>

#include "solid.hpp"

namespace elasticity {

/// `scale` is that of the pressure, or 0 if there is none. The fields have other coefficients on the axis.
template <class Plain, class Mixed = Plain, class... Potential>
Law general(double scale, const sinter::Coefficients& inside, const sinter::Coefficients& anywhere,
            const Potential&... potential) {
  using sinter::physics::GeneralSolid, sinter::physics::MixedSolid, sinter::physics::SolidPart;
  if (scale == 0) {
    return {{GeneralSolid<Plain, SolidPart::equations>{}, inside, potential...},
            {GeneralSolid<Plain, SolidPart::energy>{}, inside, potential...},
            {GeneralSolid<Plain, SolidPart::fields>{}, anywhere, potential...}};
  }
  return {{MixedSolid<Mixed, SolidPart::equations>{scale}, inside, potential...},
          {MixedSolid<Mixed, SolidPart::energy>{scale}, inside, potential...},
          {MixedSolid<Mixed, SolidPart::fields>{scale}, anywhere, potential...}};
}

Law stretch_law(const Material& material, double scale, const sinter::Coefficients& inside,
                const sinter::Coefficients& anywhere);

/// The deviator of a plastic material, from a general solid's coefficients.
Solid plastic_solid(const Problem& problem, const Material& material, std::vector<sinter::Coefficient> list,
                    const sinter::Coefficient& tension);

}  // namespace elasticity
