// Compiles an operator's kernels for a GPU that this machine need not have.
#pragma once

#include <gtest/gtest.h>

#include <regex>

#include "gpu_compiler.hpp"
#include "operator/launch.hpp"
#include "runtime/resources.hpp"

namespace sinter::testing {

/// The parameter is an architecture. The test is skipped if this build lacks its compiler.
class GpuCompilation : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    // Where there is a driver, NVRTC has a cache of its own, and what comes from there has no report.
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    const bool amd = GetParam().starts_with("gfx");
    compiler_ = gpu_compiler(GetParam());
    if (!compiler_) GTEST_SKIP() << "this build has no " << (amd ? "hipRTC for AMD" : "NVRTC");
    limits_ = runtime::limits_of(GetParam());
  }

  /// Returns how much the kernels spill to memory, in the compiler's units. Their atomic additions must be native.
  int compile(const spec::Operator& op, spec::Action action, bool deterministic = false, Precisions vectors = {}) {
    const codegen::Plan plan = codegen::plan(op, action, {limits_, deterministic, false, vectors});
    EXPECT_EQ(plan.obstacle, "");
    EXPECT_FALSE(plan.kernels.empty());
    int spilled = 0;
    for (const auto* kernels : {&plan.setup, &plan.kernels}) {
      for (const auto& kernel : *kernels) spilled += compile(kernel_source(op, codegen::write(op, kernel)));
    }
    return spilled;
  }

  int compile(const runtime::Source& source) {
    std::string log;
    EXPECT_FALSE(compiler_->compile(runtime::translation_unit(source, *compiler_), &log).empty());
    static const std::regex report(R"((\d+) bytes spill stores|ScratchSize \[bytes/lane\]: (\d+))");
    int spilled = 0, reports = 0;
    for (std::sregex_iterator found(log.begin(), log.end(), report); found != std::sregex_iterator();
         ++found, reports++) {
      spilled += std::stoi((*found)[(*found)[1].matched ? 1 : 2]);
    }
    EXPECT_GT(reports, 0) << log;
    EXPECT_EQ(log.find("compare and swap loop"), std::string::npos) << log;
    return spilled;
  }

 private:
  std::unique_ptr<runtime::Compiler> compiler_;
  Limits limits_;
};

inline auto architectures() { return ::testing::Values("sm_80", "sm_90", "gfx90a", "gfx942"); }

}  // namespace sinter::testing
