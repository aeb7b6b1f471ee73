#include "runtime/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "runtime/files.hpp"

namespace sinter::runtime {
namespace {

namespace fs = std::filesystem;

/// Sinter's header that stands in for a standard one where the compiler has none. Empty for any other header.
std::string stand_in_for(const std::string& name) {
  constexpr std::array c_library{"assert.h",  "cassert",  "cfloat",     "cinttypes", "climits",  "cmath",
                                 "cstdarg",   "cstdbool", "cstddef",    "cstdint",   "cstdio",   "cstdlib",
                                 "cstring",   "float.h",  "inttypes.h", "limits.h",  "math.h",   "stdarg.h",
                                 "stdbool.h", "stddef.h", "stdint.h",   "stdio.h",   "stdlib.h", "string.h"};
  if (std::ranges::find(c_library, name) != c_library.end()) return "sinter/target/standard/c_library.hpp";
  return name == "limits" || name == "numbers" ? "sinter/target/standard/" + name + ".hpp" : "";
}

std::map<std::string, std::string>& embedded_headers() {
  static std::map<std::string, std::string> headers;
  return headers;
}

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// What follows `#word` on a line, if that is its directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view word) {
  line = skip_blanks(line);
  if (!line.starts_with('#')) return std::nullopt;
  line = skip_blanks(line.substr(1));
  if (!line.starts_with(word)) return std::nullopt;
  return skip_blanks(line.substr(word.size()));
}

/// Whether a block comment is open at the end of a line.
bool comment_stays_open(std::string_view line, bool open) {
  if (line.find(open ? "*/" : "/*") == std::string_view::npos) return open;
  for (std::size_t i = 0; i + 1 < line.size(); i++) {
    const std::string_view pair = line.substr(i, 2);
    if (pair == (open ? "*/" : "/*")) {
      open = !open;
      i++;
    } else if (!open && pair == "//") {
      break;
    } else if (!open && line[i] == '"') {
      i = std::min(line.find('"', i + 1), line.size());
    }
  }
  return open;
}

std::string literal(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c == '\n' ? ' ' : c;
  }
  return result + '"';
}

class Flattener {
 public:
  Flattener(const Source& source, const Compiler& compiler) : source_(source), compiler_(compiler) {}

  std::string text;

  /// `certain`: not under a condition, so that a header with `#pragma once` need not be pasted again.
  void paste(const std::string& name, std::string_view content, bool certain) {
    if (done_.contains(name) || !open_.insert(name).second) return;
    if (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);
    bool once = false, comment = false;
    int conditions = 0;
    const std::string guard = fmt::format("SINTER_ONCE_{}", guards_.try_emplace(name, guards_.size()).first->second);
    text += fmt::format("#ifndef {}\n#line 1 {}\n", guard, literal(name));
    for (int number = 1; !content.empty(); number++) {
      const std::string_view line = content.substr(0, content.find('\n'));
      content.remove_prefix(std::min(line.size() + 1, content.size()));
      const std::string_view code = comment ? "" : line;
      comment = comment_stays_open(line, comment);
      conditions += directive(code, "if") ? 1 : 0;
      conditions -= directive(code, "endif") ? 1 : 0;
      const auto target = directive(code, "include");
      if (directive(code, "pragma").value_or("").starts_with("once")) {
        once = true;
        text += fmt::format("#define {}\n", guard);
      } else if (!target || !include(*target, name, certain && conditions == 0)) {
        text.append(line) += '\n';
      } else {
        text += fmt::format("#line {} {}\n{}", number + 1, literal(name), comment ? "/*" : "");
      }
      // A skipped branch also skips the line marks of the headers pasted into it.
      if (!comment && (directive(code, "endif") || directive(code, "else")) && !line.ends_with('\\')) {
        text += fmt::format("#line {} {}\n", number + 1, literal(name));
      }
    }
    text += "#endif\n";
    open_.erase(name);
    if (once && certain) done_.insert(name);
  }

 private:
  /// False leaves the line to the compiler.
  bool include(std::string_view target, const std::string& from, bool certain) {
    const bool angled = target.starts_with('<');
    if (!angled && !target.starts_with('"')) return false;
    const std::string name(target.substr(1, target.find(angled ? '>' : '"', 1) - 1));

    const fs::path beside = (fs::path(from).parent_path() / name).lexically_normal();
    const bool from_disk = fs::path(from).is_absolute();
    if (!angled && (from_disk ? paste_file(beside, certain) : paste_embedded(beside, certain))) return true;
    if (paste_embedded(name, certain)) return true;
    for (const std::string& folder : source_.include_folders) {
      if (paste_file(fs::path(folder) / name, certain)) return true;
    }
    const std::string stand_in = stand_in_for(name);
    const bool standard = !stand_in.empty();
    if (!standard && paste_by_ending(name, certain)) return true;
    if ((fs::path(name).is_absolute() || (!angled && !from_disk)) && paste_file(name, certain)) return true;

    if (compiler_.has_standard_headers() && (angled || standard)) return false;
    if (standard) return paste_embedded(stand_in, certain);
    refuse("cannot find the header " + name);
    return true;
  }

  bool paste_embedded(const std::string& name, bool certain) {
    const auto found = embedded_headers().find(name);
    if (found == embedded_headers().end()) return false;
    paste(name, found->second, certain);
    return true;
  }

  /// The folders in which the user's compiler looked are unknown, so a relative name is any that a path ends with.
  bool paste_by_ending(const fs::path& name, bool certain) {
    std::string ending;
    for (const fs::path& part : name.lexically_normal()) ending += part == ".." ? "" : "/" + part.string();
    std::vector<std::string> found;
    for (const auto& [path, content] : embedded_headers()) {
      if (path.starts_with('/') && path.ends_with(ending)) found.push_back(path);
    }
    if (found.size() > 1) refuse(fmt::format("the header {} could be {} or {}", name.string(), found[0], found[1]));
    return found.size() > 1 || (!found.empty() && paste_embedded(found[0], certain));
  }

  /// By the compiler, since the line may be in a branch that it skips.
  void refuse(const std::string& reason) { text += fmt::format("#error {}\n", literal(reason)); }

  bool paste_file(const fs::path& path, bool certain) {
    if (path.is_absolute() && paste_embedded(path.lexically_normal(), certain)) return true;
    const auto content = read_file(path);
    if (content) paste(fs::canonical(path), *content, certain);
    return content.has_value();
  }

  const Source& source_;
  const Compiler& compiler_;
  std::set<std::string> open_, done_;
  std::map<std::string, std::size_t> guards_;
};

}  // namespace

std::string translation_unit(const Source& source, const Compiler& compiler) {
  Flattener flattener(source, compiler);
  flattener.paste("preamble", fmt::format("#include <sinter/target/{}.hpp>\n", compiler.target()), true);
  flattener.paste("generated", source.text, true);
  return flattener.text;
}

}  // namespace sinter::runtime

void sinter_embed_header(const char* name, const char* text) { sinter::runtime::embedded_headers()[name] = text; }
