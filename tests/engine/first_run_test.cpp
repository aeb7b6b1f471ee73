// What shortens a first run: kernels that are compiled side by side, and with little optimisation.
#include <gmock/gmock.h>
#include <sched.h>

#include <semaphore>
#include <sinter/physics/diffusion.hpp>

#include "../runtime/variable.hpp"
#include "operator/launch.hpp"
#include "runtime/files.hpp"
#include "support.hpp"

namespace sinter::testing {
namespace {

using namespace std::chrono_literals;

/// The unit "waits" is compiled only once the unit "signals" has been.
class Meeting final : public runtime::Compiler {
 public:
  std::string identity() override { return ""; }
  [[nodiscard]] std::string target() const override { return ""; }
  [[nodiscard]] bool has_standard_headers() const override { return false; }
  std::string compile(const std::string& source, std::string* /*log*/) override {
    if (source == "signals") met_.release();
    if (source == "waits" && !met_.try_acquire_for(20s)) return "alone";
    if (source == "fails") throw Error("a fault");
    return source + " compiled";
  }

 private:
  std::binary_semaphore met_{0};
};

TEST(CompileQueue, CompilesSideBySideAndKeepsEachFault) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2) GTEST_SKIP() << "there is one core";
  Meeting compiler;
  runtime::CompileQueue queue(compiler);
  const auto add = [&](const char* unit) { return queue.add(std::make_shared<const std::string>(unit)); };
  auto waits = add("waits"), fails = add("fails"), signals = add("signals");
  EXPECT_EQ(waits.get(), "waits compiled");
  EXPECT_THROW(fails.get(), Error);
  EXPECT_EQ(signals.get(), "signals compiled");
  EXPECT_EQ(add("later").get(), "later compiled");
}

runtime::Source kernel_of(const std::string& statement) {
  return {"struct Arguments { int* out; };\nSINTER_KERNEL(1, 1) { " + statement + "; }\n"};
}

TEST(Forecast, IsCalledOnlyWhenTheCacheLacksAKernel) {
  const runtime::TemporaryFolder folder;
  const Variable cache("SINTER_CACHE_DIR", folder.path());
  const runtime::Source first = kernel_of("*arguments.out = 1"), second = kernel_of("*arguments.out = 2"),
                        broken = kernel_of("undeclared");
  for (const bool cold : {true, false}) {
    const Context context;
    Kernels& kernels = context.engine().kernels();
    int calls = 0;
    const auto kept = kernels.expect([&] { return calls++, std::vector{broken, second}; });
    std::ignore = kernels.expect([&] { return calls += 10, std::vector{second}; });
    kernels.get(first);
    int out = 0;
    kernels.get(second).launch({}, std::array{reinterpret_cast<std::uint64_t>(&out)});
    EXPECT_EQ(out, 2);
    EXPECT_EQ(calls, cold ? 1 : 0);
    EXPECT_EQ(context.compilations(), cold ? 2 : 0);
    EXPECT_EQ(context.compile_seconds() > 0, cold);
    // A kernel's fault shows to whoever asks for it, and no sooner.
    EXPECT_THAT([&] { kernels.get(broken); }, ::testing::ThrowsMessage<Error>(::testing::HasSubstr("undeclared")));
  }
}

TEST(Effort, OnlyAKernelThatRunsBrieflyIsCompiledQuickly) {
  const Problem problem = on_box({}, {physics::Diffusion(), {1.0, 2.0, 0.0}}, 2, 1, 3);
  const auto is_quick = [&](const Context& context, Action action) {
    const codegen::Plan plan = codegen::plan(problem.spec, action, {context.engine().device().limits()});
    return Launch::write(context.engine(), problem.spec, plan.kernels.at(0)).source.ends_with("#pragma sinter quick\n");
  };
  const Context context, deterministic("/cpu/self:deterministic");
  EXPECT_FALSE(is_quick(context, Action::diagonal));
  for (const Context& each : {context, deterministic}) each.expect_work(500, 1);
  EXPECT_TRUE(is_quick(context, Action::diagonal));
  EXPECT_FALSE(is_quick(context, Action::apply));
  EXPECT_FALSE(is_quick(deterministic, Action::diagonal));
  expect_reference(problem, context, {Action::diagonal});
  for (const auto& [cells, solves] : {std::pair(500, 500), {250000, 1}}) {
    context.expect_work(cells, solves);
    EXPECT_FALSE(is_quick(context, Action::diagonal));
  }
  // A GPU loses little on many cells, but something in each launch.
  const Context gpu = backends().back();
  gpu.expect_work(500, 1);
  EXPECT_EQ(is_quick(gpu, Action::apply), gpu.on_device());
  expect_reference(problem, gpu, {Action::apply});
  gpu.expect_work(8, 1000);
  EXPECT_FALSE(is_quick(gpu, Action::apply));
}

}  // namespace
}  // namespace sinter::testing
