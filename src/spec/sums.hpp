#pragma once

#include <cstdint>
#include <vector>

#include "spec/restriction.hpp"

namespace sinter::spec {

/// Sums whose terms are taken in a fixed order. Sum i has the terms from `starts[i]` up to `starts[i + 1]`.
struct Sums {
  std::vector<std::int32_t> starts{0};
  /// The offset that each sum is added to, and where each term lies. None at all means that they lie in order.
  std::vector<std::int32_t> targets, sources;

  [[nodiscard]] std::int64_t count() const { return std::ssize(starts) - 1; }
};

/// Takes the races out of a scatter through an indexed restriction. If `keep_first`, the first node at each offset
/// keeps it. Each other node becomes a term t of the result, and gets the offset -2 - t.
Sums separate_writers(Restriction& restriction, bool keep_first);

}  // namespace sinter::spec
