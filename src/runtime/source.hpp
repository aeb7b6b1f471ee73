#pragma once

#include <compare>
#include <string>
#include <vector>

#include "runtime/device.hpp"

namespace sinter::runtime {

struct Source {
  std::string text;
  /// Searched after the including file's folder and the embedded headers.
  std::vector<std::string> include_folders;

  auto operator<=>(const Source&) const = default;
};

/// One text with the compiler's target header first and every header in place, so that it is the whole input of the
/// compiler and of the cache's key. Messages still name the original files and lines.
std::string translation_unit(const Source& source, const Compiler& compiler);

}  // namespace sinter::runtime

/// Keeps a copy of a header, to be read in place of any file. The sources that cmake/SinterEmbed.cmake writes call it:
/// Sinter's own headers have the names that include them, and users' have their whole paths.
extern "C" void sinter_embed_header(const char* name, const char* text);
