#include "runtime/resources.hpp"

#include <algorithm>
#include <cstdlib>

#include "support/check.hpp"

namespace sinter::runtime {
namespace {

int round_up(int n, int step) { return (n + step - 1) / step * step; }

}  // namespace

double Resources::warps_a_scheduler(const Limits& limits, const Grid& grid) const {
  // Both vendors give a scheduler 512 registers a lane, and deal them out in eights.
  constexpr int schedulers = 4, register_file = 512;
  const int most = std::min(limits.warp == 64 ? 8 : 16, register_file / round_up(std::max(registers, 1), 8));
  const int warps = round_up(grid.threads, limits.warp) / limits.warp;
  constexpr int piece_of_memory = 512;
  const int bytes = round_up(std::max(grid.shared_bytes, 1), piece_of_memory);
  const int blocks = std::min(most * schedulers / warps, limits.processor_shared_bytes / bytes);
  return 1.0 * blocks * warps / schedulers;
}

Resources resources_of(const Source& source, Compiler& compiler) {
  std::string log;
  compiler.compile(translation_unit(source, compiler), &log);
  const std::size_t amd = log.find("Function Name: sinter_kernel");
  const std::size_t start = amd != std::string::npos ? amd : log.find("Function properties for sinter_kernel");
  const auto number_after = [&](std::string_view label) {
    const std::size_t found = log.find(label, start);
    check(found != std::string::npos, "The compiler's report lacks '{}':\n{}", label, log);
    return static_cast<int>(std::strtol(&log[found + label.size()], nullptr, 10));
  };
  if (amd == std::string::npos) return {number_after(" Used "), number_after("bytes stack frame, ")};
  // The registers for accumulation start at a multiple of four.
  const int accumulators = number_after(" AGPRs: "), others = number_after(" VGPRs: ");
  return {accumulators > 0 ? round_up(others, 4) + accumulators : others, number_after("ScratchSize [bytes/lane]: "),
          log.find("compare and swap loop") == std::string::npos};
}

}  // namespace sinter::runtime
