#include <sinter/physics/plasticity.hpp>

#include "laws.hpp"
#include "text.hpp"

namespace elasticity {
namespace {

namespace physics = sinter::physics;
using physics::SolidPart;
using At = physics::PlasticCoefficient;

template <class Flow>
Solid deviator_of(const sinter::Coefficients& plain, const sinter::Coefficients& shown,
                  const sinter::Coefficients& strong) {
  Solid solid{{{physics::PlasticSolid<Flow, SolidPart::equations>{}, plain},
               {physics::PlasticSolid<Flow, SolidPart::energy>{}, plain},
               {physics::PlasticSolid<Flow, SolidPart::fields>{}, shown}}};
  solid.unyielding = {physics::PlasticSolid<Flow, SolidPart::equations>{}, strong};
  return solid;
}

}  // namespace

Solid plastic_solid(const Problem& problem, const Material& material, std::vector<sinter::Coefficient> list,
                    const sinter::Coefficient& tension) {
  for (const sinter::Formula& formula : material.plasticity) list.push_back(problem.at_points(formula));
  list.resize(At::count);
  std::vector<sinter::Coefficient> shown = list, strong = list;
  shown[At::tension] = tension;
  strong[At::yield] = problem.at_points(problem.fields.parse(text("100*", material.shear)));
  return material.finite_strain() ? deviator_of<physics::FinitePlasticity>(list, shown, strong)
                                  : deviator_of<physics::SmallPlasticity>(list, shown, strong);
}

}  // namespace elasticity
