// The lid of the cavity warms up, and the flow carries its heat to the cold floor.
#include "convection.hpp"

#include <iostream>

#include "cavity.hpp"

using sinter::call;

static void solve() {
  const sinter::Context context("/cpu/self");
  const sinter::Mesh mesh = sinter::Mesh::from_options(PETSC_COMM_WORLD);
  const Cavity cavity(context, mesh);

  const sinter::Space space(context, mesh, {.degree = 2, .dirichlet = {"1", {"3", {sinter::Formula("1 - exp(-t)")}}}});
  const Convection physics{.diffusivity = 0.02};
  sinter::Form form(space, {physics, {sinter::Given(cavity.velocity, cavity.u)}});

  sinter::Handle<TS> ts;
  call(TSCreate(PETSC_COMM_WORLD, ts.out()));
  call(TSSetType(ts, TSBDF));
  call(TSSetMaxTime(ts, 60));
  call(TSSetExactFinalTime(ts, TS_EXACTFINALTIME_MATCHSTEP));
  call(TSSetFromOptions(ts));
  form.attach(ts);
  const sinter::Handle<Vec> temperature = space.create_vector();
  call(TSSolve(ts, temperature));

  sinter::Output(PETSC_COMM_WORLD, "heat.vtu").write({{"T", space, temperature}});
  const auto inflow = form.reactions(temperature);
  call(PetscPrintf(PETSC_COMM_WORLD, "heat flow over that of a fluid at rest: %.2f in, %.2f out\n",
                   inflow[1][0] / physics.diffusivity, -inflow[0][0] / physics.diffusivity));
}

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  try {
    solve();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(PETSC_COMM_WORLD, 1);
  }
  return PetscFinalize();
}
