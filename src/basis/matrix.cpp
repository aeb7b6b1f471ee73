#include "basis/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sinter {

std::optional<std::vector<double>> least_squares(std::span<const double> a, int rows, std::span<const double> b) {
  const std::size_t unknowns = a.size() / rows, sides = b.size() / rows, width = unknowns + sides;
  // Modified Gram-Schmidt on [a b], in extended precision so that tables come out right to the last digit.
  std::vector<std::vector<long double>> column(width, std::vector<long double>(rows));
  for (int i = 0; i < rows; i++) {
    for (std::size_t j = 0; j < width; j++) {
      column[j][i] = j < unknowns ? a[i * unknowns + j] : b[i * sides + j - unknowns];
    }
  }
  const auto dot = [&](std::size_t j, std::size_t k) {
    return std::inner_product(column[j].begin(), column[j].end(), column[k].begin(), 0.0L);
  };
  std::vector<long double> r(unknowns * width);
  for (std::size_t j = 0; j < unknowns; j++) {
    const long double square = dot(j, j);
    long double removed = 0;
    for (std::size_t k = 0; k < j; k++) removed += r[k * width + j] * r[k * width + j] * dot(k, k);
    if (!(square > 1e-24L * removed)) return std::nullopt;
    for (std::size_t k = j + 1; k < width; k++) {
      r[j * width + k] = dot(j, k) / square;
      for (int i = 0; i < rows; i++) column[k][i] -= r[j * width + k] * column[j][i];
    }
  }
  std::vector<double> x(unknowns * sides);
  for (std::size_t j = unknowns; j-- > 0;) {
    for (std::size_t s = 0; s < sides; s++) {
      long double& entry = r[j * width + unknowns + s];
      for (std::size_t k = j + 1; k < unknowns; k++) entry -= r[j * width + k] * r[k * width + unknowns + s];
      x[j * sides + s] = static_cast<double>(entry);
    }
  }
  return x;
}

std::vector<double> multiply(std::span<const double> a, int rows, std::span<const double> b) {
  if (rows == 0) return {};
  const std::size_t inner = a.size() / rows, columns = b.size() / inner;
  std::vector<double> product(rows * columns);
  for (int i = 0; i < rows; i++) {
    for (std::size_t j = 0; j < columns; j++) {
      long double sum = 0;
      for (std::size_t k = 0; k < inner; k++) sum += static_cast<long double>(a[i * inner + k]) * b[k * columns + j];
      product[i * columns + j] = static_cast<double>(sum);
    }
  }
  return product;
}

std::vector<double> identity_matrix(int n) {
  std::vector<double> matrix(static_cast<std::size_t>(n) * n);
  for (std::size_t i = 0; i < matrix.size(); i += n + 1) matrix[i] = 1;
  return matrix;
}

std::vector<double> transposed(std::span<const double> a, int rows) {
  std::vector<double> result(a.size());
  for (std::size_t n = 0; n < a.size(); n++) {
    const std::size_t columns = a.size() / rows;
    result[n % columns * rows + n / columns] = a[n];
  }
  return result;
}

bool nearly_equal(std::span<const double> a, std::span<const double> b, double tolerance) {
  double largest = 0;
  for (const double entry : a) largest = std::max(largest, std::abs(entry));
  return std::ranges::equal(a, b, [&](double x, double y) { return std::abs(x - y) <= tolerance * largest; });
}

}  // namespace sinter
