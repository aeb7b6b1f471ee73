#include "app/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/lists.hpp"
#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter {

using app::Setting;
namespace fs = std::filesystem;

namespace {

Formula to_formula(const Setting& setting, std::string_view text, const std::vector<std::string>& variables) {
  try {
    return Formula(text, variables);
  } catch (const Error& error) {
    const bool has_comma = app::split(text).size() > 1;
    setting.reject(
        fmt::format("{}{}", error.what(), has_comma ? "\nWrite a fraction with a point, not a decimal comma." : ""));
  }
}

void add_description(app::OptionsState& state, std::string_view usage, std::string_view help,
                     std::string_view fallback) {
  if (help.empty() || std::ranges::count(state.descriptions, usage, [](const auto& pair) { return pair.first; }) > 0)
    return;
  state.descriptions.emplace_back(
      usage, fallback.empty() ? std::string(help) : fmt::format("{} (default: {})", help, fallback));
}

/// The setting of a key that takes a value, or null if it is absent.
const Setting* valued(app::OptionsState& state, std::string_view key, std::string_view kind, std::string_view help,
                      std::string_view fallback = "") {
  add_description(state, fmt::format("{} {}", key, kind), help, fallback);
  const Setting* setting = state.look_up(key);
  if (setting != nullptr && setting->value.empty()) {
    const bool typed = setting->file.empty();
    if (typed && kind == "FORMULA")
      setting->reject("needs a value. Write a formula that begins with '-' and a letter as '(-x)'.");
    if (typed && kind == "A,B,...")
      setting->reject(R"(needs a value. Write a name that begins with '-' as '"-name"'.)");
    setting->reject("needs a value.");
  }
  return setting;
}

template <class T>
T absent(const app::OptionsState& state, std::string_view key, std::string_view help,
         const std::optional<T>& fallback) {
  if (fallback || state.help) return fallback.value_or(T());
  // A misspelling is the likely cause, and has a line to show.
  const std::string wanted = lower_case(key);
  for (const auto& [other, setting] : state.settings.values) {
    if (!state.known.contains(other) && !suggestion(other, std::span(&wanted, 1)).empty()) {
      fail("-{} is needed. Is {} a misspelling of it?", key, setting.where());
    }
  }
  fail("-{} is needed{}{}.", key, help.empty() ? "" : ": ", help);
}

template <class T>
std::string shown(const std::optional<T>& value) {
  return value ? fmt::format("{}", *value) : "";
}

}  // namespace

double app::to_number(const Setting& setting, std::string_view text) { return to_formula(setting, text, {})({}); }

const Setting* app::OptionsState::look_up(std::string_view key) {
  known.insert(lower_case(key));
  return settings.find(key);
}

std::string app::OptionsState::help_text() const {
  constexpr std::size_t width = 34;
  std::string text;
  for (const auto& [usage, meaning] : descriptions) {
    const std::string gap =
        usage.size() < width ? std::string(width - usage.size(), ' ') : "\n" + std::string(width + 3, ' ');
    text += fmt::format("  -{}{}{}\n", usage, gap, meaning);
  }
  return text;
}

bool Options::has(std::string_view key) const { return state_->look_up(key) != nullptr; }

std::vector<std::string> Options::names_after(std::string_view prefix) const {
  std::vector<std::string> names;
  const std::string start = lower_case(prefix);
  // An empty map, such as `parameters: {}`, is then known to be no misspelling.
  state_->known.insert(start);
  const auto& values = state_->settings.values;
  for (auto next = values.lower_bound(start); next != values.end() && next->first.starts_with(start); ++next) {
    if (next->first == start) next->second.reject("a name must follow.");
    names.push_back(next->second.key.substr(prefix.size()));
  }
  return names;
}

void Options::alias(std::string_view other, std::string_view key) const {
  const Setting* second = state_->look_up(other);
  if (second == nullptr) return;
  const Setting* first = state_->settings.find(key);
  if (first != nullptr && first->source == second->source && first->value != second->value) {
    second->reject(fmt::format("it is another name of -{}, which is set too.", key));
  }
  if (first == nullptr || second->source > first->source) state_->settings.values[lower_case(key)] = *second;
}

bool Options::flag(std::string_view key, std::string_view help, bool fallback) const {
  add_description(*state_, key, help, fallback ? "yes" : "");
  const Setting* setting = state_->look_up(key);
  if (setting == nullptr) return fallback;
  if (const std::optional<bool> value = app::truth(setting->value)) return *value;
  if (!setting->value.empty() && setting->value != "0" && setting->value != "1") {
    setting->reject(fmt::format("expected yes or no, not '{}'.", setting->value));
  }
  return setting->value != "0";
}

int Options::integer(std::string_view key, std::string_view help, std::optional<int> fallback, int min, int max) const {
  const Setting* setting = valued(*state_, key, "N", help, shown(fallback));
  if (setting == nullptr) return absent(*state_, key, help, fallback);
  const double value = to_number(*setting, setting->value);
  if (value != std::round(value) || value < min || value > max) {
    setting->reject(fmt::format("expected a whole number from {} to {}, not {}.", min, max, setting->value));
  }
  return static_cast<int>(value);
}

double Options::number(std::string_view key, std::string_view help, std::optional<double> fallback) const {
  const Setting* setting = valued(*state_, key, "NUMBER", help, shown(fallback));
  return setting == nullptr ? absent(*state_, key, help, fallback) : to_number(*setting, setting->value);
}

