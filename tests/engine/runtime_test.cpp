#include <dlfcn.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <cstdlib>

#include "../runtime/variable.hpp"
#include "fields.hpp"
#include "operator/engine.hpp"
#include "operator/launch.hpp"
#include "runtime/files.hpp"
#include "test_physics.hpp"

namespace sinter::testing {
namespace {

namespace fs = std::filesystem;
using runtime::TemporaryFolder;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// What the QFunction F of a header makes of the number 2.
double call(const Context& context, const fs::path& header) {
  const auto one =
      std::make_shared<spec::Restriction>(spec::Restriction{.cells = 1, .nodes = 1, .size = 1, .offsets = {0}});
  const spec::Field field{"u", spec::Eval::none, one};
  return result(*Problem{{"user", {field}, {field}, spec::QFunction{nullptr, header, "F"}}}.make(context),
                Action::apply, {2.0})[0];
}

std::string function(const std::string& expression) {
  return "CEED_QFUNCTION(F)(void*, CeedInt Q, const CeedScalar* const* in, CeedScalar* const* out) {\n"
         "  for (int q = 0; q < Q; q++) out[0][q] = " +
         expression + ";\n  return 0;\n}\n";
}

TEST(Compilation, TakesHeadersAsPeopleWriteThemAndFollowsTheirChanges) {
  const TemporaryFolder folder;
  const Variable cache("SINTER_CACHE_DIR", folder.path() / "cache");
  fs::create_directory(folder.path() / "a folder");
  const auto helper = [&](int factor) {
    return folder.add("helper.h",
                      fmt::format("\xEF\xBB\xBF#pragma once\r\ninline double Factor() {{ return {}; }}\r\n", factor));
  };
  const auto header =
      folder.add("a folder/physics.h",
                 "#include <math.h>\n#if 0\n#include \"../helper.h\"\n#include \"absent.h\"\n#endif\n"
                 "/*\n#include \"absent.h\"\n*/\n # include \"../helper.h\"\n#include \"../a folder/../helper.h\"\n" +
                     function("Factor() * sqrt(8 * in[0][q])"));
  for (const Context& first : backends()) {
    helper(3);
    EXPECT_NEAR(call(first, header), 12, 1e-14);
    const Context second(first.backend()), third(first.backend());
    EXPECT_NEAR(call(second, header), 12, 1e-14);
    helper(5);
    EXPECT_NEAR(call(third, header), 20, 1e-14);
    EXPECT_EQ((std::array{first.compilations(), second.compilations(), third.compilations()}),
              (std::array<std::int64_t, 3>{1, 0, 1}));
  }
}

TEST(Compilation, ErrorsNameTheFileAndLineAndNeverFallBack) {
  const TemporaryFolder folder;
  std::ignore = folder.add("empty.h", "\n\n\n");
  const auto wrong =
      folder.add("wrong.h", "#if 0\n#include \"empty.h\"\n#endif\n#include \"empty.h\"\n" + function("undeclared"));
  const auto lacking = folder.add("lacking.h", "#include \"nowhere.h\"\n" + function("1"));
  for (const Context& strict : backends()) {
    const Context context(strict.backend());
    EXPECT_THAT([&] { call(context, wrong); },
                ThrowsMessage<Error>(AllOf(::testing::ContainsRegex("wrong.h[:(]6"), HasSubstr("undeclared"))));
    EXPECT_THAT([&] { call(context, lacking); }, ThrowsMessage<Error>(HasSubstr("cannot find the header nowhere.h")));
    EXPECT_EQ(context.fallbacks(), 0);
  }
}

TEST(Compilation, AMissingHostCompilerIsNamed) {
  const Variable compiler("SINTER_CXX", "no-such-compiler");
  EXPECT_THAT([] { call(Context(), "any.h"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("no-such-compiler"), HasSubstr("SINTER_CXX"))));
}

// As a call, it would take its numbers through memory, at half the speed.
TEST(Compilation, GccInlinesTheWorkAtAPoint) {
  const Context context;
  runtime::Device& cpu = context.engine().device();
  if (cpu.compiler().identity().find("__clang__") != std::string::npos) GTEST_SKIP() << "the compiler is not GCC";
  const spec::Operator op = on_box({}, {Coupled<1>(), {Formula("1 + x")}}, 2, 1, 4).spec;
  const codegen::Plan plan = codegen::plan(op, Action::apply, {cpu.limits(), false});
  for (const codegen::KernelPlan& kernel : {plan.setup.at(0), plan.kernels.at(0)}) {
    const std::string unit = translation_unit(kernel_source(op, codegen::write(op, kernel)), cpu.compiler());
    // The symbol of any lambda of kernel::apply has this.
    EXPECT_EQ(cpu.compiler().compile(unit, nullptr).find("ZN6sinter6kernel5apply"), std::string::npos);
  }
}

// The time is the processor's, with that of the compiler's process, so that other tests do not count.
TEST(LongCache, AKernelIsReadyWithin20Milliseconds) {
  if (std::getenv("SINTER_TEST_SANITIZED") != nullptr) GTEST_SKIP() << "the sanitizers slow it down";
  const auto milliseconds = [] {
    double sum = 0;
    for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
      rusage usage{};
      getrusage(who, &usage);
      for (const timeval& time : {usage.ru_utime, usage.ru_stime})
        sum += 1e3 * static_cast<double>(time.tv_sec) + 1e-3 * static_cast<double>(time.tv_usec);
    }
    return sum;
  };
  const spec::Operator op = on_box({Shape::hexahedron, {2, 2, 2}}, {Coupled<1>(), {1.0}}, 4, 1, 5).spec;
  const TemporaryFolder folder;
  const Variable cache("SINTER_CACHE_DIR", folder.path());
  // It stays open, so that starting a GPU does not count.
  const Context first = backends().front();
  const codegen::Plan plan = codegen::plan(op, Action::apply, {first.engine().device().limits(), false});
  const runtime::Source source = kernel_source(op, codegen::write(op, plan.kernels.at(0)));
  first.engine().kernels().get(source);
  double least = 1e9;
  for (int trial = 0; trial < 10; trial++) {
    const double start = milliseconds();
    const Context context(first.backend());
    context.engine().kernels().get(source);
    least = std::min(least, milliseconds() - start);
    EXPECT_EQ(context.compilations(), 0);
  }
  fmt::print("A context's first kernel took {:.1f} ms\n", least);
  EXPECT_LT(least, 20);
}

TEST(Cache, AFolderThatCannotBeWrittenOnlyGivesANotice) {
  const TemporaryFolder folder;
  const Variable cache("SINTER_CACHE_DIR", folder.add("file", "") / "cache");
  const Context context("/gpu/emulator");
  std::string notice;
  context.on_notice([&](const std::string& text) { notice = text; });
  EXPECT_NEAR(call(context, folder.add("physics.h", function("7"))), 7, 1e-14);
  EXPECT_THAT(notice, HasSubstr("not cached"));
}

TEST(Backend, NamesMapToTheNearest) {
  EXPECT_EQ(Context("/cpu/self/avx/blocked").backend(), "/cpu/self/gen");
  EXPECT_EQ(Context("/CPU/Self/ref/serial:deterministic").backend(), "/cpu/self/ref");
  const Resource cuda("/gpu/cuda/shared:device_id=3:deterministic");
  EXPECT_EQ(std::tuple(cuda.name, cuda.device_id, cuda.deterministic), std::tuple("/gpu/cuda/gen", 3, true));
  EXPECT_THAT([] { Resource("/gpu/cuda/gne"); }, ThrowsMessage<Error>(HasSubstr("Did you mean '/gpu/cuda/gen'?")));
  EXPECT_THAT([] { Resource("/cpu/self:determinstic"); },
              ThrowsMessage<Error>(HasSubstr("Did you mean 'deterministic'?")));
  EXPECT_THAT([] { Resource("/gpu/cuda:device_id=x"); }, ThrowsMessage<Error>(HasSubstr("whole number")));
}

TEST(Backend, AnAbsentDeviceIsAClearError) {
  EXPECT_THAT([] { Context("/gpu/cuda/gen:device_id=99"); },
              ThrowsMessage<Error>(::testing::ContainsRegex("no CUDA d|no cuda backend|CUDA failed in cuInit")));
  EXPECT_THAT([] { Context("/gpu/hip/gen:device_id=99"); },
              ThrowsMessage<Error>(::testing::ContainsRegex("no HIP device|hip backend")));
}

TEST(Backend, AnotherLibrarysCudaContextChangesNothing) {
  const Context context = backends().front();
  void* driver =
      context.on_device() && context.backend() != "/gpu/emulator" ? dlopen("libcuda.so.1", RTLD_NOW) : nullptr;
  if (driver == nullptr) GTEST_SKIP() << "this needs SINTER_TEST_BACKEND on an NVIDIA GPU";
  const auto op = on_box({Shape::quadrilateral, {3, 3, 1}}, {Coupled<1>(), {1.0}}, 2, 1, 3).make(context);
  const Values before = result(*op, Action::apply);
  void* other = nullptr;
  ASSERT_EQ(reinterpret_cast<int (*)(void**, unsigned, int)>(dlsym(driver, "cuCtxCreate_v2"))(&other, 0, 0), 0);
  EXPECT_LT(relative_error(result(*op, Action::apply), before), 1e-14);
  ASSERT_EQ(reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxDestroy_v2"))(other), 0);
  EXPECT_LT(relative_error(result(*op, Action::apply), before), 1e-14);
}

TEST(Backend, RunningOutOfMemoryIsAClearErrorAndWorkGoesOn) {
  for (const Context& context : backends()) {
    Vector huge(context, std::int64_t{1} << 44), small(context, 3);
    EXPECT_THAT([&] { huge.zero(); }, ThrowsMessage<Error>(HasSubstr("Out of memory")));
    small.zero();
    EXPECT_EQ(values_of(small), Values(3));
  }
}

}  // namespace
}  // namespace sinter::testing
