#pragma once

#include <vector>

#include "operator/engine.hpp"
#include "spec/operator.hpp"

namespace sinter {

/// Physics is compiled twice: into the program, and into kernels at run time. This holds a kernel's copy to the
/// program's. Both record their formula, so a difference shows whatever the state, and no law leaves its domain.
class PhysicsCheck {
 public:
  /// `recorder` is the entry point `sinter_record` of the kernel's binary.
  PhysicsCheck(Engine& engine, runtime::Kernel& recorder, const spec::WeakForm& form);

  /// Takes other values of the same physics.
  void follow(const spec::WeakForm& form) { form_ = form; }

  /// Throws an Error that names the header if the two differ. The device is used only for members, or a formula of the
  /// program's, that this kernel has not been checked with.
  void run();

 private:
  using Steps = std::vector<detail::Step>;

  void record_on_host(Steps& steps) const;
  /// `capacity` is a guess at the number of steps.
  [[nodiscard]] Steps record_in_kernel(runtime::Device& device, runtime::Kernel& recorder, std::size_t capacity) const;
  /// Adds the recordings of both sides, in as many rounding modes as it takes to find that they agree.
  bool agrees(runtime::Device& device, runtime::Kernel& recorder, std::vector<Steps>& hosts,
              std::vector<Steps>& kernels) const;
  void compare() const;
  [[noreturn]] void refuse(const std::string& difference) const;

  Engine* engine_;
  runtime::Kernel* recorder_;
  spec::WeakForm form_;
  Steps latest_;
};

}  // namespace sinter
