#pragma once

#include "formula/tree.hpp"

namespace sinter::formula {

inline constexpr std::size_t max_length = 4096;
/// Of brackets, calls, signs and exponents.
inline constexpr int max_nesting = 64;

/// Throws an Error that points at the fault in `text`.
Tree parse(std::string_view text, const std::vector<std::string>& variables);

}  // namespace sinter::formula
