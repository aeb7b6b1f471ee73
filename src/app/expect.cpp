#include "app/expect.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>
#include <sinter/error.hpp>

#include "app/lists.hpp"
#include "support/suggest.hpp"

namespace sinter::app {
namespace {

using Json = nlohmann::ordered_json;
using Leaves = std::multimap<std::string, const Json*>;

/// The value of the report that a check is about.
struct Target {
  std::string name;
  bool is_bound = false;
  const Json* value = nullptr;
};

/// Throws if there is no such value, or if the check does not suit its kind. A value that is still to come is null.
Target target_of(const Expectation& expected, const Leaves& leaves) {
  constexpr std::string_view start = "expect_", bound = "max_";
  const Setting& setting = expected.setting;
  Target target{lower_case(setting.key).substr(start.size())};
  target.is_bound = target.name.starts_with(bound) && !leaves.contains(target.name);
  if (target.is_bound) target.name.erase(0, bound.size());
  if (!leaves.contains(target.name)) {
    const auto names = leaves | std::views::keys;
    setting.reject(fmt::format("the report has no value '{}'.{}", target.name,
                               suggestion(target.name, std::vector<std::string>(names.begin(), names.end()))));
  }
  if (leaves.count(target.name) > 1)
    setting.reject("two values of the report have this name. Give one of the groups by its number, or rename a probe.");
  target.value = leaves.find(target.name)->second;

  const Json& value = *target.value;
  if (target.is_bound && expected.has_tolerance) {
    setting.reject(fmt::format("a bound is one number, not '{}'. Write a fraction with a point, not a decimal comma.",
                               setting.value));
  }
  if ((value.is_number() || target.is_bound) && !expected.number)
    setting.reject(fmt::format("'{}' is not a number.", setting.value));
  if ((value.is_boolean() || value.is_string()) && target.is_bound)
    setting.reject(fmt::format("{} is not a number, and so has no bound.", target.name));
  if (value.is_boolean() && !truth(setting.value) && setting.value != "0" && setting.value != "1")
    setting.reject(fmt::format("expected yes or no, not '{}'.", setting.value));
  return target;
}

void verify(const Expectation& expected, const Leaves& leaves) {
  const Target target = target_of(expected, leaves);
  const Setting& setting = expected.setting;
  const Json& value = *target.value;
  const std::string found = fmt::format("{} is {}", target.name, shown(value, 16));
  if (!value.is_number()) {
    const bool same = value.is_boolean() ? truth(setting.value).value_or(setting.value == "1") == value.get<bool>()
                                         : setting.value == shown(value, 0);
    if (!same) setting.reject(fmt::format("{}, not {}.", found, setting.value));
    return;
  }
  // Each test is written so that NaN fails it.
  const double number = value.get<double>(), wanted = *expected.number;
  if (target.is_bound) {
    if (!(number <= wanted)) setting.reject(fmt::format("{}, over the bound {}.", found, wanted));
    return;
  }
  const double error = std::abs(number - wanted), allowed = expected.absolute + expected.relative * std::abs(wanted);
  if (!(error <= allowed))
    setting.reject(fmt::format("{}, not {}: off by {:.3g}, where {:.3g} is allowed.", found, wanted, error, allowed));
}

Expectation read_expectation(const Setting& setting) {
  if (setting.value.empty()) setting.reject("needs a value.");
  const std::vector<std::string> parts = split(setting.value);
  if (parts.size() > 3) setting.reject(fmt::format("expected VALUE,RTOL or VALUE,RTOL,ATOL, not '{}'.", setting.value));
  refuse_decimal_comma(setting);
  Expectation expected{.setting = setting, .has_tolerance = parts.size() > 1};
  try {
    expected.number = to_number(setting, parts[0]);
  } catch (const Error&) {
    if (expected.has_tolerance || parts[0].find_first_of("0123456789+-.(") == 0) throw;
  }
  if (parts.size() > 1) expected.relative = to_number(setting, parts[1]);
  if (parts.size() > 2) expected.absolute = to_number(setting, parts[2]);
  if (expected.relative < 0 || expected.absolute < 0) setting.reject("a tolerance cannot be negative.");
  if (expected.relative >= 1) {
    setting.reject(
        fmt::format("'{}' has a relative tolerance of {}, which even a result of 0 would meet. It must be "
                    "under 1. Write a fraction with a point, not a decimal comma.",
                    setting.value, parts[1]));
  }
  return expected;
}

}  // namespace

std::vector<Expectation> read_expectations(OptionsState& state) {
  std::vector<Expectation> expectations;
  for (const std::string& name : Options(state).names_after("expect_"))
    expectations.push_back(read_expectation(*state.look_up("expect_" + name)));
  return expectations;
}

void check_announced(const std::vector<Expectation>& expectations, const ReportState& report) {
  if (report.announced.empty()) return;
  const Json number = 0, truth = false, any;
  Leaves leaves = report.leaves();
  const auto foresee = [&](const std::string& name, const Json& kind) {
    if (!leaves.contains(name)) leaves.emplace(name, &kind);
  };
  foresee("converged", truth);
  for (const char* name : {"cells", "dofs", "volume", "ksp_iterations", "compilations", "fallbacks", "seconds_setup",
                           "seconds_solve", "seconds_compile", "seconds_total"}) {
    foresee(name, number);
  }
  for (const std::string& name : report.announced) foresee(name, any);
  for (const Expectation& expected : expectations) target_of(expected, leaves);
}

std::vector<std::string> unmet(const std::vector<Expectation>& expectations, const ReportState& report) {
  const Leaves leaves = report.leaves();
  std::vector<std::string> faults;
  for (const Expectation& expected : expectations) {
    try {
      verify(expected, leaves);
    } catch (const Error& error) {
      faults.emplace_back(error.what());
    }
  }
  return faults;
}

}  // namespace sinter::app
