// The gather, the basis and their transposes, for one cell.
#include <algorithm>
#include <span>

#include "reference/reference.hpp"

namespace sinter::reference {
namespace {

using Values = std::vector<double>;

/// Applies a [rows][columns] table, or its transpose, to the middle index of [any][index][inner].
Values contract(std::span<const double> table, std::size_t rows, std::size_t columns, bool transpose, const Values& in,
                std::size_t inner) {
  const std::size_t from = transpose ? rows : columns, to = transpose ? columns : rows;
  Values out(in.size() / from * to);
  for (std::size_t outer = 0; outer < in.size() / (from * inner); outer++) {
    for (std::size_t i = 0; i < to; i++) {
      for (std::size_t j = 0; j < from; j++) {
        const double entry = transpose ? table[j * columns + i] : table[i * columns + j];
        for (std::size_t k = 0; k < inner; k++) {
          out[(outer * to + i) * inner + k] += entry * in[(outer * from + j) * inner + k];
        }
      }
    }
  }
  return out;
}

Values through_row(const Basis& basis, spec::Eval eval, int row, bool transpose, Values values) {
  if (!basis.tensor) {
    const std::size_t size = static_cast<std::size_t>(basis.points) * basis.nodes;
    return contract(spec::table(basis, eval).subspan(row * size, size), basis.points, basis.nodes, transpose, values,
                    1);
  }
  std::size_t inner = 1;
  for (int d = 0; d < basis.dim; d++) {
    const bool slope = eval == spec::Eval::gradient && d == row;
    values = contract(slope ? basis.gradient : basis.value, basis.points, basis.nodes, transpose, values, inner);
    inner *= transpose ? basis.nodes : basis.points;
  }
  return values;
}

int rows(const Basis& basis, spec::Eval eval) {
  if (basis.tensor) return eval == spec::Eval::gradient ? basis.dim : 1;
  return static_cast<int>(spec::table(basis, eval).size()) / (basis.points * basis.nodes);
}

}  // namespace

Values orient(const spec::Restriction& r, std::int64_t cell, Values entries, bool transpose) {
  const std::int64_t first = cell * r.nodes;
  if (!r.flipped.empty()) {
    for (int i = 0; i < std::ssize(entries); i++) entries[i] *= r.flipped[first + i % r.nodes] != 0 ? -1 : 1;
  }
  if (r.tridiagonal.empty()) return entries;
  Values result(entries.size());
  for (int i = 0; i < std::ssize(entries); i++) {
    const int node = i % r.nodes;
    for (int step = node > 0 ? -1 : 0; step <= (node + 1 < r.nodes ? 1 : 0); step++) {
      const double entry = r.tridiagonal[3 * (first + node) + 1 + step];
      result[transpose ? i + step : i] += entry * entries[transpose ? i : i + step];
    }
  }
  return result;
}

Values gather(const spec::Restriction& restriction, std::int64_t cell, const double* from) {
  Values entries;
  for (int c = 0; c < restriction.components; c++) {
    for (int node = 0; node < restriction.count(cell); node++) {
      const std::int64_t index = restriction.index(cell, c, node);
      entries.push_back(index < 0 ? 0 : from[index]);
    }
  }
  return orient(restriction, cell, entries, false);
}

void scatter(const spec::Restriction& restriction, std::int64_t cell, Values entries, double* to) {
  entries = orient(restriction, cell, entries, true);
  const int count = restriction.count(cell);
  for (int i = 0; i < std::ssize(entries); i++) {
    const std::int64_t index = restriction.index(cell, i / count, i % count);
    if (index >= 0) to[index] += entries[i];
  }
}

Values evaluate(const Basis& basis, spec::Eval eval, const Values& nodal) {
  Values result;
  if (basis.points == 0) return result;
  for (int row = 0; row < rows(basis, eval); row++) {
    const Values part = through_row(basis, eval, row, false, nodal);
    result.insert(result.end(), part.begin(), part.end());
  }
  return result;
}

Values integrate(const Basis& basis, spec::Eval eval, const Values& at_points) {
  Values result;
  if (basis.points == 0) return result;
  const std::ptrdiff_t size = std::ssize(at_points) / rows(basis, eval);
  for (int row = 0; row < rows(basis, eval); row++) {
    const auto first = at_points.begin() + row * size;
    const Values part = through_row(basis, eval, row, true, Values(first, first + size));
    result.resize(part.size());
    std::ranges::transform(result, part, result.begin(), std::plus());
  }
  return result;
}

Values weights(const Basis& basis) {
  Values result = basis.rule.weights;
  for (int d = 1; basis.tensor && d < basis.dim; d++) {
    result = contract(basis.rule.weights, basis.points, 1, false, result, result.size());
  }
  return result;
}

}  // namespace sinter::reference
