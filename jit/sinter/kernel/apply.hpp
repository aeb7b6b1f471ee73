#pragma once

#include <sinter/kernel/field.hpp>
#include <sinter/kernel/function.hpp>

namespace sinter::kernel {

/// Gather, basis, physics, transposed basis and scatter.
template <class Plan, class Block>
SINTER_POINT void apply(const Block& block) {
  using Inputs = typename Plan::Inputs;
  using Outputs = typename Plan::Outputs;
  using Function = typename Plan::Function;

  Outputs::clear(block);
  Inputs::forward(block);
  block.each_line([]<class Cell>(const Cell& cell, int line) {
    const typename Inputs::template Reader<Cell> reader(cell, line);
    typename Outputs::template Writer<Cell> writer(cell, line);
    repeat<Plan::length>([&](int k) {
      Vec<typename Cell::Number, largest(Function::inputs, 1)> in{};
      reader.get(cell, k, in.entry);
      writer.put(cell, k, evaluate<Function>(cell.arguments, in.entry).entry);
    });
    writer.finish(cell);
  });
  Outputs::backward(block);
}

}  // namespace sinter::kernel
