// Histories, as [step][column], and the files that may hold them.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace sinter::app {

/// Whether two histories agree in the steps that both have, to the accuracy of a solve.
bool same_start(std::span<const double> a, std::span<const double> b);

/// What a file has in common with a history.
struct HistoryMatch {
  /// Whether it is anything but that history, cut short or continued.
  bool foreign = false;
  /// The file's whole rows, and those of them that the history has too.
  std::size_t rows = 0, common_rows = 0;
  /// The length of the file's heading and those common rows.
  std::uintmax_t common_bytes = 0;
};

/// Not collective.
HistoryMatch match_history(const std::filesystem::path& path, const std::vector<std::string>& columns,
                           std::span<const double> rows);

/// Rank 0 alone looks at the run's files, and this gives its answer to all. If it throws, all do. Collective.
bool ask_first_rank(const std::function<bool()>& question);

/// Whether writing the file could destroy something. An empty file holds nothing, and neither does a device, nor the
/// log that the shell has opened for this very run. Not collective.
bool holds_data(const std::filesystem::path& path);

}  // namespace sinter::app
