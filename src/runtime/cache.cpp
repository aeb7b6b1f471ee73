#include "runtime/cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <random>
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

}  // namespace

Cache::Cache() : Cache(default_folder()) {}

Cache::Cache(fs::path folder, std::uintmax_t max_bytes) : folder_(std::move(folder)), max_bytes_(max_bytes) {}

// Entries are run as code, so nobody but this user or root may be able to put one there.
bool Cache::trusted() const {
  struct stat status{};
  return stat(folder_.c_str(), &status) == 0 && (status.st_uid == geteuid() || status.st_uid == 0) &&
         (status.st_mode & S_IWOTH) == 0 && ((status.st_mode & S_IWGRP) == 0 || status.st_gid == getegid());
}

std::optional<std::string> Cache::find(const std::string& key) const {
  const std::string name = digest(key);
  const fs::path path = folder_ / (name + ".kernel");
  const auto entry = trusted() ? read_file(path) : std::nullopt;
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
  if (!trusted()) return false;
  const std::string name = digest(key);
  const fs::path draft = folder_ / fmt::format("{}.{}-{:x}.kernel", name, getpid(), std::random_device()());
  bool stored = write_file(draft, digest(name + binary) + binary);
  if (stored) {
    fs::rename(draft, folder_ / (name + ".kernel"), error);
    stored = !error;
  }
  fs::remove(draft, error);
  trim();
  return stored;
}

void Cache::trim() const {
  std::error_code error;
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  for (fs::directory_iterator entry(folder_, error); entry != fs::directory_iterator(); entry.increment(error)) {
    const std::uintmax_t size = entry->file_size(error);
    if (!error && entry->path().extension() == ".kernel")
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
