#include "runtime/compile_queue.hpp"

#include <sched.h>

#include <algorithm>
#include <system_error>

#include "support/check.hpp"

namespace sinter::runtime {
namespace {

/// A compiler takes a few hundred megabytes, and a solve seldom has more kernels ready than this.
constexpr int most_at_once = 16;
/// A GPU's compiler runs in the thread itself, and recurses deeply. A std::thread may have only 2 MiB.
constexpr std::size_t stack_bytes = std::size_t{64} << 20;

/// A launcher of MPI often binds a rank to one core, and the others are then not its to take.
int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

CompileQueue::CompileQueue(Compiler& compiler)
    : compiler_(&compiler), most_threads_(std::min(usable_cores(), most_at_once)) {}

CompileQueue::~CompileQueue() {
  {
    const std::scoped_lock lock(mutex_);
    waiting_.clear();
  }
  for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
}

CompileQueue::Result CompileQueue::add(std::shared_ptr<const std::string> unit) {
  const std::scoped_lock lock(mutex_);
  if (working_ < most_threads_) start_thread();
  added_++;
  return waiting_.emplace_back(Job{std::move(unit)}).binary.get_future();
}

void CompileQueue::hurry(const std::shared_ptr<const std::string>& unit) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(waiting_, unit, &Job::unit);
  if (found != waiting_.end()) std::rotate(waiting_.begin(), found, std::next(found));
}

std::pair<int, int> CompileQueue::progress() {
  const std::scoped_lock lock(mutex_);
  return {done_, added_};
}

void CompileQueue::start_thread() {
  std::erase_if(threads_, [](pthread_t thread) { return pthread_tryjoin_np(thread, nullptr) == 0; });
  const auto run = [](void* queue) -> void* {
    static_cast<CompileQueue*>(queue)->work();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, this);
  pthread_attr_destroy(&attributes);
  check(error == 0 || working_ > 0, "Cannot start a thread for the compiler: {}",
        std::generic_category().message(error));
  if (error != 0) return;
  threads_.push_back(thread);
  working_++;
}

void CompileQueue::work() {
  std::unique_lock lock(mutex_);
  for (; !waiting_.empty(); done_++) {
    Job job = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    try {
      job.binary.set_value(compiler_->compile(*job.unit, nullptr));
    } catch (...) {
      job.binary.set_exception(std::current_exception());
    }
    lock.lock();
  }
  working_--;
}

}  // namespace sinter::runtime
