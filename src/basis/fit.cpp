#include "basis/fit.hpp"

#include <cmath>

#include "basis/matrix.hpp"
#include "support/check.hpp"

namespace sinter {

Fit::Fit(const Basis& known, const Basis& wanted) : points_(known.cell_points()) {
  std::vector<double> roots = identity_matrix(known.points);
  for (int q = 0; q < known.points; q++) roots[q * known.points + q] = std::sqrt(known.rule.weights[q]);
  const std::optional<std::vector<double>> to_nodes =
      least_squares(multiply(roots, known.points, known.value), known.points, roots);
  check(to_nodes.has_value(), "a rule of {} points cannot decide {} functions", known.points, known.nodes);
  stages_ = {{to_nodes.value(), known.nodes, known.tensor ? known.dim : 1},
             {wanted.value, wanted.points, wanted.tensor ? wanted.dim : 1}};
}

std::vector<double> Fit::operator()(std::span<const double> values) const {
  std::vector<double> now(values.begin(), values.end());
  for (const auto& [matrix, rows, directions] : stages_) {
    const std::size_t columns = matrix.size() / rows;
    // The entries that lie side by side for each index of the direction.
    std::size_t inner = values.size() / points_;
    for (int d = 0; d < directions; d++, inner *= rows) {
      std::vector<double> next(now.size() / columns * rows);
      for (std::size_t row = 0; row < next.size() / inner; row++) {
        for (std::size_t column = 0; column < columns; column++) {
          const double factor = matrix[row % rows * columns + column],
                       *from = &now[(row / rows * columns + column) * inner];
          for (std::size_t i = 0; i < inner; i++) next[row * inner + i] += factor * from[i];
        }
      }
      now = std::move(next);
    }
  }
  return now;
}

}  // namespace sinter
