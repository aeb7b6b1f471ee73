#include "models.hpp"

#include <sinter/physics/materials.hpp>

namespace sinter::testing {
namespace {

template <class Solid, class... Extra>
Model model_of(const std::string& name, const Solid& solid, const Extra&... potential) {
  return {name, {solid, {}, potential...}, {physics::StrainEnergy<Solid>{solid}, {}, potential...}};
}

}  // namespace

using physics::Hyperelastic;

Model typed(const std::string& formula, double a, double b) {
  return model_of(formula, Hyperelastic<physics::TypedEnergy>{},
                  Potential{Formula(formula, {"I1", "I2", "J", "a", "b"}), {a, b}, {false, false, true}});
}

Model linear() { return model_of("linear", physics::LinearElastic{4, 1}); }

Model neo_hookean() { return model_of("neo-Hookean", Hyperelastic<physics::NeoHookean>{{4, 1}}); }

Model mooney_rivlin() {
  return model_of("Mooney-Rivlin", Hyperelastic<physics::MooneyRivlin>{{4 - 2 * 0.25, 0.75, 0.25}});
}

Model isochoric() { return model_of("isochoric", Hyperelastic<physics::IsochoricNeoHookean>{{4 + 2.0 / 3, 1}}); }

Model entangled() { return typed("a*sqrt(I1*I2)/J + b*(J - 1)^2*I1 + exp(I2/I1)"); }

std::vector<Dual<double>> at_point(const Physics& physics, int dim, const Values& gradient, const Values& direction) {
  std::vector<Dual<double>> state(dim, 0.0), site(detail::site_size, 0.0), results(12, 0.0);
  for (std::size_t i = 0; i < gradient.size(); i++) state.emplace_back(gradient[i], direction[i]);
  const detail::PhysicsData& data = physics.data();
  data.instances[dim - 1].evaluate(data.object.get(), data.potential, state.data(), site.data(), results.data());
  return results;
}

Problem deformed(const Physics& physics, Shape shape, int degree, bool tangent, int map_degree) {
  Problem problem = on_box({shape, {3, 2, 2}}, physics, degree, dimension(shape), degree + 1, map_degree, tangent);
  for (double& displacement : problem.passive[state_array]) displacement *= 0.04 / (degree * degree);
  return problem;
}

}  // namespace sinter::testing
