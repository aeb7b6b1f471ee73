#include "solvers/direct.hpp"

#include <algorithm>
#include <cmath>

#include "petsc/compat/factorization.hpp"

namespace sinter::petsc {
namespace {

#ifdef PETSC_HAVE_MUMPS
constexpr bool has_mumps = true;
#else
constexpr bool has_mumps = false;
#endif

/// MUMPS takes longer for each solve than PETSc does, which shows on small matrices.
constexpr PetscInt least_rows_for_mumps = 5000;

PC factorization_in(KSP ksp) {
  PC pc = nullptr;
  PetscBool redundant = PETSC_FALSE;
  call(KSPGetPC(ksp, &pc));
  call(PetscObjectTypeCompare(object(pc), PCREDUNDANT, &redundant));
  if (!redundant) return pc;
  call(PCRedundantGetKSP(pc, &ksp));
  return factorization_in(ksp);
}

}  // namespace

Handle<KSP> create_direct_solver(Mat matrix, bool symmetric) {
  Handle<KSP> ksp;
  PetscInt rows = 0;
  call(MatGetSize(matrix, &rows, nullptr));
  const bool mumps = has_mumps && rows >= least_rows_for_mumps;
  call(KSPCreate(comm_of(matrix), ksp.out()));
  call(KSPSetOptionsPrefix(ksp, "hpmg_"));
  call(KSPSetType(ksp, KSPPREONLY));
  call(KSPSetOperators(ksp, matrix, matrix));
  if (!mumps && size_of(comm_of(matrix)) > 1) call(PCSetType(factorization_in(ksp), PCREDUNDANT));
  PC pc = factorization_in(ksp);
  call(PCSetType(pc, symmetric ? PCCHOLESKY : PCLU));
  call(PCFactorSetMatSolverType(pc, mumps ? MATSOLVERMUMPS : MATSOLVERPETSC));
  call(PCFactorSetMatOrderingType(pc, MATORDERINGND));
  scale_zero_pivots(pc);
  if (!mumps) return ksp;
  Mat factor = nullptr;
  call(PCFactorSetUpMatSolverType(pc));
  call(PCFactorGetMatrix(pc, &factor));
  count_negative_pivots(factor);
  return ksp;
}

bool has_negative_eigenvalue(KSP direct) {
  Mat factor = nullptr;
  PetscInt negative = 0;
  // PCREDUNDANT leaves new values to the next solve.
  call(PCSetUp(factorization_in(direct)));
  call(PCFactorGetMatrix(factorization_in(direct), &factor));
  call(MatGetInertia(factor, &negative, nullptr, nullptr));
  return all_reduce(comm_of(direct), negative, MPI_MAX) > 0;
}

Factorization Factorization::estimate(Mat matrix) {
  Handle<Mat> whole, pattern, factor;
  Handle<IS> rows, columns;
  MatFactorInfo settings;
  MatInfo info;
  PetscInt size = 0;
  call(MatGetSize(matrix, &size, nullptr));
  call(MatCreateRedundantMatrix(matrix, size_of(comm_of(matrix)), PETSC_COMM_SELF, MAT_INITIAL_MATRIX, whole.out()));
  call(MatConvert(whole, MATSEQAIJ, MAT_INITIAL_MATRIX, pattern.out()));
  call(MatGetOrdering(pattern, MATORDERINGND, rows.out(), columns.out()));
  call(MatGetFactor(pattern, MATSOLVERPETSC, MAT_FACTOR_CHOLESKY, factor.out()));
  call(MatFactorInfoInitialize(&settings));
  settings.fill = 5;
  call(MatCholeskyFactorSymbolic(factor, pattern, rows, &settings));
  call(MatGetInfo(factor, MAT_LOCAL, &info));
  // The work is twice the sum of the squares of the rows' lengths, and those of the last separators are the longest.
  constexpr double spread = 2;
  return {2 * info.nz_used, 2 * spread * info.nz_used * info.nz_used / size};
}

Factorization Factorization::of_plate(const Discretization& space) {
  const Mesh& mesh = *space.mesh;
  const auto faces = static_cast<double>(all_reduce(mesh.comm(), std::ssize(mesh.sides(Region::faces())), MPI_SUM));
  // A plate has two faces for each stack of cells, and a cube has six. A mesh in the plane is one layer of nodes.
  const auto cells = static_cast<double>(mesh.global_cells);
  const double layers =
      std::min(2 * cells / faces * (1 + 2 * std::min(1.0, 216 * cells * cells / std::pow(faces, 3))), std::cbrt(cells));
  const double block = space.options.components * (mesh.dim < 3 ? 1 : space.options.degree * layers + 1);
  const double stacks = std::max(2.0, static_cast<double>(space.numbering.global_size) / block);
  // These are George's counts for a square grid, with a block of unknowns at each of its points.
  return {2 * 31.0 / 8 * stacks * std::max(1.0, std::log2(stacks) - 5) * block * block,
          2 * 829.0 / 84 * std::pow(stacks, 1.5) * std::pow(block, 3)};
}

Factorization Factorization::scaled(double unknowns, int dim) const {
  const double separator = std::pow(unknowns, (dim - 1.0) / dim);
  return {entries * std::max(unknowns, separator * separator), flops * std::max(unknowns, std::pow(separator, 3))};
}

double Factorization::rate(int ranks) { return has_mumps ? 2e10 * std::sqrt(ranks) : 3e9; }

}  // namespace sinter::petsc
