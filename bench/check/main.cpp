// sinter-check: see docs/gpus.md.
#include <petscsys.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>
#include <sinter/handle.hpp>

#include "checks.hpp"
#include "command_line.hpp"
#include "inspect.hpp"
#include "operator/engine.hpp"
#include "particle_step.hpp"
#include "runtime/files.hpp"
#include "support/check.hpp"

namespace sinter::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* usage = R"(Usage: sinter-check [options]

Holds a backend's kernels to the reference evaluator and its solves to mathematics, times the benchmark, and writes all
that into one file. The file has the device's name and the compiler's version and flags, and nothing else of the machine.

  -ceed RESOURCE    the backend, such as /gpu/hip/gen; /cpu/self by default
  -report FILE      sinter-check.json by default
  -only TEXT        just the entries whose names have this in them
  -unknowns N       of the timed cases; 2e6 on a CPU and 1e7 on a GPU by default
)";

/// The file is written before and after each entry, so that it tells where a run has crashed or hung.
class Record {
 public:
  Record(std::string file, std::string only, const Context& context) : file_(std::move(file)), only_(std::move(only)) {
    runtime::Device& device = context.engine().device();
    const Limits limits = device.limits();
    // On a CPU, the compiler's macros follow on further lines.
    const std::string compiler = device.compiler().identity();
    all_ = {{"sinter", SINTER_VERSION},
            {"petsc", fmt::format("{}.{}.{}", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR)},
            {"backend", context.backend()},
            {"device", device.name()},
            {"compiler", compiler.substr(0, compiler.find('\n'))},
            {"warp", limits.warp},
            {"shared_bytes", limits.processor_shared_bytes},
            {"finished", false},
            {"entries", Json::object()}};
  }

  /// `work` fills the entry, and throws if it fails.
  void add(const std::string& name, const std::function<void(Json&)>& work) {
    if (name.find(only_) == std::string::npos) return;
    all_["entries"][name] = "running";
    write();
    Json entry = Json::object();
    try {
      work(entry);
    } catch (const std::exception& error) {
      entry["failure"] = error.what();
      failures_++;
    }
    all_["entries"][name] = entry;
    fmt::print("{:48} {}\n", name, entry.dump(-1, ' ', false, Json::error_handler_t::replace));
    std::fflush(stdout);
  }

  /// Returns whether all went well.
  bool finish() {
    check(!all_["entries"].empty(), "No entry has '{}' in its name", only_);
    all_["finished"] = true;
    all_["failures"] = failures_;
    write();
    fmt::print("{} of {} entries failed. {} has them all.\n", failures_, all_["entries"].size(), file_);
    return failures_ == 0;
  }

 private:
  void write() const {
    runtime::write_result(file_, [&](const std::filesystem::path& draft) {
      runtime::write_file(draft, all_.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
    });
  }

  std::string file_, only_;
  Json all_;
  int failures_ = 0;
};

void time_case(const Context& context, const std::string& resource, const Workload& workload, Json& entry) {
  entry["unknowns"] = workload.unknowns();
  for (const bool own : {true, false}) {
    const auto contender =
        own ? through_own_interface(context, workload) : through_c_interface(open_ceed_library("", resource), workload);
    contender->rebuild();
    entry[own ? "own_seconds" : "c_seconds"] = seconds(context, [&] { contender->run(); });
  }
  Engine& engine = context.engine();
  if (engine.resource.kind != Resource::Kind::cuda && engine.resource.kind != Resource::Kind::hip) return;
  const auto [grid, resources, warps] = inspect(workload, engine.device().compiler(), engine.device().limits());
  entry.update({{"threads", grid.threads},
                {"shared_bytes", grid.shared_bytes},
                {"registers", resources.registers},
                {"spilled_bytes", resources.spilled_bytes},
                {"warps", warps}});
}

int run(std::span<char*> words) {
  std::map<std::string, std::string> options{
      {"-ceed", "/cpu/self"}, {"-report", "sinter-check.json"}, {"-only", ""}, {"-unknowns", ""}};
  const std::optional<std::vector<std::string>> others = read_options(words, options);
  if (!others) {
    fmt::print("{}", usage);
    return 0;
  }
  check(others->empty(), "{} is not an option. -help lists them.", others->empty() ? "" : others->front());
  start_petsc();
  bool passed = false;
  {
    const std::string &resource = options["-ceed"], strict = resource + ":no_fallback";
    const Context context(strict);
    const double unknowns = unknowns_of(options["-unknowns"], context);
    Record record(options["-report"], options["-only"], context);
    for (const auto& list : {operator_checks(resource), solver_checks(resource)}) {
      for (const Check& one : list) {
        record.add("check " + one.name, [&](Json& entry) {
          const double error = one.error();
          entry["error"] = error;
          check(error <= one.tolerance, "the error is over {}", one.tolerance);
        });
      }
    }
    record.add("time ceilings", [&](Json& entry) {
      const Ceilings ceilings = measure_ceilings(context);
      entry = {{"bytes_a_second", ceilings.bytes_a_second}, {"flops_a_second", ceilings.flops_a_second}};
    });
    for (const std::string& name : default_cases())
      record.add("time " + name, [&](Json& entry) { time_case(context, strict, Workload(name, unknowns), entry); });
    record.add("time pic:2", [&](Json& entry) {
      const ParticleStep step = time_particle_step(context, 2, unknowns);
      entry = {{"particles", step.particles}, {"seconds", step.seconds}};
    });
    passed = record.finish();
  }
  call(PetscFinalize());
  return passed ? 0 : 1;
}

}  // namespace
}  // namespace sinter::bench

int main(int count, char** words) {
  // What comes from NVRTC's own cache has no report on its registers.
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  try {
    return sinter::bench::run({words, static_cast<std::size_t>(count)});
  } catch (const std::exception& error) {
    fmt::print(stderr, "sinter-check: {}\n", error.what());
    return 1;
  }
}
