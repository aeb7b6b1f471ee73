#include "field_solver.hpp"

#include <array>
#include <string_view>

#include "support.hpp"

namespace pic {
namespace {

using sinter::call;
using sinter::Handle;

constexpr double default_rtol = 1e-10;
/// By dimension, the unknowns up to which one core's triangular solves beat multigrid.
constexpr std::array<std::int64_t, 3> most_for_sparse{10'000'000, 100'000, 10'000};
/// A GPU is slow at sparse triangular solves, but a dense factor of this size takes it a fraction of a millisecond.
constexpr std::int64_t most_for_dense = 4096;
/// A periodic mesh of one cell has a matrix of zeros.
constexpr std::int64_t least_for_factor = 4;

bool options_choose() {
  char* all = nullptr;
  call(PetscOptionsGetAll(nullptr, &all));
  const std::string options = " " + lower_case(all);
  call(PetscFree(all));
  return std::ranges::any_of(std::array{" -pc_", " -mg_", " -ksp_type", " -ksp_max_it"},
                             [&](const char* start) { return options.find(start) != std::string::npos; });
}

/// With no electrode the matrix is singular, and cannot be factored. Doubling one entry of its diagonal cures that at
/// any scale, and for a load that sums to zero it changes the solution by a constant only.
void pin(Mat assembled) {
  Handle<Vec> diagonal, change;
  PetscInt first = 0, end = 0;
  call(MatCreateVecs(assembled, diagonal.out(), change.out()));
  call(MatGetOwnershipRange(assembled, &first, &end));
  call(VecZeroEntries(change));
  if (first == 0 && end > 0) call(VecSetValue(change, 0, 1, INSERT_VALUES));
  call(VecAssemblyBegin(change));
  call(VecAssemblyEnd(change));
  call(MatGetDiagonal(assembled, diagonal));
  call(VecPointwiseMult(change, change, diagonal));
  call(MatDiagonalSet(assembled, change, ADD_VALUES));
  call(MatSetNullSpace(assembled, nullptr));
}

/// The type of dense matrix that lies where the form's vectors do, or null if that is the host.
MatType dense_type_on_device(const sinter::Form& form) {
  VecType type = nullptr;
  call(MatGetVecType(form.jacobian(), &type));
  const std::string_view name = type;
  return name.ends_with(VECCUDA) ? MATSEQDENSECUDA : name.ends_with(VECHIP) ? MATSEQDENSEHIP : nullptr;
}

}  // namespace

Handle<KSP> create_field_solver(const sinter::Context& context, sinter::Form& form, int dim, bool singular) {
  const std::int64_t size = form.space().dofs();
  MatType dense = PetscGlobalSize == 1 ? dense_type_on_device(form) : nullptr;
  // On several ranks, each would solve the whole system.
  const std::int64_t most = dense != nullptr      ? most_for_dense
                            : context.on_device() ? 0
                                                  : most_for_sparse[dim - 1] / PetscGlobalSize;
  const bool direct = size >= least_for_factor && size <= most && !options_choose();
  Handle<KSP> ksp;
  PC pc = nullptr;
  PetscBool one_pass = PETSC_FALSE;
  call(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  call(KSPGetPC(ksp, &pc));
  call(KSPSetType(ksp, direct ? KSPPREONLY : KSPCG));
  if (direct && PetscGlobalSize > 1) {
    KSP inner = nullptr;
    call(PCSetType(pc, PCREDUNDANT));
    call(PCRedundantGetKSP(pc, &inner));
    call(KSPGetPC(inner, &pc));
  }
  if (direct) {
    call(PCSetType(pc, PCCHOLESKY));
    call(PCFactorSetMatOrderingType(pc, dense != nullptr ? MATORDERINGNATURAL : MATORDERINGND));
  }
  call(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
  // An absolute tolerance would have units. Where the charge passes through zero, the last potential is a far worse
  // guess than none, and that is no divergence.
  call(KSPSetTolerances(ksp, default_rtol, 0, PETSC_UNLIMITED, PETSC_CURRENT));
  call(KSPSetFromOptions(ksp));
  call(PetscObjectTypeCompareAny(reinterpret_cast<PetscObject>(static_cast<KSP>(ksp)), &one_pass, KSPPREONLY, KSPNONE,
                                 ""));
  if (one_pass) call(KSPSetInitialGuessNonzero(ksp, PETSC_FALSE));
  form.attach(ksp);

  Mat applied = nullptr, assembled = nullptr;
  call(KSPGetOperators(ksp, &applied, &assembled));
  if (singular && assembled != applied) pin(assembled);
  if (direct && dense != nullptr) {
    Handle<Mat> sparse, full;
    call(MatConvert(assembled, MATSEQAIJ, MAT_INITIAL_MATRIX, sparse.out()));
    call(MatConvert(sparse, MATSEQDENSE, MAT_INITIAL_MATRIX, full.out()));
    Mat converted = full;
    call(MatConvert(converted, dense, MAT_INPLACE_MATRIX, &converted));
    call(MatSetOption(full, MAT_SPD, PETSC_TRUE));
    call(KSPSetOperators(ksp, applied, full));
  }
  return ksp;
}

}  // namespace pic
