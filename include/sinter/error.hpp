#pragma once

#include <stdexcept>

namespace sinter {

/// What Sinter throws; a collective call throws it on all ranks. The message names the cause and is fit for a user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace sinter
