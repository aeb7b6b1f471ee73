#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace sinter::runtime {

/// Nothing if it is not a readable, regular file.
std::optional<std::string> read_file(const std::filesystem::path& path);
/// Throws an Error that holds only the cause.
void write_file(const std::filesystem::path& path, std::string_view content);
/// Waits until the file is on the disk. Throws likewise.
void sync_file(const std::filesystem::path& path);

using Writer = std::function<void(const std::filesystem::path&)>;
/// Has `write` make a draft, and renames that, so `path` is replaced whole or not at all. By default the draft has a
/// name of its own that ends in .partial.
void replace_file(const std::filesystem::path& path, const Writer& write, std::filesystem::path draft = {});
/// The same for a path that a user gave: it follows a link, and writes a device such as /dev/stdout in place. Its Error
/// names the file.
void write_result(const std::filesystem::path& path, const Writer& write);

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
