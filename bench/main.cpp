#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <span>
#include <sstream>

#include "command_line.hpp"
#include "inspect.hpp"
#include "operator/engine.hpp"
#include "particle_step.hpp"
#include "support/check.hpp"
#include "workload.hpp"

namespace sinter::bench {
namespace {

constexpr const char* usage = R"(Usage: sinter-bench [options] [problem:degree[:action[:cells]]]...

Times operators on a distorted box through Sinter's own interface and its C interface, and through libCEED if given.
  problem   bp1 to bp6 (the CEED bake-off operators), poisson (bp3 at the points that sinter-poisson takes),
            solid (a neo-Hookean Jacobian), or stokes (with a pressure of one degree less)
  action    apply (the default), diagonal or coo
  cells     hex (the default), tet, prism or pyramid; hexes that are not distorted: affine or cartesian; or hexes
            with particles: even, skewed, or full with 64 in each
The case pic:degree is a step of sinter-pic without its field solve.

  -ceed RESOURCE            Sinter's backend; /cpu/self by default
  -unknowns N               2e6 on a CPU and 1e7 on a GPU by default
  -particles N              of pic; 2e6 on a CPU and 1e8 on a GPU by default
  -libceed PATH             libceed.so, or the folder that libCEED is installed in
  -libceed_resource A,B     its backends, of which the best counts; by default the one that -ceed names
  -interfaces own|c|both    which of Sinter's to time
  -plans 'A;B'              time each case with each of these values of SINTER_PLAN
  -inspect ARCHITECTURE     time nothing, but compile for a GPU such as gfx942 or sm_90, and show what each kernel takes
)";

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

/// Sinter's own interface, its C interface, and libCEED. One that is null has NaN for its time.
using Contenders = std::array<std::unique_ptr<Contender>, 3>;
using Times = std::array<double, 3>;

Times time(const Context& context, const Contenders& contenders) {
  std::vector<std::function<void()>> works;
  for (const auto& contender : contenders) {
    if (!contender) continue;
    contender->rebuild();
    works.emplace_back([&] { contender->run(); });
  }
  const std::vector<double> measured = seconds(context, works);
  Times times{};
  for (std::size_t i = 0, next = 0; i < times.size(); i++) times[i] = contenders[i] ? measured[next++] : NAN;
  return times;
}

std::string cell(double value, int width, int digits) {
  return std::isnan(value) ? fmt::format("{:>{}}", "-", width) : fmt::format("{:{}.{}f}", value, width, digits);
}

/// The least time for the vectors, the offsets, the geometry or stored numbers, and the basis.
double floor_seconds(const Workload& w, const Ceilings& ceilings, bool stored, double flops) {
  const int numbers = std::array{1, 6, 17, 10}.at(static_cast<int>(w.equation));
  // Without the geometry, a solid still has its stress and one more number.
  const double state = w.equation == Workload::Equation::solid ? 8.0 * 7 * w.points() : 0;
  const double geometry = stored ? 8.0 * numbers * w.points()
                                 : state + 8.0 * w.coordinates.size() + 4.0 * w.map.restriction->offsets.size();
  const double vectors =
      w.result_size() + (w.action == spec::Action::apply ? w.unknowns() : 0) + std::ssize(w.positions);
  const double bytes = 8 * vectors + 4.0 * w.field.restriction->offsets.size() + geometry;
  return std::max(bytes / ceilings.bytes_a_second, flops / ceilings.flops_a_second);
}

class Benchmark {
 public:
  explicit Benchmark(std::map<std::string, std::string> options)
      : options_(std::move(options)),
        context_(options_["-ceed"] + ":no_fallback"),
        ceilings_(measure_ceilings(context_)) {
    const std::string& interfaces = options_["-interfaces"];
    check(interfaces == "own" || interfaces == "c" || interfaces == "both", "-interfaces is own, c or both, not '{}'",
          interfaces);
    if (interfaces != "own") own_c_ = open_ceed_library("", options_["-ceed"] + ":no_fallback");
    fmt::print("{} on {}: {:.0f} GB/s, {:.0f} GFLOP/s\n", context_.backend(), context_.engine().device().name(),
               ceilings_.bytes_a_second / 1e9, ceilings_.flops_a_second / 1e9);
    if (!options_["-libceed"].empty()) {
      const std::string resources = options_[options_["-libceed_resource"].empty() ? "-ceed" : "-libceed_resource"];
      for (const std::string& resource : split(resources, ','))
        peers_.push_back(open_ceed_library(options_["-libceed"], resource));
      fmt::print("libCEED {} on {}\n", version(*peers_[0]), resources);
    }
    fmt::print("{:24}{:>10} |{:>10}{:>7}{:>7} |{:>10}{:>7}{:>7} |{:>11} | checksum\n", "case", "unknowns", "own ms",
               "ratio", "floor", "C ms", "ratio", "floor", "libCEED ms");
  }

