// The ways through a backend, each with something independent to hold it to.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sinter::bench {

struct Check {
  std::string name;
  /// Gives the relative error.
  std::function<double()> error;
  double tolerance = 0;
};

/// Kernels of every method and action, against the reference evaluator.
std::vector<Check> operator_checks(const std::string& resource);
/// Whole solves and particles through PETSc, against mathematics.
std::vector<Check> solver_checks(const std::string& resource);

}  // namespace sinter::bench
