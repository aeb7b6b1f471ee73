#include "solid.hpp"

#include <sinter/physics/diffusion.hpp>

#include "laws.hpp"
#include "text.hpp"

namespace elasticity {
namespace {

namespace physics = sinter::physics;
using sinter::Formula;
using Model = Material::Model;
using At = physics::SolidCoefficient;

/// The bulk modulus that stays with the displacement in the mixed formulation, in shear moduli. At small strain, that
/// makes lambda zero. At finite strain a little more keeps the displacement's own block definite, but much more is too
/// stiff.
constexpr double kept_bulk = 2.0 / 3, kept_bulk_at_finite_strain = 1;

/// The Schur complement is at most a mass matrix over 2 mu + lambda. GMRES is fastest with this many times that.
constexpr double schur_factor = 1.7;

template <class Elastic, class... Potential>
Law plain(const Elastic& law, const Potential&... potential) {
  return {{law, {}, potential...},
          {physics::StrainEnergy<Elastic>{law}, {}, potential...},
          {physics::SolidFields<Elastic>{law}, {}, potential...}};
}

/// A material of plain numbers has physics that reads no coefficients, which is the fastest.
Law plain_law(const Material& material, double lambda, double mu, double mu_2, bool plane_stress) {
  switch (material.model) {
    case Model::linear:
      return plain(plane_stress ? physics::LinearElastic::plane_stress(lambda, mu)
                                : physics::LinearElastic{lambda, mu});
    case Model::neo_hookean:
      return plain(physics::Hyperelastic<physics::NeoHookean>{{lambda, mu}});
    case Model::isochoric:
      return plain(physics::Hyperelastic<physics::IsochoricNeoHookean>{{lambda + 2 * mu / 3, mu}});
    case Model::mooney_rivlin:
      return plain(physics::Hyperelastic<physics::MooneyRivlin>{{lambda, mu - mu_2, mu_2}});
    default:
      return plain(physics::Hyperelastic<physics::TypedEnergy>{}, material.potential);
  }
}

Law general_law(const Material& material, double scale, const sinter::Coefficients& inside,
                const sinter::Coefficients& anywhere) {
  using physics::FiniteLaw, physics::Graded;
  switch (material.model) {
    case Model::linear:
    case Model::j2:
      return general<physics::GradedHooke>(scale, inside, anywhere);
    case Model::neo_hookean:
    case Model::j2_finite:
      return general<FiniteLaw<Graded<physics::NeoHookean>>>(scale, inside, anywhere);
    case Model::isochoric:
      return general<FiniteLaw<Graded<physics::IsochoricNeoHookean>>>(scale, inside, anywhere);
    case Model::mooney_rivlin:
      return general<FiniteLaw<Graded<physics::MooneyRivlin>>>(scale, inside, anywhere);
    default:
      if (material.in_stretches) return stretch_law(material, scale, inside, anywhere);
      return general<FiniteLaw<physics::WholeEnergy>, FiniteLaw<physics::SplitEnergy>>(scale, inside, anywhere,
                                                                                       material.potential);
  }
}

/// The moduli that the displacement's own law has, and the compliance of the pressure.
struct Moduli {
  Formula lambda, bulk, compliance;

