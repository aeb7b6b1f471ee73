// A Cycle as a preconditioner. It watches the solves that it serves, and starts one again with a stronger cycle if that
// stalls.
#include "solvers/hpmg.hpp"

#include <cmath>
#include <sstream>

#include "petsc/compat/private.hpp"
#include "petsc/plugin_types.hpp"
#include "solvers/cycle.hpp"
#include "solvers/shell_adapter.hpp"

namespace sinter::petsc {
namespace {

/// The rate of a solve is judged after each so many iterations.
constexpr PetscInt judging_interval = 20;
/// It has stalled if at that rate it would take more than this in all.
constexpr double tolerable_iterations = 70;
/// What is left of a solve that makes no progress is taken to be this much.
constexpr double endless_iterations = 2000;

using Kind = Cycle::Trouble::Kind;

struct State {
  Cycle::Settings settings;
  std::optional<Cycle> cycle;
  /// During a solve: the Krylov method's own functions, and the residual when it was last judged.
  PetscErrorCode (*solve)(KSP) = nullptr;
  KSPConvergenceTestFn* test = nullptr;
  double judged_residual = 0;
  bool stalled = false;
};

State& state_of(PC pc) { return *static_cast<State*>(pc->data); }

PetscErrorCode test_progress(KSP ksp, PetscInt iteration, PetscReal residual, KSPConvergedReason* reason, void* own) {
  return guard([&] {
    State& state = state_of(ksp->pc);
    call(state.test(ksp, iteration, residual, reason, own));
    if (*reason != KSP_CONVERGED_ITERATING || iteration % judging_interval != 0) return;
    const double gained = std::log(std::exchange(state.judged_residual, residual) / residual);
    if (iteration == 0) return;
    const double left = gained > 0 ? judging_interval * std::log(residual / ksp->ttol) / gained : endless_iterations;
    const double total = iteration + std::min(left, endless_iterations);
    state.stalled = total > tolerable_iterations && state.cycle.value().find_remedy({Kind::stall, ksp->vec_rhs, total});
    if (state.stalled) *reason = KSP_DIVERGED_ITS;
  });
}

PetscErrorCode solve_with_remedies(KSP ksp) {
  State& state = state_of(ksp->pc);
  ksp->ops->solve = state.solve;
  state.test = std::exchange(ksp->converged, test_progress);
  const PetscErrorCode code = guard([&] {
    Cycle& cycle = state.cycle.value();
    for (PetscInt earlier = 0;; earlier += ksp->its) {
      state.stalled = false;
      call(state.solve(ksp));
      const bool broke_down = ksp->reason == KSP_DIVERGED_INDEFINITE_PC || ksp->reason == KSP_DIVERGED_INDEFINITE_MAT;
      const bool not_finite = ksp->reason == KSP_DIVERGED_NANORINF || ksp->reason == KSP_DIVERGED_PC_FAILED;
      if (!state.stalled && !((broke_down || not_finite) &&
                              cycle.find_remedy({broke_down ? Kind::breakdown : Kind::not_finite, ksp->vec_rhs}))) {
        ksp->its += earlier;
        return;
      }
      cycle.take_remedy();
      ksp->pc->failedreason = cycle.refresh();
      ksp->reason = KSP_CONVERGED_ITERATING;
      if (ksp->guess_zero || not_finite) call(VecZeroEntries(ksp->vec_sol));
    }
  });
  ksp->converged = state.test;
  return code;
}

PetscErrorCode before_solve(PC pc, KSP ksp, Vec /*b*/, Vec /*x*/) {
  State& state = state_of(pc);
  if (state.cycle && ksp->pc == pc && ksp->normtype != KSP_NORM_NONE && ksp->ops->solve != solve_with_remedies)
    state.solve = std::exchange(ksp->ops->solve, solve_with_remedies);
  return PETSC_SUCCESS;
}

PetscErrorCode set_from_options(PC pc, PetscOptionItems PetscOptionsObject) {  // NOLINT(readability-identifier-naming)
  constexpr std::array precisions{"double", "single"};
  PetscInt precision = -1, steps = 0;
  PetscBool has_steps = PETSC_FALSE;
  PetscOptionsHeadBegin(PetscOptionsObject, "Sinter's multigrid options");
  PetscCall(PetscOptionsEList("-pc_hpmg_precision", "Of the cycle; by default single for a large problem", nullptr,
                              precisions.data(), precisions.size(), precisions[1], &precision, nullptr));
  PetscCall(PetscOptionsInt("-pc_hpmg_steps", "Of smoothing; by default 3, and more on stretched cells", nullptr, steps,
                            &steps, &has_steps));
  PetscOptionsHeadEnd();
  return guard([&] {
    constexpr int most_steps = 100;
    Cycle::Settings& settings = state_of(pc).settings;
    check(!has_steps || (steps >= 1 && steps <= most_steps), "-pc_hpmg_steps is {}; it must be from 1 to {}", steps,
          most_steps);
    if (has_steps) settings.steps = steps;
    if (precision >= 0) settings.precision = static_cast<Precision>(precision);
  });
}

PetscErrorCode set_up(PC pc) {
  return guard([&] {
    std::optional<Cycle>& cycle = state_of(pc).cycle;
    Mat fine = jacobian_for(pc);
    if (!cycle || !cycle->fits(fine)) {
      call(read_own_options(pc));
      cycle.emplace(fine, state_of(pc).settings);
    }
    pc->failedreason = cycle->refresh();
  });
}

template <bool transpose>
PetscErrorCode apply(PC pc, Vec b, Vec x) {
  return guard([&] { state_of(pc).cycle.value().apply(b, x, transpose); });
}

PetscErrorCode view(PC pc, PetscViewer viewer) {
  return guard([&] {
    const std::optional<Cycle>& cycle = state_of(pc).cycle;
    PetscBool text = PETSC_FALSE;
    call(PetscObjectTypeCompare(object(viewer), PETSCVIEWERASCII, &text));
    const std::string description = cycle ? cycle->describe() : "";
    call(PetscViewerStringSPrintf(viewer, "%s", description.c_str()));
    std::istringstream lines(text ? description : "");
    for (std::string line; std::getline(lines, line);) call(PetscViewerASCIIPrintf(viewer, "%s\n", line.c_str()));
  });
}

PetscErrorCode reset(PC pc) {
  state_of(pc).cycle.reset();
  return PETSC_SUCCESS;
}

PetscErrorCode destroy(PC pc) {
  delete static_cast<State*>(std::exchange(pc->data, nullptr));
  return PETSC_SUCCESS;
}

PetscErrorCode create(PC pc) {
  return guard([&] {
    pc->data = new State;
    pc->ops->setup = set_up;
    pc->ops->setfromoptions = set_from_options;
    pc->ops->presolve = before_solve;
    pc->ops->apply = apply<false>;
    pc->ops->applytranspose = apply<true>;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    adapt_to_shells(pc);
  });
}

const PluginType plugin([] { call(PCRegister(hpmg_type, create)); });

}  // namespace

bool is_known_to_be_indefinite(PC pc) {
  PetscBool own = PETSC_FALSE;
  call(PetscObjectTypeCompare(object(pc), hpmg_type, &own));
  return own && state_of(pc).cycle && state_of(pc).cycle.value().is_known_to_be_indefinite();
}

}  // namespace sinter::petsc
