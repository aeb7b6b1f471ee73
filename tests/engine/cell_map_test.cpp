// Cells whose Jacobian is constant, against the reference, which takes it point by point.
#include "support.hpp"
#include "test_physics.hpp"

namespace sinter::testing {
namespace {

using enum Shape;
using enum Action;
using spec::CellMap;

/// A box of cells of many sizes, some of them mirrored. It is sheared unless `shear` is 0.
Values graded(const Box& box, double shear) {
  Values x = box.coordinates(1, 0);
  for (std::size_t i = 0; i < x.size(); i++) x[i] = (i % box.dim() == 0 ? -1 : 2) * (x[i] + 3 * x[i] * x[i]);
  for (std::size_t i = 0; i < x.size(); i++) x[i] += (i + 1) % box.dim() != 0 ? shear * x[i + 1] : 0;
  return x;
}

CellMap map_of(const Box& box, const Values& x) {
  return spec::simplest_map(box.dim(), *box.restriction(1, box.dim()), x);
}

TEST(CellMap, IsFoundToTheRoundingOfTheCoordinates) {
  const Box box{hexahedron, {4, 3, 5}};
  EXPECT_EQ(map_of(box, graded(box, 0)), CellMap::cartesian);
  EXPECT_EQ(map_of(box, graded(box, 0.3)), CellMap::affine);
  EXPECT_EQ(map_of(box, graded(box, 1e-11)), CellMap::affine);
  for (std::size_t i = 0; i < graded(box, 0).size(); i++) {
    Values x = graded(box, 0);
    x[i] += 1e-12;
    ASSERT_EQ(map_of(box, x), CellMap::general) << i;
  }
  // Far from the origin, the rounding is a share of a cell that is worth keeping.
  Values far = graded(box, 0.3);
  for (double& x : far) x += 1e7;
  EXPECT_EQ(map_of(box, far), CellMap::general);
}

struct Case {
  Shape shape;
  int degree, components;
  double shear;
  std::vector<Action> actions;
  codegen::Choices choices;
};

const std::vector<Case> cases{{hexahedron, 3, 1, 0, {apply, diagonal}, {.store_coefficients = false}},
                              {hexahedron, 1, 2, 0.3, {apply}, {.store_coefficients = false}},
                              {hexahedron, 2, 3, 0.3, {apply, transpose, block_diagonal, coo}},
                              {hexahedron, 2, 1, 0, {apply, coo}, {.store_geometry = true}},
                              {quadrilateral, 4, 2, 0, {apply, diagonal, coo}},
                              {quadrilateral, 2, 1, 0.3, {apply, diagonal}},
                              {line, 3, 1, 0, {apply, coo}}};

class ConstantJacobian : public ::testing::TestWithParam<int> {};

TEST_P(ConstantJacobian, AgreesWithTheReference) {
  const Case& c = cases[GetParam()];
  const Box box{c.shape, {c.shape == line ? 11 : 3, 3, 2}};
  const std::vector<Formula> conductivity{Formula("1 + x*x*y*y + sin(3*z)^2")};
  const std::array all{Physics(Coupled<1>(), conductivity), Physics(Coupled<2>(), conductivity),
                       Physics(Coupled<3>(), conductivity)};
  Problem problem = on_box(box, all.at(c.components - 1), c.degree, c.components, c.degree + 1);
  problem.choices = c.choices;
  problem.passive[0] = graded(box, c.shear);
  CellMap& map = std::get<spec::WeakForm>(problem.spec.function).cell_map;
  map = map_of(box, problem.passive[0]);
  ASSERT_EQ(map, c.shear == 0 ? CellMap::cartesian : CellMap::affine);
  for (const Context& context : backends(GetParam())) expect_reference(problem, context, c.actions);
}
INSTANTIATE_TEST_SUITE_P(Some, ConstantJacobian, ::testing::Range(0, 2));
INSTANTIATE_TEST_SUITE_P(Long, ConstantJacobian, ::testing::Range(2, static_cast<int>(cases.size())));

}  // namespace
}  // namespace sinter::testing
