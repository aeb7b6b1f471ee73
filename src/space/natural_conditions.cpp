#include "space/natural_conditions.hpp"

#include <petscds.h>

#include "petsc/call.hpp"

namespace sinter::petsc {
namespace {

/// A natural condition on one value of its label.
struct Stratum {
  const char* name;
  DMLabel label;
  PetscInt value;
};

bool has_residual(PetscWeakForm form, DMLabel label, PetscInt value, PetscInt field) {
  PetscInt on_values = 0, on_gradients = 0;
  PetscBdPointFn **f0 = nullptr, **f1 = nullptr;
  call(PetscWeakFormGetBdResidual(form, label, value, field, 0, &on_values, &f0, &on_gradients, &f1));
  return on_values + on_gradients > 0;
}

bool has_jacobian(PetscWeakForm form) {
  PetscBool has = PETSC_FALSE;
  call(PetscWeakFormHasBdJacobian(form, &has));
  return has == PETSC_TRUE;
}

/// A condition with no function at all says that nothing flows, which a form says too.
std::vector<Stratum> natural_conditions(DM dm, bool jacobian) {
  PetscDS system = nullptr;
  PetscWeakForm of_system = nullptr;
  PetscInt count = 0;
  call(DMGetDS(dm, &system));
  call(PetscDSGetWeakForm(system, &of_system));
  call(PetscDSGetNumBoundary(system, &count));
  std::vector<Stratum> strata;
  for (PetscInt i = 0; i < count; i++) {
    PetscWeakForm form = nullptr;
    DMBoundaryConditionType type = DM_BC_ESSENTIAL;
    const char* name = nullptr;
    DMLabel label = nullptr;
    PetscInt value_count = 0, field = 0;
    const PetscInt* values = nullptr;
    PetscVoidFn* function = nullptr;
    call(PetscDSGetBoundary(system, i, &form, &type, &name, &label, &value_count, &values, &field, nullptr, nullptr,
                            &function, nullptr, nullptr));
    if ((type & DM_BC_NATURAL) == 0) continue;
    for (const PetscInt value : std::span(values, value_count)) {
      const bool acts = jacobian
                            ? has_jacobian(form) || has_jacobian(of_system)
                            : function != nullptr || has_jacobian(form) || has_residual(form, label, value, field) ||
                                  has_residual(of_system, nullptr, 0, field);
      if (acts) strata.push_back({name, label, value});
    }
  }
  return strata;
}

/// For each point, whether it is a face of one of the regions on any rank.
std::vector<PetscInt> faces_of(const Mesh& mesh, const std::vector<Region>& regions) {
  std::vector<PetscInt> covered(mesh.points());
  for (const Region& region : regions) {
    if (region.kind != Region::Kind::faces) continue;
    for (const Side& side : mesh.sides(region)) covered[mesh.closure(side.cell).face(side.face)] = 1;
  }
  mesh.combine(covered, MPI_MAX);
  return covered;
}

}  // namespace

void require_natural_conditions(DM dm, const Mesh& mesh, const std::vector<Region>& regions, bool jacobian) {
  const std::vector<Stratum> conditions = natural_conditions(dm, jacobian);
  if (all_reduce(mesh.comm(), std::ssize(conditions), MPI_MAX) == 0) return;
  const std::vector<PetscInt> covered = faces_of(mesh, regions);
  agree(mesh.comm(), [&] {
    const auto [first_face, last_face] = mesh.strata[mesh.dim - 1];
    for (const Stratum& condition : conditions) {
      Handle<IS> points;
      const char* label = nullptr;
      call(DMLabelGetStratumIS(condition.label, condition.value, points.out()));
      call(PetscObjectGetName(object(condition.label), &label));
      for (const PetscInt point : indices_of(points)) {
        check(point < first_face || point >= last_face || covered[point] != 0,
              "The adopted DM has the natural condition '{}' where its label '{}' is {}, and the form's {} would lack "
              "it: Sinter cannot run PETSc's pointwise functions. Add it to the form as a term on those faces, with "
              "Form::add and Region::faces.",
              condition.name, label, condition.value, jacobian ? "Jacobian" : "residual");
      }
    }
  });
}

}  // namespace sinter::petsc
