#include "solvers/shell_adapter.hpp"

#include <algorithm>
#include <map>

#include "form/jacobian.hpp"
#include "petsc/compat/factorization.hpp"
#include "petsc/compat/private.hpp"
#include "petsc/plugin_types.hpp"
#include "solvers/field_split.hpp"
#include "solvers/hpmg.hpp"
#include "solvers/pmg.hpp"

namespace sinter::petsc {
namespace {

constexpr const char* adapter_key = "sinter_adapter";
constexpr std::array<std::string_view, 11> need_entries{PCGAMG, PCHYPRE, PCLU,  PCCHOLESKY,  PCILU,    PCICC,
                                                        PCASM,  PCGASM,  PCSVD, PCREDUNDANT, PCBJACOBI};
/// These divide by the diagonal, which a saddle point lacks.
constexpr std::array<std::string_view, 4> need_diagonal{PCGAMG, PCHYPRE, PCJACOBI, PCPBJACOBI};

struct Adapter {
  /// The type's own methods.
  _PCOps inherited{};
  /// The shell that the rest was made for.
  PetscObjectId matrix = 0;
  Handle<Mat> sparse;
  Handle<PC> split;
};

Adapter& adapter_of(PC pc) { return *static_cast<Adapter*>(kept_by(object(pc), adapter_key)); }

PetscErrorCode set_up(PC pc);

void forward_failure(PC pc) {
  PCFailedReason reason = PC_NOERROR;
  call(PCGetFailedReason(adapter_of(pc).split, &reason));
  pc->failedreason = reason;
}

/// Makes the methods that use a preconditioner those of its field split; or, if it has none, its own again.
void choose_methods(PC pc) {
  const Adapter& adapter = adapter_of(pc);
  _PCOps methods = adapter.inherited;
  methods.setup = pc->ops->setup;
  if (adapter.split != nullptr) {
    methods.apply = [](PC self, Vec x, Vec y) {
      return guard([&] {
        call(PCApply(adapter_of(self).split, x, y));
        forward_failure(self);
      });
    };
    methods.applytranspose = [](PC self, Vec x, Vec y) {
      return guard([&] { call(PCApplyTranspose(adapter_of(self).split, x, y)); });
    };
    methods.view = [](PC self, PetscViewer viewer) {
      return guard([&] { call(PCView(adapter_of(self).split, viewer)); });
    };
    methods.matapply = methods.matapplytranspose = nullptr;
    methods.applysymmetricleft = methods.applysymmetricright = nullptr;
    methods.applyrichardson = nullptr;
    methods.setuponblocks = nullptr;
  }
  *pc->ops = methods;
}

void set_up_from_entries(PC pc, Adapter& adapter) {
  if (adapter.sparse == nullptr) {
    adapter.sparse = Shell::of(pc->pmat)->create_sparse();
    if (pc->ops->setup == set_up) {
      pc->ops->setup = adapter.inherited.setup;
      scale_zero_pivots(pc);
      adapter.inherited.setup = std::exchange(pc->ops->setup, set_up);
    }
  }
  copy_entries(pc->pmat, adapter.sparse);
  // The shell stays the preconditioner's matrix, since its changes are what calls for a new set-up.
  Mat shell = std::exchange(pc->pmat, adapter.sparse);
  const PetscErrorCode code = adapter.inherited.setup(pc);
  pc->pmat = shell;
  call(code);
}

PetscErrorCode set_up(PC pc) {
  return guard([&] {
    Adapter& adapter = adapter_of(pc);
    const char* type = object(pc)->type_name;
    if (std::exchange(adapter.matrix, object(pc->pmat)->id) != adapter.matrix) {
      if (adapter.sparse != nullptr) pc->flag = DIFFERENT_NONZERO_PATTERN;
      adapter.sparse = {};
      const bool had_split = adapter.split != nullptr;
      adapter.split = needs_field_split(type, pc->pmat) ? create_field_split(pc) : Handle<PC>();
      if (had_split) pc->setupcalled = PETSC_FALSE;
      if (had_split || adapter.split != nullptr) choose_methods(pc);
    }
    if (adapter.split != nullptr) {
      call(PCSetOperators(adapter.split, pc->mat, pc->pmat));
      call(PCSetUp(adapter.split));
      call(PCSetUpOnBlocks(adapter.split));
      forward_failure(pc);
    } else if (std::string_view(type) == PCFIELDSPLIT) {
      set_up_field_split(pc, adapter.inherited.setup);
    } else if (Shell::of(pc->pmat) != nullptr && std::ranges::count(need_entries, type) > 0) {
      set_up_from_entries(pc, adapter);
    } else {
      call(adapter.inherited.setup(pc));
    }
  });
}

/// PETSc's own, by the name of their type.
std::map<std::string, PetscErrorCode (*)(PC)>& constructors() {
  static std::map<std::string, PetscErrorCode (*)(PC)> known;
  return known;
}

PetscErrorCode create(PC pc) {
  return guard([&] {
    call(constructors().at(object(pc)->type_name)(pc));
    adapt_to_shells(pc);
  });
}

void replace_constructor(std::string_view type) {
  PetscErrorCode (*own)(PC) = nullptr;
  call(PetscFunctionListFind(PCList, type.data(),
                             &own));  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal
  if (own == nullptr || own == create) return;
  constructors()[std::string(type)] = own;
  call(PCRegister(std::string(type).c_str(), create));
}

const PluginType plugin([] {
  call(PCInitializePackage());
  std::ranges::for_each(need_entries, replace_constructor);
  std::ranges::for_each(need_diagonal, replace_constructor);
  replace_constructor(PCFIELDSPLIT);
});

}  // namespace

void adapt_to_shells(PC pc) {
  keep_alive(object(pc), adapter_key, std::make_shared<Adapter>(*pc->ops));
  pc->ops->setup = set_up;
}

PetscErrorCode read_own_options(PC pc) {
  PetscFunctionBeginUser;
  PetscObjectOptionsBegin(object(pc));
  PetscCall(pc->ops->setfromoptions(pc, PetscOptionsObject));
  PetscOptionsEnd();
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool needs_field_split(const char* type, Mat matrix) {
  const Jacobian* jacobian = Jacobian::of_square(matrix);
  if (jacobian == nullptr || jacobian->rows.unknowns->size() == 1) return false;
  return std::string_view(type) == pmg_type || std::string_view(type) == hpmg_type ||
         (std::ranges::count(need_diagonal, type) > 0 && is_saddle_point(*jacobian));
}

}  // namespace sinter::petsc
