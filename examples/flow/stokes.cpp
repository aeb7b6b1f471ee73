// Run it with -dm_plex_dim 2 -dm_plex_box_faces 16,16
#include <iostream>
#include <sinter/physics/integrands.hpp>

#include "cavity.hpp"

static void solve() {
  const Cavity cavity(sinter::Context("/cpu/self"), sinter::Mesh::from_options(PETSC_COMM_WORLD));
  sinter::Output(PETSC_COMM_WORLD, "cavity.vtu")
      .write({{"u", cavity.velocity, cavity.u}, {"p", cavity.pressure, cavity.p}});
  const sinter::Physics u_x(sinter::physics::FirstCoefficient{}, {sinter::Given(cavity.velocity, cavity.u)[0]});
  const double centre = sinter::sample(cavity.pressure, {{u_x}}, cavity.p, std::array{0.5, 0.5})[0];
  sinter::call(PetscPrintf(PETSC_COMM_WORLD, "u_x at the centre: %.4f\n", centre));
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
