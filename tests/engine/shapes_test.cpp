// Prisms and pyramids, and cells that have fewer dimensions than their space.
#include <cmath>
#include <sinter/physics/diffusion.hpp>

#include "basis/matrix.hpp"
#include "fields.hpp"
#include "test_physics.hpp"

namespace sinter::testing {
namespace {

using enum Shape;
using enum Action;

struct Case {
  Shape shape;
  int degree, components, points, map_degree;
  std::vector<Action> actions;
  codegen::Choices choices;
};

void expect_case(const Case& c, int turn) {
  const std::vector<Formula> conductivity{Formula("1 + x*y + sin(3*z)^2")};
  const Physics physics = c.components == 1 ? Physics(Coupled<1>(), conductivity) : Physics(Coupled<2>(), conductivity);
  Problem problem = on_box({c.shape, {3, 2, 1}}, physics, c.degree, c.components, c.points, c.map_degree);
  problem.choices = c.choices;
  for (const Context& context : backends(turn)) expect_reference(problem, context, c.actions);
}

TEST(Prisms, AgreeWithReference) {
  expect_case({prism, 1, 1, 2, 1, {apply}}, 0);
  expect_case({prism, 3, 1, 4, 1, {apply, diagonal, coo}}, 1);
}

TEST(Prisms, LongAgreeWithReference) {
  const std::vector<Case> cases{{prism, 1, 2, 3, 1, {apply, diagonal, coo}, {.thread_a_cell = false}},
                                {prism, 2, 2, 3, 2, {apply, transpose, block_diagonal, coo, linearize}},
                                {prism, 2, 1, 3, 1, {apply}},
                                {prism, 4, 1, 4, 1, {apply, diagonal, coo}},
                                {prism, 8, 1, 9, 1, {apply}}};
  for (int turn = 0; turn < std::ssize(cases); turn++) expect_case(cases[turn], turn);
}

TEST(Pyramids, AgreeWithReference) { expect_case({pyramid, 2, 1, 3, 1, {apply}}, 0); }

TEST(Pyramids, LongAgreeWithReference) {
  expect_case({pyramid, 1, 2, 2, 1, {apply, block_diagonal, coo}}, 0);
  expect_case({pyramid, 4, 1, 5, 2, {apply, diagonal, coo}}, 1);
}

void expect_at_points(Shape shape, const std::vector<Action>& actions) {
  const Box box{shape, {2, 1, 1}};
  Problem problem = on_box(box, {Coupled<1>(), {1.0}}, 2, 1, 1);
  move_to_points(problem, box, 20);
  for (const Context& context : backends()) expect_reference(problem, context, actions);
}

TEST(Pyramids, AgreeWithReferenceAtPoints) { expect_at_points(pyramid, {apply}); }
TEST(Prisms, LongAgreeWithReferenceAtPoints) { expect_at_points(prism, {apply, diagonal, coo}); }

/// The energy of the field `slope . x`, where `x` are the nodes of a box's straight cells in three dimensions.
double energy_of_linear(const Box& box, const Values& x, int degree, const Values& slope, const Context& context) {
  const Quadrature rule = quadrature(box.shape, degree + 1);
  const spec::Element map = box.element(1, 3, rule), field = box.element(degree, 1, rule);
  const Basis at_nodes = lagrange_at(box.shape, 1, lagrange_nodes(box.shape, degree));
  Values u(field.restriction->size);
  for (std::int64_t cell = 0; cell < box.cell_count(); cell++) {
    Values corners;
    for (int n = 0; n < at_nodes.nodes; n++) {
      for (int d = 0; d < 3; d++) corners.push_back(x[map.restriction->index(cell, d, n)]);
    }
    const Values values = multiply(multiply(at_nodes.value, at_nodes.points, corners), at_nodes.points, slope);
    for (int n = 0; n < at_nodes.points; n++) u[field.restriction->index(cell, 0, n)] = values[n];
  }
  const Problem problem{spec::weak_form({.name = "energy",
                                         .physics = {physics::Diffusion(), {1.0, 0.0, 0.0}},
                                         .tangent = true,
                                         .coordinates = map,
                                         .trial = {field},
                                         .test = {field}}),
                        {x}};
  return dot(u, result(*problem.make(context), apply, u));
}

// No base of these pyramids is flat, so a space of polynomials could not hold a linear field.
TEST(PatchTest, DistortedPrismsAndPyramidsHoldALinearField) {
  for (const Shape shape : {prism, pyramid}) {
    const Box box{shape, {2, 2, 2}};
    for (int degree = 1; degree <= 4; degree++) {
      EXPECT_NEAR(energy_of_linear(box, box.coordinates(1, 0.2), degree, {2, -3, 4}, reference_backend()), 29, 1e-11);
    }
  }
}

// The tangents have length 3 and are perpendicular. Only the part of the slope along them counts.
TEST(PatchTest, OnASurfaceOrALineGradientsLieAlongIt) {
  const Values tangents{1, 2, 2, 2, 1, -2}, slope{2, -3, 5};
  for (const Shape shape : {line, triangle, quadrilateral}) {
    const Box box{shape, {3, 2, 1}};
    const Values x = multiply(box.coordinates(1, 0.2), static_cast<int>(box.node_count(1)),
                              std::span(tangents).first(3 * static_cast<std::size_t>(box.dim())));
    const double expected = shape == line ? 3 * (2 * 2) : 9 * (2 * 2 + 3 * 3);
    EXPECT_NEAR(energy_of_linear(box, x, 2, slope, reference_backend()), expected, 1e-11);
    EXPECT_NEAR(energy_of_linear(box, x, 2, slope, backends()[0]), expected, 1e-11);
  }
}

}  // namespace
}  // namespace sinter::testing
