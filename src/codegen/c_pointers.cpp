#include "codegen/c_pointers.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <span>

namespace sinter::codegen {
namespace {

using Span = std::span<const std::string>;
using Names = std::set<std::string, std::less<>>;

/// The names that `typedef` or `using` gives to pointers.
Names pointer_types(const Tokens& code) {
  Names names;
  for (auto start = code.begin(); start != code.end(); ++start) {
    if (*start != "typedef" && *start != "using") continue;
    bool is_pointer = false;
    int depth = 0;
    for (auto token = start + 1; token != code.end() && (depth > 0 || *token != ";"); ++token) {
      depth += *token == "{" ? 1 : *token == "}" ? -1 : 0;
      if (depth > 0) continue;
      if (is_pointer && is_name(*token) && *token != "const") names.insert(*token);
      is_pointer = is_pointer || *token == "*" || names.contains(*token);
    }
    if (is_pointer && *start == "using") names.insert(start[1]);
  }
  return names;
}

/// `rest` follows the word struct, union or class.
bool has_pointer_member(Span rest, const Names& pointers) {
  std::size_t i = 0;
  while (i < rest.size() && (is_name(rest[i]) || rest[i] == ":")) i++;
  if (i == rest.size() || rest[i] != "{") return false;
  for (int depth = 0, brackets = 0; i < rest.size(); i++) {
    const std::string& token = rest[i];
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
    brackets += token == "[" ? 1 : token == "]" ? -1 : 0;
    if (depth == 0) break;
    if (brackets == 0 && (token == "*" || token == "&" || token == "<" || pointers.contains(token))) return true;
  }
  return false;
}

}  // namespace

bool may_read_a_pointer(const std::vector<Tokens>& lines) {
  static const Names records{"struct", "union", "class"}, arrays{"in", "out"},
      of_bytes{"memcpy",           "__builtin_memcpy", "intptr_t", "uintptr_t",
               "reinterpret_cast", "bit_cast",         "std",      "template"};
  Tokens code;
  for (const Tokens& line : lines)
    std::ranges::copy_if(line, std::back_inserter(code), [](const std::string& token) { return token != "const"; });
  const Names pointers = pointer_types(code);
  for (Span rest = code; rest.size() > 2; rest = rest.subspan(1)) {
    // Every QFunction has its own two arrays of pointers.
    const bool is_double =
        (rest[0] == "*" || pointers.contains(rest[0])) && rest[1] == "*" && !arrays.contains(rest[2]);
    if (is_double || of_bytes.contains(rest[0]) ||
        (records.contains(rest[0]) && has_pointer_member(rest.subspan(1), pointers)))
      return true;
  }
  return false;
}

}  // namespace sinter::codegen
