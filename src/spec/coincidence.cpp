#include "spec/coincidence.hpp"

#include <algorithm>

namespace sinter::spec {
namespace {

bool repeats_a_node(const Restriction& r) {
  std::vector<std::uint32_t> last_cell(r.size);
  std::int64_t place = 0;
  for (std::uint32_t cell = 1; cell <= r.cells; cell++) {
    for (int n = 0; n < r.nodes; n++) {
      const std::int64_t offset = r.offset(place++);
      if (offset < 0) continue;
      if (last_cell[offset] == cell) return true;
      last_cell[offset] = cell;
    }
  }
  return false;
}

bool are_apart(const Restriction::Window& a, const Restriction::Window& b) {
  return a.shift + a.end <= b.shift || b.shift + b.end <= a.shift;
}

}  // namespace

Coincidence coincidence(const Restriction& test, const Restriction& trial, bool by_node) {
  if (&test == &trial && test.kind == Restriction::Kind::indexed) {
    return !test.distinct && repeats_a_node(test) ? Coincidence::any : Coincidence::aligned;
  }
  if (test.window && trial.window && are_apart(*test.window, *trial.window)) return Coincidence::none;
  const int rows = (by_node ? 1 : test.components) * test.nodes;
  const int columns = (by_node ? 1 : trial.components) * trial.nodes;
  bool meet = false,
       aligned = test.nodes == trial.nodes && test.components == trial.components && test.flipped == trial.flipped;
  // Of each entry of the vector, the last column that it was, counted over all cells from 1.
  std::vector<std::int64_t> column(trial.size);
  for (std::int64_t cell = 0; cell < test.cells; cell++) {
    const std::int64_t first = 1 + cell * columns;
    for (int j = 0; j < columns; j++) {
      const std::int64_t index = trial.index(cell, j / trial.nodes, j % trial.nodes);
      if (index < 0) continue;
      aligned = aligned && column[index] < first;
      column[index] = first + j;
    }
    for (int i = 0; i < rows; i++) {
      const std::int64_t index = test.index(cell, i / test.nodes, i % test.nodes);
      if (index < 0) continue;
      meet = meet || column[index] >= first;
      aligned = aligned && column[index] == first + i;
    }
  }
  if (aligned) return Coincidence::aligned;
  return meet ? Coincidence::any : Coincidence::none;
}

}  // namespace sinter::spec
