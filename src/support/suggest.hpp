#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sinter {

std::string lower_case(std::string_view text);

/// " Did you mean 'x'?" for the choice nearest to a misspelt word, or nothing if none is near.
std::string suggestion(std::string_view word, std::span<const std::string> choices);

}  // namespace sinter
