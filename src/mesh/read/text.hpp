// Words and numbers from the text of a mesh file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace sinter::read {

std::string contents_of(const std::filesystem::path& path);

/// Without a UTF-8 byte order mark. Throws an Error that says so if the file is in UTF-16 or compressed.
std::string_view plain_text(std::string_view contents, const std::string& name, const char* what = "mesh");

inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
std::string_view trimmed(std::string_view text);

/// Nothing unless the whole word is a number.
std::optional<std::int64_t> to_integer(std::string_view word);
/// Likewise, and the number must be finite. It may have Fortran's D for an E.
std::optional<double> to_real(std::string_view word);

/// A file's own words, fit for a message: in quotes, short and printable.
std::string excerpt(std::string_view text);

/// Throws "NAME: cannot read this mesh: CAUSE (line 12)". A line of 0 is left out.
[[noreturn]] void cannot_read(const std::string& name, std::int64_t line, std::string_view cause,
                              const char* what = "mesh");

}  // namespace sinter::read
