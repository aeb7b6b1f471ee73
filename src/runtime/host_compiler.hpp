#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/device.hpp"

namespace sinter::runtime {

/// Makes shared objects with SINTER_CXX, else the compiler that built Sinter, else `c++`. The words of
/// SINTER_CXXFLAGS come after its own flags.
class HostCompiler final : public Compiler {
 public:
  /// `gcc_flags` are for GCC 12 and later alone.
  HostCompiler(std::string target, const std::vector<std::string>& flags, std::vector<std::string> gcc_flags = {});

  std::string identity() override;
  [[nodiscard]] std::string target() const override { return target_; }
  [[nodiscard]] bool has_standard_headers() const override { return target_ == "cpu"; }
  std::string compile(const std::string& source, std::string* log) override;

  /// Whether the compiler predefines a macro, such as one of an instruction set.
  bool defines(const std::string& macro);

 private:
  std::string target_;
  std::vector<std::string> command_, gcc_flags_;
  /// Those of the command that come before the user's.
  std::ptrdiff_t own_words_ = 0;
  std::string macros_;
};

/// A loaded shared object, as the address of its function `entry`.
std::shared_ptr<void> load_shared_object(const std::string& binary, const char* entry);

}  // namespace sinter::runtime
