#include "solvers/field_split.hpp"

#include <numeric>
#include <sinter/form.hpp>
#include <sinter/physics/diffusion.hpp>

#include "petsc/compat/chebyshev.hpp"
#include "petsc/compat/private.hpp"
#include "solvers/preconditioner.hpp"
#include "solvers/shell_adapter.hpp"

namespace sinter::petsc {
namespace {

constexpr const char* defaults_key = "sinter_field_split";
/// Under Jacobi's method, a mass matrix of trilinear functions has a condition of 27. These steps of Chebyshev's
/// iteration leave a tenth of its error.
constexpr PetscInt mass_steps = 8;

struct Defaults {
  /// Of the diagonal blocks. With no type they get multigrid, and with no prefix PETSc's usual ones.
  std::string type;
  std::optional<std::string> prefix;
  /// Mass matrices that are scaled to fit the Schur complement, if the user has given nothing for that.
  std::optional<Form> masses;
};

std::vector<int> range(int first, int end) {
  std::vector<int> numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

int constraints_of(const Jacobian& jacobian) {
  const Linearization& at = *jacobian.linearization;
  return jacobian.rows.unknowns->size() == at.space->size() ? at.constraint_fields() : 0;
}

template <class Solver>
bool has_option(Solver solver, const char* name) {
  PetscBool given = PETSC_FALSE;
  call(PetscOptionsHasName(object(solver)->options, object(solver)->prefix, name, &given));
  return given;
}

std::vector<KSP> solvers_of(PC pc) {
  PetscInt count = 0;
  KSP* list = nullptr;
  call(PCFieldSplitGetSubKSP(pc, &count, &list));
  std::vector<KSP> solvers(list, list + count);
  call(PetscFree(list));
  return solvers;
}

/// Defines the splits, unless the user or the DM does.
void define_splits(PC pc, const Jacobian& jacobian) {
  Unknowns& unknowns = *jacobian.rows.unknowns;
  const int fields = unknowns.size(), constraints = constraints_of(jacobian);
  PCCompositeType kind = PC_COMPOSITE_MULTIPLICATIVE;
  PetscInt of_dm = 0;
  call(PCFieldSplitGetType(pc, &kind));
  // A Schur complement hands out its solvers only once it is set up.
  call(PCFieldSplitSetType(pc, PC_COMPOSITE_ADDITIVE));
  const std::size_t given = solvers_of(pc).size();
  if (pc->dm != nullptr) call(DMGetNumFields(pc->dm, &of_dm));
  const bool own_splits = given == 0 && of_dm < 2;
  const bool two = own_splits || given == 2 || (given == 0 && of_dm == 2);
  const bool by_default =
      constraints > 0 && two && kind == PC_COMPOSITE_MULTIPLICATIVE && !has_option(pc, "-pc_fieldsplit_type");
  if (by_default) kind = PC_COMPOSITE_SCHUR;
  call(PCFieldSplitSetType(pc, kind));
  if (by_default) {
    // PETSc ignores the settings of a Schur complement, and its options too, until that is the type.
    call(PCFieldSplitSetSchurFactType(pc, PC_FIELDSPLIT_SCHUR_FACT_UPPER));
    call(read_own_options(pc));
  }
  if (!own_splits) return;
  if (kind == PC_COMPOSITE_SCHUR) {
    const int first = fields - std::max(constraints, 1);
    call(PCFieldSplitSetIS(pc, "0", unknowns.indices(range(0, first))));
    call(PCFieldSplitSetIS(pc, "1", unknowns.indices(range(first, fields))));
  } else {
    for (int f = 0; f < fields; f++) call(PCFieldSplitSetIS(pc, std::to_string(f).c_str(), unknowns.indices(f)));
  }
}

/// The matrix that will stand for the Schur complement, or null if the user has chosen another.
Mat schur_matrix(PC pc, const Jacobian& jacobian, Defaults& defaults) {
  PCCompositeType kind = PC_COMPOSITE_MULTIPLICATIVE;
  PCFieldSplitSchurPreType source = PC_FIELDSPLIT_SCHUR_PRE_USER;
  Mat given = nullptr;
  const int constraints = constraints_of(jacobian), fields = jacobian.rows.unknowns->size();
  call(PCFieldSplitGetType(pc, &kind));
  if (kind != PC_COMPOSITE_SCHUR || constraints == 0) return nullptr;
  call(PCFieldSplitGetSchurPre(pc, &source, &given));
  if (source != PC_FIELDSPLIT_SCHUR_PRE_USER || given != nullptr) return nullptr;
  if (jacobian.linearization->schur_complement != nullptr) return jacobian.linearization->schur_complement;
  Form& masses =
      defaults.masses.emplace(MixedSpace(jacobian.rows.unknowns->subset(range(fields - constraints, fields))));
  for (int f = 0; f < constraints; f++) masses.add({physics::Diffusion(), {0.0, 1.0, 0.0}}, {}, {f});
  return masses.jacobian();
}

/// Scales each mass matrix so that it and the Schur complement do the same work on a random vector.
void fit_masses(Form& masses, Mat complement) {
  const MixedSpace space = masses.space();
  const Handle<Vec> probe = space.create_vector(), product = space.create_vector();
  for (int f = 0; f < space.size(); f++) {
    const Handle<Vec> part = space[f].create_vector();
    call(VecSetRandom(part, nullptr));
    call(VecShift(part, -0.5));
    call(VecZeroEntries(probe));
    space.set_part(f, part, probe);
    masses.set(f, {physics::Diffusion(), {0.0, 1.0, 0.0}});
    std::array<double, 2> work{};
    for (const int i : {0, 1}) {
      call(MatMult(i == 0 ? complement : masses.jacobian(), probe, product));
      call(VecDot(probe, product, &work[i]));
    }
    if (std::isnormal(work[0] / work[1])) masses.set(f, {physics::Diffusion(), {0.0, work[0] / work[1], 0.0}});
  }
}

/// Returns the solver's preconditioner if nobody has chosen its type, and else null.
PC give_default_method(KSP ksp) {
  PC pc = nullptr;
  PCType type = nullptr;
  if (!has_option(ksp, "-ksp_type")) call(KSPSetType(ksp, KSPPREONLY));
  call(KSPGetPC(ksp, &pc));
  call(PCGetType(pc, &type));
  return has_option(pc, "-pc_type") || (type != nullptr && std::string_view(type) != PCNONE) ? nullptr : pc;
}

void configure_block(KSP ksp, const Defaults& defaults) {
  Mat block = nullptr;
  call(KSPGetOperators(ksp, nullptr, &block));
  if (Jacobian::of_square(block) == nullptr) return;
  if (PC pc = give_default_method(ksp)) {
    if (defaults.prefix) call(PCSetOptionsPrefix(pc, defaults.prefix->empty() ? nullptr : defaults.prefix->c_str()));
    call(PCSetType(pc, defaults.type.empty() ? default_multigrid(pc) : defaults.type.c_str()));
    call(PCSetFromOptions(pc));
  }
  replace_serial_factorization(ksp, Shell::of(block)->create_sparse());
}

void configure_schur_solver(KSP ksp) {
  PC pc = give_default_method(ksp);
  if (pc == nullptr) return;
  KSP inner = nullptr, estimator = nullptr;
  call(PCSetType(pc, PCKSP));
  call(PCKSPGetKSP(pc, &inner));
  call(KSPSetType(inner, KSPCHEBYSHEV));
  call(KSPSetNormType(inner, KSP_NORM_NONE));
  call(KSPSetTolerances(inner, PETSC_CURRENT, PETSC_CURRENT, PETSC_CURRENT, mass_steps));
  call(KSPSetConvergenceTest(inner, KSPConvergedSkip, nullptr, nullptr));
  call(KSPChebyshevEstEigSet(inner, 0.9, 0, 0, 1.1));
  call(KSPChebyshevEstEigGetKSP(inner, &estimator));
  call(KSPSetNormType(estimator, estimator_norm));
  call(KSPGetPC(inner, &pc));
  call(PCSetType(pc, PCJACOBI));
  call(KSPSetFromOptions(inner));
}

/// Forecasts the kernels that a block triangular preconditioner needs besides those of multigrid.
void expect_products(PC pc, Mat schur) {
  Mat coupling = nullptr;
  call(PCFieldSplitGetSchurBlocks(pc, nullptr, &coupling, nullptr, nullptr));
  if (Shell* shell = Shell::of(coupling)) shell->expect(Action::apply);
  if (Shell* shell = Shell::of(schur)) {
    for (const Action action : {Action::diagonal, Action::apply}) shell->expect(action);
  }
}

}  // namespace

bool is_saddle_point(const Jacobian& jacobian) { return constraints_of(jacobian) > 0; }

Handle<PC> create_field_split(PC outer) {
  const char* prefix = object(outer)->prefix;
  Handle<PC> pc;
  call(PCCreate(comm_of(outer), pc.out()));
  call(PetscObjectSetOptions(object(pc), object(outer)->options));
  call(PCSetOptionsPrefix(pc, prefix));
  call(PCSetType(pc, PCFIELDSPLIT));
  call(PCSetOperators(pc, outer->pmat, outer->pmat));
  // PCSetFromOptions would give it the outer type.
  call(read_own_options(pc));
  keep_alive(object(pc), defaults_key,
             std::make_shared<Defaults>(object(outer)->type_name, prefix != nullptr ? prefix : ""));
  return pc;
}

void set_up_field_split(PC pc, PetscErrorCode (*inherited)(PC)) {
  const Jacobian* jacobian = Jacobian::of_square(Shell::of(pc->pmat) != nullptr ? pc->pmat : pc->mat);
  if (jacobian == nullptr || jacobian->rows.unknowns->size() == 1) return call(inherited(pc));
  if (kept_by(object(pc), defaults_key) == nullptr) keep_alive(object(pc), defaults_key, std::make_shared<Defaults>());
  Defaults& defaults = *static_cast<Defaults*>(kept_by(object(pc), defaults_key));
  const bool first = !pc->setupcalled;
  Mat schur = nullptr;
  if (first) {
    define_splits(pc, *jacobian);
    schur = schur_matrix(pc, *jacobian, defaults);
    if (schur != nullptr) call(PCFieldSplitSetSchurPre(pc, PC_FIELDSPLIT_SCHUR_PRE_USER, schur));
  }
  call(inherited(pc));
  // PCSetUp says so only afterwards, and the solvers are not handed out before that.
  pc->setupcalled = PETSC_TRUE;
  const std::vector<KSP> solvers = solvers_of(pc);
  for (std::size_t i = 0; first && i < solvers.size(); i++)
    schur != nullptr&& i == 1 ? configure_schur_solver(solvers[i]) : configure_block(solvers[i], defaults);
  if (first && schur != nullptr) expect_products(pc, schur);
  if (!defaults.masses) return;
  Mat complement = nullptr;
  call(PCFieldSplitSchurGetS(pc, &complement));
  fit_masses(*defaults.masses, complement);
}

}  // namespace sinter::petsc
