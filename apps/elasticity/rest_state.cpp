#include "rest_state.hpp"

#include <algorithm>
#include <cmath>
#include <sinter/physics/materials.hpp>

namespace elasticity {
namespace {

using Number = sinter::Dual<double>;

enum class Strain { shear, swelling, shrinking };

struct Site {
  const sinter::detail::HostPotential& potential;
};

/// The energy under some amount of a strain, and the stress that works on that strain, with its slope by the amount.
struct Response {
  Response(const Site& site, Strain strain, double amount) {
    const Number h(amount, 1);
    const Number stretch = strain == Strain::swelling ? h : strain == Strain::shrinking ? -h : Number(0.0);
    sinter::Matrix<Number, 3> gradient = stretch * sinter::identity<Number, 3>();
    if (strain == Strain::shear) gradient[0][1] = h;
    const auto response = sinter::physics::Hyperelastic<sinter::physics::TypedEnergy>().respond(gradient, site);
    energy = response.energy.value;
    stress = response.stress[0][strain == Strain::shear ? 1 : 0];
  }

  double energy;
  Number stress;
};

}  // namespace

RestState::RestState(const sinter::Potential& potential) {
  const sinter::detail::HostPotential energy(potential);
  if (potential.logarithmic[0]) {
    // The variables are the logarithms of the stretches.
    const auto at = [&](double a, double b) { return energy(sinter::Vec<Number, 3>{a, b, b}); };
    const sinter::Derivatives<Number> rest = at(0, 0);
    shear = (rest.second[0].value - rest.second[1].value) / 2;
    bulk = (rest.second[0].value + 2 * rest.second[1].value) / 3;
    tension = std::abs(rest.first[0].value) > 1e-12 * std::abs(bulk) ? rest.first[0].value : 0;
    defined = std::isfinite(rest.value.value + at(1e-4, -1e-4).value.value + at(-1e-4, 1e-4).value.value);
    bounded = std::isfinite(shear + bulk + rest.first[0].value);
    return;
  }
  // The energy keeps its digits at any strain, so a stiffness that grows without bound shows between the last two.
  constexpr double slight = 1e-4, tiny = 1e-20, tinier = 1e-40, growth = 2;
  const Site site{energy};
  const Response sheared(site, Strain::shear, 0), swollen(site, Strain::swelling, 0);
  tension = swollen.stress.value;
  shear = sheared.stress.slope;
  bulk = swollen.stress.slope / 3;

  for (const Strain strain : {Strain::shear, Strain::swelling, Strain::shrinking}) {
    const Response rest(site, strain, 0);
    for (const Response& response : {rest, Response(site, strain, slight)})
      defined = defined && std::isfinite(response.energy) && std::isfinite(response.stress.value);
    // A stress that jumps at rest has a finite slope beside it, so its secant counts too.
    const auto stiffness = [&](double amount) {
      const Number stress = Response(site, strain, amount).stress;
      return std::abs(stress.slope) + std::abs(stress.value - rest.stress.value) / amount;
    };
    bounded = bounded && std::isfinite(rest.stress.slope) &&
              stiffness(tinier) <= growth * std::max(stiffness(tiny), stiffness(slight));
  }
}

}  // namespace elasticity
