#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace sinter::runtime {

/// Nothing if it is not a readable, regular file.
std::optional<std::string> read_file(const std::filesystem::path& path);
[[nodiscard]] bool write_file(const std::filesystem::path& path, std::string_view content);

/// A private folder that is removed with all it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Returns the new file's path.
  [[nodiscard]] std::filesystem::path add(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace sinter::runtime
