#include <bit>
#include <cmath>

#include "codegen/program.hpp"
#include "models.hpp"

namespace sinter::testing {
namespace {

using enum Shape;
using enum Action;

/// The results of physics at a displacement gradient `scale * h`, with their slopes along h.
std::vector<Dual<double>> at_gradient(const Physics& physics, int dim, double scale) {
  const Values h = random_values(dim * dim, 7);
  Values gradient = h;
  for (double& entry : gradient) entry *= scale;
  return at_point(physics, dim, gradient, h);
}

Values stress_of(const Model& model, int dim, double scale) {
  const auto flux = at_gradient(model.stress, dim, scale);
  Values stress(dim * dim);
  for (int i = 0; i < dim * dim; i++) stress[i] = flux[dim + i].value;
  return stress;
}

Dual<double> energy_of(const Model& model, int dim, double scale) { return at_gradient(model.energy, dim, scale)[1]; }

TEST(Solid, StressIsTheDerivativeOfTheEnergy) {
  for (const Model& model : {linear(), neo_hookean(), mooney_rivlin(), isochoric(), entangled()}) {
    for (const int dim : {2, 3}) {
      for (const double scale : {0.01, 0.3}) {
        const double work = dot(stress_of(model, dim, scale), random_values(dim * dim, 7));
        EXPECT_NEAR(work / energy_of(model, dim, scale).slope, 1, 1e-12) << model.name;
      }
    }
  }
}

TEST(Solid, BuiltInModelsAreTheirFormulas) {
  const std::vector<std::pair<Model, Model>> pairs{
      {neo_hookean(), typed(neo_hookean_formula)},
      {mooney_rivlin(), typed("3.5/2*log(J)^2 - (a + 2*b)*log(J) + a/2*(I1 - 3) + b/2*(I2 - 3)", 0.75, 0.25)},
      {isochoric(), typed("a/2*(J^(-2/3)*I1 - 3) + b/4*(J^2 - 1 - 2*log(J))", 1, 4 + 2.0 / 3)}};
  for (const auto& [built_in, formula] : pairs) {
    for (const int dim : {2, 3}) {
      for (const double scale : {0.01, 0.03, 0.1, 0.4}) {
        EXPECT_NEAR(energy_of(built_in, dim, scale).value / energy_of(formula, dim, scale).value, 1, 1e-10)
            << formula.name;
        EXPECT_LT(relative_error(stress_of(built_in, dim, scale), stress_of(formula, dim, scale)), 1e-12)
            << formula.name;
      }
    }
  }
}

TEST(Solid, BuiltInModelsAreHookesLawAtTinyStrain) {
  for (const Model& model : {neo_hookean(), mooney_rivlin(), isochoric()}) {
    for (const int dim : {2, 3}) {
      constexpr double scale = 1e-14;
      EXPECT_NEAR(energy_of(model, dim, scale).value / energy_of(linear(), dim, scale).value, 1, 1e-12) << model.name;
      EXPECT_LT(relative_error(stress_of(model, dim, scale), stress_of(linear(), dim, scale)), 1e-12) << model.name;
    }
  }
}

TEST(Solid, AnInvertedPointHasNoStress) {
  // St Venant and Kirchhoff's energy is finite there.
  const Physics physics = typed("b/8*(I1 - 3)^2 + a/4*(I1^2 - 2*I1 - 2*I2 + 3)").stress;
  EXPECT_FALSE(std::isfinite(at_point(physics, 3, {-1.5, 0, 0, 0, 0, 0, 0, 0, 0}, Values(9))[3].value));
}

/// Holds a fused Jacobian to dual numbers, and to central differences of the residual.
void expect_jacobian(const Model& model, Shape shape, int degree, const Context& context,
                     const std::vector<Action>& actions = {apply}, int map_degree = 1) {
  SCOPED_TRACE(model.name);
  const Problem problem = deformed(model.stress, shape, degree, true, map_degree);
  expect_reference(problem, context, actions);

  constexpr double step = 1e-7;
  const Values& state = problem.passive[state_array];
  const Values direction = random_values(std::ssize(state), 3);
  const auto residual = deformed(model.stress, shape, degree, false, map_degree).make(reference_backend());
  Values differences(state.size());
  for (const double sign : {1, -1}) {
    Values moved = state;
    for (std::size_t i = 0; i < moved.size(); i++) moved[i] += sign * step * direction[i];
    const Values forces = result(*residual, apply, moved);
    for (std::size_t i = 0; i < moved.size(); i++) differences[i] += sign * forces[i] / (2 * step);
  }
  EXPECT_LT(relative_error(result(*problem.make(context), apply, direction), differences), 1e-8);
}

TEST(Solid, JacobiansMatchDifferences) {
  expect_jacobian(entangled(), hexahedron, 1, backends()[0]);
  expect_jacobian(entangled(), quadrilateral, 2, backends().back(), {apply, diagonal}, 2);
}

TEST(Solid, LongJacobiansMatchDifferences) {
  for (const Model& model : {neo_hookean(), mooney_rivlin(), isochoric(), entangled()}) {
    for (const Context& context : backends()) {
      expect_jacobian(model, hexahedron, 2, context, {apply, diagonal, coo});
      expect_jacobian(model, triangle, 2, context, {apply, transpose}, 2);
    }
  }
}

TEST(Solid, StoredStateFollowsTheVector) {
  const Problem problem = deformed(entangled().stress, hexahedron, 1);
  const Context context = backends()[0];
  const auto fused = problem.make(context), plain = problem.make(reference_backend());
  const Values before = result(*fused, apply);
  const std::int64_t compilations = context.compilations();
  for (const auto& op : {fused, plain}) op->passive()[state_array]->update(Memory::host)[20] += 0.01;
  const Values after = result(*fused, apply);
  EXPECT_GT(relative_error(after, before), 1e-3);
  EXPECT_LT(relative_error(after, result(*plain, apply)), 1e-12);
  EXPECT_EQ(context.compilations(), compilations);
}

codegen::Plan plan_of(const spec::Operator& op) { return codegen::plan(op, apply, {hopper_limits}); }

TEST(Solid, AnApplyReadsFewNumbersAndNoState) {
  const std::vector<std::pair<Model, int>> counts{{neo_hookean(), 10},
                                                  {typed(neo_hookean_formula), 10},
                                                  {mooney_rivlin(), 10},
                                                  {isochoric(), 13},
                                                  {entangled(), 18}};
  for (const auto& [model, count] : counts) {
    const spec::Operator op = deformed(model.stress, hexahedron, 2).spec;
    const codegen::Plan plan = plan_of(op);
    EXPECT_EQ(plan.scratch_sizes, std::vector{op.cells() * op.cell_points() * count}) << model.name;
    for (const codegen::FieldPlan& input : plan.kernels.at(0).inputs) EXPECT_NE(input.route.array, state_array);
  }
}

TEST(Solid, ParametersAreNotInTheSource) {
  const auto source = [](double a, double b) {
    const spec::Operator op =
        deformed(typed("a*I1^b + b*I1^a + a*log(J)^2 + b*log(J)^2", a, b).stress, hexahedron, 2).spec;
    const codegen::Plan plan = plan_of(op);
    return codegen::write(op, plan.setup.at(0)).source + codegen::write(op, plan.kernels.at(0)).source;
  };
  for (const auto& [a, b] : {std::pair(0.0, 1.0), {2.0, 2.0}, {1.0, 0.0}}) EXPECT_EQ(source(a, b), source(0.3, 1.7));
}

}  // namespace
}  // namespace sinter::testing
