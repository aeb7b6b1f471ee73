#include "runtime/host_compiler.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "runtime/files.hpp"
#include "support/check.hpp"

namespace sinter::runtime {
namespace {

std::string program() {
  if (const char* chosen = std::getenv("SINTER_CXX"); chosen != nullptr && *chosen != '\0') return chosen;
  return access(SINTER_BUILD_COMPILER, X_OK) == 0 ? SINTER_BUILD_COMPILER : "c++";
}

std::string last_error() { return std::generic_category().message(errno); }

/// Owns a file descriptor.
struct Descriptor {
  explicit Descriptor(int opened) : number(opened) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) close(number);
  }
  int number;
};

/// All that a command prints. It comes through a pipe, so that a full disk loses none of it.
std::string output_of(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("Cannot make a pipe for the C++ compiler: {}", last_error());
  const Descriptor reading(ends[0]);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDERR_FILENO);
  // A child that inherited an ignored SIGCHLD could not wait for its own children.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  check(error == 0, "Cannot start a process for the C++ compiler: {}", std::generic_category().message(error));

  std::string output;
  std::array<char, 4096> piece{};
  while (const ssize_t count = read(reading.number, piece.data(), piece.size())) {
    if (count > 0) output.append(piece.data(), count);
    if (count < 0 && errno != EINTR) break;
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  return output;
}

struct Outcome {
  bool succeeded;
  std::string output;
};

Outcome run(const std::vector<std::string>& compiler, std::initializer_list<std::string> more) {
  // A program that ignores SIGCHLD, or reaps all its children, never learns a child's status. So a shell prints it
  // last.
  std::vector<std::string> command{"/bin/sh", "-c", R"(LC_ALL=C "$@"; printf '\n%d' $?)", "sh"};
  command.insert(command.end(), compiler.begin(), compiler.end());
  command.insert(command.end(), more);
  std::string output = output_of(std::move(command));
  const std::size_t end = std::min(output.rfind('\n'), output.size());
  const std::string status = output.substr(end);
  output.resize(end);
  // These are the shell's statuses for a program that is missing and for one that cannot be run.
  check(status != "\n127" && status != "\n126",
        "Cannot start the C++ compiler '{}', which builds kernels at run time. Name one in SINTER_CXX, or use the "
        "backend "
        "/cpu/self/ref.\n{}",
        compiler[0], output);
  return {status == "\n0", output};
}

}  // namespace

HostCompiler::HostCompiler(std::string target, const std::vector<std::string>& flags,
                           std::vector<std::string> gcc_flags)
    : target_(std::move(target)),
      command_{program(), "-std=c++20", "-fPIC", "-fpermissive", "-w"},
      gcc_flags_(std::move(gcc_flags)) {
  command_.insert(command_.end(), flags.begin(), flags.end());
  own_words_ = std::ssize(command_);
  const char* more = std::getenv("SINTER_CXXFLAGS");
  std::istringstream words(more != nullptr ? more : "");
  for (std::string word; words >> word;) command_.push_back(word);
}

std::string HostCompiler::identity() {
  if (macros_.empty()) {
    // The predefined macros give both the version and what "native" means on this machine.
    const Outcome outcome = run(command_, {"-dM", "-E", "-x", "c++", "/dev/null"});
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
  std::vector<std::string> command = command_;
  // By default GCC takes a test out of a loop only if the loop is tiny.
  if (asks_for(source, "unswitch") && !defines("__clang__")) command.emplace_back("--param=max-unswitch-insns=1000");
  command.insert(command.end(), {"-shared", "-fvisibility=hidden", folder.add("kernel.cpp", source), "-o", binary});
  if (asks_for(source, "quick")) {
    command.insert(command.begin() + own_words_, {"-O1", "-DSINTER_QUICK"});
    // The linker would take a tenth of the time to read the C++ library, which the program has loaded already.
    command.insert(command.end(), {"-nodefaultlibs", "-lm", "-lc", "-lgcc"});
  }
  const Outcome outcome = run(command, {});
  for (const char* cause : {"No space left on device", "Disk quota exceeded"}) {
    check(outcome.succeeded || outcome.output.find(cause) == std::string::npos,
          "There is no room to build a kernel in {}: {}. TMPDIR chooses another folder.",
          folder.path().parent_path().string(), cause);
  }
  check(outcome.succeeded, "{}", outcome.output);
  if (log != nullptr) *log = outcome.output;
  std::optional<std::string> result = read_file(binary);
  check(result && !result->empty(), "The C++ compiler '{}' reported success, but wrote no kernel", command_[0]);
  return *std::move(result);
}

std::shared_ptr<void> load_shared_object(const std::string& binary, const char* entry) {
  // A file in memory needs no room in TMPDIR, and no right to execute there.
  const Descriptor file(memfd_create("sinter-kernel", MFD_CLOEXEC));
  struct stat status{};
  if (file.number < 0 || fstat(file.number, &status) != 0) fail("Cannot load a kernel: {}", last_error());
  // A debugger would take /proc/self for its own.
  std::string path = "/proc" / std::filesystem::read_symlink("/proc/self") / "fd/";
  // The loader knows objects by their paths, and descriptors are used again. So the path spells the file's inode.
  for (ino_t bits = status.st_ino; bits != 0; bits /= 2) path += bits % 2 == 1 ? "./" : "/";
  path += std::to_string(file.number);
  for (std::string_view rest = binary; !rest.empty();) {
    const ssize_t count = write(file.number, rest.data(), rest.size());
    if (count < 0) fail("Cannot load a kernel: {}", last_error());
    rest.remove_prefix(count);
  }
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail("Cannot load a kernel: {}", dlerror());
  std::shared_ptr<void> function(std::shared_ptr<void>(handle, dlclose), dlsym(handle, entry));
  check(function != nullptr, "A kernel lacks its function {}", entry);
  return function;
}

}  // namespace sinter::runtime
