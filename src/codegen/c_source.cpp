#include "codegen/c_source.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <set>
#include <span>

#include "codegen/c_pointers.hpp"

namespace sinter::codegen {
namespace {

using Span = std::span<const std::string>;
using Words = std::initializer_list<std::string_view>;

bool is_one_of(const std::string& token, Words words) { return std::ranges::find(words, token) != words.end(); }
bool has_one_of(Span tokens, Words words) {
  return std::ranges::any_of(tokens, [&](const std::string& token) { return is_one_of(token, words); });
}
bool starts_with(Span tokens, Words words) {
  return tokens.size() >= words.size() && std::ranges::equal(tokens.first(words.size()), words);
}

/// The index after the bracket that closes the one at `i`, or after the token at `i` if that opens none.
std::size_t after_group(Span tokens, std::size_t i) {
  for (int depth = 0; i < tokens.size();) {
    depth += is_one_of(tokens[i], {"(", "[", "{"}) ? 1 : is_one_of(tokens[i], {")", "]", "}"}) ? -1 : 0;
    i++;
    if (depth <= 0) break;
  }
  return i;
}

/// Macros of the compiler, of the C library and of libCEED's interface. Both compilers give them the same meaning.
bool is_system_macro(const std::string& name) {
  const bool reserved = name.size() > 1 && name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z'));
  return reserved || name.starts_with("CEED_") || name.starts_with("Ceed") || name.starts_with("SINTER_") ||
         is_one_of(name, {"defined", "true", "false", "M_PI", "M_PI_2", "M_PI_4", "M_1_PI", "M_2_PI", "M_E", "M_LN2",
                          "M_LN10", "M_SQRT2", "M_SQRT1_2", "NULL", "NAN", "INFINITY", "DBL_EPSILON"});
}

/// The user's lines that the run-time compiler may read.
std::vector<Tokens> users_lines(std::string_view unit) {
  std::vector<Tokens> kept;
  bool users = true;
  // For each open conditional, whether its present branch is for the host alone.
  std::vector<bool> host_only;
  for (Tokens& line : token_lines(unit)) {
    if (starts_with(line, {"#", "line"})) {
      const std::string& file = line.back();
      users = !file.starts_with("\"sinter/") && !file.starts_with("\"ceed/") && file != "\"ceed.h\"";
      continue;
    }
    if (line[0] == "#" && line.size() > 2 && line[1].starts_with("if")) {
      Tokens test;
      std::ranges::copy_if(line, std::back_inserter(test), [](const auto& t) { return t != "(" && t != ")"; });
      host_only.push_back(test == Tokens{"#", "ifndef", "CEED_RUNNING_JIT_PASS"} ||
                          test == Tokens{"#", "if", "!", "defined", "CEED_RUNNING_JIT_PASS"} ||
                          test == Tokens{"#", "if", "0"});
    } else if (line[0] == "#" && line.size() > 1 && !host_only.empty()) {
      if (line[1].starts_with("el")) host_only.back() = false;
      if (line[1] == "endif") host_only.pop_back();
    }
    if (users && std::ranges::count(host_only, true) == 0) kept.push_back(std::move(line));
  }
  return kept;
}

std::string outside_macro(const std::vector<Tokens>& lines) {
  std::set<std::string> defined, values;
  std::vector<std::string> guards;
  for (std::size_t i = 0; i < lines.size(); i++) {
    const Span line = lines[i];
    const bool is_directive = line[0] == "#" && line.size() > 2;
    if (!is_directive || line[1] == "define") {
      if (is_directive) defined.insert(line[2]);
      values.insert(line.begin() + (is_directive ? 3 : 0), line.end());
    } else if (line[1] == "undef") {
      defined.insert(line[2]);
    } else if ((line[1].starts_with("if") || line[1].starts_with("elif")) && !has_one_of(line, {"__has_include"})) {
      const bool tests_value = is_one_of(line[1], {"if", "elif"});
      for (std::size_t k = 2; k < line.size(); k++) {
        const std::string& name = line[k];
        if (tests_value && line[k - 1] != "defined" && line[k - 2] != "defined") values.insert(name);
        // The argument of __has_attribute and its like is no macro.
        if (!is_name(name) || defined.contains(name) || is_system_macro(name) || line[k - 2].starts_with("__has"))
          continue;
        if (i + 1 == lines.size() || !starts_with(lines[i + 1], {"#", "define", name})) return name;
        guards.push_back(name);
      }
    }
  }
  // An include guard has no value that matters. A default, as in `#ifndef N` and `#define N 3`, has one.
  const auto used = std::ranges::find_if(guards, [&](const std::string& name) { return values.contains(name); });
  return used == guards.end() ? "" : *used;
}

/// The text that a call of a macro stands for. `definition` starts with the parameters' bracket, and `call` with the
/// arguments'.
Tokens expansion_of(Span definition, Span call) {
  const std::size_t body = after_group(definition, 0);
  std::map<std::string, Span> arguments;
  for (std::size_t parameter = 1, first = 1; parameter < body && first < call.size(); parameter += 2) {
    std::size_t end = first;
    while (end < call.size() && !is_one_of(call[end], {",", ")"})) end = after_group(call, end);
    arguments[definition[parameter]] = call.subspan(first, end - first);
    first = end + 1;
  }
  Tokens text;
  for (const std::string& token : definition.subspan(body)) {
    const auto argument = arguments.find(token);
    std::ranges::copy(argument != arguments.end() ? argument->second : Span(&token, 1), std::back_inserter(text));
  }
  return text;
}

/// The names that a source declares outside functions, and its macros.
class Declarations {
 public:
  explicit Declarations(const std::vector<Tokens>& lines) {
    for (const Tokens& line : lines) {
      if (line[0] != "#") {
        code_.insert(code_.end(), line.begin(), line.end());
      } else if (line.size() > 2 && line[1] == "define") {
        texts_.emplace(line[2], Span(line).subspan(3));
        macros_.insert(line[2]);
      }
    }
    expand_definitions();
    for (Span rest = code_; !rest.empty();) rest = rest.subspan(read_declaration(rest));
  }

