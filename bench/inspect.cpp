#include "inspect.hpp"

#include <cstdlib>

#include "operator/launch.hpp"
#include "runtime/devices.hpp"
#include "support/check.hpp"

namespace sinter::bench {

Inspection inspect(const Workload& workload, runtime::Compiler& compiler, const Limits& limits) {
  const spec::Operator op = Posed(workload).spec;
  const char* choices = std::getenv("SINTER_PLAN");
  const codegen::Plan plan =
      codegen::plan(op, workload.action, {limits}, codegen::parse_choices(choices != nullptr ? choices : ""));
  check(plan.obstacle.empty(), "It cannot be fused: {}", plan.obstacle);
  const codegen::KernelPlan& kernel = plan.kernels.at(0);
  const runtime::Grid grid{1, kernel.threads, kernel.shared_bytes()};
  const runtime::Resources resources = runtime::resources_of(kernel_source(op, codegen::write(op, kernel)), compiler);
  return {grid, resources, resources.warps_a_scheduler(limits, grid)};
}

void print_inspections(const std::string& architecture, const std::vector<std::string>& cases,
                       const std::vector<std::string>& plans) {
  // What comes from NVRTC's own cache has no report.
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  const auto compiler = runtime::open_gpu_compiler(architecture.starts_with("gfx") ? "hip" : "cuda", architecture);
  fmt::print("{:26}{:>8}{:>10}{:>10}{:>10}{:>7}  atomics\n", architecture, "threads", "registers", "spilled B",
             "shared B", "warps");
  for (const std::string& name : cases) {
    for (const std::string& plan : plans) {
      if (!plan.empty() || plans.size() > 1) setenv("SINTER_PLAN", plan.c_str(), 1);
      const auto [grid, resources, warps] = inspect(Workload(name, 1), *compiler, runtime::limits_of(architecture));
      fmt::print("{:26}{:8}{:10}{:10}{:10}{:7.2f}  {} {}\n", name, grid.threads, resources.registers,
                 resources.spilled_bytes, grid.shared_bytes, warps, resources.native_atomics ? "native" : "looped",
                 plan);
      std::fflush(stdout);
    }
  }
}

}  // namespace sinter::bench
