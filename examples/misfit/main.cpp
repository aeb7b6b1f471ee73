// -div(k grad u) = 1 with a conductivity for each cell, and the gradient by those of the misfit of u to a measurement.
#include <cmath>
#include <iostream>
#include <sinter/physics/diffusion.hpp>
#include <sinter/physics/integrands.hpp>
#include <sinter/sinter.hpp>

using sinter::call, sinter::Formula, sinter::Handle, sinter::physics::Diffusion;

static void solve() {
  const sinter::Space space(sinter::Context("/cpu/self"), sinter::Mesh::from_options(PETSC_COMM_WORLD),
                            {.degree = 2, .dirichlet = {"boundary"}});
  const sinter::PointData k = sinter::PointData::on_cells(space);
  k.interpolate({Formula("1 + x*y")});
  sinter::Form form(space, {Diffusion{}, {sinter::Given(k), 0.0, 1.0}});
  // The residual of this form is the derivative by u of the misfit, which is half the integral of (u - measured)^2.
  const Formula measured("x*(1 - x) * y*(1 - y)");
  const sinter::Form by_u(space, {Diffusion{}, {0.0, 1.0, measured}});

  Handle<KSP> ksp;
  call(KSPCreate(PETSC_COMM_WORLD, ksp.out()));
  call(KSPSetTolerances(ksp, 1e-13, 0, PETSC_CURRENT, PETSC_CURRENT));
  call(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  form.attach(ksp);
  const Handle<Vec> u = space.create_vector(), load = space.create_vector(), adjoint = space.create_vector();
  const auto misfit = [&] {
    form.residual(nullptr, load);  // This takes up the new values of k.
    call(VecScale(load, -1));
    call(KSPSolve(ksp, load, u));
    return sinter::integrate(space, {sinter::physics::SquaredError{}, {measured}}, u)[0] / 2;
  };

  // The gradient is -(dF/dk)^T (dF/du)^-T (d misfit/du).
  Handle<Vec> gradient, direction;
  call(VecDuplicate(k.values(), gradient.out()));
  misfit();
  by_u.residual(u, load);
  call(VecScale(load, -1));
  call(KSPSolveTranspose(ksp, load, adjoint));
  call(MatMultTranspose(form.derivative(sinter::Given(k), u), adjoint, gradient));

  const double step = 1e-4;
  double slope = 0;
  call(VecDuplicate(k.values(), direction.out()));
  call(VecSetRandom(direction, nullptr));
  call(VecDot(gradient, direction, &slope));
  call(VecAXPY(k.values(), step, direction));
  const double above = misfit();
  call(VecAXPY(k.values(), -2 * step, direction));
  const double difference = (above - misfit()) / (2 * step);
  call(PetscPrintf(PETSC_COMM_WORLD, "adjoint %.8e, differences %.8e, relative gap %.1e\n", slope, difference,
                   std::abs(slope / difference - 1)));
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
