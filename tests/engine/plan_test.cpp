#include "codegen/plan.hpp"

#include <sinter/physics/diffusion.hpp>

#include "fields.hpp"
#include "test_physics.hpp"

namespace sinter::testing {
namespace {

using Schedule = codegen::KernelPlan::Schedule;
using spec::Restriction;

TEST(Plan, ACellGetsOneThreadOnlyIfNeighbouringThreadsReadNeighbouringData) {
  const Box box{Shape::hexahedron, {4, 4, 4}};
  const spec::Element u = box.element(1, 1, quadrature(box.shape, 2));
  const auto schedule = [&](Restriction layout) {
    layout.cells = 64;
    layout.nodes = 8;
    layout.components = 9;
    layout.size = 64L * 8 * 9;
    const spec::Field field{"u", spec::Eval::gradient, u.restriction, u.basis};
    const spec::Field data{"data", spec::Eval::none, std::make_shared<Restriction>(layout), nullptr, 0};
    const spec::Operator op{"advection", {field, data}, {field}, qfunction(Mix, Mix_loc)};
    return codegen::plan(op, Action::apply, {hopper_limits}).kernels.at(0).schedule;
  };
  EXPECT_EQ(schedule({.kind = Restriction::Kind::blocked, .block = 32}), Schedule::solo);
  EXPECT_EQ(schedule({.kind = Restriction::Kind::strided, .strides = {64, 512, 1}}), Schedule::solo);
  EXPECT_EQ(schedule({.kind = Restriction::Kind::strided, .strides = {1, 8, 72}}), Schedule::team);
  EXPECT_EQ(schedule({.kind = Restriction::Kind::blocked, .block = 1}), Schedule::team);
  EXPECT_EQ(schedule({.offsets = std::vector<std::int32_t>(std::size_t{64} * 8)}), Schedule::team);
}

/// Checks the product against the reference with the limits of NVIDIA's cards, and returns its plan for those.
codegen::KernelPlan checked_plan(const Problem& problem, const std::string& options = "") {
  expect_reference(problem, backends(0, options).back(), {Action::apply});
  return codegen::plan(problem.spec, Action::apply, {hopper_limits}).kernels.at(0);
}

TEST(Plan, LargeDenseTablesGoToMatrixInstructions) {
  // The cells fill neither their last block nor their last tile, and the nodes do not fill theirs.
  const Problem problem = on_box({Shape::triangle, {7, 3, 1}}, {Coupled<2>(), {Formula("1 + y")}}, 4, 2, 5);
  EXPECT_EQ(checked_plan(problem).outputs.at(0).method, codegen::Method::tiled);
  EXPECT_FALSE(codegen::plan(problem.spec, Action::apply, {cdna_limits}).kernels.at(0).in_tiles);
}

TEST(Plan, SmallSimplicesWithSeveralComponentsExchangeTheirResults) {
  const Problem problem = on_box({Shape::triangle, {9, 4, 1}}, {Coupled<2>(), {Formula("1 + y")}}, 2, 2, 3);
  EXPECT_GT(checked_plan(problem).exchanged, 0);
}

TEST(Plan, HexahedraWithAPointForEachNodeOverlapTheirGathers) {
  const Problem problem = on_box({Shape::hexahedron, {7, 1, 1}}, {physics::Diffusion(), {1.0, 2.0, 0.0}}, 3, 1, 4);
  EXPECT_TRUE(checked_plan(problem).inputs.at(0).overlaps);
}

TEST(Plan, FewResultsAtPointsAreSummedByEachThread) {
  const Box box{Shape::hexahedron, {3, 2, 1}};
  Problem problem = on_box(box, {Coupled<2>(), {Formula("1 + y")}}, 1, 2, 1);
  move_to_points(problem, box, 80);
  EXPECT_TRUE(checked_plan(problem).private_sums);
}

/// Checks an apply against the reference on AMD's limits, or as those would have it on another GPU.
void expect_relayed(Problem problem) {
  EXPECT_TRUE(codegen::plan(problem.spec, Action::apply, {cdna_limits}).kernels.at(0).outputs.at(0).is_relayed());
  problem.choices.relay = true;
  expect_reference(problem, backends(1).back(), {Action::apply});
}

TEST(Plan, HexahedraAreRelayedWhereSharedMemoryIsScarce) {
  // The cells do not fill their last block.
  const Box box{Shape::hexahedron, {5, 1, 1}};
  const Problem problem = on_box(box, {Coupled<2>(), {Formula("1 + y")}}, 2, 2, 4);
  EXPECT_EQ(codegen::plan(problem.spec, Action::apply, {hopper_limits}).kernels.at(0).held, 0);
  expect_relayed(problem);
}

TEST(Plan, LongRelaysOfEveryKindAreRight) {
  const Box box{Shape::hexahedron, {3, 3, 1}};
  for (const auto& [degree, points] : {std::pair(2, 3), {3, -4}, {3, 6}, {6, 7}}) {
    SCOPED_TRACE(std::to_string(degree) + " at " + std::to_string(points));
    // So small a cell with one component would get a thread to itself.
    if (degree > 2) expect_relayed(on_box(box, {physics::Diffusion(), {1.0, 0.0, 0.0}}, degree, 1, points));
    expect_relayed(on_box(box, {Coupled<3>(), {Formula("1 + y")}}, degree, 3, points));
    expect_relayed(on_box(box, {Coupled<3>(), {1.0}}, degree, 3, points, 2, false));
    if (points > 0) expect_relayed(on_box(box, {physics::VectorDiffusion<3>(), {0.0, 1.0}}, degree, 3, points));
  }
  expect_relayed(on_box({Shape::hexahedron, {1, 1, 1}}, {physics::VectorDiffusion<3>(), {1.0, 1.0}}, 10, 3, 11));
}

TEST(Plan, LongOrderedSumsGoWithTilesAndExchanges) {
  for (const int degree : {1, 2, 3, 5}) {
    const Problem problem = on_box({Shape::tetrahedron, {3, 2, 2}}, {Coupled<3>(), {1.0}}, degree, 3, degree);
    const codegen::KernelPlan plan = checked_plan(problem, ":deterministic");
    EXPECT_EQ(plan.in_tiles, degree > 2);
    EXPECT_EQ(plan.exchanged > 0, degree <= 2);
  }
}

}  // namespace
}  // namespace sinter::testing
