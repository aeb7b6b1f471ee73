#include "solvers/line_blocks.hpp"

#include <algorithm>
#include <cmath>

namespace sinter::petsc {
namespace {

std::vector<std::int32_t> entries_of(const std::vector<std::int32_t>& nodes, int components) {
  std::vector<std::int32_t> entries;
  for (const std::int32_t offset : nodes) {
    for (int c = 0; c < components; c++) entries.push_back(offset + c);
  }
  return entries;
}

std::vector<std::int32_t> times(std::vector<std::int32_t> counts, int factor) {
  for (std::int32_t& count : counts) count *= factor;
  return counts;
}

/// From the rows of a symmetric band to those of D^-1 and U, where it is U^T D U.
void factor(double* band, std::int64_t rows, int width) {
  for (double* row = band; rows > 0; rows--, row += width) {
    row[0] = 1 / row[0];
    for (std::int64_t k = 1; k < std::min<std::int64_t>(width, rows); k++) {
      const double multiplier = row[k] * row[0];
      for (std::int64_t j = k; j < width; j++) row[k * width + j - k] -= multiplier * row[j];
      row[k] = multiplier;
    }
  }
}

}  // namespace

std::shared_ptr<LineBlocks> LineBlocks::of(const Discretization& space) {
  const Lines lines(space);
  return lines.colour_count > 0 ? std::make_shared<LineBlocks>(space, lines) : nullptr;
}

LineBlocks::LineBlocks(const Discretization& space, const Lines& lines)
    : context_(space.context),
      size_(space.layout().size),
      width_((space.options.degree + 1) * space.options.components),
      lines_by_colour_(lines.colour_count),
      entries_(context_, entries_of(lines.nodes, space.options.components)),
      starts_(context_, times(lines.starts, space.options.components)),
      factors_(context_, entries_.size() * width_),
      diagonal_(context_, entries_.size()),
      work_(context_, entries_.size()) {
  for (std::int32_t line = 0; line < std::ssize(lines.colours); line++)
    lines_by_colour_[lines.colours[line]].push_back(line);
}

void LineBlocks::probe(Mat matrix, int colour, int column, Vec x, Vec product, double* band) const {
  const std::int32_t *entries = entries_.at(Memory::host), *starts = starts_.at(Memory::host);
  double* ones = nullptr;
  call(VecGetArrayWrite(x, &ones));
  std::fill_n(ones, size_, 0.0);
  for (const std::int32_t line : lines_by_colour_[colour]) {
    for (std::int32_t i = starts[line] + column; i < starts[line + 1]; i += width_) ones[entries[i]] = 1;
  }
  call(VecRestoreArrayWrite(x, &ones));
  call(MatMult(matrix, x, product));
  const double* sums = nullptr;
  call(VecGetArrayRead(product, &sums));
  for (const std::int32_t line : lines_by_colour_[colour]) {
    int ahead = column;
    for (std::int64_t row = starts[line]; row < starts[line + 1]; row++, ahead = (ahead == 0 ? width_ : ahead) - 1)
      band[row * width_ + ahead] = sums[entries[row]];
  }
  call(VecRestoreArrayRead(product, &sums));
}

void LineBlocks::refresh(Mat matrix) {
  Handle<Vec> x, product;
  double *band = nullptr, *diagonal = nullptr;
  call(MatCreateVecs(matrix, x.out(), product.out()));
  agree(comm_of(matrix), [&] {
    band = factors_.write(Memory::host);
    diagonal = diagonal_.write(Memory::host);
  });
  for (int colour = 0; colour < std::ssize(lines_by_colour_); colour++) {
    for (int column = 0; column < width_; column++) probe(matrix, colour, column, x, product, band);
  }
  const std::int32_t* starts = starts_.at(Memory::host);
  for (std::int64_t line = 0; line + 1 < starts_.size(); line++) {
    const std::int64_t first = starts[line], end = starts[line + 1];
    for (std::int64_t row = first; row < end; row++) {
      diagonal[row] = std::abs(band[row * width_]);
      // Each sum has one entry from the left of the diagonal too, which an earlier row has given by symmetry.
      for (int ahead = 1; ahead < width_; ahead++) {
        const int behind = width_ - ahead;
        if (row - behind >= first) band[row * width_ + ahead] -= band[(row - behind) * width_ + behind];
      }
    }
    factor(band + first * width_, end - first, width_);
  }
}

void LineBlocks::solve(Vec residual) {
  Failure failure;
  Vector lent(context_, size_);
  Access access(lent, residual, Access::Mode::update, failure);
  failure.attempt([&] { algebra::solve_lines(lent, {entries_, starts_, factors_, diagonal_, work_}); });
  access.close(failure);
  failure.poison(context_, residual);
}

}  // namespace sinter::petsc
