#include "command_line.hpp"

#include <cstdlib>

#include "support/check.hpp"

namespace sinter::bench {

std::optional<std::vector<std::string>> read_options(std::span<char*> words,
                                                     std::map<std::string, std::string>& options) {
  std::vector<std::string> others;
  for (std::size_t i = 1; i < words.size(); i++) {
    const std::string word = words[i];
    if (word == "-help") return std::nullopt;
    if (word.starts_with('-')) {
      check(options.contains(word) && i + 1 < words.size(), "{} is not an option with its value. -help lists them.",
            word);
      options[word] = words[++i];
    } else {
      others.push_back(word);
    }
  }
  return others;
}

double unknowns_of(const std::string& text, const Context& context) {
  if (text.empty()) return context.on_device() ? 1e7 : 2e6;
  char* end = nullptr;
  const double unknowns = std::strtod(text.c_str(), &end);
  check(*end == '\0' && unknowns >= 1 && unknowns <= 2e9, "-unknowns is from 1 to 2e9, not '{}'", text);
  return unknowns;
}

std::vector<std::string> default_cases() {
  return {"bp1:2", "bp1:4", "bp3:1", "bp3:2", "bp3:4", "bp3:6", "bp5:4", "bp5:7", "solid:2", "solid:3", "stokes:2"};
}

}  // namespace sinter::bench
