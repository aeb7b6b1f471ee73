// What the source of a QFunction takes from the program around it. The source is read as tokens and is not compiled, so
// the answers err on the side of doubt.
#pragma once

#include <string>
#include <string_view>

namespace sinter::codegen {

struct SourceFacts {
  /// A macro that the source tests before it has defined it, so that the program's build may have. Empty if none.
  std::string outside_macro;
  /// A global or static variable that is not constant, and that the function or one that it calls uses. Empty if none.
  std::string variable;
  /// Whether the function may return something other than 0.
  bool may_fail = false;
  /// Whether the function's own text was found. If a macro has made it, `variable` is any that the source has.
  bool found = true;
  /// Whether it could follow a pointer in its context.
  bool may_follow_pointers = true;
};

/// `unit` has every header in place, as runtime::translation_unit gives it. Sinter's own headers in it are passed over.
SourceFacts inspect(std::string_view unit, const std::string& function);

}  // namespace sinter::codegen
