// Operators on vectors of floats, against the reference in double precision.
#include <sinter/physics/materials.hpp>

#include "operator/smoothing.hpp"
#include "support.hpp"
#include "test_physics.hpp"

namespace sinter::testing {
namespace {

using enum Shape;
using enum Precision;

void expect_near_reference(const Problem& problem, const Context& context, Action action, Precisions vectors) {
  const Values expected = result(*problem.make(reference_backend()), action);
  Vector wide(context, random_values(std::ssize(expected))), in(context, wide.size(), vectors.in),
      out(context, wide.size(), vectors.out);
  algebra::convert(in, wide);
  out.zero();
  problem.make(context)->run(action, &in, &out);
  algebra::convert(wide, out);
  const double error = relative_error(values_of(wide), expected);
  EXPECT_LT(error, 2e-5) << context.backend();
  EXPECT_GT(error, 1e-9) << context.backend();
}

struct Case {
  Shape shape;
  int degree, map_degree;
  Precisions vectors{single, single};
  Action action = Action::apply;
};

const std::vector<Case> cases{{hexahedron, 3, 1},
                              {tetrahedron, 3, 2, {single, full}},
                              {prism, 2, 1, {full, single}},
                              {hexahedron, 1, 1},
                              {hexahedron, 6, 2},
                              {prism, 1, 1},
                              {pyramid, 2, 1},
                              {triangle, 1, 1},
                              {quadrilateral, 4, 1, {single, single}, Action::transpose},
                              {line, 5, 1}};

class SinglePrecision : public ::testing::TestWithParam<int> {};

TEST_P(SinglePrecision, IsNearTheReference) {
  const Case& c = cases[GetParam()];
  const Problem problem =
      on_box({c.shape, {dimension(c.shape) == 1 ? 19 : 3, 3, 2}}, {Coupled<1>(), {Formula("1 + x*y + sin(3*z)^2")}},
             c.degree, 1, c.degree + 1, c.map_degree);
  for (const Context& context : backends(GetParam())) expect_near_reference(problem, context, c.action, c.vectors);
}
INSTANTIATE_TEST_SUITE_P(Some, SinglePrecision, ::testing::Range(0, 2));
INSTANTIATE_TEST_SUITE_P(Long, SinglePrecision, ::testing::Range(2, static_cast<int>(cases.size())));

TEST(Single, LongTangentsFollowTheState) {
  Problem solid = on_box({hexahedron, {3, 3, 2}}, physics::Hyperelastic<physics::NeoHookean>{{2, 1}}, 2, 3, 3);
  for (double& entry : solid.passive[state_array]) entry *= 0.01;
  for (const Context& context : backends()) {
    for (const Problem& problem : {solid, on_box({quadrilateral, {5, 4, 1}}, Nonlinear(), 2, 1, 3)})
      expect_near_reference(problem, context, Action::apply, {single, single});
  }
}

TEST(Single, AHistoryChoosesItsBranchInDouble) {
  const Box box{hexahedron, {3, 3, 2}};
  const Quadrature rule = quadrature(box.shape, 3);
  const spec::Element field = box.element(2, 1, rule);
  spec::Restriction apart{.cells = box.cell_count(), .nodes = field.basis->cell_points(), .components = 1};
  for (; apart.size < apart.cells * apart.nodes; apart.size++) apart.offsets.push_back(static_cast<int>(apart.size));
  // As floats, these are all 1.
  Values history(apart.size);
  for (std::size_t i = 0; i < history.size(); i++) history[i] = i % 3 == 0 ? 1 : 1 + 1e-12;
  const Problem problem{
      spec::weak_form(
          {.name = "test",
           .physics = Kinked(),
           .tangent = true,
           .coordinates = box.element(1, 3, rule),
           .trial = {field},
           .state = {field.in(state_array),
                     spec::Element{std::make_shared<spec::Restriction>(apart), nullptr}.in(state_array + 1)},
           .test = {field}}),
      {box.coordinates(1, 0.1), random_values(field.restriction->size), history}};
  for (const Context& context : backends()) expect_near_reference(problem, context, Action::apply, {single, single});
}

}  // namespace
}  // namespace sinter::testing
