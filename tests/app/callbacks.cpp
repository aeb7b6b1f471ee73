// A nonlinear solve in which a user's code throws on the last rank alone: -in residual, jacobian or monitor.
#include <sinter/app.hpp>
#include <sinter/sinter.hpp>

#include "moody.hpp"

namespace {

using sinter::call;

struct Fault {
  std::string where;
  bool here = false, armed = false;
};

PetscErrorCode monitor(SNES /*snes*/, PetscInt /*step*/, PetscReal /*norm*/, void* data) {
  auto& fault = *static_cast<Fault*>(data);
  fault.armed = fault.here;
  if (fault.here && fault.where == "monitor") throw std::runtime_error("the monitor gives up");
  return PETSC_SUCCESS;
}

void run(const sinter::App& app) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  Fault fault{app.options().string("in", "Where it throws"), rank == ranks - 1};
  const sinter::Space space(app.context(), sinter::mesh_from_options(PETSC_COMM_WORLD), {});
  sinter::Form form(space, Moody{&fault.armed});
  sinter::Handle<SNES> snes;
  call(SNESCreate(PETSC_COMM_WORLD, snes.out()));
  call(SNESSetFromOptions(snes));
  call(SNESMonitorSet(snes, monitor, &fault, nullptr));
  form.attach(snes);
  const sinter::Handle<Vec> u = space.create_vector();
  if (fault.where != "residual") return call(SNESSolve(snes, nullptr, u));

  // Every rank gets this one, so all can go on together.
  fault.armed = fault.here;
  int caught = 0;
  try {
    call(SNESSolve(snes, nullptr, u));
  } catch (const sinter::Error& error) {
    caught = std::string_view(error.what()).ends_with("the physics gives up") ? 1 : 0;
  }
  MPI_Allreduce(MPI_IN_PLACE, &caught, 1, MPI_INT, MPI_SUM, PETSC_COMM_WORLD);
  app.report().set("caught", caught);
}

}  // namespace

int main(int argc, char** argv) { return sinter::App::main(argc, argv, "Fails in a callback.", run); }
