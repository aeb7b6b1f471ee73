#include "matrix/sparsity.hpp"

#include <algorithm>
#include <numeric>

namespace sinter::petsc {
namespace {

/// Numbers a rank's own entries, and after them the others in its halo.
class LocalNumbers {
 public:
  explicit LocalNumbers(const VectorLayout& layout) : layout_(layout) {
    for (const PetscInt index : layout.halo_indices) {
      const bool own = index >= layout.start && index < layout.start + layout.size;
      of_halo_.push_back(index < 0 ? -1 : own ? static_cast<std::int32_t>(index - layout.start) : count());
      if (index >= 0 && !own) others_.push_back(index);
    }
  }

  [[nodiscard]] std::int32_t count() const { return static_cast<std::int32_t>(layout_.size + others_.size()); }
  [[nodiscard]] PetscInt global(std::int32_t number) const {
    return number < layout_.size ? layout_.start + number : others_[number - layout_.size];
  }
  /// [cell][component][node]; negative where an entry is left out.
  [[nodiscard]] std::vector<std::int32_t> of(const spec::Restriction& restriction, bool in_halo) const {
    std::vector<std::int32_t> numbers;
    numbers.reserve(restriction.cells * restriction.components * restriction.nodes);
    for (std::int64_t cell = 0; cell < restriction.cells; cell++) {
      for (int i = 0; i < restriction.components * restriction.nodes; i++) {
        const auto index =
            static_cast<std::int32_t>(restriction.index(cell, i / restriction.nodes, i % restriction.nodes));
        numbers.push_back(in_halo && index >= 0 && !layout_.needs_no_halo ? of_halo_[index] : index);
      }
    }
    return numbers;
  }

 private:
  const VectorLayout& layout_;
  std::vector<std::int32_t> of_halo_;
  std::vector<PetscInt> others_;
};

/// Cells' matrices, whose values lie from `first` on as [cell][trial component][row][trial node].
struct Block {
  std::vector<std::int32_t> rows, columns;
  int cell_rows = 1, components = 1, nodes = 1;
  std::int32_t first = 0;
};

/// A row of a cell's matrix.
struct CellRow {
  std::int32_t block, cell, row;
};

/// The pattern of one row. The next rows often have the same: they are its node's other components.
class Row {
 public:
  Row(const std::vector<Block>& blocks, std::int32_t column_count) : blocks_(blocks), place_(column_count) {}

  void append(std::span<const CellRow> cell_rows, spec::Sums& sums) {
    const auto same_cell = [](const CellRow& a, const CellRow& b) { return a.block == b.block && a.cell == b.cell; };
    if (!std::ranges::equal(cell_rows, cell_rows_, same_cell)) find_pattern(cell_rows);
    const std::int32_t before = sums.starts.back();
    for (const std::int32_t end : ends_) sums.starts.push_back(before + end);
    sums.sources.resize(sums.starts.back());
    auto place = term_places_.begin();
    for_each_term(cell_rows,
                  [&](std::int32_t /*column*/, std::int32_t source) { sums.sources[before + *place++] = source; });
  }

  /// Of the last row, in order.
  [[nodiscard]] const std::vector<std::int32_t>& columns() const { return columns_; }

 private:
  template <class Visit>
  void for_each_term(std::span<const CellRow> cell_rows, const Visit& visit) const {
    for (const auto [number, cell, row] : cell_rows) {
      const Block& block = blocks_[number];
      for (std::int32_t part = cell * block.components; part < (cell + 1) * block.components; part++) {
        const std::int32_t* columns = &block.columns[std::int64_t{part} * block.nodes];
        const std::int32_t source = block.first + (part * block.cell_rows + row) * block.nodes;
        for (int node = 0; node < block.nodes; node++) {
          if (columns[node] >= 0) visit(columns[node], source + node);
        }
      }
    }
  }

