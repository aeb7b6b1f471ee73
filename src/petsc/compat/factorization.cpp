#include "petsc/compat/factorization.hpp"

#include <algorithm>
#include <optional>

#include "petsc/call.hpp"
#include "petsc/compat/chebyshev.hpp"
#include "petsc/compat/private.hpp"

namespace sinter::petsc {
namespace {

constexpr double petsc_zero_pivot = 100 * PETSC_MACHINE_EPSILON;
constexpr const char *own_set_up = "sinter_own_set_up", *constraints_last = "constraints_last";

template <class... Types>
bool is_one_of(PC pc, Types... types) {
  PetscBool match = PETSC_FALSE;
  call(PetscObjectTypeCompareAny(object(pc), &match, types..., ""));
  return match;
}

bool factors(PC pc) { return is_one_of(pc, PCLU, PCCHOLESKY, PCILU, PCICC); }

Handle<Vec> diagonal_of(Mat matrix) {
  Handle<Vec> diagonal;
  call(MatCreateVecs(matrix, nullptr, diagonal.out()));
  call(MatGetDiagonal(matrix, diagonal));
  return diagonal;
}

std::vector<PetscInt> columns_of(Mat matrix, PetscInt row) {
  PetscInt count = 0;
  const PetscInt* own = nullptr;
  call(MatGetRow(matrix, row, &count, &own, nullptr));
  std::vector<PetscInt> columns(own, own + count);
  call(MatRestoreRow(matrix, row, &count, &own, nullptr));
  return columns;
}

/// Nested dissection, but a row whose diagonal is not positive waits for the rows that it is joined to. PETSc's
/// factorisations do not pivot, and only those rows make the pivot of a constraint other than zero.
PetscErrorCode order_constraints_last(Mat matrix, MatOrderingType /*type*/, IS* rows, IS* columns) {
  return guard([&] {
    Handle<IS> dissected, same;
    call(MatGetOrdering(matrix, MATORDERINGND, dissected.out(), same.out()));
    std::vector<PetscInt> order = indices_of(dissected), turn(order.size());
    for (std::size_t i = 0; i < order.size(); i++) turn[order[i]] = 2 * static_cast<PetscInt>(i);
    const Handle<Vec> diagonal = diagonal_of(matrix);
    const double* entries = nullptr;
    call(VecGetArrayRead(diagonal, &entries));
    for (PetscInt row = 0; row < std::ssize(order); row++) {
      if (entries[row] > 0) continue;
      for (const PetscInt other : columns_of(matrix, row)) {
        if (entries[other] > 0) turn[row] = std::max(turn[row], turn[other] + 1);
      }
    }
    call(VecRestoreArrayRead(diagonal, &entries));
    // PETSc factors neighbouring rows of one pattern together, so those must stay neighbours.
    for (PetscInt first = 0, end = 1; first < std::ssize(order); first = end++) {
      const std::vector<PetscInt> pattern = columns_of(matrix, first);
      while (end < std::ssize(order) && columns_of(matrix, end) == pattern) end++;
      const std::span group(turn.begin() + first, turn.begin() + end);
      std::ranges::fill(group, std::ranges::max(group));
    }
    std::ranges::stable_sort(order, {}, [&](PetscInt row) { return turn[row]; });
    for (IS* set : {rows, columns})
      call(ISCreateGeneral(PETSC_COMM_SELF, std::ssize(order), order.data(), PETSC_COPY_VALUES, set));
  });
}

void scale_to_matrix(PC pc) {
  const Handle<Vec> diagonal = diagonal_of(pc->pmat);
  double least = 0, shift = 0;
  PetscBool chosen = PETSC_FALSE;
  call(VecMin(diagonal, nullptr, &least));
  call(PetscOptionsHasName(object(pc)->options, object(pc)->prefix, "-pc_factor_mat_ordering_type", &chosen));
  if (least <= 0 && !chosen && !pc->setupcalled && is_one_of(pc, PCLU, PCCHOLESKY)) {
    call(MatOrderingRegister(constraints_last, order_constraints_last));
    call(PCFactorSetMatOrderingType(pc, constraints_last));
  }
  // This passes over the zeros.
  call(VecReciprocal(diagonal));
  call(VecNorm(diagonal, NORM_INFINITY, &least));
  least = 1 / least;
  if (!(least > 0)) return;
  const double zero = petsc_zero_pivot * std::min(least, 1.0);
  call(PCFactorSetZeroPivot(pc, zero));
  call(PCFactorGetShiftAmount(pc, &shift));
  if (shift <= petsc_zero_pivot) call(PCFactorSetShiftAmount(pc, zero));
}

void scale_in(KSP ksp) {
  PC pc = nullptr;
  call(KSPGetPC(ksp, &pc));
  scale_zero_pivots(pc);
}

/// These make their solvers as they are set up, and factor later.
void scale_in_nested_solvers(PC pc) {
  PetscInt count = 0;
  KSP* blocks = nullptr;
  if (is_one_of(pc, PCBJACOBI)) call(PCBJacobiGetSubKSP(pc, &count, nullptr, &blocks));
  if (is_one_of(pc, PCASM)) call(PCASMGetSubKSP(pc, &count, nullptr, &blocks));
  if (is_one_of(pc, PCGASM)) call(PCGASMGetSubKSP(pc, &count, nullptr, &blocks));
  for (KSP block : std::span(blocks, count)) scale_in(block);
  if (!is_one_of(pc, PCGAMG)) return;
  KSP coarse = nullptr;
  PC inner = nullptr;
  call(PCMGGetCoarseSolve(pc, &coarse));
  call(KSPGetPC(coarse, &inner));
  if (inner->setupcalled) scale_in_nested_solvers(inner);
}

/// MUMPS sizes its work space before it pivots, and the pivots of a saddle point can outgrow that.
void factor_with_enough_room(PC pc, PetscErrorCode (*inherited)(PC)) {
  constexpr PetscInt extra_percent = 14;
  const PetscBool strict = std::exchange(pc->erroriffailure, PETSC_FALSE);
  PetscErrorCode code = inherited(pc);
  for (const PetscInt room : {100, 500, 2500}) {
    if (code != PETSC_SUCCESS || pc->failedreason != PC_FACTOR_OUTMEMORY) break;
    Mat factor = nullptr;
    // A factor that has failed refuses to try again, so a new one takes its place.
    call(pc->ops->reset(pc));
    pc->setupcalled = PETSC_FALSE;
    pc->failedreason = PC_NOERROR;
    call(PCFactorSetUpMatSolverType(pc));
    call(PCFactorGetMatrix(pc, &factor));
    call(MatMumpsSetIcntl(factor, extra_percent, room));
    count_negative_pivots(factor);
    code = inherited(pc);
  }
  pc->erroriffailure = strict;
  call(code);
  check(!strict || pc->failedreason == PC_NOERROR, "the factorisation failed: {}", PCFailedReasons[pc->failedreason]);
}

PetscErrorCode set_up(PC pc) {
  return guard([&] {
    if (factors(pc)) scale_to_matrix(pc);
    if (is_one_of(pc, PCREDUNDANT) && !pc->setupcalled) {
      KSP inner = nullptr;
      call(PCRedundantGetKSP(pc, &inner));
      call(KSPSetFromOptions(inner));
      scale_in(inner);
    }
    PetscErrorCode (*inherited)(PC) = nullptr;
    call(PetscObjectQueryFunction(object(pc), own_set_up, &inherited));
    std::optional<EstimatorDefault> estimators;
    if (is_one_of(pc, PCGAMG)) estimators.emplace(pc);
    is_one_of(pc, PCLU, PCCHOLESKY) ? factor_with_enough_room(pc, inherited) : call(inherited(pc));
    // PCSetUp says so only afterwards, and the nested solvers are not handed out before that.
    pc->setupcalled = PETSC_TRUE;
    scale_in_nested_solvers(pc);
  });
}

}  // namespace

void scale_zero_pivots(PC pc) {
  double zero = petsc_zero_pivot;
  if (factors(pc)) {
    call(PCFactorGetZeroPivot(pc, &zero));
  } else if (!is_one_of(pc, PCREDUNDANT, PCBJACOBI, PCASM, PCGASM, PCGAMG)) {
    return;
  }
  if (zero != petsc_zero_pivot || pc->ops->setup == set_up) return;
  call(PetscObjectComposeFunction(object(pc), own_set_up, pc->ops->setup));
  pc->ops->setup = set_up;
}

void count_negative_pivots(Mat factor) {
  constexpr PetscInt without_scalapack = 13;
  call(MatMumpsSetIcntl(factor, without_scalapack, 1));
}

void raise_diagonal(Mat matrix, double share) {
  const Handle<Vec> diagonal = diagonal_of(matrix);
  call(VecScale(diagonal, share));
  call(MatDiagonalSet(matrix, diagonal, ADD_VALUES));
}

}  // namespace sinter::petsc
