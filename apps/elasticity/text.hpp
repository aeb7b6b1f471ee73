#pragma once

#include <sinter/formula.hpp>
#include <sstream>
#include <string>

namespace elasticity {

/// A message or a part of a formula, with all digits of its numbers. A formula among the parts gets brackets.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.precision(17);
  const auto put = [&]<class Part>(const Part& part) {
    if constexpr (std::is_same_v<Part, sinter::Formula>) {
      stream << '(' << part.text() << ')';
    } else {
      stream << part;
    }
  };
  (put(parts), ...);
  return stream.str();
}

}  // namespace elasticity
