#include <fmt/format.h>

#include <numeric>
#include <sinter/physics/diffusion.hpp>

#include "support.hpp"
#include "test_physics.hpp"

namespace sinter::testing {
namespace {

using enum Shape;
using enum Action;

/// Cell counts that fill no block.
Box small_box(Shape shape) { return {shape, {dimension(shape) == 1 ? 11 : 3, dimension(shape) == 2 ? 3 : 2, 2}}; }

Physics coupled(int components) {
  const std::vector<Formula> conductivity{Formula("1 + x*y + sin(3*z)^2")};
  if (components == 1) return {Coupled<1>(), conductivity};
  return components == 2 ? Physics(Coupled<2>(), conductivity) : Physics(Coupled<3>(), conductivity);
}

struct Case {
  Shape shape;
  int degree, components, points, map_degree;
  std::vector<Action> actions;
  codegen::Choices choices;
};

const std::vector<Case> cases{
    {line, 1, 1, 2, 1, {apply, diagonal, coo}},
    {line, 12, 2, 14, 2, {apply, block_diagonal, coo}},
    {quadrilateral, 1, 2, 3, 1, {apply, transpose, diagonal, coo}},
    {quadrilateral, 4, 1, 4, 2, {apply, diagonal, coo, linearize}},
    {quadrilateral, 5, 3, 7, 1, {apply, block_diagonal}, {.store_geometry = true, .store_coefficients = false}},
    {quadrilateral, 3, 1, -4, 1, {apply}},
    {quadrilateral, 12, 1, 13, 1, {apply, diagonal, coo}},
    {hexahedron, 1, 1, 2, 1, {apply, diagonal, coo}},
    {hexahedron, 1, 3, 2, 1, {apply}, {.thread_a_cell = false, .by_entry = true}},
    {hexahedron, 2, 3, 3, 2, {apply, diagonal, block_diagonal, coo}},
    {hexahedron, 2, 1, 3, 2, {apply}, {.store_geometry = false, .thread_a_cell = true}},
    {hexahedron, 3, 2, -4, 1, {apply, transpose}, {.by_entry = true}},
    {hexahedron, 3, 1, 3, 1, {apply}},
    {hexahedron, 4, 1, 6, 1, {apply, diagonal, coo}},
    {hexahedron, 4, 1, 6, 1, {apply}, {.collocate = true, .cells_a_block = 5}},
    {hexahedron, 7, 1, 8, 1, {apply}, {.collocate = false}},
    {triangle, 1, 1, 2, 1, {apply, coo}},
    {triangle, 4, 2, 5, 2, {apply, transpose, block_diagonal, coo}},
    {tetrahedron, 1, 3, 2, 1, {apply, diagonal}},
    {tetrahedron, 2, 1, 3, 2, {apply, diagonal, coo}},
    {tetrahedron, 3, 3, 4, 1, {apply}},
    {tetrahedron, 4, 1, 5, 1, {apply, diagonal, coo}},
};

class AgreesWithReference : public ::testing::TestWithParam<int> {};

TEST_P(AgreesWithReference, OnDistortedCells) {
  const Case& c = cases[GetParam()];
  Problem problem = on_box(small_box(c.shape), coupled(c.components), c.degree, c.components, c.points, c.map_degree);
  problem.choices = c.choices;
  for (const Context& context : backends(GetParam())) expect_reference(problem, context, c.actions);
}
INSTANTIATE_TEST_SUITE_P(WeakForm, AgreesWithReference, ::testing::Range(0, static_cast<int>(cases.size())));

TEST(WeakForm, HexahedraOfDegree12AreFused) {
  const Problem problem = on_box({hexahedron, {2, 1, 1}}, {physics::Diffusion(), {1.0, 2.0, 0.0}}, 12, 1, 13);
  // A unit vector gives one entry of the diagonal for far less than the reference's whole one.
  for (const Context& context : backends()) {
    expect_reference(problem, context, {apply});
    const Values entries = result(*problem.make(context), diagonal);
    for (const std::size_t node : {0, 12, 1999, 4224}) {
      Values unit(entries.size());
      unit[node] = 1;
      EXPECT_NEAR(entries[node] / result(*problem.make(reference_backend()), apply, unit)[node], 1, 1e-12);
    }
  }
}

/// M 1 sums to the volume, and K 1 = 0.
void expect_identities(Shape shape, int nodes, int points, int components, const Context& context) {
  SCOPED_TRACE(
      fmt::format("{}, {}D, P={}, Q={}, n={}", context.backend(), dimension(shape), nodes, points, components));
  const std::vector<Formula> both{1.0, 1.0};
  const Physics physics =
      components == 1 ? Physics(physics::VectorDiffusion<1>(), both) : Physics(physics::VectorDiffusion<3>(), both);
  const Box box{shape, {shape == line ? 11 : 3, shape == quadrilateral ? 3 : 1, 1}};
  const auto op = on_box(box, physics, nodes - 1, components, points).make(context);
  const Values ones(box.node_count(nodes - 1) * components, 1.0), sum = result(*op, apply, ones);
  EXPECT_NEAR(dot(sum, ones), components, 1e-11);
  // With K 1 = 0, what is left is M 1, which the reference gives without any derivative.
  const Physics mass = components == 1 ? Physics(physics::VectorDiffusion<1>(), {0.0, 1.0})
                                       : Physics(physics::VectorDiffusion<3>(), {0.0, 1.0});
  const Values expected =
      result(*on_box(box, mass, nodes - 1, components, points).make(reference_backend()), apply, ones);
  for (std::size_t i = 0; i < sum.size(); i++) ASSERT_NEAR(sum[i], expected[i], 1e-11);
  EXPECT_LT(
      relative_error(result(*op, apply),
                     result(*on_box(box, physics, nodes - 1, components, points).make(reference_backend()), apply)),
      1e-12);
}

/// Every `step`-th size.
void expect_identities_of(int nodes, int step) {
  for (int size = (nodes * 5) % step; size < 24; size += step) {
    const Shape shape = std::array{line, quadrilateral, hexahedron}[size % 3];
    for (const Context& context : backends(nodes + size)) {
      // Three components on large hexahedra need the shared memory of the emulator's NVIDIA form.
      const bool large = shape == hexahedron && size >= 12 && nodes > 6 && context.backend() == "/gpu/emulator";
      expect_identities(shape, nodes, nodes - 1 + size / 3 % 4, size < 12 ? 1 : 3,
                        large ? backends(0).back() : context);
    }
  }
}

class Sizes : public ::testing::TestWithParam<int> {};
TEST_P(Sizes, SomeKeepTheIdentities) { expect_identities_of(GetParam(), 13); }
TEST_P(Sizes, LongAllKeepTheIdentities) { expect_identities_of(GetParam(), 1); }
INSTANTIATE_TEST_SUITE_P(WeakForm, Sizes, ::testing::Range(2, 11));

TEST(WeakForm, ReferenceGivesTheEnergyOfALinearFunction) {
  for (const Shape shape : {line, triangle, quadrilateral, tetrahedron, hexahedron}) {
    const Box box = small_box(shape);
    const Problem problem = on_box(box, {physics::Diffusion(), {3.0, 5.0, 0.0}}, 2, 1, 5, 2);
    Values x;
    for (std::size_t i = 0; i < problem.passive[0].size(); i += box.dim()) x.push_back(problem.passive[0][i]);
    EXPECT_NEAR(dot(x, result(*problem.make(reference_backend()), apply, x)), 3 + 5.0 / 3, 1e-12);
  }
}

TEST(WeakForm, TangentIsTheDerivativeOfTheResidual) {
  const Box box = small_box(quadrilateral);
  const Problem residual = on_box(box, Nonlinear(), 2, 1, 3, 1, false), tangent = on_box(box, Nonlinear(), 2, 1, 3);
  const Values direction = random_values(box.node_count(2), 5);
  for (const Context& context : backends()) {
    const auto op = residual.make(context);
    const auto at = [&](double step) {
      Values u = tangent.passive[1];
      for (std::size_t i = 0; i < u.size(); i++) u[i] += step * direction[i];
      return result(*op, apply, u);
    };
    Values difference = at(1e-6);
    const Values behind = at(-1e-6);
    for (std::size_t i = 0; i < behind.size(); i++) difference[i] = (difference[i] - behind[i]) / 2e-6;
    EXPECT_LT(relative_error(result(*tangent.make(context), apply, direction), difference), 1e-7);
    expect_reference(residual, context, {apply});
    expect_reference(tangent, context, {apply, diagonal});
  }
}

TEST(WeakForm, HasOnlyTheFieldsThatThePhysicsUses) {
  const auto names = [](const Physics& physics, bool tangent) {
    const spec::Operator op = on_box({}, physics, 2, 1, 3, 1, tangent).spec;
    std::string text;
    for (const auto* fields : {&op.inputs, &op.outputs}) {
      for (const spec::Field& field : *fields) text += field.name + ";";
    }
    return text;
  };
  const Physics poisson(physics::Diffusion(), {1.0, 0.0, Formula("x")});
  EXPECT_EQ(names(poisson, true), "trial gradient;coordinates gradient;weight;test gradient;");
  EXPECT_EQ(names(poisson, false), "state gradient;coordinates;coordinates gradient;weight;test;test gradient;");
  EXPECT_FALSE(spec::dependence_of_tangent(poisson, 3).state);
  EXPECT_TRUE(spec::dependence_of_tangent(Nonlinear(), 3).state);
  EXPECT_THROW(names({physics::Diffusion(), {1.0}}, true), Error);
}

TEST(WeakForm, FacesHaveTheirAreaAndNormal) {
  // The parallelogram with edges (2, 0, 0) and (0, 3, 4) at (0, 0, 5): x . n = 3, and its area is 10.
  const Box face{quadrilateral, {1, 1, 1}};
  const Quadrature rule = gauss(2);
  const Values corners{0, 0, 5, 2, 0, 5, 0, 3, 9, 2, 3, 9};
  spec::Integral integral{
      .physics = Outflow(), .coordinates = face.element(1, 3, rule), .test = {face.element(0, 1, rule)}};
  const Problem flow{spec::weak_form(integral), {corners}};
  integral = {
      .physics = coupled(2), .tangent = true, .coordinates = integral.coordinates, .trial = {face.element(2, 2, rule)}};
  integral.test = integral.trial;
  for (const Context& context : backends()) {
    EXPECT_NEAR(result(*flow.make(context), apply)[0], 30, 1e-12);
    expect_reference({spec::weak_form(integral), {corners}}, context, {apply, coo});
  }
}

TEST(WeakForm, OtherParametersCompileNothingAndChangeEveryResult) {
  const Box box = small_box(quadrilateral);
  const Problem first = on_box(box, {Coupled<1>{.drift = 0}, {Formula("1 + 2*x")}}, 2, 1, 3);
  const Problem second = on_box(box, {Coupled<1>{.drift = 5}, {Formula("3 + 7*x")}}, 2, 1, 3);
  for (const Context& context : backends()) {
    const auto op = first.make(context);
    for (const Action action : {apply, diagonal}) result(*op, action);
    const auto compiled = context.compilations();
    op->update(second.spec, op->passive());
    for (const Action action : {apply, diagonal}) {
      EXPECT_LT(relative_error(result(*op, action), result(*second.make(reference_backend()), action)), 1e-12);
    }
    EXPECT_EQ(context.compilations(), compiled);
  }
}

}  // namespace
}  // namespace sinter::testing
