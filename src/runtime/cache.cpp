#include "runtime/cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <tuple>
#include <vector>

#include "runtime/files.hpp"

namespace sinter::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t digest_size = 32;

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

fs::path default_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value == nullptr ? "" : value);
  };
  if (fs::path own = variable("SINTER_CACHE_DIR"); !own.empty()) return own;
  if (const fs::path xdg = variable("XDG_CACHE_HOME"); xdg.is_absolute()) return xdg / "sinter";
  const fs::path home = variable("HOME");
  return home.empty() ? home : home / ".cache" / "sinter";
}

/// Entries are run as code, so they and their folder must be this user's or root's. Many systems let the user's own
/// group write.
bool is_trusted(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && (status.st_uid == geteuid() || status.st_uid == 0) &&
         (status.st_mode & S_IWOTH) == 0 && ((status.st_mode & S_IWGRP) == 0 || status.st_gid == getegid());
}

}  // namespace

Cache::Cache() : Cache(default_folder()) {}

Cache::Cache(fs::path folder, std::uintmax_t max_bytes) : folder_(std::move(folder)), max_bytes_(max_bytes) {}

std::optional<std::string> Cache::find(const std::string& key) const {
  const std::string name = digest(key);
  const fs::path path = folder_ / (name + ".kernel");
  const auto entry = is_trusted(folder_) && is_trusted(path) ? read_file(path) : std::nullopt;
  if (!entry || entry->size() < digest_size) return std::nullopt;
  std::string binary = entry->substr(digest_size);
  if (!entry->starts_with(digest(name + binary))) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return binary;
}

bool Cache::store(const std::string& key, const std::string& binary) const {
  std::error_code error;
  if (fs::create_directories(folder_, error)) fs::permissions(folder_, fs::perms::owner_all, error);
  if (!is_trusted(folder_)) return false;
  const std::string name = digest(key);
  try {
    replace_file(folder_ / (name + ".kernel"), [&](const fs::path& draft) {
      write_file(draft, digest(name + binary) + binary);
      fs::permissions(draft, fs::perms::group_write | fs::perms::others_write, fs::perm_options::remove);
    });
  } catch (const std::runtime_error&) {
    return false;
  }
  trim();
  return true;
}

void Cache::trim() const {
  std::error_code error;
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  for (fs::directory_iterator entry(folder_, error); entry != fs::directory_iterator(); entry.increment(error)) {
    const std::uintmax_t size = entry->file_size(error);
    // Drafts count too, since a process that is killed leaves one.
    if (!error && entry->path().filename().string().find(".kernel") == digest_size)
      entries.emplace_back(entry->last_write_time(error), size, *entry);
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t total = 0;
  for (const auto& [time, size, path] : entries) {
    total += size;
    if (total > max_bytes_) fs::remove(path, error);
  }
}

}  // namespace sinter::runtime
