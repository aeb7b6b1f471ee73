// A GPU's run-time compiler, in terms of the calls that differ between vendors.
#pragma once

#include <dlfcn.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <filesystem>
#include <vector>

#include "runtime/device.hpp"
#include "support/check.hpp"

namespace sinter::runtime {

/// Tells apart the builds of the library that holds a function, by the name, size and time of its file. The vendors'
/// own numbers do not: hiprtcVersion gives 9.0 in every release of ROCm, and nvrtcVersion leaves out the update.
template <class Function>
std::string build_of_library(Function* function) {
  Dl_info library{};
  struct stat status{};
  check(dladdr(reinterpret_cast<void*>(function), &library) != 0 && stat(library.dli_fname, &status) == 0,
        "Cannot find the file of the library that compiles GPU kernels");
  return fmt::format("{} {} {}", std::filesystem::canonical(library.dli_fname).filename().string(), status.st_size,
                     status.st_mtime);
}

/// A run-time compiler in the manner of NVRTC, whose calls and options for one architecture an `Rtc` names.
template <class Rtc>
class GpuCompiler final : public Compiler {
 public:
  explicit GpuCompiler(const std::string& architecture)
      : rtc_(architecture), identity_(fmt::format("{} {} {}", Rtc::name, Rtc::build(), fmt::join(rtc_.options, " "))) {}

  std::string identity() override { return identity_; }
  [[nodiscard]] std::string target() const override { return Rtc::target; }
  [[nodiscard]] bool has_standard_headers() const override { return false; }

  std::string compile(const std::string& source, std::string* log) override {
    typename Rtc::Program program = nullptr;
    check(Rtc::create(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) == 0, "{} cannot start", Rtc::name);
    std::vector<const char*> options;
    options.reserve(rtc_.options.size() + Rtc::report_options.size() + 1);
    for (const std::string& option : rtc_.options) options.push_back(option.c_str());
    if (rtc_.quick_option != nullptr && asks_for(source, "quick")) options.push_back(rtc_.quick_option);
    if (log != nullptr) options.insert(options.end(), Rtc::report_options.begin(), Rtc::report_options.end());
    const bool compiled = Rtc::compile(program, static_cast<int>(options.size()), options.data()) == 0;

    const auto fetch = [&](auto size_of, auto get) {
      std::size_t size = 0;
      size_of(program, &size);
      std::string bytes(size, '\0');
      if (size > 0) get(program, bytes.data());
      return bytes;
    };
    const std::string messages = fetch(Rtc::log_size, Rtc::log).c_str();  // NOLINT(readability-redundant-string-cstr)
    std::string binary = compiled ? fetch(rtc_.code_size, rtc_.code) : "";
    Rtc::destroy(&program);
    check(compiled, "{}", messages);
    if (log != nullptr) *log = messages;
    return binary;
  }

 private:
  Rtc rtc_;
  std::string identity_;
};

}  // namespace sinter::runtime
