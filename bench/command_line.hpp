#pragma once

#include <map>
#include <optional>
#include <sinter/context.hpp>
#include <span>
#include <string>
#include <vector>

namespace sinter::bench {

/// Sets the values of those `options` that a command has, and returns its other words; or nothing if it asks for help.
std::optional<std::vector<std::string>> read_options(std::span<char*> words,
                                                     std::map<std::string, std::string>& options);

/// The value of -unknowns, or the backend's default if that is empty.
double unknowns_of(const std::string& text, const Context& context);

std::vector<std::string> default_cases();

}  // namespace sinter::bench
