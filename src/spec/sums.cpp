#include "spec/sums.hpp"

#include <algorithm>
#include <limits>

#include "support/check.hpp"

namespace sinter::spec {

Sums separate_writers(Restriction& restriction, bool keep_first) {
  constexpr std::int32_t unclaimed = std::numeric_limits<std::int32_t>::min();
  constexpr std::int64_t window = 1024;
  // At first each offset's terms; then its next one, plus `unclaimed` until the first node has come.
  std::vector<std::int32_t> next(restriction.size, keep_first ? -1 : 0);
  for (const std::int32_t offset : restriction.offsets) {
    if (offset >= 0) next[offset]++;
  }
  Sums sums{.width = 32};
  for (std::int32_t offset = 0; offset < restriction.size; offset++) {
    if (next[offset] > 0) {
      sums.targets.push_back(offset);
    } else {
      next[offset] = unclaimed;
    }
  }
  sums.count = std::ssize(sums.targets);
  // Sums that take turns are padded to the longest, so those near each other are sorted by length.
  for (std::int64_t first = 0; first < sums.count; first += window) {
    std::stable_sort(sums.targets.begin() + first, sums.targets.begin() + std::min(first + window, sums.count),
                     [&](std::int32_t a, std::int32_t b) { return next[a] > next[b]; });
  }
  for (std::int64_t first = 0; first < sums.count; first += sums.width) {
    const std::int32_t start = sums.starts.back();
    const std::int64_t end = start + std::int64_t{next[sums.targets[first]]} * sums.width;
    check(end < std::numeric_limits<std::int32_t>::max() - sums.width,
          "A deterministic operator takes at most 2^31 nodes over its cells, not {}", restriction.offsets.size());
    sums.starts.push_back(static_cast<std::int32_t>(end));
    for (int i = 0; i < sums.width && first + i < sums.count; i++)
      next[sums.targets[first + i]] = start + i + (keep_first ? unclaimed : 0);
  }
  for (std::int32_t& offset : restriction.offsets) {
    if (offset < 0) {
      offset = -1;
    } else if (next[offset] < 0) {
      next[offset] -= unclaimed;
    } else {
      std::int32_t& term = next[offset];
      offset = -2 - term;
      term += sums.width;
    }
  }
  return sums;
}

bool covers_once(const Restriction& separated) {
  std::vector<bool> covered(separated.size);
  std::int64_t count = 0;
  for (const std::int32_t offset : separated.offsets) {
    for (int c = 0; c < separated.components && offset >= 0; c++, count++)
      covered[offset + c * separated.component_stride] = true;
  }
  return count == separated.size && std::ranges::find(covered, false) == covered.end();
}

}  // namespace sinter::spec
