#pragma once

#include <span>
#include <vector>

namespace sinter::ceed {

/// By rising magnitude of the values. The vectors are the columns of a row-major matrix.
struct Eigenpairs {
  std::vector<double> values, vectors;
};

/// Of a x = value b x, for symmetric a and positive definite b, with x^T b x = 1.
Eigenpairs eigenpairs(std::span<const double> a, std::span<const double> b, int n);

}  // namespace sinter::ceed
