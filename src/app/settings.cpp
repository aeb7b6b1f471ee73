#include "app/settings.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter::app {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::size_t max_files = 64;

/// PETSc's rule: a dash or two, and a letter.
bool is_key(std::string_view word) {
  const std::size_t dashes = word.find_first_not_of('-');
  return (dashes == 1 || dashes == 2) && std::isalpha(static_cast<unsigned char>(word[dashes])) != 0;
}

/// The first of some characters that is not between a pair of double quotes.
std::size_t find_unquoted(std::string_view text, std::string_view characters) {
  for (std::size_t i = 0; i < text.size(); i++) {
    if (characters.find(text[i]) != std::string_view::npos) return i;
    if (text[i] == '"' && text.find('"', i + 1) != std::string_view::npos) i = text.find('"', i + 1);
  }
  return text.size();
}

/// The lines of PETSc's own format: an option and its value on each.
std::vector<Setting> read_plain(const std::string& text, const std::filesystem::path& file) {
  std::vector<Setting> settings;
  std::istringstream lines(text);
  int number = 0;
  for (std::string whole; std::getline(lines, whole);) {
    number++;
    const std::string_view line = trimmed(std::string_view(whole).substr(0, find_unquoted(whole, "#")));
    if (line.empty()) continue;
    const std::string_view key = line.substr(0, find_unquoted(line, blanks));
    check(is_key(key), "{}:{}: expected an option such as '-degree 2', not '{}'.", file.string(), number, key);
    std::string_view value = trimmed(line.substr(key.size()));
    Setting setting{.key = std::string(key.substr(1)), .file = file, .line = number};
    if (std::ranges::count(setting.key, '"') == 2) std::erase(setting.key, '"');
    if ((value.starts_with('"') || value.starts_with('\'')) && value.find(value.front(), 1) == value.size() - 1) {
      value = value.substr(1, value.size() - 2);
    } else {
      // A dash and a word is a second option, but -x and -exp(x) are parts of a formula.
      std::istringstream words{std::string(value)};
      for (std::string word; words >> word;) {
        if (is_key(word) && word.size() > 3 && word.find_first_of("(*/^+") == std::string::npos) {
          setting.reject(fmt::format("a line holds one option. Move '{}', or put the value in quotes.", word));
        }
      }
    }
    setting.value = value;
    settings.push_back(std::move(setting));
  }
  return settings;
}

bool is_plain(const std::string& text, const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".yaml" || extension == ".yml" || extension == ".json") return false;
  std::istringstream words(text);
  std::string word;
  while (words >> word && word.starts_with('#')) std::getline(words, word);
  return is_key(word);
}

std::vector<Setting> read_command_line(std::span<char* const> arguments) {
  std::vector<Setting> settings;
  for (std::size_t i = 0; i < arguments.size(); i++) {
    check(is_key(arguments[i]), "Expected an option, not '{}'. {}", arguments[i],
          i == 0 ? "A case is given by -options_file." : "Put a value that has spaces in quotes.");
    Setting& setting = settings.emplace_back(Setting{.key = arguments[i] + 1});
    if (i + 1 < arguments.size() && !is_key(arguments[i + 1])) setting.value = arguments[++i];
  }
  return settings;
}

/// Carries out -prefix_push and -prefix_pop.
std::vector<Setting> prefixed(std::vector<Setting> settings) {
  std::vector<Setting> result;
  std::vector<std::string> prefixes = {""};
  for (Setting& setting : settings) {
    if (setting.key == "prefix_push") {
      prefixes.push_back(prefixes.back() + setting.value);
    } else if (setting.key == "prefix_pop") {
      if (prefixes.size() == 1) setting.reject("no prefix was pushed.");
      prefixes.pop_back();
    } else {
      setting.key.insert(0, prefixes.back());
      result.push_back(std::move(setting));
    }
  }
  return result;
}

