// A user's QFunction exists twice: the program has a pointer to it, and the run-time compiler builds a copy from its
// source. The pointer is what the QFunction means. Kernels may use the faster copy only while there is no reason to
// think that it differs. The strings here are such reasons, and are empty if there is none.
#pragma once

#include <string>

#include "operator/engine.hpp"
#include "reference/reference.hpp"

namespace sinter {

class QFunctionCheck {
 public:
  /// Reads the source for what it takes from the program.
  QFunctionCheck(Engine& engine, const spec::QFunction& function);
  /// The reason that this has found.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }
  /// Whether kernels must keep the code that the function returns.
  [[nodiscard]] bool may_fail() const { return may_fail_; }

  /// Counts a use of the operator. The two are compared at uses 1, 2, 4, 8 and so on, so that they meet many states at
  /// little cost.
  bool is_due();
  /// Calls both on the operator's inputs in a few cells. `arrays` are on the host, and nothing in them is changed.
  [[nodiscard]] std::string compare(Engine& engine, const spec::Operator& op, const reference::Arrays& arrays,
                                    std::size_t data_bytes) const;

  /// The reason, when a kernel with the copy could not be built.
  static std::string does_not_compile(std::string_view messages);

 private:
  std::string doubt_;
  bool may_fail_ = true, may_follow_pointers_ = true, compares_ = false;
  std::uint64_t uses_ = 0;
};

}  // namespace sinter
