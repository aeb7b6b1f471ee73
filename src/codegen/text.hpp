// The pieces of a kernel's source.
#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "codegen/program.hpp"

namespace sinter::codegen {

/// The text of a struct of constants and types.
class Struct {
 public:
  explicit Struct(std::string name) : name_(std::move(name)) {}

  Struct& number(std::string_view name, int value) { return add(numbers_, fmt::format("{} = {}", name, value)); }
  Struct& flag(std::string_view name, bool value) { return add(flags_, fmt::format("{} = {}", name, value)); }
  Struct& type(std::string_view name, std::string_view value) {
    return member(fmt::format("using {} = {};", name, value));
  }
  Struct& list(std::string_view name, const std::vector<int>& values);
  Struct& member(std::string_view text);
  [[nodiscard]] std::string text() const;

 private:
  Struct& add(std::vector<std::string>& to, std::string entry) {
    to.push_back(std::move(entry));
    return *this;
  }

  std::string name_, members_;
  std::vector<std::string> numbers_, flags_;
};

std::string list_type(const std::vector<int>& values);

/// Hands out a kernel's argument slots and its tables, each once, and returns the types that name them.
class Pools {
 public:
  Pools();

  Program program;
  /// Whether other threads of the host may add into the vectors that this kernel does.
  bool shared = false;
  /// Whether fields with the same offsets read them through one slot, so that the compiler may load them once. Inner
  /// and outer cells differ in that alone, so without it they share a binary.
  bool joins_offsets = true;

  int pointer(const Binding& binding);
  /// Returns the slot of the first.
  int integers(const std::vector<std::int64_t>& values);
  std::string table(const std::vector<double>& entries, bool uniform);
  /// A symmetry of 1 or -1 is taken on trust.
  std::string line_matrix(const std::vector<double>& entries, int rows, int symmetry);
  std::string array(const Route& route, bool written);
  [[nodiscard]] const char* write_mode(const Route& route, bool written) const {
    return !route.adds ? "Write::set" : shared && written ? "Write::share" : "Write::add";
  }
  std::string tridiagonal(const Route& route);

  [[nodiscard]] std::string tables_text() const;

 private:
  std::string layout(const Route& route);

  struct Pool {
    std::vector<double> entries{0};
    std::map<std::vector<double>, int> known;
  };
  Pool uniform_, varying_;
};

/// The struct of a field's constants, and the type of its method.
std::string field_text(const std::string& name, const FieldPlan& field, bool output, const KernelPlan& kernel,
                       Pools& pools);
std::string method_type(const std::string& name, const FieldPlan& field);
/// The products of two of a triangle's value, d/dx and d/dy, as [point][product][node].
std::vector<double> triangle_products(const Basis& triangle);
/// The struct of assembly's test or trial field.
std::string assembled_field_text(const std::string& name, const FieldPlan& field, const KernelPlan& kernel,
                                 Pools& pools);

struct FunctionText {
  /// Before the generated namespace, within it, and after it.
  std::string head, body, tail;
  std::string type, physics_type = "double";
};
FunctionText function_text(const spec::Operator& op, const KernelPlan& kernel, Pools& pools);
FunctionText weak_form_text(const spec::Operator& op, const spec::WeakForm& form, const KernelPlan& kernel,
                            Pools& pools);
std::string include_line(const std::string& header);

}  // namespace sinter::codegen
