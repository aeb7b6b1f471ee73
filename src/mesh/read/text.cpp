#include "mesh/read/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>

#include "support/check.hpp"

namespace sinter::read {
namespace {

/// from_chars takes no plus sign.
std::string_view without_plus(std::string_view word) {
  return word.size() > 1 && word[0] == '+' && word[1] != '-' ? word.substr(1) : word;
}

}  // namespace

std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string contents(std::filesystem::file_size(path), '\0');
  check(file.read(contents.data(), std::ssize(contents)).good(), "{}: the file cannot be read", path.string());
  return contents;
}

std::string_view plain_text(std::string_view contents, const std::string& name, const char* what) {
  if (contents.starts_with("\xFF\xFE") || contents.starts_with("\xFE\xFF"))
    cannot_read(name, 0, "it is in UTF-16. Save it as UTF-8", what);
  if (contents.starts_with("\x1F\x8B")) cannot_read(name, 0, "it is compressed. Unpack it with gunzip", what);
  if (contents.starts_with("version https://git-lfs"))
    cannot_read(name, 0, "it is only a pointer of Git LFS. Get the file with 'git lfs pull'", what);
  return contents.substr(contents.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<std::int64_t> to_integer(std::string_view word) {
  word = without_plus(word);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return {};
  return value;
}

std::optional<double> to_real(std::string_view word) {
  word = without_plus(word);
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const std::size_t used = end - word.data();
  if (used > 0 && used < word.size() && (word[used] == 'D' || word[used] == 'd') &&
      word.substr(0, used).find_first_of("eE") == std::string_view::npos) {
    std::string copy(word);
    copy[used] = 'e';
    const std::size_t length = std::from_chars(copy.data(), copy.data() + copy.size(), value).ptr - copy.data();
    return length == copy.size() ? to_real(copy) : std::nullopt;
  }
  if (used != word.size()) return {};
  // A number that is too small for a double is zero.
  if (error == std::errc::result_out_of_range && word.find('-', 1) != std::string_view::npos) return 0.0;
  if (error != std::errc() || !std::isfinite(value)) return {};
  return value;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

void cannot_read(const std::string& name, std::int64_t line, std::string_view cause, const char* what) {
  fail("{}: cannot read this {}: {}{}", name, what, cause, line > 0 ? fmt::format(" (line {})", line) : "");
}

}  // namespace sinter::read
