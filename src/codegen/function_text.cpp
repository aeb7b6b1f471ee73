#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "codegen/text.hpp"
#include "support/check.hpp"

namespace sinter::codegen {
namespace {

using Form = FunctionPlan::Form;

void check_identifier(std::string_view name, std::string_view what) {
  check(!name.empty() && std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }),
        "'{}' is not the name of a {}", name, what);
}

constexpr std::string_view call_signature =
    "SINTER_POINT int sinter_call(void* sinter_data, int sinter_points, const double* const* sinter_in, "
    "double* const* sinter_out)";

/// Defines `sinter_call`, which always gets so many points. This comes last in a source, so that the user's macros
/// reach none of Sinter's code.
std::string call_definition(const spec::QFunction& function, int points) {
  check_identifier(function.name, "QFunction");
  // C++ has no parameters whose extent is another parameter, as C has, so the extent must be a constant.
  return fmt::format(
      "#define CEED_Q_VLA {}\n{}{} {{\n  return {}(sinter_data, sinter_points, sinter_in, sinter_out);\n}}\n", points,
      qfunction_include(function), call_signature, function.name);
}

/// A call through the pointer, up to the arguments that every QFunction has.
std::string pointer_call(const spec::QFunction& function, const FunctionPlan& plan, Pools& pools) {
  constexpr std::string_view parameters = "void*, int, const double* const*, double* const*";
  const int slot = pools.pointer({Binding::Kind::function});
  if (!function.fortran) return fmt::format("reinterpret_cast<int (*)({})>(arguments.pointer[{}])(", parameters, slot);
  return fmt::format(
      "reinterpret_cast<int (*)(void*, int, int, {})>(arguments.pointer[{}])(arguments.pointer[{}], {}, {}, ",
      parameters, pools.pointer({Binding::Kind::fortran_caller}), slot, plan.input_at.size(), plan.output_at.size());
}

FunctionText text_of(const spec::QFunction& function, const KernelPlan& kernel, Pools& pools) {
  const FunctionPlan& plan = kernel.function;
  FunctionText text;
  const bool by_pointer = function.header.empty();
  if (!by_pointer) {
    text.head = fmt::format("{};\n", call_signature);
    // A test of the context inside the loop over the points, as Palace has, keeps that loop from being vectorised.
    // Other actions have a copy of the function for each input, and would take too long to compile.
    if (function.foreign && kernel.schedule == KernelPlan::Schedule::lanes && !kernel.assembly &&
        plan.form == Form::plain)
      text.head += "#pragma sinter unswitch\n";
    text.tail = call_definition(function, kernel.schedule == KernelPlan::Schedule::lanes ? kernel.cells : 1);
  }
  std::string call = by_pointer ? pointer_call(function, plan, pools) : "sinter_call(";
  call += fmt::format("arguments.pointer[{}], points, in, out)", pools.pointer({Binding::Kind::data}));
  if (function.may_fail) {
    call = fmt::format("if (const int code = {}) *static_cast<int*>(arguments.pointer[{}]) = code", call,
                       pools.pointer({Binding::Kind::status}));
  }
  text.body = Struct("Call")
                  .flag("by_pointer", by_pointer)
                  .member(
                      "SINTER_POINT static void with(const auto& arguments, int points, const double* const* in, "
                      "double* const* out) {")
                  .member(fmt::format("  {};", call))
                  .member("}")
                  .text();
  text.type = fmt::format("QFunction<Call, {}, {}, {}, {}>", plan.inputs, plan.outputs, list_type(plan.input_at),
                          list_type(plan.output_at));
  return text;
}

}  // namespace

std::string include_line(const std::string& header) {
  check(header.find_first_of("\"\n") == std::string::npos, "The header '{}' has a quote or a line break in its name",
        header);
  return fmt::format("#include \"{}\"\n", header);
}

std::string type_name(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr),
                                                         std::free);
  std::string name = text ? text.get() : type.name();
  const std::string anonymous = "(anonymous namespace)::";
  while (name.find(anonymous) != std::string::npos) name.erase(name.find(anonymous), anonymous.size());
  return name;
}

std::string qfunction_include(const spec::QFunction& function) {
  std::string text;
  for (const std::string& define : function.defines) {
    const std::size_t equals = define.find('=');
    check_identifier(define.substr(0, equals), "macro");
    check(define.find('\n') == std::string::npos, "The definition of a macro has a line break: {}", define);
    text += fmt::format("#define {} {}\n", define.substr(0, equals),
                        equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return text + "#include <ceed/types.h>\n" + include_line(function.header);
}

std::string trial_source(const spec::QFunction& function, int points) {
  // It runs a few times only, so it is compiled as fast as can be.
  return fmt::format(
      "#pragma GCC optimize(\"O0\")\n{};\n"
      "namespace sinter::kernel {{\n"
      "struct Arguments {{ double* code; void* data; const double* const* in; double* const* out; }};\n"
      "SINTER_KERNEL(64, 1) {{ *arguments.code = sinter_call(arguments.data, {}, arguments.in, arguments.out); }}\n"
      "}}  // namespace sinter::kernel\n{}",
      call_signature, points, call_definition(function, points));
}

FunctionText function_text(const spec::Operator& op, const KernelPlan& kernel, Pools& pools) {
  const FunctionPlan& plan = kernel.function;
  const auto* form = std::get_if<spec::WeakForm>(&op.function);
  FunctionText text = form != nullptr ? weak_form_text(op, *form, kernel, pools)
                                      : text_of(std::get<spec::QFunction>(op.function), kernel, pools);
  if (plan.form == Form::transposed || plan.form == Form::linearized) {
    text.type = fmt::format("{}<{}, {}, {}>", plan.form == Form::transposed ? "Transposed" : "Linearized", text.type,
                            plan.active_inputs, plan.active_outputs);
  }
  return text;
}

}  // namespace sinter::codegen
