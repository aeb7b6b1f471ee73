#pragma once

#include <span>

#include "solvers/smoother.hpp"

namespace sinter::petsc {

/// A level of multigrid that is smoothed. All is collective.
struct Stage {
  Stage(Smoother own, Handle<Mat> from_below) : smoother(std::move(own)), prolongation(std::move(from_below)) {
    call(MatCreateVecs(prolongation, load.out(), nullptr));
    call(VecDuplicate(load, correction.out()));
  }

  Smoother smoother;
  Handle<Mat> prolongation;
  /// Of the level below.
  Handle<Vec> load, correction;
};

/// One V-cycle on stages that are listed from the lowest. `solve(b, x)` stands for the level under them.
template <class Solve>
void v_cycle(std::span<Stage> stages, Vec b, Vec x, bool transpose, const Solve& solve) {
  if (stages.empty()) return solve(b, x);
  auto& [smoother, prolongation, load, correction] = stages.back();
  call(MatMultTranspose(prolongation, smoother.before(b, x, transpose), load));
  v_cycle(stages.first(stages.size() - 1), load, correction, transpose, solve);
  call(MatMultAdd(prolongation, correction, smoother.iterate(x), smoother.iterate(x)));
  smoother.after(b, x, transpose);
}

}  // namespace sinter::petsc
