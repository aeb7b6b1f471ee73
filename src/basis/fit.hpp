#pragma once

#include "basis/basis.hpp"

namespace sinter {

/// Carries values from the points of a rule to other points, by the function of a basis that fits them best.
class Fit {
 public:
  /// The two have the same functions, and the points of the first must decide them.
  Fit(const Basis& known, const Basis& wanted);

  /// Both are [point][any].
  [[nodiscard]] std::vector<double> operator()(std::span<const double> values) const;

 private:
  /// A matrix, and the number of directions along which it is applied.
  struct Stage {
    std::vector<double> matrix;
    int rows, directions;
  };
  std::vector<Stage> stages_;
  int points_;
};

}  // namespace sinter