  [[nodiscard]] bool has(const std::string& name) const { return texts_.contains(name); }

  /// A variable that may change, among all that the function refers to.
  [[nodiscard]] std::string variable_used_by(const std::string& function) const {
    const std::set<std::string> names = reached_from(function);
    for (const std::string& name : names) {
      if (variables_.contains(name)) return name;
    }
    for (const auto& [owner, name] : statics_) {
      if (names.contains(owner)) return name;
    }
    return "";
  }

  [[nodiscard]] bool may_fail(const std::string& function) const {
    for (const std::string& name : reached_from(function)) {
      const auto [first, last] = texts_.equal_range(name);
      const auto returns = [](const auto& entry) { return has_one_of(entry.second, {"return"}); };
      if (macros_.contains(name) && std::any_of(first, last, returns)) return true;
    }
    std::set<std::string> seen;
    return !returns_zero(function, seen);
  }

 private:
  /// Writes out the QFunctions that macros make, unless those paste tokens or take any number of arguments.
  void expand_definitions() {
    Tokens expanded;
    for (std::size_t i = 0; i < code_.size(); i++) {
      const Span definition = texts_.count(code_[i]) == 1 ? texts_.find(code_[i])->second : Span();
      const Span call = Span(code_).subspan(i + 1);
      if (starts_with(call, {"("}) && starts_with(definition, {"("}) && has_one_of(definition, {"CEED_QFUNCTION"}) &&
          !has_one_of(definition, {"#", "__VA_ARGS__"}) &&
          !has_one_of(definition.first(after_group(definition, 0)), {"."})) {
        std::ranges::copy(expansion_of(definition, call), std::back_inserter(expanded));
        i += after_group(call, 0);
      } else {
        expanded.push_back(code_[i]);
      }
    }
    code_ = std::move(expanded);
  }

  /// Reads the declaration that `tokens` start with, and returns its length.
  std::size_t read_declaration(Span tokens) {
    std::size_t i = 0;
    for (; i < tokens.size() && !is_one_of(tokens[i], {";", "}"}); i = after_group(tokens, i)) {
      if (tokens[i] != "{" || i == 0) continue;
      // What a namespace or an extern "C" block holds counts as outside it.
      if (has_one_of(tokens.first(i), {"namespace"}) || tokens[i - 1].starts_with('"')) return i + 1;
      if (is_one_of(tokens[i - 1], {")", "const", "noexcept"})) {
        const std::size_t end = after_group(tokens, i);
        add_function(tokens.first(i), tokens.subspan(i, end - i));
        return end;
      }
    }
    const Span declaration = tokens.first(i);
    for (std::size_t k = 0; k < i; k = after_group(declaration, k)) {
      if (k > 0 && is_one_of(tokens[k - 1], {"struct", "class", "union"})) texts_.emplace(tokens[k], declaration);
    }
    for (const auto& [name, constant] : declarators(declaration)) {
      // A constant may point at a variable.
      texts_.emplace(name, constant ? declaration : Span());
      if (!constant) variables_.insert(name);
    }
    return std::min(i + 1, tokens.size());
  }

