#include <algorithm>
#include <cmath>
#include <limits>
#include <sinter/voxels.hpp>

#include "mesh/read/text.hpp"
#include "support/check.hpp"

namespace sinter {

Voxels::Voxels(const std::filesystem::path& path) {
  constexpr const char* what = "file of voxels";
  const std::string contents = read::contents_of(path), name = path.string();
  std::string_view rest = read::plain_text(contents, name, what);
  for (std::int64_t line = 1; !rest.empty();) {
    const std::size_t end = std::min(rest.find_first_of(rest[0] == '#' ? "\n" : " \t\r\n,#"), rest.size());
    if (end > 0 && rest[0] != '#') {
      // NumPy writes whole numbers as 1.000e+00.
      const std::optional<double> number = read::to_real(rest.substr(0, end));
      if (!number || *number != std::floor(*number) || std::abs(*number) > std::numeric_limits<std::int32_t>::max())
        read::cannot_read(name, line, "expected a whole number, and not " + read::excerpt(rest.substr(0, end)), what);
      labels_.push_back(static_cast<std::int32_t>(*number));
    }
    line += rest[0] == '\n' ? 1 : 0;
    rest.remove_prefix(std::max<std::size_t>(end, 1));
  }
  dimension_ = labels_.empty() ? 0 : labels_[0];
  if (dimension_ < 1 || dimension_ > 3 || std::ssize(labels_) <= dimension_)
    read::cannot_read(name, 0, "it must start with the dimension, and the count of voxels in each direction", what);
  std::copy_n(labels_.begin() + 1, dimension_, counts_.begin());
  labels_.erase(labels_.begin(), labels_.begin() + 1 + dimension_);
  const double wanted =
      static_cast<double>(counts_[0]) * static_cast<double>(counts_[1]) * static_cast<double>(counts_[2]);
  if (std::ranges::min(counts_) < 1 || wanted != static_cast<double>(labels_.size())) {
    read::cannot_read(
        name, 0,
        fmt::format("it has {} labels for {} by {} by {} voxels", labels_.size(), counts_[0], counts_[1], counts_[2]),
        what);
  }
}

std::int32_t Voxels::at(const std::array<double, 3>& point) const {
  std::int64_t index = 0;
  for (int d = dimension_ - 1; d >= 0; d--) {
    const auto count = static_cast<double>(counts_[d]);
    index = index * counts_[d] + static_cast<std::int64_t>(std::clamp(point[d] * count, 0.0, count - 1));
  }
  return labels_[index];
}

}  // namespace sinter
