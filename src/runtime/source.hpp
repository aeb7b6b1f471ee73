#pragma once

#include <compare>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/device.hpp"

namespace sinter::runtime {

struct Source {
  std::string text;
  /// Searched after the including file's folder and the embedded headers.
  std::vector<std::string> include_folders;

  auto operator<=>(const Source&) const = default;
};

/// The headers under jit/, by the names that include them.
const std::map<std::string_view, std::string_view>& embedded_headers();

/// One text with the compiler's target header first and every header in place, so that it is the whole input of the
/// compiler and of the cache's key. Messages still name the original files and lines.
std::string translation_unit(const Source& source, const Compiler& compiler);

}  // namespace sinter::runtime
