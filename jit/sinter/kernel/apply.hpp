#pragma once

#include <sinter/kernel/field.hpp>
#include <sinter/kernel/function.hpp>

namespace sinter::kernel {

template <class Function>
concept TakesLines = Function::takes_lines;

/// The arrays that go through work memory or shared memory; see cpu/staged.hpp and gpu/exchanged.hpp.
template <class... Arrays>
struct StagedArrays {
  SINTER_POINT static void gather([[maybe_unused]] const auto& block) { (Arrays::gather(block), ...); }
  template <int parts>
  SINTER_POINT static void fetch_part([[maybe_unused]] const auto& block, [[maybe_unused]] int part) {
    (Arrays::template fetch_part<parts>(block, part), ...);
  }
  SINTER_POINT static void scatter([[maybe_unused]] const auto& block) { (Arrays::scatter(block), ...); }
};

/// One call of the function for all points of a line.
template <class Function, int length, class Cell>
SINTER_POINT void apply_to_line(const Cell& cell, const auto& reader, auto& writer) {
  using T = typename Cell::Number;
  constexpr int inputs = largest(Function::inputs, 1);
  Vec<T, inputs * length> in;
  Vec<T, Function::outputs * length> out{};
  repeat<length>([&](int k) {
    Vec<T, inputs> here{};
    reader.get(cell, k, here.entry);
    repeat<inputs>([&](int i) { in[i * length + k] = here[i]; });
  });
  Function::template at<length>(cell.arguments, in.entry, out.entry);
  repeat<length>([&](int k) {
    writer.put(cell, k, generate<Function::outputs>([&](int i) { return out[i * length + k]; }).entry);
  });
}

/// Gather, basis, physics, transposed basis and scatter.
template <class Plan, class Block>
SINTER_POINT void apply(const Block& block) {
  using Inputs = typename Plan::Inputs;
  using Outputs = typename Plan::Outputs;
  using Function = typename Plan::Function;

  Plan::StagedInputs::gather(block);
  Outputs::clear(block);
  Inputs::forward(block);
  block.each_line([]<class Cell>(const Cell& cell, int line) {
    Plan::StagedInputs::template fetch_part<Plan::lines>(cell, line);
    Plan::StagedOutputs::template fetch_part<Plan::lines>(cell, line);
    const typename Inputs::template Reader<Cell> reader(cell, line);
    typename Outputs::template Writer<Cell> writer(cell, line);
    if constexpr (TakesLines<Function>) {
      apply_to_line<Function, Plan::length>(cell, reader, writer);
    } else {
      repeat<Plan::length, Plan::unrolled>([&](int k) {
        Vec<typename Cell::Number, largest(Function::inputs, 1)> in{};
        reader.get(cell, k, in.entry);
        writer.put(cell, k, evaluate<Function>(cell.arguments, in.entry).entry);
#ifdef SINTER_AMD
        // The compiler would otherwise interleave the points, and take so many registers that fewer waves fit.
        __builtin_amdgcn_sched_barrier(0);
#endif
      });
    }
    writer.finish(cell);
  });
  Plan::Zeros::wait(block.arguments);
  Outputs::backward(block);
  Plan::StagedOutputs::scatter(block);
}

}  // namespace sinter::kernel
