#include "gpu_compile.hpp"

#include <gmock/gmock.h>

#include <sinter/physics/diffusion.hpp>

#include "fields.hpp"
#include "test_physics.hpp"
#define AS_BUILT
#include "two_faced.hpp"
#include "vector_basis.hpp"

namespace sinter::testing {
namespace {

using enum Action;

const Physics poisson(physics::Diffusion(), {1.0, 0.0, Formula("x*y")});
const Physics varying(physics::Diffusion(), {Formula("2 + sin(x*y*z)"), 1.0, 1.0});

/// On NVIDIA's cards, an apply with lines of 7 points is a quarter faster with a fifth warp and a few spilled
/// registers.
int tolerable_spill(const std::string& architecture, int points) {
  return architecture.starts_with("sm_") && points == 7 ? 48 : 0;
}

TEST_P(GpuCompilation, PoissonDoesNotSpill) {
  for (int degree = 1; degree <= 8; degree++) {
    SCOPED_TRACE(degree);
    const spec::Operator op = on_box({}, poisson, degree, 1, degree + 2).spec;
    EXPECT_LE(compile(op, apply), tolerable_spill(GetParam(), degree + 2));
    if (degree % 4 == 0) {
      EXPECT_EQ(compile(op, diagonal), 0);
    }
  }
  EXPECT_EQ(compile(on_box({}, poisson, 1, 1, 2).spec, coo), 0);
  EXPECT_EQ(compile(on_box({}, poisson, 8, 1, 9, 1, false).spec, apply), 0);
}

TEST_P(GpuCompilation, LongPoissonDoesNotSpill) {
  for (int degree = 1; degree <= 8; degree++) {
    for (const int extra : {0, 1}) {
      for (const Physics& physics : {poisson, varying}) {
        SCOPED_TRACE(std::to_string(degree) + " with " + std::to_string(extra) + " more points");
        const spec::Operator op = on_box({}, physics, degree, 1, degree + 1 + extra).spec;
        for (const Action action : {apply, diagonal, coo})
          EXPECT_LE(compile(op, action), action == apply ? tolerable_spill(GetParam(), degree + 1 + extra) : 0)
              << static_cast<int>(action);
        EXPECT_EQ(compile(on_box({}, physics, degree, 1, degree + 1 + extra, 1, false).spec, apply), 0);
      }
    }
  }
}

// NVRTC 13.0 chooses to spill one register in the apply of degree 2.
TEST_P(GpuCompilation, LongPrismsSpillAtMostOneRegister) {
  for (int degree = 1; degree <= 3; degree++) {
    const spec::Operator op = on_box({Shape::prism}, poisson, degree, 1, degree + 1).spec;
    for (const Action action : {apply, diagonal, coo})
      EXPECT_LE(compile(op, action), 4) << degree << ", action " << static_cast<int>(action);
  }
}

TEST_P(GpuCompilation, EveryKindOfKernelCompiles) {
  const Box tetrahedra{Shape::tetrahedron};
  const spec::Operator dense = on_box(tetrahedra, varying, 2, 1, 3, 2).spec;
  for (const Action action : {apply, coo}) compile(dense, action, true);
  compile(on_box({Shape::triangle}, poisson, 4, 1, 4).spec, apply);
  compile(on_box({Shape::triangle}, {Coupled<2>(), {1.0}}, 1, 2, 2).spec, apply);
  compile(on_box({Shape::quadrilateral}, Nonlinear(), 2, 1, 3).spec, transpose);
  compile(on_box({Shape::line}, Delicate(), 1, 1, 2).spec, apply);
  for (const Box& box : {Box(), tetrahedra}) {
    Problem problem = on_box(box, poisson, 2, 1, 1);
    move_to_points(problem, box, 5);
    mix(problem);
    compile(problem.spec, apply);
    compile(problem.spec, is_tensor(box.shape) ? coo : diagonal);
  }
  EXPECT_EQ(compile(on_box({}, varying, 4, 1, 5).spec, apply, false, {Precision::single, Precision::single}), 0);
  for (const std::string job : {"Relaxation<float>", "Moments<double>", "Conversion", "LineSolve", "Turning"}) {
    compile({"#include <sinter/kernel/smoothing.hpp>\nusing Job = sinter::kernel::" + job +
             ";\n#include <sinter/kernel/gpu/job_kernel.hpp>\n"});
  }
  for (const std::string name : {"entrywise_kernel", "ordered_sum"})
    compile({"#include <sinter/kernel/gpu/" + name + ".hpp>\n"});
}

TEST_P(GpuCompilation, ConstantJacobiansAndLongFormulasCompile) {
  for (const spec::CellMap map : {spec::CellMap::affine, spec::CellMap::cartesian}) {
    spec::Operator op = on_box({}, poisson, 4, 1, 5).spec;
    std::get<spec::WeakForm>(op.function).cell_map = map;
    EXPECT_EQ(compile(op, apply), 0);
  }
  std::string text = "0";
  for (int k = 1; k <= 200; k++) text += "+sin(" + std::to_string(k) + "*x)";
  compile(on_box({}, {physics::Diffusion(), {1.0, 0.0, Formula(text)}}, 2, 1, 3, 1, false).spec, apply);
}

TEST_P(GpuCompilation, OrientedKernelsCompile) {
  const Box box{Shape::triangle};
  const auto basis = box.element(1, 1, quadrature(box.shape, 2)).basis;
  const auto signs = box.restriction(1, 1), turns = box.restriction(1, 1);
  signs->flipped.assign(signs->offsets.size(), 1);
  turns->tridiagonal.assign(3 * turns->offsets.size(), 1);
  for (const auto& restriction : {signs, turns}) {
    const spec::Field field{"u", spec::Eval::value, restriction, basis};
    const spec::Operator op{"oriented", {field}, {field}, qfunction(Copy, Copy_loc)};
    for (const Action action : {apply, diagonal, coo, linearize}) compile(op, action);
  }
}

TEST_P(GpuCompilation, FactoredKernelsCompile) {
  const spec::Field u = vector_field(vector_basis(3, 2, 3, spec::Eval::curl), spec::Eval::curl);
  compile({"factored", {u}, {u}, qfunction(Copy, Copy_loc)}, apply);
}

TEST_P(GpuCompilation, WhatChecksAQFunctionCompiles) {
  const Box box{Shape::line};
  const spec::Element u = box.element(1, 1, quadrature(box.shape, 2));
  const spec::Field field{"u", spec::Eval::value, u.restriction, u.basis};
  spec::QFunction function = qfunction(Copy, Copy_loc);
  function.may_fail = true;
  compile({"may fail", {field}, {field}, function}, apply);
  compile({codegen::trial_source(function, 1)});
}

INSTANTIATE_TEST_SUITE_P(Kernels, GpuCompilation, architectures(), [](const auto& test) { return test.param; });

TEST(GpuCompiler, ReportsScratchAndAtomicsThatAreNotNative) {
  const auto compiler = gpu_compiler("gfx942");
  if (!compiler) GTEST_SKIP() << "this build has no hipRTC for AMD";
  const auto resources = [&](const std::string& body) {
    return runtime::resources_of({"struct Arguments { double* x; int* i; };\nSINTER_KERNEL(64, 1) {" + body + "}\n"},
                                 *compiler);
  };
  const runtime::Resources plain = resources("sinter::target::add(arguments.x, 1.0);");
  EXPECT_TRUE(plain.native_atomics && plain.spilled_bytes == 0 && plain.registers > 0);
  EXPECT_FALSE(resources("__hip_atomic_fetch_sub(arguments.x, 1.0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);")
                   .native_atomics);
  EXPECT_GE(resources("volatile double a[900]; a[arguments.i[0]] = 1; *arguments.x = a[arguments.i[1]];").spilled_bytes,
            7200);
}

TEST(GpuCompiler, WarpsAreLimitedByRegistersOrBySharedMemory) {
  const auto warps = [](int registers, int threads, int bytes) {
    return runtime::Resources{registers}.warps_a_scheduler(cdna_limits, {1, threads, bytes});
  };
  EXPECT_EQ(warps(20, 64, 0), 8);
  EXPECT_EQ(warps(128, 256, 0), 4);
  EXPECT_EQ(warps(129, 256, 0), 3);
  EXPECT_EQ(warps(20, 128, 20000), 1.5);
}

TEST(GpuCompiler, LongAppliesOnAmdHaveSeveralWavesAndNoScratch) {
  for (const std::string architecture : {"gfx90a", "gfx942"}) {
    const auto compiler = gpu_compiler(architecture);
    if (!compiler) GTEST_SKIP() << "this build has no hipRTC for AMD";
    for (int degree = 1; degree <= 8; degree++) {
      for (const int components : {1, 3}) {
        SCOPED_TRACE(architecture + ", degree " + std::to_string(degree) + ", components " +
                     std::to_string(components));
        const Physics vector(physics::VectorDiffusion<3>(), {1.0, 0.0});
        const spec::Operator op = on_box({}, components == 1 ? poisson : vector, degree, components, degree + 2).spec;
        const codegen::KernelPlan kernel = codegen::plan(op, apply, {cdna_limits}).kernels.at(0);
        const runtime::Resources used = runtime::resources_of(kernel_source(op, codegen::write(op, kernel)), *compiler);
        EXPECT_TRUE(used.spilled_bytes == 0 && used.native_atomics);
        EXPECT_GE(used.warps_a_scheduler(cdna_limits, {1, kernel.threads, kernel.shared_bytes()}),
                  components == 1 && degree > 1 ? 3 : 2);
      }
    }
  }
}

TEST(GpuCompiler, RefusesAnUnknownAmdArchitecture) {
  if (!gpu_compiler("gfx90a")) GTEST_SKIP() << "this build has no hipRTC for AMD";
  EXPECT_THAT([] { runtime::open_gpu_compiler("hip", "gfx9999:xnack-"); },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("gfx9999")));
}

}  // namespace
}  // namespace sinter::testing