std::vector<double> Options::vector(std::string_view key, std::string_view help, int size) const {
  const Setting* setting = valued(*state_, key, "X,Y,...", help);
  if (setting == nullptr) return {};
  // A decimal comma cannot go unseen where the count is fixed.
  if (size == 0 || std::ssize(app::split(setting->value)) != size) app::refuse_decimal_comma(*setting);
  std::vector<double> numbers;
  for (const std::string& part : app::split(setting->value)) numbers.push_back(to_number(*setting, part));
  if (size > 0 && std::ssize(numbers) != size)
    setting->reject(fmt::format("expected {} numbers, not {}.", size, numbers.size()));
  return numbers;
}

std::array<double, 3> Options::padded_vector(std::string_view key, std::string_view help) const {
  const std::vector<double> given = vector(key, help);
  if (!given.empty()) app::refuse_decimal_comma(*state_->look_up(key), true);
  if (given.size() > 3) reject(key, "a vector has at most 3 numbers.");
  std::array<double, 3> padded{};
  std::ranges::copy(given, padded.begin());
  return padded;
}

std::string Options::string(std::string_view key, std::string_view help,
                            const std::optional<std::string>& fallback) const {
  const Setting* setting = valued(*state_, key, "TEXT", help, shown(fallback));
  return setting == nullptr ? absent(*state_, key, help, fallback) : setting->value;
}

std::string Options::choice(std::string_view key, std::string_view help,
                            const std::vector<std::string>& choices) const {
  const Setting* setting = valued(*state_, key, fmt::format("{}", fmt::join(choices, "|")), help, choices.at(0));
  if (setting == nullptr) return choices[0];
  const auto found = std::ranges::find(choices, lower_case(setting->value), lower_case);
  if (found == choices.end()) {
    setting->reject(fmt::format("'{}' is not one of {}.{}", setting->value, fmt::join(choices, ", "),
                                suggestion(setting->value, choices)));
  }
  return *found;
}

std::vector<std::string> Options::list(std::string_view key, std::string_view help) const {
  valued(*state_, key, "A,B,...", help);
  const std::string lower = lower_case(key);
  state_->lists.insert(lower);
  app::NameList list = app::names_of(state_->settings, lower);
  for (const auto& [name, source] : list.dropped) state_->names.try_emplace(lower + "_" + name, source);
  for (const std::string& name : list.names) {
    const std::string own = lower + "_" + lower_case(name);
    state_->names[own] = 0;
    // In a YAML map, a name that needs no options has an empty value.
    const Setting* bare = state_->settings.find(own);
    if (bare != nullptr && bare->value.empty() && !bare->file.empty()) state_->known.insert(own);
  }
  return std::move(list.names);
}

Formula Options::formula(std::string_view key, std::string_view help, const std::optional<Formula>& fallback,
                         const std::vector<std::string>& variables) const {
  const Setting* setting = valued(*state_, key, "FORMULA", help, fallback ? fallback->text() : "");
  return setting == nullptr ? absent(*state_, key, help, fallback) : to_formula(*setting, setting->value, variables);
}

std::vector<Formula> Options::formulas(std::string_view key, std::string_view help,
                                       const std::vector<std::string>& variables, bool one_will_do) const {
  const Setting* setting = valued(*state_, key, "X,Y,...", help);
  if (setting == nullptr) return {};
  app::refuse_decimal_comma(*setting, one_will_do);
  std::vector<Formula> parts;
  for (const std::string& part : app::split(setting->value)) parts.push_back(to_formula(*setting, part, variables));
  return parts;
}

fs::path Options::input_path(std::string_view key, std::string_view help) const {
  const Setting* setting = valued(*state_, key, "FILE", help);
  if (setting == nullptr) return {};
  const auto replacer = state_->files.replacers.find(lower_case(key));
  const Setting* output = replacer == state_->files.replacers.end() ? nullptr : state_->settings.find(replacer->second);
  std::error_code ignored;
  const bool is_to_come =
      output != nullptr && !exists(setting->path(), ignored) && app::same_file(output->path(), setting->path());
  if (!is_to_come) state_->files.add({*setting, setting->path()});
  return setting->path();
}

fs::path Options::output_path(std::string_view key, std::string_view help) const {
  const Setting* setting = valued(*state_, key, "FILE", help);
  if (setting == nullptr) return {};
  state_->files.add({*setting, setting->path(), app::FileUse::Kind::write});
  return setting->path();
}

void Options::reserve_series(std::string_view key, std::string_view part) const {
  for (app::FileUse& use : state_->files.uses) {
    if (lower_case(use.setting.key) == lower_case(key)) use.series.emplace_back(part);
  }
}

void Options::may_replace(std::string_view output, std::string_view input) const {
  state_->files.replacers[lower_case(input)] = lower_case(output);
}

void Options::describe(std::string_view pattern, std::string_view help) const {
  add_description(*state_, pattern, help, "");
}

std::string Options::where(std::string_view key) const {
  if (const Setting* setting = state_->settings.find(key)) return setting->where();
  const auto given = state_->settings.history.find(lower_case(key));
  return given == state_->settings.history.end() ? fmt::format("-{}", key) : given->second.back().where();
}

void Options::reject(std::string_view key, std::string_view reason) const { fail("{}: {}", where(key), reason); }

}  // namespace sinter