  Moduli(const Problem& problem, const Material& material) {
    const auto parse = [&](const auto&... parts) { return problem.fields.parse(text(parts...)); };
    const Formula &mu = material.shear, &nu = material.poisson;
    if (!material.mixed) {
      lambda = parse("2*", mu, "*", nu, " / (1 - ", problem.plane_stress ? 1 : 2, "*", nu, ")");
      bulk = parse(lambda, " + 2/3*", mu);
      return;
    }
    // The pressure takes at least half of the bulk modulus, which is mu / softness.
    const Formula softness = parse("1.5*(1 - 2*", nu, ") / (1 + ", nu, ")");
    const Formula kept = parse("1 / max(", 1 / (material.finite_strain() ? kept_bulk_at_finite_strain : kept_bulk),
                               ", 2*", softness, ")");
    bulk = parse(kept, "*", mu);
    lambda = kept.constant() == 2.0 / 3 ? Formula(0.0) : parse("(", kept, " - 2/3)*", mu);
    compliance =
        material.incompressible ? Formula(0.0) : parse(softness, " / (", mu, "*(1 - ", kept, "*", softness, "))");
  }
};

/// The stiffness at rest, times Rayleigh's factor.
std::vector<sinter::Coefficient> damping_of(const Problem& problem, const Material& material) {
  const double factor = problem.dynamics ? problem.dynamics->stiffness_damping : 0;
  if (factor == 0) return {};
  const auto scaled = [&](const auto&... parts) {
    return problem.at_points(problem.fields.parse(text(factor, "*(", parts..., ")")));
  };
  std::vector<sinter::Coefficient> list(At::count);
  list[At::weight] = problem.weighted(1.0);
  list[At::hoop] = problem.axisymmetric ? Formula("1/x") : 0.0;
  list[At::moduli] = scaled(Moduli(problem, material).lambda, " + 2*", material.second_shear);
  list[At::moduli + 1] = scaled(material.shear);
  list[At::moduli + 2] = problem.plane_stress ? 1.0 : 0.0;
  return list;
}

Solid undamped(const Problem& problem, const Part& part, const Material& material, double cell, double radius,
               const sinter::Coefficient& tension) {
  const auto parse = [&](const auto&... parts) { return problem.fields.parse(text(parts...)); };
  const Moduli moduli(problem, material);
  const std::optional<double> mu = material.shear.constant(), mu_2 = material.second_shear.constant(),
                              nu = material.poisson.constant();
  const bool heated = !part.temperature.formulas.empty() && part.expansion.formulas.at(0).constant() != 0.0;
  const physics::LinearElastic like{moduli.lambda.constant().value_or(material.typical_shear), material.typical_shear};
  if (mu && mu_2 && nu && *nu < 0.5 && !heated && !material.mixed && !problem.axisymmetric && !material.plastic() &&
      !material.in_stretches) {
    Solid solid{plain_law(material, 2 * *mu * *nu / (1 - 2 * *nu), *mu, *mu_2, problem.plane_stress)};
    if (!material.finite_strain()) solid.linear = like;
    return solid;
  }

  std::vector<sinter::Coefficient> list(At::count);
  const auto set = [&](int index, const Formula& formula) { list[index] = problem.at_points(formula); };
  list[At::weight] = problem.weighted(1.0);
  if (heated) set(At::expansion, parse(part.expansion.formulas[0], "*", problem.ramped(part.temperature, 1)[0]));
  if (!problem.plane_stress) list[At::expansion_across] = list[At::expansion];
  set(At::moduli, material.model == Model::isochoric || material.model == Model::energy || material.plastic()
                      ? moduli.bulk
                      : moduli.lambda);
  set(At::moduli + 1,
      material.model == Model::mooney_rivlin ? parse(material.shear, " - ", material.second_shear) : material.shear);
  set(At::moduli + 2, problem.plane_stress ? Formula(1.0) : material.second_shear);
  set(At::compliance, moduli.compliance);
  if (problem.axisymmetric) set(At::hoop, parse("1/x"));
  std::optional<Solid> plastic;
  if (material.plastic()) {
    plastic = plastic_solid(problem, material, list, tension);
    // What is left is an elastic law with no shear modulus.
    set(At::moduli + 1, 0.0);
  }
  const sinter::Coefficients inside = list;
  if (problem.axisymmetric) {
    // On the axis, u_x / x is its limit.
    const double axis = 1e-8 * radius;
    set(At::hoop, parse("(x > ", axis, ") / max(x, ", axis, ")"));
    set(At::axis, parse("x <= ", axis));
  }

  const double scale = material.mixed ? material.typical_shear / cell : 0;
  const Law law = general_law(material, scale, inside, list);
  Solid solid = plastic.value_or(Solid{law});
  if (plastic)
    solid.bulk = material.reduced ? Law{law.stress.reduced(), law.energy.reduced(), law.fields.reduced()} : law;
  if (!material.finite_strain()) solid.linear = like;
  if (!material.mixed) return solid;
  const Formula mass = parse("(", -scale * scale, ")*(", schur_factor, " / (2*", material.shear, " + ", moduli.lambda,
                             ") + ", moduli.compliance, ")");
  solid.pressure_scale = scale;
  solid.schur_complement = {physics::Diffusion{}, {0.0, problem.weighted(mass), 0.0}};
  return solid;
}

}  // namespace

Solid solid_of(const Problem& problem, const Part& part, const Material& material, double cell, double radius,
               const sinter::Coefficient& tension) {
  Solid solid = undamped(problem, part, material, cell, radius, tension);
  solid.damping = damping_of(problem, material);
  return solid;
}

sinter::Physics shearing(const Problem& problem, const sinter::Coefficient& modulus) {
  std::vector<sinter::Coefficient> list(At::count);
  list[At::weight] = problem.weighted(1.0);
  list[At::hoop] = problem.axisymmetric ? Formula("1/x") : 0.0;
  list[At::moduli + 1] = modulus;
  return {physics::GeneralSolid<physics::GradedHooke, physics::SolidPart::equations>{}, list};
}

}  // namespace elasticity
