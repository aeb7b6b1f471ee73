#include "codegen/program.hpp"

#include <fmt/ranges.h>

#include <array>
#include <set>
#include <sinter/kernel/timetable.hpp>

#include "codegen/text.hpp"

namespace sinter::codegen {
namespace {

using Body = KernelPlan::Body;

/// Its function in jit/sinter/kernel.
const char* body_name(const KernelPlan& kernel) {
  if (kernel.private_sums) return "apply_with_private_sums";
  return std::array{"apply",          "assemble_tensor", "assemble_dense",
                    "assemble_prism", "apply_at_points", "assemble_at_points"}
      .at(static_cast<int>(kernel.body));
}

std::string includes(const KernelPlan& kernel) {
  std::set<std::string> names{kernel.at_points() ? "points" : body_name(kernel),
                              kernel.schedule == KernelPlan::Schedule::lanes ? "cpu/schedule" : "gpu/schedule"};
  for (const auto* fields : {&kernel.inputs, &kernel.outputs}) {
    for (const FieldPlan& field : *fields) {
      if (field.method == Method::direct) names.insert("direct");
      if (field.method == Method::collocated) names.insert("collocated");
      if (field.is_relayed()) names.insert("gpu/relayed");
      if (field.method == Method::factored) names.insert("factored");
      if (field.method == Method::multilinear || field.method == Method::parallelepiped ||
          field.method == Method::affine)
        names.insert("linear");
      if (field.method == Method::dense) names.insert("dense");
      if (field.method == Method::tiled) names.insert("gpu/tiled");
      if (field.method == Method::layered || field.method == Method::linear_prism) names.insert("prism");
      if (field.route.is_curl_oriented()) names.insert("tridiagonal");
    }
  }
  if (kernel.private_sums) names.insert("gpu/private_sums");
  if (kernel.zeroes) names.insert("gpu/zeroing");
  if (kernel.exchanged > 0) names.insert("gpu/exchanged");
  if (kernel.assembly && kernel.assembly->is_curl_oriented()) names.insert("tridiagonal");
  return fmt::format("#include <sinter/kernel/{}.hpp>\n", fmt::join(names, ".hpp>\n#include <sinter/kernel/"));
}

std::string add_fields(Struct& plan, const KernelPlan& kernel, bool output, Pools& pools) {
  std::string text;
  std::vector<std::string> types, staged;
  for (const FieldPlan& field : output ? kernel.outputs : kernel.inputs) {
    const std::string name = fmt::format("{}{}", output ? "Out" : "In", types.size());
    text += field_text(name, field, output, kernel, pools);
    types.push_back(method_type(name, field));
    if (field.staged >= 0 || (output && kernel.exchanged > 0)) staged.push_back(name + "::Access");
  }
  if (kernel.body == Body::apply)
    plan.type(output ? "StagedOutputs" : "StagedInputs", fmt::format("StagedArrays<{}>", fmt::join(staged, ", ")));
  plan.type(output ? "Outputs" : "Inputs", fmt::format("Fields<{}>", fmt::join(types, ", ")));
  return text;
}

std::string add_assembly(Struct& plan, const KernelPlan& kernel, const Assembly& assembly, Pools& pools) {
  std::string text = assembled_field_text("TestField", assembly.test, kernel, pools);
  text += assembled_field_text("TrialField", assembly.trial, kernel, pools);
  plan.number("active_inputs", kernel.function.active_inputs)
      .number("chunk", kernel.chunk)
      .number("scratch", kernel.scratch);
  plan.type("Test", "TestField").type("Trial", "TrialField");
  const bool aligned = assembly.sink == Assembly::Sink::diagonal;
  std::string sink;
  if (assembly.sink == Assembly::Sink::entries) {
    sink = fmt::format("Entries<Test, Trial, {}, Write::{}>", pools.pointer({Binding::Kind::writes, out_array}),
                       assembly.out.adds ? "add" : "set");
  } else {
    sink = fmt::format("{}, {}, {}>", aligned ? "Diagonal<Test" : "Coinciding<Test, Trial",
                       pools.array(assembly.out, true), assembly.blocks);
  }
  if (assembly.is_curl_oriented()) {
    const std::string test = pools.tridiagonal(assembly.test.route), trial = pools.tridiagonal(assembly.trial.route);
    sink = fmt::format("CurlOrientedSink<{}, {}, {}>", sink, test, trial);
  }
  plan.type("Sink", sink);
  if (kernel.body == Body::assemble_prism && aligned) {
    plan.type("Products", pools.table(triangle_products(*assembly.test.basis->triangle), true));
  }
  if (kernel.body == Body::assemble_tensor) {
    const Classes sorted = classes(assembly);
    int kinds = 0;
    for (const int kind : sorted.kind_x) kinds |= 1 << kind;
    plan.number("kinds_x", kinds).list("Class", sorted.of_pair).list("KindLast", sorted.kind_last);
    plan.list("KindX", sorted.kind_x).list("KindY", sorted.kind_y);
  }
  return text;
}

std::string zeroing_type(const KernelPlan& kernel, Pools& pools) {
  if (!kernel.zeroes) return "NoZeroing";
  const int slot = pools.program.timetable_slot =
      pools.integers(std::vector<std::int64_t>(sizeof(kernel::Timetable) / sizeof(std::int64_t)));
  return fmt::format("Zeroing<{}, {}, {}, {}>",
                     kernel.outputs.at(0).route.precision == Precision::single ? "float" : "double", slot,
                     kernel.threads, kernel.schedule == KernelPlan::Schedule::solo);
}

}  // namespace

Program write_function(const spec::Operator& op, const KernelPlan& kernel) {
  Pools pools;
  const FunctionText function = function_text(op, kernel, pools);
  return {.numbers = std::move(pools.program.numbers),
          .function = function.head + function.body + function.physics_type};
}

Program write(const spec::Operator& op, const KernelPlan& kernel) {
  Pools pools;
  pools.shared = kernel.shared;
  pools.joins_offsets = kernel.schedule != KernelPlan::Schedule::lanes;
  const FunctionText function = function_text(op, kernel, pools);
  Struct plan("Plan");
  plan.number("cells", kernel.cells).number("threads", kernel.threads).number("work", kernel.work);
  plan.number("lines", kernel.lines)
      .number("length", kernel.length)
      .number("batch", kernel.batch)
      .number("held", kernel.held);
  plan.flag("interleaved", kernel.interleaved).flag("rolled", kernel.rolled).flag("unrolled", kernel.unrolled);
  plan.flag("exchanges", kernel.exchanged > 0).flag("at_points", kernel.at_points()).type("Function", function.type);
  std::string fields = add_fields(plan, kernel, false, pools);
  fields +=
      kernel.assembly ? add_assembly(plan, kernel, *kernel.assembly, pools) : add_fields(plan, kernel, true, pools);
  plan.type("Zeros", zeroing_type(kernel, pools));
  if (op.points) {
    plan.number("dim", op.points->restriction->components);
    plan.type("Coordinates", pools.array({.layout = op.points->restriction, .array = op.points->array}, false));
  }

  Program& program = pools.program;
  program.function = function.head + function.body + function.physics_type;
  program.source = kernel.precision == Precision::single ? "#define SINTER_SINGLE\n" : "";
  program.source += fmt::format(
      "{}{}\nnamespace sinter::kernel {{\n\n{}\n{}{}{}"
      "using Arguments = Parameters<{}, {}, {}, {}>;\n\n"
      "SINTER_KERNEL({}, {}) {{\n  {}{}<Plan, Arguments>::run(arguments, [](const auto& block) {{ {}<Plan>(block); "
      "}});\n}}\n\n"
      "}}  // namespace sinter::kernel\n{}",
      includes(kernel), function.head, pools.tables_text(), function.body, fields, plan.text(), program.pointers.size(),
      program.integers.size(), program.numbers.size(), function.physics_type, kernel.threads, kernel.blocks_a_processor,
      kernel.zeroes ? "if (!Plan::Zeros::take_piece(arguments)) " : "",
      std::array{"Lanes", "Team", "Solo"}.at(static_cast<int>(kernel.schedule)), body_name(kernel), function.tail);
  return std::move(program);
}

}  // namespace sinter::codegen
