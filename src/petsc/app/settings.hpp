// What the user asked for, on the command line and in options files, with the place of each setting. Needs no PETSc.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sinter::app {

struct Setting {
  /// As the user spelt it, with no dash.
  std::string key;
  /// Empty for a flag.
  std::string value;
  /// Empty if it is not from a file.
  std::filesystem::path file;
  int line = 0;
  /// From PETSC_OPTIONS or a petscrc file, which other programs share.
  bool inherited = false;

  /// "case.yaml:12: -key"
  [[nodiscard]] std::string where() const;
  [[noreturn]] void reject(std::string_view reason) const;
  /// The value as a path, which in a file is relative to that file.
  [[nodiscard]] std::filesystem::path path() const { return file.parent_path() / value; }
};

/// Both maps go by the key in lower case.
struct Settings {
  std::map<std::string, Setting> values;
  /// The keys of each YAML map, as a list.
  std::map<std::string, Setting> maps;
  /// The names that a list had before a later one replaced it, each as `list_name`.
  std::vector<std::string> replaced;
  std::vector<std::filesystem::path> files;

  [[nodiscard]] const Setting* find(std::string_view key) const;
  /// Replaces what the key had.
  void set(Setting setting);
};

/// The command line overrides the files that it names, and a file overrides those that it names.
Settings read_settings(std::span<char* const> arguments);

/// The settings of a YAML file, in order. The keys of its maps go into `maps`.
std::vector<Setting> read_yaml(std::string text, const std::filesystem::path& file, std::vector<Setting>& maps);

std::string_view trimmed(std::string_view text);
/// The trimmed parts between the commas that are outside brackets.
std::vector<std::string> split(std::string_view text);
/// Yes, true and on, or no, false and off, in any letter case.
std::optional<bool> truth(std::string_view word);

}  // namespace sinter::app
