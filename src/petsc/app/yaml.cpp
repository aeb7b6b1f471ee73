// Flattens YAML as PETSc does: nested keys join with '_', and lists with commas.
#include <fmt/ranges.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "petsc/app/settings.hpp"
#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter::app {
namespace {

// Aliases can make a short file endless.
constexpr int max_depth = 32;
constexpr int max_nodes = 100000;

int line_of(const YAML::Node& node) { return node.Mark().line + 1; }

/// yaml-cpp reads a stray comma as an endless run of empty documents. This stops it.
class Progress : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(position_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "unexpected character");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

 private:
  int position_ = -1;
};

class Flattener {
 public:
  Flattener(const std::filesystem::path& file, std::vector<Setting>& maps) : file_(file), maps_(maps) {}

  std::vector<Setting> settings(const std::vector<YAML::Node>& documents) {
    for (const YAML::Node& document : documents) {
      if (document.IsNull()) continue;
      if (!document.IsMap()) refuse(document, "expected 'key: value', with a space after the colon.");
      add_map(document, "", 0);
    }
    return std::move(settings_);
  }

 private:
  struct Member {
    std::string name;
    int line;
    YAML::Node value;
  };

  /// A map's own members, and then those that `<<` brings and it lacks.
  std::vector<Member> members(const YAML::Node& map, int depth) {
    if (!map.IsMap()) refuse(map, "'<<' merges a map or a list of maps.");
    std::vector<Member> result;
    std::vector<YAML::Node> merged;
    std::map<std::string, int> lines;
    for (const auto& pair : map) {
      count(pair.first, depth);
      if (!pair.first.IsScalar()) refuse(pair.first, "a key must be a name.");
      const std::string& name = pair.first.Scalar();
      if (name == "<<" && pair.second.IsSequence()) {
        for (const YAML::Node& item : pair.second) merged.push_back(item);
      } else if (name == "<<") {
        merged.push_back(pair.second);
      } else if (const auto [first, is_new] = lines.try_emplace(lower_case(name), line_of(pair.first));
                 is_new || name == "$$") {
        result.push_back({name, line_of(pair.first), pair.second});
      } else {
        refuse(pair.first, fmt::format("the key '{}' is on line {} too.", name, first->second));
      }
    }
    for (const YAML::Node& other : merged) {
      count(other, depth);
      for (const Member& member : members(other, depth + 1)) {
        if (lines.try_emplace(lower_case(member.name), member.line).second) result.push_back(member);
      }
    }
    return result;
  }

  /// Returns its names. In a list, a name needs no value.
  std::vector<std::string> add_map(const YAML::Node& map, const std::string& prefix, int depth, bool listed = false) {
    std::vector<std::string> names;
    for (const auto& [name, line, value] : members(map, depth)) {
      Setting setting{.key = prefix + name, .file = file_, .line = line};
      if (name.starts_with("$$")) {
        // PETSc's place for anchors and for including a file.
        if (value.Tag() == "!include") settings_.push_back({"options_file", value.Scalar(), file_, line});
        continue;
      }
      names.push_back(name);
      if (value.IsMap()) {
        setting.value = fmt::format("{}", fmt::join(add_map(value, setting.key + "_", depth + 1), ","));
        if (!setting.value.empty()) maps_.push_back(std::move(setting));
      } else if (!listed || !value.IsNull()) {
        setting.value = value.IsSequence() ? add_list(value, setting, depth + 1) : scalar(value, setting);
        // An empty list is no list, where an empty value would be a mistake.
        if (!value.IsSequence() || value.size() > 0) settings_.push_back(std::move(setting));
      }
    }
    return names;
  }

  std::string add_list(const YAML::Node& list, const Setting& setting, int depth) {
    std::vector<std::string> items;
    for (const YAML::Node& item : list) {
      count(item, depth);
      if (item.IsMap()) {
        for (std::string& name : add_map(item, setting.key + "_", depth, true)) items.push_back(std::move(name));
      } else if (item.IsSequence()) {
        setting.reject("a list cannot hold a list.");
      } else {
        items.push_back(scalar(item, setting));
      }
    }
    return fmt::format("{}", fmt::join(items, ","));
  }

  static std::string scalar(const YAML::Node& node, const Setting& setting) {
    if (node.Tag().size() > 1 && node.Tag().starts_with('!'))
      setting.reject("put a value that begins with '!' in quotes.");
    return std::string(trimmed(node.Scalar()));
  }

  void count(const YAML::Node& node, int depth) {
    if (depth > max_depth || nodes_++ > max_nodes) {
      refuse(node, fmt::format("a case may nest {} deep and hold {} values, aliases included.", max_depth, max_nodes));
    }
  }

  [[noreturn]] void refuse(const YAML::Node& node, std::string_view reason) const {
    fail("{}:{}: {}", file_.string(), line_of(node), reason);
  }

  const std::filesystem::path& file_;
  std::vector<Setting>& maps_;
  std::vector<Setting> settings_;
  int nodes_ = 0;
};

}  // namespace

std::vector<Setting> read_yaml(std::string text, const std::filesystem::path& file, std::vector<Setting>& maps) {
  // yaml-cpp takes some lines that a tab indents as if they had no indent, and refuses some blank ones.
  int number = 1;
  for (std::size_t line = 0; line < text.size(); number++) {
    const std::size_t start = std::min(text.size(), text.find_first_not_of(" \t\r", line));
    for (; line < start; line++) {
      if (text[line] != '\t') continue;
      check(start == text.size() || text[start] == '\n' || text[start] == '#',
            "{}:{}: YAML is indented with spaces, and this line has a tab.", file.string(), number);
      text[line] = ' ';
    }
    line = std::min(text.size(), text.find('\n', start)) + 1;
  }
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    for (Progress progress; parser.HandleNextDocument(progress);) {
    }
    return Flattener(file, maps).settings(YAML::LoadAll(text));
  } catch (const YAML::Exception& error) {
    fail("{}:{}: bad YAML: {}. Check the indent, the colons and the brackets here and on the line above.",
         file.string(), error.mark.line + 1, error.msg);
  }
}

}  // namespace sinter::app
