// Small dense matrices in row-major order.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace sinter {

/// The x ([columns][any]) that minimises |a x - b| for a of [rows][columns]; nothing if a lacks full column rank.
std::optional<std::vector<double>> least_squares(std::span<const double> a, int rows, std::span<const double> b);

/// a ([rows][inner]) times b ([inner][any]).
std::vector<double> multiply(std::span<const double> a, int rows, std::span<const double> b);

std::vector<double> identity_matrix(int n);

std::vector<double> transposed(std::span<const double> a, int rows);

/// Whether they agree to rounding, relative to their largest entry.
bool nearly_equal(std::span<const double> a, std::span<const double> b, double tolerance = 1e-14);

}  // namespace sinter
