#include "codegen/plan.hpp"

#include "fields.hpp"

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
  EXPECT_EQ(schedule({.offsets = std::vector<std::int32_t>(std::size_t{64} * 8)}), Schedule::team);
}

}  // namespace
}  // namespace sinter::testing
