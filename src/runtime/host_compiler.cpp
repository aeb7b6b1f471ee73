#include "runtime/host_compiler.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "runtime/files.hpp"
#include "support/check.hpp"

namespace sinter::runtime {
namespace {

std::string program() {
  if (const char* chosen = std::getenv("SINTER_CXX"); chosen != nullptr && *chosen != '\0') return chosen;
  return access(SINTER_BUILD_COMPILER, X_OK) == 0 ? SINTER_BUILD_COMPILER : "c++";
}

struct Outcome {
  bool succeeded;
  std::string output;
};

Outcome run(std::vector<std::string> command, std::initializer_list<std::string> more, const TemporaryFolder& folder) {
  command.insert(command.end(), more);
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  const std::string output = folder.add("output", "");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  check(error == 0,
        "Cannot start the C++ compiler '{}', which builds kernels at run time: {}. Name one in SINTER_CXX, or use the "
        "backend /cpu/self/ref.",
        command[0], std::generic_category().message(error));
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, read_file(output).value_or("")};
}

}  // namespace

HostCompiler::HostCompiler(std::string target, const std::vector<std::string>& flags,
                           std::vector<std::string> gcc_flags)
    : target_(std::move(target)),
      command_{program(), "-std=c++20", "-fPIC", "-fpermissive", "-w"},
      gcc_flags_(std::move(gcc_flags)) {
  command_.insert(command_.end(), flags.begin(), flags.end());
}

std::string HostCompiler::identity() {
  if (macros_.empty()) {
    // The predefined macros give both the version and what "native" means on this machine.
    const Outcome outcome = run(command_, {"-dM", "-E", "-x", "c++", "/dev/null"}, TemporaryFolder());
    check(outcome.succeeded && outcome.output.find("#define __cplusplus") != std::string::npos,
          "'{}' does not work as a C++20 compiler. Name one in SINTER_CXX.\n{}", command_[0], outcome.output);
    macros_ = outcome.output;
    // Clang calls itself release 4.
    constexpr std::string_view release = "#define __GNUC__ ";
    const std::size_t at = macros_.find(release);
    if (at != std::string::npos && std::strtol(&macros_[at + release.size()], nullptr, 10) >= 12)
      command_.insert(command_.end(), gcc_flags_.begin(), gcc_flags_.end());
  }
  return fmt::format("{}\n{}", fmt::join(command_.begin() + 1, command_.end(), " "), macros_);
}

bool HostCompiler::defines(const std::string& macro) {
  return identity().find("#define " + macro + " ") != std::string::npos;
}

std::string HostCompiler::compile(const std::string& source, std::string* log) {
  const TemporaryFolder folder;
  const std::string binary = folder.path() / "kernel.so";
  const Outcome outcome =
      run(command_, {"-shared", "-fvisibility=hidden", folder.add("kernel.cpp", source), "-o", binary}, folder);
  check(outcome.succeeded, "{}", outcome.output);
  if (log != nullptr) *log = outcome.output;
  return read_file(binary).value_or("");
}

std::shared_ptr<void> load_shared_object(const std::string& binary) {
  // The loader knows objects by their paths, so none may come twice.
  static std::atomic<int> serial = 0;
  const TemporaryFolder folder;
  void* handle = dlopen(folder.add(fmt::format("kernel{}.so", serial++), binary).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail("Cannot load a kernel: {}. TMPDIR must name a folder that allows execution.", dlerror());
  return {std::shared_ptr<void>(handle, dlclose), dlsym(handle, "sinter_kernel")};
}

}  // namespace sinter::runtime
