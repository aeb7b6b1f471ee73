#include "basis/simplex_rules.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <sinter/error.hpp>

namespace {

/// The integral of x^i y^j z^k over a simplex is i! j! k! / (i + j + k + dim)!.
double relative_error(const sinter::Quadrature& rule, int dim, std::array<int, 3> powers) {
  double sum = 0;
  for (std::size_t q = 0; q < rule.weights.size(); q++) {
    double term = rule.weights[q];
    for (int d = 0; d < dim; d++) term *= std::pow(rule.points[q * dim + d], powers[d]);
    sum += term;
  }
  for (const int power : powers) sum /= std::tgamma(power + 1);
  return std::abs(sum * std::tgamma(powers[0] + powers[1] + powers[2] + dim + 1) - 1);
}

TEST(SimplexRules, IntegrateEveryMonomialOfTheirDegree) {
  for (const int dim : {2, 3}) {
    for (int degree = 0; degree <= (dim == 2 ? 41 : 17); degree++) {
      const sinter::Quadrature rule = sinter::simplex_rule(dim, degree);
      double worst = 0;
      for (int i = 0; i <= degree; i++) {
        for (int j = 0; i + j <= degree; j++) {
          for (int k = 0; k <= (dim == 2 ? 0 : degree - i - j); k++)
            worst = std::max(worst, relative_error(rule, dim, {i, j, k}));
        }
      }
      EXPECT_LT(worst, 1e-13) << "dimension " << dim << ", degree " << degree;
    }
  }
}

TEST(SimplexRules, HavePositiveWeightsAndInteriorPoints) {
  for (const int dim : {2, 3}) {
    for (int degree = 0; degree <= 41; degree++) {
      const sinter::Quadrature rule = sinter::simplex_rule(dim, degree);
      ASSERT_EQ(rule.points.size(), rule.weights.size() * dim);
      for (const double coordinate : rule.points) ASSERT_GT(coordinate, 0);
      for (std::size_t q = 0; q < rule.weights.size(); q++) {
        const double* x = &rule.points[q * dim];
        ASSERT_GT(rule.weights[q], 0);
        ASSERT_LT(x[0] + x[1] + (dim == 3 ? x[2] : 0), 1);
      }
    }
  }
}

TEST(SimplexRules, AreCompact) {
  constexpr std::array triangle = {1, 6, 7, 15, 19, 28};
  constexpr std::array tetrahedron = {1, 8, 14, 35, 59, 110};
  for (int i = 0; i < 6; i++) {
    EXPECT_LE(std::ssize(sinter::simplex_rule(2, 2 * i + 1).weights), triangle[i]);
    EXPECT_LE(std::ssize(sinter::simplex_rule(3, 2 * i + 1).weights), tetrahedron[i]);
  }
  EXPECT_THROW(sinter::simplex_rule(4, 1), sinter::Error);
}

}  // namespace
