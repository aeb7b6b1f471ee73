// What a kernel takes of a GPU, as its compiler reports it.
#pragma once

#include <string>

#include "runtime/source.hpp"

namespace sinter::runtime {

struct Resources {
  /// Of a thread. On AMD's cards the registers include those for accumulation, and the bytes are all of its scratch.
  int registers = 0, spilled_bytes = 0;
  /// False if an atomic addition has become a loop that compares and swaps.
  bool native_atomics = true;

  /// The mean of the warps that each of a processor's four schedulers can hold. AMD calls those waves and SIMDs.
  [[nodiscard]] double warps_a_scheduler(const Limits& limits, const Grid& grid) const;
};

/// Compiles a source with NVRTC or hipRTC, and reads the report on its `sinter_kernel`.
Resources resources_of(const Source& source, Compiler& compiler);

/// Of the cards of an architecture, such as sm_90 or gfx942.
inline const Limits& limits_of(const std::string& architecture) {
  return architecture.starts_with("gfx") ? cdna_limits : hopper_limits;
}

}  // namespace sinter::runtime
