#pragma once

namespace sinter {

/// What a plan needs to know of a device.
struct Limits {
  /// 0 on a CPU.
  int warp = 0;
  /// On a CPU, the doubles in a SIMD register.
  int lanes = 1;
  int block_threads = 1;
  int block_shared_bytes = 0;
  int processor_shared_bytes = 0;
  /// Whether a warp has a fast instruction that multiplies small matrices of doubles.
  bool has_tiles = false;
  /// Whether a block may wait for one with a lower number, as those of NVIDIA's own scans do.
  bool starts_in_order = false;
};

/// For the emulator, and for compiling with no device at hand.
inline constexpr Limits hopper_limits{32, 1, 1024, 227 * 1024, 228 * 1024, true, true};
inline constexpr Limits cdna_limits{64, 1, 1024, 64 * 1024, 64 * 1024};

}  // namespace sinter
