#include "app/history.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <sinter/steps.hpp>

#include "petsc/call.hpp"

namespace sinter {
namespace app {
namespace {

/// A name with a comma, a quote or the end of a line is quoted, as RFC 4180 says. The heading stays one line.
std::string heading_of(const std::vector<std::string>& columns) {
  std::ostringstream line;
  for (std::string name : columns) {
    if (line.tellp() > 0) line << ',';
    std::ranges::replace_if(name, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    name.find_first_of(",\"") == std::string::npos ? line << name : line << std::quoted(name, '"', '"');
  }
  return line.str();
}

bool is_row(const std::string& line, std::span<const double> row) {
  std::istringstream fields(line);
  std::vector<double> numbers;
  for (std::string field; std::getline(fields, field, ',');) numbers.push_back(std::strtod(field.c_str(), nullptr));
  return numbers.size() == row.size() && same_start(numbers, row);
}

}  // namespace

bool same_start(std::span<const double> a, std::span<const double> b) {
  // Steps that were taken twice, before and after a kill, differ by the solver's tolerance.
  constexpr double tolerance = 1e-7;
  const auto is_same = [](double x, double y) {
    return x == y || std::abs(x - y) <= tolerance * std::abs(y) || (std::isnan(x) && std::isnan(y));
  };
  const std::size_t size = std::min(a.size(), b.size());
  return std::ranges::equal(a.first(size), b.first(size), is_same);
}

bool ask_first_rank(const std::function<bool()>& question) {
  bool answer = false;
  petsc::agree(PETSC_COMM_WORLD, [&] { answer = PetscGlobalRank == 0 && question(); });
  return petsc::all_reduce(PETSC_COMM_WORLD, answer ? 1 : 0, MPI_MAX) == 1;
}

bool holds_data(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored) && file_size(path, ignored) > 0 && !equivalent(path, "/dev/stdout", ignored) &&
         !equivalent(path, "/dev/stderr", ignored);
}

HistoryMatch match_history(const std::filesystem::path& path, const std::vector<std::string>& columns,
                           std::span<const double> rows) {
  const std::string heading = heading_of(columns);
  HistoryMatch match;
  if (!holds_data(path)) return match;
  std::ifstream file(path, std::ios::binary);
  std::string line;
  if (!std::getline(file, line)) return {.foreign = true};
  // A line without its end was cut short by a kill or a full disk.
  if (file.eof()) return {.foreign = !heading.starts_with(line)};
  match.common_bytes = line.size() + 1;
  // A spreadsheet may have saved the file with a byte order mark and carriage returns.
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  if (line.ends_with('\r')) line.pop_back();
  match.foreign = line != heading;
  for (; !match.foreign && std::getline(file, line) && !file.eof(); match.rows++) {
    if (match.rows >= rows.size() / columns.size()) continue;
    match.foreign = !is_row(line, rows.subspan(match.rows * columns.size(), columns.size()));
    match.common_rows++;
    match.common_bytes += line.size() + 1;
  }
  return match;
}

}  // namespace app

void HistoryFile::begin() {
  if (path_.empty()) return;
  app::HistoryMatch match;
  app::ask_first_rank([&] {
    match = app::match_history(path_, columns_, rows_);
    if (match.foreign) match = {};
    std::error_code error;
    if (app::holds_data(path_)) resize_file(path_, match.common_bytes, error);
    check(!error, "cannot write {}: {}", path_.string(), error.message());
    file_.open(path_, std::ios::app);
    if (match.common_bytes == 0) file_ << app::heading_of(columns_) << '\n';
    file_ << std::setprecision(15);
    return true;
  });
  write_from(match.common_rows);
}

void HistoryFile::add(std::span<const double> row) {
  rows_.insert(rows_.end(), row.begin(), row.end());
  if (writing_) write_from(rows_.size() / columns_.size() - 1);
}

void HistoryFile::write_from(std::size_t first_row) {
  writing_ = false;
  writing_ = app::ask_first_rank([&] {
    for (std::size_t i = first_row * columns_.size(); i < rows_.size(); i++)
      file_ << rows_[i] << ((i + 1) % columns_.size() == 0 ? '\n' : ',');
    if (!file_.flush()) fail("cannot write {}: {}", path_.string(), std::strerror(errno));
    return true;
  });
}

}  // namespace sinter
