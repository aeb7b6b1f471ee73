#include <algorithm>
#include <cctype>
#include <iomanip>
#include <sinter/steps.hpp>

#include "app/lists.hpp"
#include "app/options.hpp"
#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter {
namespace {

constexpr std::string_view group_prefix = "group ";

}  // namespace

// Adding zero drops the sign of a negative zero.
std::string CaseRecord::spelling(double number) { return fmt::format("{:.15g}", number + 0.0); }

std::string CaseRecord::spelling(std::string_view text) {
  const std::string given = lower_case(text);
  std::string result;
  bool in_name = false;
  for (const char* next = given.c_str(); *next != '\0';) {
    const auto c = static_cast<unsigned char>(*next);
    char* end = nullptr;
    const double number = !in_name && (std::isdigit(c) != 0 || c == '.') ? std::strtod(next, &end) : 0;
    if (end != nullptr && end != next) {
      result += spelling(number);
      next = end;
      continue;
    }
    in_name = std::isalnum(c) != 0 || c == '_';
    if (std::isspace(c) == 0) result += *next;
    next++;
  }
  return result;
}

CaseRecord::CaseRecord(const std::string& saved) {
  std::istringstream lines(saved);
  for (std::string key, value; lines >> std::quoted(key) >> std::quoted(value);) values_[key] = value;
}

void CaseRecord::set(const std::string& key, const std::string& value, bool fixed) {
  values_[key] = value;
  if (fixed) fixed_.push_back(key);
}

void CaseRecord::set_given(const Options& options, const std::vector<std::string>& fixed) {
  // The mesh and the fields are known by their contents, and -order has become -degree.
  constexpr std::array no_physics{"ceed",         "checkpoint", "dm_",       "expect_",      "field_", "history_csv",
                                  "max_cutbacks", "max_time",   "num_modes", "options_file", "order",  "output",
                                  "overwrite",    "report",     "restart",   "skip_petscrc", "ts_"};
  const app::OptionsState& state = options.state();
  for (const std::string& key : state.known) {
    if (std::ranges::any_of(no_physics, [&](const char* start) { return key.starts_with(start); })) continue;
    std::string value;
    if (state.lists.contains(key)) {
      for (const std::string& name : app::names_of(state.settings, key).names)
        value += (value.empty() ? "" : ",") + name;
    } else if (const app::Setting* setting = state.settings.find(key)) {
      value = setting->value;
    }
    if (!value.empty()) values_[key] = spelling(value);
  }
  fixed_.insert(fixed_.end(), fixed.begin(), fixed.end());
  only_given_ = true;
}

void CaseRecord::add_group(const Space& space, const std::string& group) {
  values_[std::string(group_prefix) + lower_case(group)] = std::to_string(group_fingerprint(space, group));
}

std::string CaseRecord::save() const {
  std::ostringstream lines;
  for (const auto& [key, value] : values_) lines << std::quoted(key) << ' ' << std::quoted(value) << '\n';
  return lines.str();
}

CaseRecord::Changes CaseRecord::changes_since(const CaseRecord& earlier) const {
  std::map<std::string, std::string> all = earlier.values_;
  all.insert(values_.begin(), values_.end());
  Changes changes;
  for (const auto& entry : all) {
    const std::string& key = entry.first;
    const auto value_in = [&](const CaseRecord& record) {
      return record.values_.contains(key) ? record.values_.at(key) : "not given";
    };
    const bool is_group = key.starts_with(group_prefix),
               in_both = values_.contains(key) && earlier.values_.contains(key);
    if (value_in(*this) == value_in(earlier) || (!in_both && (is_group || !only_given_))) continue;
    if (!is_group) {
      const bool fixed = std::ranges::any_of(
          fixed_, [&](const std::string& start) { return only_given_ ? key.starts_with(start) : key == start; });
      (fixed ? changes.impossible : changes.possible)
          .push_back(fmt::format("-{} was {} and is {}", key, value_in(earlier), value_in(*this)));
    } else if (const std::string group = key.substr(group_prefix.size()); group == "boundary") {
      changes.impossible.emplace_back("the mesh has another boundary or other periodic sides");
    } else {
      changes.impossible.push_back("the mesh has another group '" + group + "'");
    }
  }
  return changes;
}

}  // namespace sinter