  void find_pattern(std::span<const CellRow> cell_rows) {
    cell_rows_ = cell_rows;
    columns_.clear();
    ends_.clear();
    term_places_.clear();
    for_each_term(cell_rows, [&](std::int32_t column, std::int32_t /*source*/) {
      if (place_[column]++ == 0) columns_.push_back(column);
      term_places_.push_back(column);
    });
    std::ranges::sort(columns_);
    std::int32_t end = 0;
    for (const std::int32_t column : columns_) {
      end += std::exchange(place_[column], end);
      ends_.push_back(end);
    }
    for (std::int32_t& term : term_places_) term = place_[term]++;
    for (const std::int32_t column : columns_) place_[column] = 0;
  }

  const std::vector<Block>& blocks_;
  /// By column; zero between rows.
  std::vector<std::int32_t> place_;
  std::span<const CellRow> cell_rows_;
  /// The terms of a row are sorted by column. `ends_` says where those of each column end, and `term_places_` says
  /// where each term goes, in the order in which `for_each_term` visits them.
  std::vector<std::int32_t> columns_, ends_, term_places_;
};

/// Sorts the cells' rows by their row of the matrix, and sets `starts` to where each row's begin.
std::vector<CellRow> sorted_by_row(const std::vector<Block>& blocks, std::int32_t rows,
                                   std::vector<std::int32_t>& starts) {
  // Shifted by one, so that filling leaves the starts in place.
  starts.assign(rows + 2L, 0);
  for (const Block& block : blocks) {
    for (const std::int32_t row : block.rows) {
      if (row >= 0) starts[row + 2]++;
    }
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<CellRow> cell_rows(starts.back());
  for (std::int32_t number = 0; number < std::ssize(blocks); number++) {
    const Block& block = blocks[number];
    for (std::int32_t i = 0; i < std::ssize(block.rows); i++) {
      if (block.rows[i] >= 0)
        cell_rows[starts[block.rows[i] + 1]++] = {number, i / block.cell_rows, i % block.cell_rows};
    }
  }
  return cell_rows;
}

}  // namespace

Sparsity sparsity(const VectorLayout& rows, const VectorLayout& columns, const Composite& inner,
                  const Composite& outer) {
  const LocalNumbers row_numbers(rows), column_numbers(columns);
  std::vector<Block> blocks;
  std::int32_t terms = 0;
  for (const Composite* composite : {&inner, &outer}) {
    for (const auto& part : composite->parts) {
      spec::each_block(part->spec(), [&](const spec::Restriction& test, const spec::Restriction& trial) {
        blocks.push_back({row_numbers.of(test, composite == &outer), column_numbers.of(trial, composite == &outer),
                          test.components * test.nodes, trial.components, trial.nodes, terms});
        terms += static_cast<std::int32_t>(spec::coo_size(test, trial));
      });
    }
  }
  std::vector<std::int32_t> prescribed;
  if (&rows == &columns) prescribed.assign(rows.prescribed_indices.begin(), rows.prescribed_indices.end());
  blocks.push_back({.rows = prescribed, .columns = prescribed, .first = terms});

  std::vector<std::int32_t> starts;
  const std::vector<CellRow> cell_rows = sorted_by_row(blocks, row_numbers.count(), starts);
  // Pages that are only reserved cost nothing, where growing would copy all.
  const std::size_t most = terms + prescribed.size();
  Sparsity result;
  result.rows.reserve(most);
  result.columns.reserve(most);
  result.sums.starts.reserve(most + 1);
  result.sums.sources.reserve(most);
  Row pattern(blocks, column_numbers.count());
  for (std::int32_t row = 0; row < row_numbers.count(); row++) {
    pattern.append(std::span(cell_rows).subspan(starts[row], starts[row + 1] - starts[row]), result.sums);
    result.rows.insert(result.rows.end(), pattern.columns().size(), row_numbers.global(row));
    for (const std::int32_t column : pattern.columns()) result.columns.push_back(column_numbers.global(column));
  }
  result.sums.count = std::ssize(result.rows);
  return result;
}

}  // namespace sinter::petsc
