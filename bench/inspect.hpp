// What the kernels of a benchmark case would take of a GPU that this machine need not have.
#pragma once

#include "runtime/resources.hpp"
#include "workload.hpp"

namespace sinter::bench {

struct Inspection {
  runtime::Grid grid;
  runtime::Resources resources;
  double warps = 0;
};

/// Of the kernel that does the case's work through Sinter's own interface.
Inspection inspect(const Workload& workload, runtime::Compiler& compiler, const Limits& limits);

/// Prints a row for each case.
void print_inspections(const std::string& architecture, const std::vector<std::string>& cases,
                       const std::vector<std::string>& plans);

}  // namespace sinter::bench
