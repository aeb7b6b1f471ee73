#pragma once

#include <cstdint>
#include <vector>

#include "spec/restriction.hpp"

namespace sinter::spec {

/// Sums whose terms are taken in a fixed order. The terms of `width` sums in a row take turns, so that neighbouring
/// threads reach neighbouring terms: sum i has every `width`-th from `starts[i / width] + i % width` up to the next
/// start.
struct Sums {
  std::int64_t count = 0;
  /// A power of two.
  int width = 1;
  std::vector<std::int32_t> starts{0};
  /// The offset that each sum is added to, and where each term lies. None at all means that they lie in order.
  std::vector<std::int32_t> targets, sources;
};

/// Takes the races out of a scatter through an indexed restriction. If `keep_first`, the first node at each offset
/// keeps it. Each other node becomes a term t of the result, and gets the offset -2 - t. The terms of no node must be
/// zero.
Sums separate_writers(Restriction& restriction, bool keep_first);

/// Whether the nodes that kept their offsets have each entry of the vector once.
bool covers_once(const Restriction& separated);

}  // namespace sinter::spec
