#include "spec/sums.hpp"

#include <limits>

#include "support/check.hpp"

namespace sinter::spec {

Sums separate_writers(Restriction& restriction, bool keep_first) {
  check(restriction.offsets.size() < std::numeric_limits<std::int32_t>::max(),
        "A deterministic operator takes at most 2^31 nodes over its cells, not {}", restriction.offsets.size());
  constexpr std::int32_t unclaimed = std::numeric_limits<std::int32_t>::min();
  // At first each offset's nodes; then its next term, plus `unclaimed` until the first node has come.
  std::vector<std::int32_t> next(restriction.size);
  for (const std::int32_t offset : restriction.offsets) {
    if (offset >= 0) next[offset]++;
  }
  Sums sums;
  for (std::int32_t offset = 0; offset < restriction.size; offset++) {
    const std::int32_t terms = next[offset] - (keep_first ? 1 : 0);
    next[offset] = sums.starts.back() + (keep_first ? unclaimed : 0);
    if (terms <= 0) continue;
    sums.targets.push_back(offset);
    sums.starts.push_back(sums.starts.back() + terms);
  }
  for (std::int32_t& offset : restriction.offsets) {
    if (offset < 0) {
      offset = -1;
    } else if (next[offset] < 0) {
      next[offset] -= unclaimed;
    } else {
      offset = -2 - next[offset]++;
    }
  }
  return sums;
}

}  // namespace sinter::spec
