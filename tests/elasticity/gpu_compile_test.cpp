#include "gpu_compile.hpp"

#include <sinter/physics/contact.hpp>
#include <sinter/physics/plasticity.hpp>

#include "models.hpp"

namespace sinter::testing {
namespace {

using enum Shape;
using enum Action;

/// An integral over a cell, or over a face, with a result for each.
spec::Operator integral(const Physics& physics, int dim, bool on_face, int results, bool tangent = false) {
  const int cell_dim = on_face ? dim - 1 : dim;
  const Box box{std::array{line, quadrilateral, hexahedron}[cell_dim - 1]};
  const Quadrature rule = quadrature(box.shape, 3);
  const spec::Element field = box.element(2, dim, rule);
  spec::Element test = field;
  if (!on_face) {
    test = {std::make_shared<spec::Restriction>(
                spec::Restriction{.cells = 1, .nodes = 1, .components = results, .size = results, .offsets = {0}}),
            std::make_shared<Basis>(lagrange(box.shape, 0, rule))};
  }
  return spec::weak_form({.physics = physics,
                          .tangent = tangent,
                          .coordinates = box.element(1, dim, rule),
                          .trial = {field},
                          .state = {tangent ? field.in(1) : field},
                          .test = {test}});
}

TEST_P(GpuCompilation, TypedMaterialCompiles) {
  compile(deformed(typed(neo_hookean_formula).stress, hexahedron, 2).spec, apply);
}

TEST_P(GpuCompilation, TypedRootsCompile) {
  const Model roots = typed("cosh(sqrt(max(0, I1/J^(2/3) - 3))) + (I2/J^(4/3) - 3)^b + a*(J - 1)^2");
  compile(deformed(roots.stress, quadrilateral, 1).spec, apply);
}

TEST_P(GpuCompilation, LongEveryKernelOfTheAppCompiles) {
  for (const Model& model : {linear(), neo_hookean(), mooney_rivlin(), isochoric(), entangled()}) {
    for (const Shape shape : {quadrilateral, hexahedron}) {
      SCOPED_TRACE(model.name);
      compile(deformed(model.stress, shape, 2, false).spec, apply);
      for (const Action action : {apply, diagonal}) compile(deformed(model.stress, shape, 2).spec, action);
      compile(deformed(model.stress, shape, 1).spec, coo);
      compile(integral(model.energy, dimension(shape), false, 2), apply);
    }
  }
  for (const Action action : {apply, diagonal, coo})
    compile(deformed(neo_hookean().stress, tetrahedron, 2, true, 2).spec, action);
  const std::vector<Formula> load(3, Formula("2*t"));
  for (const int dim : {2, 3}) {
    for (const Physics& physics : {Physics(physics::DeadLoad{}, load), Physics(physics::Pressure<false>{}, load),
                                   Physics(physics::Pressure<true>{}, load)})
      compile(integral(physics, dim, true, dim), apply);
    for (const Action action : {apply, diagonal, coo})
      compile(integral({physics::Pressure<true>{}, load}, dim, true, dim, true), action);
  }
}

TEST_P(GpuCompilation, LongPlasticityAndContactCompile) {
  const auto compile_all = [&](const Physics& physics, Shape shape, int numbers) {
    const Box box{shape};
    const Quadrature rule = quadrature(shape, 3);
    const spec::Element field = box.element(2, 3, rule);
    spec::Restriction history{.cells = 1, .nodes = field.basis->cell_points(), .components = numbers};
    for (; std::ssize(history.offsets) < history.nodes; history.size += numbers)
      history.offsets.push_back(static_cast<std::int32_t>(history.size));
    const spec::Element past = spec::Element{std::make_shared<spec::Restriction>(history), nullptr}.in(2);
    for (const bool tangent : {false, true}) {
      const spec::Operator op = spec::weak_form({.physics = physics,
                                                 .tangent = tangent,
                                                 .coordinates = box.element(1, 3, rule),
                                                 .trial = {field},
                                                 .state = {field.in(1), past},
                                                 .test = {field}});
      compile(op, apply);
      if (tangent) compile(op, diagonal);
    }
  };
  using physics::PlasticSolid, physics::SolidPart;
  const std::vector<Formula> ones(physics::PlasticCoefficient::count, 1.0);
  compile_all({PlasticSolid<physics::SmallPlasticity, SolidPart::equations>{}, ones}, hexahedron, 7);
  compile_all({PlasticSolid<physics::FinitePlasticity, SolidPart::equations>{}, ones}, hexahedron, 7);
  compile_all({physics::Contact<true>{{.direction = {0, 0, 1}, .friction = 1}}, ones}, quadrilateral, 8);
}

// NVRTC is held to fewer registers, and does spill a few.
TEST_P(GpuCompilation, LongSolidsNeedNoScratchOnAmd) {
  if (!GetParam().starts_with("gfx")) GTEST_SKIP() << "this is for AMD's cards";
  for (int degree = 1; degree <= 8; degree++) {
    for (const Model& model : {linear(), neo_hookean()})
      EXPECT_EQ(compile(deformed(model.stress, hexahedron, degree).spec, apply), 0) << model.name << degree;
  }
}

// The two then differ by a few constants in registers, so neither reads more or runs on fewer threads.
TEST(GpuPlan, TypedMaterialHasThatOfTheBuiltInOne) {
  for (const Limits& limits : {hopper_limits, cdna_limits}) {
    for (int degree = 1; degree <= 4; degree++) {
      const auto shape_of = [&](const Model& model) {
        const codegen::Plan plan = codegen::plan(deformed(model.stress, hexahedron, degree).spec, apply, {limits});
        const codegen::KernelPlan& kernel = plan.kernels.at(0);
        return std::tuple(plan.scratch_sizes, kernel.function.inputs, kernel.work, kernel.cells, kernel.threads,
                          kernel.blocks_a_processor, kernel.rolled);
      };
      EXPECT_EQ(shape_of(typed(neo_hookean_formula)), shape_of(neo_hookean())) << degree;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Elasticity, GpuCompilation, architectures(), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace sinter::testing
