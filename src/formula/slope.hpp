#pragma once

#include <optional>
#include <sinter/formula.hpp>
#include <sinter/point/dual.hpp>
#include <vector>

namespace sinter::formula {

/// A formula's value, and its derivative in the direction that the variables' slopes give. It needs a value for each
/// variable that it uses.
Dual<double> with_slope(const Formula& formula, std::span<const Dual<double>> variables);

/// A formula at many points, where one variable, such as the time, is the same at all and keeps changing. What does not
/// depend on that is worked out just once, and what depends on nothing else once for all points.
class AtPoints {
 public:
  /// `variables` is [point][variable], with all that the formula uses. The entries of the `changing` one are ignored.
  AtPoints(Formula formula, std::span<const double> variables, std::size_t count, int changing);

  /// The value at each point, with its derivative by that variable. It lasts until the next call.
  std::span<const Dual<double>> at(double changing);

 private:
  Formula formula_;
  /// For each node, whether it depends on the changing variable, and on any other.
  std::vector<bool> changes_, varies_;
  /// For each node that only varies, and that is the result or is needed by one that changes: its values.
  std::vector<std::vector<double>> kept_;
  std::vector<Dual<double>> results_;
  std::optional<double> last_;
};

}  // namespace sinter::formula
