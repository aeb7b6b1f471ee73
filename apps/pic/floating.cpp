#include "floating.hpp"

#include <sinter/physics/diffusion.hpp>

namespace pic {

using sinter::call;
using sinter::Handle;

Floating::Floating(const sinter::Context& context, const sinter::Mesh& mesh, const Problem& problem,
                   const sinter::Space& space, const Solve& solve) {
  const sinter::Form form(space, {sinter::physics::Diffusion{}, {1.0, 0.0, 0.0}});
  const std::size_t count = problem.floating.size(), first = problem.space.dirichlet.size() - count;
  const Handle<Vec> inside = space.create_vector();
  for (std::size_t k = 0; k < count; k++) {
    sinter::SpaceOptions alone = problem.space, others = problem.space;
    alone.dirichlet = {problem.space.dirichlet[first + k]};
    alone.dirichlet[0].values = {1.0};
    others.dirichlet.erase(others.dirichlet.begin() + static_cast<std::ptrdiff_t>(first + k));
    const sinter::Space charged(context, mesh, alone);
    if (charged.prescribed() + sinter::Space(context, mesh, others).prescribed() !=
        sinter::Space(context, mesh, problem.space).prescribed())
      throw sinter::Error(alone.dirichlet[0].origin + ": '" + problem.floating[k] + "' touches another electrode");
    Vec function = functions_.emplace_back(space.create_vector()), flux = fluxes_.emplace_back(space.create_vector());
    space.interpolate({sinter::Given(charged, charged.create_vector())}, function);
    call(MatMult(form.jacobian(), function, flux));
    solve(flux, inside);
    call(VecAXPY(function, -1, inside));
    call(MatMult(form.jacobian(), function, flux));
  }
  const auto size = static_cast<PetscInt>(count);
  call(MatCreateSeqDense(PETSC_COMM_SELF, size, size, nullptr, capacitance_.out()));
  for (PetscInt i = 0; i < size * size; i++) {
    double entry = 0;
    call(VecDot(fluxes_[i / size], functions_[i % size], &entry));
    call(MatSetValue(capacitance_, i / size, i % size, entry, INSERT_VALUES));
  }
  call(MatAssemblyBegin(capacitance_, MAT_FINAL_ASSEMBLY));
  call(MatAssemblyEnd(capacitance_, MAT_FINAL_ASSEMBLY));
  call(MatLUFactor(capacitance_, nullptr, nullptr, nullptr));
}

double Floating::add_to(Vec potential, Vec load, std::span<const double> charges) {
  const auto size = static_cast<PetscInt>(charges.size());
  // By Gauss's law, an electrode's charge is the flux that leaves it, less the load that its function takes.
  std::vector<double> wanting(size), mixed(size), voltages(size);
  for (PetscInt k = 0; k < size; k++) {
    call(VecDot(fluxes_[k], potential, &mixed[k]));
    call(VecDot(functions_[k], load, &wanting[k]));
    wanting[k] += charges[k] - mixed[k];
  }
  Handle<Vec> given, found;
  call(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size, wanting.data(), given.out()));
  call(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, size, voltages.data(), found.out()));
  call(MatSolve(capacitance_, given, found));
  double energy = 0;
  for (PetscInt k = 0; k < size; k++) {
    call(VecAXPY(potential, voltages[k], functions_[k]));
    energy += voltages[k] * (mixed[k] + wanting[k] / 2);
  }
  return energy;
}

}  // namespace pic
