#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace sinter {

/// Sets of indices that can be joined. Each set is known by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(std::int32_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }
  std::int32_t find(std::int32_t i) {
    while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
    return i;
  }
  void join(std::int32_t a, std::int32_t b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<std::int32_t> parents_;
};

}  // namespace sinter