  /// Whether the results agree.
  bool run(const std::string& name) {
    const Workload workload(name, unknowns_of(options_["-unknowns"], context_));
    Contenders contenders;
    if (options_["-interfaces"] != "c") contenders[0] = through_own_interface(context_, workload);
    if (own_c_) contenders[1] = through_c_interface(own_c_, workload);
    std::vector<double> checksums;
    for (const std::string& plan : split(options_["-plans"], ';')) {
      if (!options_["-plans"].empty()) setenv("SINTER_PLAN", plan.c_str(), 1);
      // libCEED's backends take much memory, so they come one at a time. The round with its best counts.
      Times times{};
      for (std::size_t peer = 0; peer < std::max<std::size_t>(peers_.size(), 1); peer++) {
        if (!peers_.empty()) contenders[2] = through_c_interface(peers_[peer], workload);
        const Times round = time(context_, contenders);
        if (peer == 0 || round[2] < times[2]) times = round;
        for (const auto& contender : contenders) {
          if (contender) checksums.push_back(contender->checksum());
        }
        contenders[2].reset();
      }
      const double best = times[2];
      std::string row = fmt::format("{:24}{:10}", name, workload.unknowns());
      for (const int i : {0, 1}) {
        const double floor = floor_seconds(workload, ceilings_, i == 1, contenders[i] ? contenders[i]->flops() : 0);
        row += " |" + cell(1e3 * times[i], 10, 4) + cell(best / times[i], 7, 2) + cell(floor / times[i], 7, 2);
      }
      fmt::print("{} |{} | {:.11e} {}\n", row, cell(1e3 * best, 11, 4), checksums.empty() ? NAN : checksums.back(),
                 plan);
      std::fflush(stdout);
    }
    const bool agree =
        std::ranges::all_of(checksums, [&](double sum) { return std::abs(sum / checksums[0] - 1) < 1e-9; });
    if (!agree) fmt::print(stderr, "The results of {} differ.\n", name);
    return agree;
  }

 private:
  std::map<std::string, std::string> options_;
  Context context_;
  Ceilings ceilings_;
  std::shared_ptr<CeedLibrary> own_c_;
  std::vector<std::shared_ptr<CeedLibrary>> peers_;
};

int run(std::span<char*> words) {
  std::map<std::string, std::string> options{{"-ceed", "/cpu/self"},    {"-unknowns", ""},       {"-libceed", ""},
                                             {"-libceed_resource", ""}, {"-interfaces", "both"}, {"-plans", ""},
                                             {"-particles", ""},        {"-inspect", ""}};
  std::vector<std::string> cases, steps;
  const std::optional<std::vector<std::string>> names = read_options(words, options);
  if (!names) {
    fmt::print("{}", usage);
    return 0;
  }
  for (const std::string& name : *names) (name.starts_with("pic:") ? steps : cases).push_back(name);
  if (names->empty()) cases = default_cases();
  if (!options["-inspect"].empty()) {
    print_inspections(options["-inspect"], cases, split(options["-plans"], ';'));
    return 0;
  }
  if (!steps.empty()) time_particle_steps(options["-ceed"], steps, options["-particles"]);
  if (cases.empty()) return 0;
  Benchmark benchmark(options);
  bool agree = true;
  for (const std::string& name : cases) agree = benchmark.run(name) && agree;
  return agree ? 0 : 1;
}

}  // namespace
}  // namespace sinter::bench

int main(int count, char** words) {
  try {
    return sinter::bench::run({words, static_cast<std::size_t>(count)});
  } catch (const std::exception& error) {
    fmt::print(stderr, "sinter-bench: {}\n", error.what());
    return 1;
  }
}
