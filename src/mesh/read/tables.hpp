// Two small structures on indices, for finding equal things and connected ones.
#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "mesh/read/description.hpp"

namespace sinter::read {

/// Mixes a number, so that sums of the results can stand for sets of numbers.
inline std::uint32_t scrambled(std::int64_t number) {
  const std::uint64_t x = (static_cast<std::uint64_t>(number) + 1) * 0x9E3779B97F4A7C15U;
  return static_cast<std::uint32_t>((x ^ x >> 32) * 0xD6E8FEB86659FD93U >> 32);
}

/// How many steps ahead of its use a scattered read is announced to the processor.
inline constexpr std::size_t look_ahead = 16;

/// A hash table of indices whose keys the caller keeps. Unlike std::unordered_map, it allocates nothing for an entry.
class IndexTable {
 public:
  /// Empties the table, and makes room for so many entries.
  void reset(std::size_t entries) { slots_.assign(std::bit_ceil(entries + entries / 2 + 2), Slot{}); }

  void prefetch(std::uint32_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

  /// Returns the index with this hash for which `has_key(index)` holds. If there is none, it enters and returns
  /// `index`.
  template <class HasKey>
  Index find_or_add(std::uint32_t hash, Index index, const HasKey& has_key) {
    for (std::size_t at = hash;; at++) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.index < 0) {
        slot = {hash, index};
        return index;
      }
      if (slot.hash == hash && has_key(slot.index)) return slot.index;
    }
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Index index = -1;
  };
  std::vector<Slot> slots_;
};

}  // namespace sinter::read
