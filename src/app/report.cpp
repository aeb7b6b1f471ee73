#include "app/report.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "runtime/files.hpp"
#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter {
namespace {

using Json = nlohmann::ordered_json;

Json& slot(app::ReportState& state, const Report::Key& key) {
  Json* node = state.values.get();
  std::vector<std::string> path;
  for (const std::string& name : key.path) {
    path.push_back(name);
    if (node->is_null()) *node = Json::object();
    auto& members = node->get_ref<Json::object_t&>();
    const auto [place, is_new] = state.places.try_emplace(path, members.size());
    if (is_new) members.emplace_back(name, nullptr);
    node = &std::next(members.begin(), static_cast<std::ptrdiff_t>(place->second))->second;
  }
  check(!node->is_object(), "The report has values under '{}', so it cannot be one itself.", fmt::join(key.path, "."));
  return *node;
}

void flatten(const Json& node, const std::string& name, std::multimap<std::string, const Json*>& leaves) {
  if (!node.is_structured()) {
    leaves.emplace(lower_case(name), &node);
    return;
  }
  for (const auto& item : node.items()) flatten(item.value(), (name.empty() ? "" : name + "_") + item.key(), leaves);
}

void summarise(const Json& node, const std::string& prefix, std::string& text) {
  for (const auto& item : node.items()) {
    const std::string name = prefix + item.key();
    if (item.value().is_object() && name != "seconds") {
      summarise(item.value(), name + ".", text);
    } else {
      text += fmt::format("  {:<16} {}\n", name, app::shown(item.value(), name == "seconds" ? 3 : 10));
    }
  }
}

}  // namespace

void Report::set(const Key& key, double value) const { slot(*state_, key) = value; }
void Report::set(const Key& key, bool value) const { slot(*state_, key) = value; }
void Report::set(const Key& key, std::int64_t value) const { slot(*state_, key) = value; }
void Report::set(const Key& key, const std::string& value) const { slot(*state_, key) = value; }

void Report::set(const Key& key, std::span<const double> values, int columns) const {
  check(columns <= 0 || values.size() % columns == 0, "{} values do not fill rows of {}.", values.size(), columns);
  Json& array = slot(*state_, key) = Json::array();
  for (std::size_t i = 0; i < values.size(); i++) (columns > 0 ? array[i / columns] : array).push_back(values[i]);
}

void Report::announce(const Key& key, int size, int columns) const {
  const std::string name = lower_case(fmt::format("{}", fmt::join(key.path, "_")));
  if (size == 0) state_->announced.insert(name);
  for (int i = 0; i < size; i++) {
    state_->announced.insert(columns > 0 ? fmt::format("{}_{}_{}", name, i / columns, i % columns)
                                         : fmt::format("{}_{}", name, i));
  }
}

std::vector<std::string> Report::announced() const { return {state_->announced.begin(), state_->announced.end()}; }

std::vector<double> Report::numbers(const std::vector<std::string>& names) const {
  const auto leaves = state_->leaves();
  std::vector<double> values;
  for (const std::string& name : names) {
    const auto found = leaves.find(name);
    values.push_back(found != leaves.end() && found->second->is_number() ? found->second->get<double>() : NAN);
  }
  return values;
}

namespace app {

std::string shown(const Json& value, int digits) {
  if (value.is_number_float()) return fmt::format("{:.{}g}", value.get<double>(), digits);
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& item : value.items())
    parts.push_back((value.is_object() ? item.key() + " " : "") + shown(item.value(), digits));
  return value.is_array() ? fmt::format("[{}]", fmt::join(parts, ", ")) : fmt::format("{}", fmt::join(parts, ", "));
}

ReportState::ReportState() : values(std::make_shared<Json>(Json::object())) {}

std::string ReportState::summary() const {
  std::string text;
  summarise(*values, "", text);
  return text;
}

void ReportState::write(const std::filesystem::path& file) const {
  runtime::write_result(file, [&](const std::filesystem::path& draft) {
    runtime::write_file(draft, values->dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  });
}

std::multimap<std::string, const Json*> ReportState::leaves() const {
  std::multimap<std::string, const Json*> result;
  flatten(*values, "", result);
  return result;
}

std::optional<bool> ReportState::converged() const {
  const auto found = values->find("converged");
  return found == values->end() ? std::nullopt : std::optional(found->get<bool>());
}

}  // namespace app
}  // namespace sinter
