// Small helpers for messages.
#pragma once

#include <cctype>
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

inline std::string lower_case(std::string word) {
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return word;
}

}  // namespace pic
