#include "solvers/preconditioner.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "form/jacobian.hpp"
#include "petsc/compat/factorization.hpp"
#include "solvers/hpmg.hpp"
#include "solvers/pmg.hpp"
#include "solvers/shell_adapter.hpp"
#include "support/suggest.hpp"

namespace sinter::petsc {
namespace {

std::string option(PC pc, const char* name, const char* otherwise) {
  const char* prefix = nullptr;
  std::array<char, 256> value{};
  PetscBool given = PETSC_FALSE;
  call(PCGetOptionsPrefix(pc, &prefix));
  call(PetscOptionsGetString(nullptr, prefix, name, value.data(), value.size(), &given));
  return given ? value.data() : otherwise;
}

std::string type_of(PC pc) {
  PCType type = nullptr;
  call(PCGetType(pc, &type));
  if (type != nullptr) return type;
  std::string name = option(pc, "-pc_type", default_multigrid(pc));
  call(PCSetType(pc, name.c_str()));
  return name;
}

bool has_coarse_operator(PC multigrid) {
  PetscInt levels = 0;
  PetscBool has = PETSC_FALSE;
  KSP coarse = nullptr;
  call(PCMGGetLevels(multigrid, &levels));
  if (levels < 2) return false;
  call(PCMGGetCoarseSolve(multigrid, &coarse));
  call(KSPGetOperatorsSet(coarse, nullptr, &has));
  return has;
}

/// Whether the user's package, or else any, can factor such a matrix.
bool can_factor(PC pc, Mat sparse, MatFactorType kind) {
  MatSolverType package = nullptr;
  PetscBool available = PETSC_FALSE;
  call(PCFactorGetMatSolverType(pc, &package));
  call(MatGetFactorAvailable(sparse, nullptr, kind, &available));
  return package != nullptr || available;
}

}  // namespace

const char* default_multigrid(PC pc) {
  const char* own = nullptr;
  char* all = nullptr;
  PetscOptions database = nullptr;
  call(PCGetOptionsPrefix(pc, &own));
  call(PetscObjectGetOptions(object(pc), &database));
  call(PetscOptionsGetAll(database, &all));
  const std::string options = " " + lower_case(all), prefix = " -" + lower_case(own != nullptr ? own : "");
  call(PetscFree(all));
  for (const char* start : {"mg_", "pc_mg_", "pc_pmg_"}) {
    if (options.find(prefix + start) != std::string::npos) return pmg_type;
  }
  return hpmg_type;
}

void replace_serial_factorization(KSP ksp, Mat sparse) {
  PC pc = nullptr;
  call(KSPGetPC(ksp, &pc));
  const std::string type = type_of(pc);
  if (size_of(comm_of(ksp)) == 1) return;
  if ((type == PCLU && !can_factor(pc, sparse, MAT_FACTOR_LU)) ||
      (type == PCCHOLESKY && !can_factor(pc, sparse, MAT_FACTOR_CHOLESKY))) {
    call(PCSetType(pc, PCREDUNDANT));
  } else if ((type == PCILU && !can_factor(pc, sparse, MAT_FACTOR_ILU)) ||
             (type == PCICC && !can_factor(pc, sparse, MAT_FACTOR_ICC))) {
    call(PCSetType(pc, PCBJACOBI));
  }
}

bool settle_preconditioner(KSP ksp, Mat shell, Mat sparse) {
  PC pc = nullptr;
  call(KSPGetPC(ksp, &pc));
  const std::string type = type_of(pc);
  if (needs_field_split(type.c_str(), shell)) return false;
  if (type == PCFIELDSPLIT) {
    // Whole fields have shells of their own, but selfp multiplies their matrices.
    const Jacobian* jacobian = Jacobian::of_square(shell);
    return jacobian == nullptr || jacobian->rows.unknowns->size() == 1 ||
           option(pc, "-pc_fieldsplit_schur_precondition", "") == "selfp";
  }
  if (type == PCMG) {
    // The form has no operators on another hierarchy's levels, so they are products of the assembled matrix.
    PCMGGalerkinType galerkin = PC_MG_GALERKIN_NONE;
    call(PCMGGetGalerkin(pc, &galerkin));
    if (galerkin == PC_MG_GALERKIN_NONE && !has_coarse_operator(pc)) call(PCMGSetGalerkin(pc, PC_MG_GALERKIN_BOTH));
    call(PCSetUseAmat(pc, PETSC_FALSE));
  }
  if (type == PCJACOBI) {
    // PETSc would copy the diagonal to the host to look for zeros.
    const char* prefix = nullptr;
    PetscBool fix = PETSC_FALSE;
    call(PCGetOptionsPrefix(pc, &prefix));
    call(PetscOptionsGetBool(nullptr, prefix, "-pc_jacobi_fixdiagonal", &fix, nullptr));
    call(PCJacobiSetFixDiagonal(pc, fix));
    PCJacobiType kind = PC_JACOBI_DIAGONAL;
    call(PCJacobiGetType(pc, &kind));
    return kind != PC_JACOBI_DIAGONAL;
  }
  replace_serial_factorization(ksp, sparse);
  scale_zero_pivots(pc);
  constexpr std::array matrix_free{PCNONE, PCPBJACOBI, PCSHELL, PCMAT, pmg_type, hpmg_type};
  return std::ranges::find(matrix_free, type) == matrix_free.end();
}

}  // namespace sinter::petsc
