#include "runtime/files.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

#include "support/check.hpp"

namespace sinter::runtime {

namespace fs = std::filesystem;

std::optional<std::string> read_file(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return std::nullopt;
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

bool write_file(const fs::path& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  file << content;
  file.close();
  return file.good();
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "sinter-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    fail("Cannot make the folder {}: {}", name, std::generic_category().message(errno));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryFolder::add(const std::string& name, std::string_view content) const {
  fs::path file = path_ / name;
  check(write_file(file, content), "Cannot write {}. Is the disk full? TMPDIR chooses another folder.", file.string());
  return file;
}

}  // namespace sinter::runtime