std::vector<Setting> read_file(Setting naming, Settings& settings) {
  if (naming.value.empty()) naming.reject("needs a value.");
  if (naming.value.ends_with(":yaml")) naming.value.resize(naming.value.rfind(':'));
  const std::filesystem::path file = naming.path();
  if (settings.files.size() == max_files) naming.reject(fmt::format("over {} files: does one name itself?", max_files));
  settings.files.push_back(naming);

  if (std::error_code error; is_directory(file, error)) naming.reject(fmt::format("'{}' is a folder.", file.string()));
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) naming.reject(fmt::format("cannot read '{}': {}.", file.string(), std::strerror(errno)));
  std::ostringstream contents;
  contents << stream.rdbuf();
  std::string text = contents.str();
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  for (std::size_t i = 0; i < text.size(); i++) {
    // YAML counts a lone CR as the end of a line, and yaml-cpp does not.
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
    // Text that was copied from a web page has no-break spaces in its indents and after its colons.
    const bool blank_is_due = i == 0 || std::string_view(" \n:-,").find(text[i - 1]) != std::string_view::npos;
    if (blank_is_due && text.compare(i, 2, "\xC2\xA0") == 0) text.replace(i, 2, " ");
  }

  std::vector<Setting> found = is_plain(text, file) ? prefixed(read_plain(text, file)) : read_yaml(text, file);
  if (found.empty()) naming.reject(fmt::format("'{}' holds no options.", file.string()));
  std::map<std::string, int> lines;
  for (const Setting& setting : found) {
    if (setting.form == Setting::Form::map) continue;
    const auto [first, is_new] = lines.try_emplace(lower_case(setting.key), setting.line);
    if (!is_new && first->first != "options_file") {
      setting.reject(fmt::format("it is set on line {} too.", first->second));
    }
  }
  return found;
}

/// Takes the files that a source names, and then the source. `sources` counts those taken so far.
void take(std::vector<Setting> found, Settings& settings, int& sources) {
  const auto names_file = [](const Setting& setting) {
    return lower_case(setting.key) == "options_file" || lower_case(setting.key) == "options_file_yaml";
  };
  const auto is_text = [](const Setting& setting) { return lower_case(setting.key) == "options_string_yaml"; };
  for (const Setting& setting : found) {
    if (is_text(setting)) take(read_yaml(setting.value, {}), settings, sources);
    if (!names_file(setting)) continue;
    for (const std::string& name : setting.form == Setting::Form::list ? setting.items : std::vector{setting.value})
      take(read_file({setting.key, name, setting.file, setting.line}, settings), settings, sources);
  }
  sources++;
  for (Setting& setting : found) {
    if (setting.key.find('\0') != std::string::npos)
      fail("{}:{}: a key holds a null character.", setting.file.string(), setting.line);
    setting.source = sources;
    if (!names_file(setting) && !is_text(setting)) settings.set(std::move(setting));
  }
}

}  // namespace

std::string Setting::where() const {
  return file.empty() ? "-" + key : fmt::format("{}:{}: -{}", file.string(), line, key);
}

void Setting::reject(std::string_view reason) const { fail("{}: {}", where(), reason); }

const Setting* Settings::find(std::string_view key) const {
  const auto found = values.find(lower_case(key));
  return found == values.end() ? nullptr : &found->second;
}

void Settings::set(Setting setting) {
  const std::string key = lower_case(setting.key);
  if (setting.form != Setting::Form::map) {
    values.erase(key);
    if (!setting.is_empty_collection()) values.emplace(key, setting);
  }
  history[key].push_back(std::move(setting));
}

Settings read_settings(std::span<char* const> arguments) {
  Settings settings;
  int sources = 0;
  take(prefixed(read_command_line(arguments)), settings, sources);
  return settings;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::optional<bool> truth(std::string_view word) {
  const std::string lower = lower_case(word);
  if (lower == "yes" || lower == "true" || lower == "on") return true;
  if (lower == "no" || lower == "false" || lower == "off") return false;
  return std::nullopt;
}

}  // namespace sinter::app
