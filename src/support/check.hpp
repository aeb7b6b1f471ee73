#pragma once

#include <fmt/format.h>

#include <sinter/error.hpp>
#include <utility>

namespace sinter {

template <class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> message, Values&&... values) {
  throw Error(fmt::format(message, std::forward<Values>(values)...));
}

template <class... Values>
void check(bool condition, fmt::format_string<Values...> message, Values&&... values) {
  if (!condition) fail(message, std::forward<Values>(values)...);
}

}  // namespace sinter
