#pragma once

#include <petscvec.h>

#include <sinter/handle.hpp>

namespace elasticity {

/// How a body moved in its last step. While the loads go on as they did, that is a far better guess of plastic flow
/// than an elastic solve.
class Trend {
 public:
  /// `push` is what the change of the loads leaves out of balance at `from`. If that is like the last step's, this sets
  /// `u` to a guess and returns true.
  bool extrapolate(Vec push, Vec from, Vec u);
  /// Call it if the step that was last given to `extrapolate` has succeeded.
  void remember(Vec from, Vec to);

 private:
  /// Of the present step, and of the last one.
  sinter::Handle<Vec> push_, last_push_, last_motion_;
};

}  // namespace elasticity
