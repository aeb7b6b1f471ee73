#include "gpu_compile.hpp"

#include "particles/launcher.hpp"

namespace sinter::testing {
namespace {

using particles::job_source;

TEST_P(GpuCompilation, AStepOnHexahedraStaysInRegisters) {
  // AMD's compiler keeps a few numbers of the walk in scratch memory.
  EXPECT_LE(compile(job_source("move", "Move<Modes<Shapes::hexahedron, 1>, Modes<Shapes::hexahedron, 2>>")),
            GetParam().starts_with("gfx") ? 64 : 0);
  EXPECT_EQ(compile(job_source("deposit", "Deposit<Modes<Shapes::hexahedron, 2>>")), 0);
  EXPECT_EQ(compile(job_source("sort", "Sort")), 0);
  compile(job_source("move", "Move<Modes<Shapes::triangle, 2>, Modes<Shapes::triangle, 1>>"));
  compile(job_source("trace", "Trace<Modes<Shapes::triangle, 2>>"));
  compile(job_source("trace", "Trace<Modes<Shapes::hexahedron, 1>>"));
  compile(job_source("move", "Move<Modes<Shapes::quadrilateral, 1, true>, Modes<Shapes::quadrilateral, 1>>"));
  compile(job_source("weigh", "Weigh<Shapes::tetrahedron>"));
  compile(job_source("seed", "Fill<Modes<Shapes::tetrahedron, 1>>"));
  std::vector<double> numbers;
  const std::vector<Formula> formulas(6, Formula("sin(x*t)"));
  compile(job_source("seed", "Distribute<3, sinter::Start>",
                     particles::formulas_text("Start", {formulas.begin(), formulas.begin() + 4}, numbers)));
  compile(job_source("move", "Move<Modes<Shapes::line, 1>, Modes<Shapes::line, 3>, sinter::Outside>",
                     particles::formulas_text("Outside", formulas, numbers)));
  compile(job_source("emit", "Emit<Modes<Shapes::tetrahedron, 2>>"));
  compile(job_source("collide", "Collide"));
  compile(job_source("frames", "Frame<Modes<Shapes::hexahedron, 1>>"));
}

TEST_P(GpuCompilation, AStepOnAllSolidShapesCompiles) {
  const std::string solids =
      "constexpr unsigned solids = Shapes::tetrahedron | Shapes::hexahedron | Shapes::prism | Shapes::pyramid;";
  compile(job_source("move", "Move<Modes<solids, 1>, Modes<solids, 1>>", solids));
  compile(job_source("deposit", "Deposit<Modes<solids, 1>>", solids));
}

INSTANTIATE_TEST_SUITE_P(Particles, GpuCompilation, architectures(), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace sinter::testing
