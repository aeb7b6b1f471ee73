#pragma once

#include <pthread.h>

#include <deque>
#include <future>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/device.hpp"

namespace sinter::runtime {

/// Compiles translation units side by side, with a thread for each core that the process may use. Its members are for
/// one thread at a time.
class CompileQueue {
 public:
  /// The binary, or the compiler's Error.
  using Result = std::future<std::string>;

  explicit CompileQueue(Compiler& compiler);
  CompileQueue(const CompileQueue&) = delete;
  CompileQueue& operator=(const CompileQueue&) = delete;
  /// Drops the units that wait, and waits for the others.
  ~CompileQueue();

  Result add(std::shared_ptr<const std::string> unit);
  /// Makes a unit the next, if it still waits.
  void hurry(const std::shared_ptr<const std::string>& unit);
  /// How many are compiled or have failed, and how many were added.
  [[nodiscard]] std::pair<int, int> progress();

 private:
  struct Job {
    std::shared_ptr<const std::string> unit;
    std::promise<std::string> binary;
  };

  void start_thread();
  void work();

  Compiler* compiler_;
  int most_threads_;
  std::vector<pthread_t> threads_;
  /// It guards the rest.
  std::mutex mutex_;
  std::deque<Job> waiting_;
  int working_ = 0, done_ = 0, added_ = 0;
};

}  // namespace sinter::runtime