  void add_function(Span head, Span body) {
    std::string name;
    for (std::size_t i = 0; i + 2 < head.size(); i = after_group(head, i)) {
      if (head[i + 1] != "(" || !is_name(head[i]) || head[i].starts_with("__")) continue;
      name = head[i] == "CEED_QFUNCTION" ? head[i + 2] : head[i];
    }
    texts_.emplace(name, body);
    for (std::size_t i = 0; i < body.size(); i++) {
      if (!is_one_of(body[i], {"static", "extern", "thread_local"})) continue;
      const std::size_t first = i > 0 && is_one_of(body[i - 1], {"const", "constexpr"}) ? i - 1 : i;
      while (i < body.size() && body[i] != ";") i = after_group(body, i);
      for (const auto& [variable, constant] : declarators(body.subspan(first, i - first))) {
        if (!constant) statics_.emplace(name, variable);
      }
    }
  }

  /// The variables of a declaration, each with whether it is constant.
  static std::map<std::string, bool> declarators(Span tokens) {
    std::map<std::string, bool> found;
    bool type_is_constant = false, constant = false, is_pointer = false, always = false, has_tag = false;
    for (std::size_t i = 0; i < tokens.size(); i = after_group(tokens, i)) {
      const std::string &token = tokens[i], &next = i + 1 < tokens.size() ? tokens[i + 1] : ";";
      if (is_one_of(token, {"typedef", "using", "template", "static_assert"})) break;
      if (token == "=") {
        while (after_group(tokens, i) < tokens.size() && tokens[after_group(tokens, i)] != ",")
          i = after_group(tokens, i);
      } else if (token == ",") {
        constant = type_is_constant;
      } else if (token == "*") {
        is_pointer = true;
        constant = false;
      } else if (token == "const") {
        constant = true;
        type_is_constant = type_is_constant || !is_pointer;
      } else if (token == "constexpr") {
        always = true;
      } else if (is_one_of(token, {"struct", "class", "union", "enum"})) {
        has_tag = true;
        if (is_name(next) && next != "class") i++;
      } else if (token == "(" && next == "*" && i + 2 < tokens.size() && is_name(tokens[i + 2])) {
        // A pointer to a function or to an array.
        if (tokens[i + 2] != "const") found.emplace(tokens[i + 2], always);
      } else if (is_name(token) && i > 0 && (is_one_of(next, {"=", ",", ";", "["}) || (next == "{" && !has_tag))) {
        found.emplace(token, constant || always);
      }
    }
    return found;
  }

  /// If a macro has made the function, nothing is known of it, and it may use anything.
  [[nodiscard]] std::set<std::string> reached_from(const std::string& function) const {
    std::vector<std::string> pending{function};
    if (!texts_.contains(function)) {
      for (const auto& entry : texts_) pending.push_back(entry.first);
    }
    std::set<std::string> reached;
    while (!pending.empty()) {
      const std::string name = std::move(pending.back());
      pending.pop_back();
      if (!reached.insert(name).second) continue;
      const auto [first, last] = texts_.equal_range(name);
      for (auto entry = first; entry != last; ++entry) {
        const Span text = entry->second;
        for (std::size_t i = 0; i < text.size(); i++) {
          const bool is_member = i > 1 && (text[i - 1] == "." || (text[i - 2] == "-" && text[i - 1] == ">"));
          if (!is_member && texts_.contains(text[i])) pending.push_back(text[i]);
        }
      }
    }
    return reached;
  }

  /// Whether each `return` gives 0, or the result of a function that does.
  bool returns_zero(const std::string& function, std::set<std::string>& seen) const {
    if (!texts_.contains(function) || macros_.contains(function)) return false;
    if (!seen.insert(function).second) return true;
    const auto [first, last] = texts_.equal_range(function);
    for (auto entry = first; entry != last; ++entry) {
      for (Span rest = entry->second; !rest.empty(); rest = rest.subspan(1)) {
        if (rest[0] != "return" || starts_with(rest, {"return", "0", ";"}) ||
            starts_with(rest, {"return", "CEED_ERROR_SUCCESS", ";"})) {
          continue;
        }
        const bool is_call =
            rest.size() > 2 && rest[2] == "(" && starts_with(rest.subspan(after_group(rest, 2)), {";"});
        if (!is_call || !returns_zero(rest[1], seen)) return false;
      }
    }
    return true;
  }

  Tokens code_;
  /// A name has several texts if it is overloaded, or is declared in several branches of a conditional.
  std::multimap<std::string, Span> texts_;
  std::set<std::string> macros_, variables_;
  /// Functions with their static variables.
  std::multimap<std::string, std::string> statics_;
};

}  // namespace

SourceFacts inspect(std::string_view unit, const std::string& function) {
  const std::vector<Tokens> lines = users_lines(unit);
  const Declarations declarations(lines);
  return {outside_macro(lines), declarations.variable_used_by(function), declarations.may_fail(function),
          declarations.has(function), may_read_a_pointer(lines)};
}

}  // namespace sinter::codegen
