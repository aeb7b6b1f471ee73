// A PCMG that makes its own levels when it is set up. Like PCGAMG, it takes over some of PCMG's methods.
#include "solvers/pmg.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "operator/engine.hpp"
#include "petsc/compat/chebyshev.hpp"
#include "petsc/compat/factorization.hpp"
#include "petsc/compat/private.hpp"
#include "petsc/plugin_types.hpp"
#include "solvers/levels.hpp"
#include "solvers/shell_adapter.hpp"

namespace sinter::petsc {
namespace {

constexpr PetscInt smoothing_steps = 3;
/// The part of the spectrum that Chebyshev damps, in terms of the estimate of its top. Above degree 2, skewed cells
/// spread it wider.
constexpr double lower_bound = 0.1, high_degree_lower_bound = 0.06, upper_bound = 1.1;
/// One cycle of GAMG gets weaker as the mesh grows. Chebyshev over two, on this much of the spectrum, does not.
constexpr PetscInt coarse_cycles = 2;
constexpr double coarse_lower_bound = 0.25;

struct State {
  /// PCMG's own methods.
  _PCOps inherited{};
  /// From the options; empty for the default.
  std::vector<PetscInt> degrees;
  std::optional<Levels> levels;
  /// The number of levels whose solvers have had their defaults.
  PetscInt configured = 0;
};

PC_MG& multigrid(PC pc) { return *static_cast<PC_MG*>(pc->data); }
State& state_of(PC pc) { return *static_cast<State*>(multigrid(pc).innerctx); }

void configure_smoother(KSP ksp, int degree, bool symmetric) {
  PC pc = nullptr;
  KSP estimator = nullptr;
  call(KSPSetTolerances(ksp, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT, smoothing_steps));
  call(KSPGetPC(ksp, &pc));
  call(PCSetType(pc, PCJACOBI));
  // The search for zeros would copy the diagonal to the host.
  call(PCJacobiSetFixDiagonal(pc, PETSC_FALSE));
  call(KSPChebyshevEstEigSet(ksp, 0, degree > 2 ? high_degree_lower_bound : lower_bound, 0, upper_bound));
  call(KSPChebyshevEstEigGetKSP(ksp, &estimator));
  if (symmetric) call(KSPSetType(estimator, KSPCG));
  call(KSPSetNormType(estimator, estimator_norm));
}

/// Whether the options leave the coarse solver to be GAMG, with no Krylov method named.
bool is_plain_gamg(KSP ksp) {
  std::array<char, 256> type{PCGAMG};
  PetscBool has_method = PETSC_FALSE;
  PetscObject solver = object(ksp);
  call(PetscOptionsGetString(solver->options, solver->prefix, "-pc_type", type.data(), type.size(), nullptr));
  call(PetscOptionsHasName(solver->options, solver->prefix, "-ksp_type", &has_method));
  return !has_method && std::string_view(type.data()) == PCGAMG;
}

void configure_coarse_solver(PC outer, KSP ksp, bool alone, std::int64_t unknowns, bool symmetric) {
  if (alone) {
    // PCMG took its only level for a smoother.
    const char* prefix = nullptr;
    void* test = nullptr;
    call(PCGetOptionsPrefix(outer, &prefix));
    call(KSPSetOptionsPrefix(ksp, prefix));
    call(KSPAppendOptionsPrefix(ksp, "mg_coarse_"));
    call(KSPSetType(ksp, KSPPREONLY));
    call(KSPSetNormType(ksp, KSP_NORM_DEFAULT));
    call(KSPConvergedDefaultCreate(&test));
    call(KSPSetConvergenceTest(ksp, KSPConvergedDefault, test, KSPConvergedDefaultDestroy));
    call(KSPSetTolerances(ksp, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT, PETSC_DETERMINE));
  }
  PC pc = nullptr;
  call(KSPGetPC(ksp, &pc));
  // Jacobi is exact for one unknown. GAMG crashes if that is just a null space, as on one periodic cell.
  call(PCSetType(pc, unknowns <= 1 ? PCJACOBI : PCGAMG));
  // Squaring the graph would be most of GAMG's set-up.
  call(PCGAMGSetAggressiveSquareGraph(pc, PETSC_FALSE));
  if (alone || unknowns <= 1 || !symmetric || !is_plain_gamg(ksp)) return;
  // A symmetric cycle leaves no eigenvalue above 1, so there is nothing to estimate.
  call(KSPSetType(ksp, KSPCHEBYSHEV));
  call(KSPChebyshevSetEigenvalues(ksp, 1, coarse_lower_bound));
  call(KSPSetNormType(ksp, KSP_NORM_NONE));
  call(KSPSetConvergenceTest(ksp, KSPConvergedSkip, nullptr, nullptr));
  call(KSPSetTolerances(ksp, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT, coarse_cycles));
}

PetscErrorCode set_from_options(PC pc, PetscOptionItems PetscOptionsObject) {  // NOLINT(readability-identifier-naming)
  State& state = state_of(pc);
  std::array<PetscInt, max_degree(Shape::line) + 1> degrees{};
  auto count = static_cast<PetscInt>(degrees.size());
  PetscBool given = PETSC_FALSE;
  PetscOptionsHeadBegin(PetscOptionsObject, "Sinter's p-multigrid options");
  PetscCall(PetscOptionsIntArray("-pc_pmg_degrees",
                                 "The degrees of the lower levels; by default each is about half the last", nullptr,
                                 degrees.data(), &count, &given));
  PetscOptionsHeadEnd();
  PetscCall(guard([&] {
    if (!given) return;
    const std::vector<PetscInt> list(degrees.begin(), degrees.begin() + count);
    check(count > 0 && std::ranges::min(list) >= 1,
          "-pc_pmg_degrees takes degrees of 1 or more, such as 4,2,1, not '{}'", fmt::join(list, ","));
    state.degrees = list;
  }));
  // PCMG's options apply to its levels, so they wait until there are some.
  return state.levels ? state.inherited.setfromoptions(pc, PetscOptionsObject) : PETSC_SUCCESS;
}

PetscErrorCode reset(PC pc) {
  State& state = state_of(pc);
  state.levels.reset();
  return state.inherited.reset(pc);
}

void build_levels(PC pc, Mat fine) {
  State& state = state_of(pc);
  call(reset(pc));
  pc->setupcalled = PETSC_FALSE;
  call(read_own_options(pc));
  const Discretization& space = *Jacobian::of_square(fine)->space();
  Levels levels(fine, state.degrees.empty() ? lower_degrees(space.options.degree) : state.degrees);
  const auto count = static_cast<PetscInt>(levels.size());
  PetscInt asked = count;
  call(PetscOptionsGetInt(object(pc)->options, object(pc)->prefix, "-pc_mg_levels", &asked, nullptr));
  check(asked == count, "-pc_mg_levels is {}, but -pc_type pmg has {} levels: choose them with -pc_pmg_degrees", asked,
        count);

  levels.expect(Precision::full);
  call(PCMGSetLevels(pc, count, nullptr));
  if (std::exchange(state.configured, count) != count) {
    const bool symmetric = is_known_to_be_symmetric(fine);
    PC_MG_Levels** solvers = multigrid(pc).levels;
    configure_coarse_solver(pc, solvers[0]->smoothd, count == 1, levels[0].space().dofs(), symmetric);
    for (PetscInt i = 1; i < count; i++)
      configure_smoother(solvers[i]->smoothd, levels[i].space().options.degree, symmetric);
  }
  for (PetscInt i = 1; i < count; i++) call(PCMGSetInterpolation(pc, i, levels.prolongation(i)));
  state.levels = std::move(levels);
  call(read_own_options(pc));
}

/// Calls `visit(ksp, level)` for the coarse solver and each smoother, down and up.
template <class Visit>
void for_each_solver(PC pc, const Visit& visit) {
  const PC_MG& mg = multigrid(pc);
  for (PetscInt i = 0; i < mg.nlevels; i++) {
    visit(mg.levels[i]->smoothd, i);
    if (mg.levels[i]->smoothu != mg.levels[i]->smoothd) visit(mg.levels[i]->smoothu, i);
  }
}

/// GAMG's products take more memory than the rest of a Poisson solve's levels, so they come before the smoothers have
/// vectors, and their buffers are freed. If new values ever come, GAMG makes the buffers again and keeps them.
void set_up_coarse_solver(KSP ksp) {
  PC pc = nullptr;
  PetscBool gamg = PETSC_FALSE;
  call(KSPSetFromOptions(ksp));
  call(KSPGetPC(ksp, &pc));
  scale_zero_pivots(pc);
  call(KSPSetUp(ksp));
  call(PetscObjectTypeCompare(object(pc), PCGAMG, &gamg));
  if (!gamg) return;
  for_each_solver(pc, [](KSP solver, PetscInt /*level*/) {
    Mat matrix = nullptr;
    call(KSPGetOperators(solver, nullptr, &matrix));
    call(MatProductClear(matrix));
  });
}

PetscErrorCode set_up(PC pc) {
  return guard([&] {
    State& state = state_of(pc);
    Mat fine = jacobian_for(pc);
    if (!state.levels || state.levels->finest().shell != fine) build_levels(pc, fine);
    Levels& levels = *state.levels;
    levels.refresh();
    // New values deserve a new try, as after a Newton step that was cut back.
    call(PCSetFailedReason(pc, PC_NOERROR));
    for_each_solver(pc, [&](KSP ksp, PetscInt level) {
      PC inner = nullptr;
      call(KSPGetPC(ksp, &inner));
      call(PCSetFailedReason(inner, PC_NOERROR));
      call(KSPSetOperators(ksp, levels.matrix(level), levels.matrix(level)));
    });
    if (!pc->setupcalled) set_up_coarse_solver(multigrid(pc).levels[0]->smoothd);
    call(state.inherited.setup(pc));
    // The estimators of the eigenvalues would keep their vectors through the solve.
    for_each_solver(pc, [&](KSP ksp, PetscInt /*level*/) {
      KSP estimator = nullptr;
      call(KSPChebyshevEstEigGetKSP(ksp, &estimator));
      if (estimator == nullptr) return;
      call(KSPSetPC(estimator, nullptr));
      call(KSPReset(estimator));
    });
    // What PETSc frees on a device comes back only after a wait.
    Jacobian::of_square(fine)->space()->context.engine().device().synchronize();
  });
}

PetscErrorCode view(PC pc, PetscViewer viewer) {
  return guard([&] {
    const State& state = state_of(pc);
    if (!state.levels) return;
    PetscBool text = PETSC_FALSE;
    call(PetscObjectTypeCompare(object(viewer), PETSCVIEWERASCII, &text));
    std::vector<int> degrees;
    degrees.reserve(state.levels->size());
    for (std::size_t i = 0; i < state.levels->size(); i++) degrees.push_back((*state.levels)[i].space().options.degree);
    if (text) call(PetscViewerASCIIPrintf(viewer, "  degrees: %s\n", fmt::to_string(fmt::join(degrees, ", ")).c_str()));
    call(state.inherited.view(pc, viewer));
  });
}

PetscErrorCode destroy(PC pc) {
  const std::unique_ptr<State> state(&state_of(pc));
  return state->inherited.destroy(pc);
}

PetscErrorCode create(PC pc) {
  return guard([&] {
    PetscErrorCode (*create_pcmg)(PC) = nullptr;
    call(PetscFunctionListFind(PCList, PCMG, &create_pcmg));
    call(create_pcmg(pc));
    multigrid(pc).innerctx = new State{.inherited = *pc->ops};
    pc->ops->setup = set_up;
    pc->ops->setfromoptions = set_from_options;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    // This keeps PCMG from asking a solver's DM for levels.
    call(PCMGSetGalerkin(pc, PC_MG_GALERKIN_EXTERNAL));
    call(PCSetUseAmat(pc, PETSC_FALSE));
    adapt_to_shells(pc);
  });
}

const PluginType plugin([] { call(PCRegister(pmg_type, create)); });

}  // namespace

}  // namespace sinter::petsc
