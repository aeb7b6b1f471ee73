#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <sinter/context.hpp>
#include <span>
#include <string>

#include "codegen/effort.hpp"
#include "operator/kernels.hpp"
#include "operator/resource.hpp"

namespace sinter {

/// What a Context shares.
class Engine {
 public:
  explicit Engine(std::string_view name);

  /// Gives the number of a new context's GPU, or -1 for the current one. The layer over PETSc replaces it when it is
  /// loaded, so that the ranks of a node share out its GPUs and PETSc works on the same one.
  static int (*choose_gpu)(const Resource& resource);

  const Resource resource;
  /// The CPU, on a CPU backend.
  [[nodiscard]] runtime::Device& device() const { return *device_; }
  [[nodiscard]] runtime::Device& host() const { return *host_; }

  [[nodiscard]] Kernels& kernels() { return kernels_; }
  /// Memory that `owner` keeps constant, as kernels see it. All who ask for the same share one copy on the device.
  std::shared_ptr<const void> constant(const std::shared_ptr<const void>& owner, std::span<const std::byte> bytes);

  /// Says a thing once.
  void notice(const std::string& message);
  /// Counts a fallback and says why, or throws if fallbacks are forbidden.
  void fall_back(const std::string& reason);

  /// Set once another thread has been found to add into the same memory. CPU kernels add atomically from then on.
  bool shares_outputs = false;
  /// See Context::expect_work.
  std::optional<codegen::Workload> workload;
  /// For PhysicsCheck: the kernels, members and formulas that have passed it together.
  std::set<std::array<std::size_t, 3>> checked_physics;

 private:
  friend class Context;

  std::shared_ptr<runtime::Device> host_, device_;
  Kernels kernels_;
  std::map<const void*, std::weak_ptr<const void>> constants_;
  std::set<std::string> said_;
  std::function<void(const std::string&)> handler_;
  std::int64_t fallbacks_ = 0;
};

}  // namespace sinter
