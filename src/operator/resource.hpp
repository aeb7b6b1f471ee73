#pragma once

#include <string>
#include <string_view>

namespace sinter {

/// A backend's name and options, parsed.
struct Resource {
  enum class Kind { reference, cpu, cuda, hip, emulator };

  /// Throws an Error with a suggestion if the name or an option is unknown.
  explicit Resource(std::string_view text);

  Kind kind = Kind::cpu;
  std::string name;
  /// -1 for the device that is current in this thread, such as the one that PETSc chose.
  int device_id = -1;
  /// Of the emulator.
  int warp = 32;
  bool deterministic = false;
  bool no_fallback = false;
};

}  // namespace sinter
