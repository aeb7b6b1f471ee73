#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace sinter {

/// A whole number for each box of a regular grid, such as the labels of a scan. Nothing here is collective.
class Voxels {
 public:
  /// The file is text: the dimension, the count of voxels in each direction, and then the labels, with x fastest.
  /// Blanks, lines or commas part the numbers, and `#` starts a comment. Throws an Error with the file and the line.
  explicit Voxels(const std::filesystem::path& path);

  [[nodiscard]] int dimension() const { return dimension_; }
  /// At a point of the unit cube, which the grid fills.
  [[nodiscard]] std::int32_t at(const std::array<double, 3>& point) const;

 private:
  int dimension_ = 0;
  std::array<std::int64_t, 3> counts_{1, 1, 1};
  std::vector<std::int32_t> labels_;
};

}  // namespace sinter
