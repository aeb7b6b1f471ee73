#include "formula/listing.hpp"

#include <fmt/args.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace sinter::formula {
namespace {

using Kind = Operand::Kind;

std::string filled(const std::string& pattern, const std::vector<std::string>& operands) {
  fmt::dynamic_format_arg_store<fmt::format_context> store;
  for (const std::string& operand : operands) store.push_back(operand);
  return fmt::vformat(pattern, store);
}

std::string literal(double number) { return fmt::format("({:.17e})", number); }

std::string name_of(const Listing& listing, const Operand& operand) {
  if (operand.kind == Kind::step) return fmt::format("a{}", operand.index);
  if (operand.kind == Kind::variable)
    return listing.variables.empty() ? fmt::format("v[{}]", operand.index) : listing.variables[operand.index];
  const std::string number = operand.kind == Kind::slot ? fmt::format("n[{}]", operand.index) : literal(operand.number);
  return operand.typed ? "T(" + number + ")" : number;
}

std::string text_of(const Listing& listing, const Step& step) {
  std::vector<std::string> names;
  names.reserve(step.operands.size());
  for (const Operand& operand : step.operands) names.push_back(name_of(listing, operand));
  return filled(step.pattern, names);
}

/// Each row is an operation, the register for its result, and its operands. Registers are used again, since a GPU's
/// thread has little memory.
class Table {
 public:
  explicit Table(const Listing& listing) : readers_(listing.steps.size()) {
    for (const auto* list : {&listing.steps, &listing.results}) {
      for (const Step& step : *list) {
        for (const Operand& operand : step.operands) {
          if (operand.kind == Kind::step) readers_[operand.index]++;
        }
      }
    }
    for (const Step& step : listing.steps) add_step(step);
    for (const Step& result : listing.results)
      ending_ += filled(result.pattern, {fmt::format("r[{}]", fetch(result.operands[0]))}) + ";\n";
  }

  [[nodiscard]] std::string text() const {
    std::string cases;
    for (std::size_t i = 0; i < operations_.size(); i++)
      cases += fmt::format("case {}: r[s[1]] = {}; break;\n", i, operations_[i]);
    return fmt::format(
        "static constexpr int steps[][{}] = {{\n{}\n}};\n[[maybe_unused]] static constexpr double literals[] = "
        "{{{}}};\n"
        "T r[{}];\nSINTER_ROLLED\nfor (int i = 0; i < {}; i++) {{\nconst int* s = steps[i];\nswitch (s[0]) "
        "{{\n{}}}\n}}\n{}",
        width, fmt::join(rows_, ",\n"), fmt::join(literals_, ", "), registers_, rows_.size(), cases, ending_);
  }

 private:
  /// A choice by a comparison has the most operands.
  static constexpr int width = 2 + 4;

  void add_step(const Step& step) {
    std::vector<int> sources;
    std::vector<std::string> names;
    for (const Operand& operand : step.operands) {
      names.push_back(fmt::format("r[s[{}]]", 2 + sources.size()));
      sources.push_back(fetch(operand));
    }
    register_of_.push_back(add_row(filled(step.pattern, names), sources));
    for (std::size_t i = 0; i < sources.size(); i++) {
      if (step.operands[i].kind != Kind::step || --readers_[step.operands[i].index] == 0) free_.push_back(sources[i]);
    }
  }

  /// The register that has an operand.
  int fetch(const Operand& operand) {
    if (operand.kind == Kind::step) return register_of_[operand.index];
    if (operand.kind != Kind::literal)
      return add_row(operand.kind == Kind::slot ? "T(n[s[2]])" : "v[s[2]]", {operand.index});
    literals_.push_back(literal(operand.number));
    return add_row("T(literals[s[2]])", {static_cast<int>(literals_.size()) - 1});
  }

  int add_row(const std::string& operation, const std::vector<int>& sources) {
    const auto code = std::ranges::find(operations_, operation) - operations_.begin();
    if (code == std::ssize(operations_)) operations_.push_back(operation);
    if (free_.empty()) free_.push_back(registers_++);
    const int target = free_.back();
    free_.pop_back();
    rows_.push_back(fmt::format("{{{}, {}, {}}}", code, target, fmt::join(sources, ", ")));
    return target;
  }

  /// By step: how often it is still to be read, and where it is.
  std::vector<int> readers_, register_of_;
  std::vector<int> free_;
  int registers_ = 0;
  /// An array may not be empty.
  std::vector<std::string> literals_{"0"};
  std::vector<std::string> operations_, rows_;
  std::string ending_;
};

}  // namespace

std::string as_statements(const Listing& listing) {
  std::string text;
  // GCC keeps a constant struct, such as a dual number, in memory.
  for (std::size_t i = 0; i < listing.steps.size(); i++)
    text += fmt::format("T a{} = {};\n", i, text_of(listing, listing.steps[i]));
  for (const Step& result : listing.results) text += text_of(listing, result) + ";\n";
  return text;
}

std::string as_table(const Listing& listing) {
  return (listing.variables.empty() ? "" : fmt::format("const T v[] = {{{}}};\n", fmt::join(listing.variables, ", "))) +
         Table(listing).text();
}

}  // namespace sinter::formula
