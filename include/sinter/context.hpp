#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace sinter {

class Engine;

/// A backend and its compiled kernels. Copies share them. Nothing here is collective, and a context and the objects
/// made from it are for one thread at a time.
class Context {
 public:
  /// `resource` is `/cpu/self/gen`, `/cpu/self/ref`, `/gpu/cuda/gen`, `/gpu/hip/gen` or another of libCEED's names.
  /// `:device_id=N`, `:deterministic` and `:no_fallback` (a fallback is an error) may follow.
  /// Without `:device_id`, a program that uses PETSc gets PETSc's GPU, or else one by its rank on the node.
  explicit Context(std::string_view resource = "/cpu/self");

  /// The backend in use, by its own name and without options.
  [[nodiscard]] const std::string& backend() const;
  /// Whether kernels work in a GPU's memory.
  [[nodiscard]] bool on_device() const;
  /// Waits for the work that is queued on a GPU. Only a clock needs that.
  void synchronize() const;
  /// Kernels that this process compiled because the cache lacked them.
  [[nodiscard]] std::int64_t compilations() const;
  /// The time that it has waited for them.
  [[nodiscard]] double compile_seconds() const;
  /// Says roughly how many cells a rank has, and how many linear solves the program will make. A CPU kernel that would
  /// then run for only some milliseconds in all is compiled with little optimisation, which shortens a first run. Those
  /// of particles are so only if their number is given too. All ranks should say the same.
  void expect_work(double cells, double solves, double particles_a_cell = 0) const;
  /// Kernels that could not be fused, and whose work the reference evaluator does.
  [[nodiscard]] std::int64_t fallbacks() const;
  /// Sends notices, such as the reason for a fallback, somewhere other than standard error.
  void on_notice(std::function<void(const std::string&)> handler) const;

  /// For Sinter's own layers.
  [[nodiscard]] Engine& engine() const { return *engine_; }

 private:
  std::shared_ptr<Engine> engine_;
};

}  // namespace sinter
