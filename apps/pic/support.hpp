// Small helpers for messages.
#pragma once

#include <iomanip>
#include <sstream>
#include <string>

namespace pic {

/// The values one after another, as a stream prints them.
template <class... Values>
std::string text(const Values&... values) {
  std::ostringstream stream;
  (stream << ... << values);
  return stream.str();
}

/// A number with all of its digits but those of rounding. Adding zero drops the sign of a negative zero.
inline std::string exact(double number) { return text(std::setprecision(15), number + 0.0); }

}  // namespace pic
