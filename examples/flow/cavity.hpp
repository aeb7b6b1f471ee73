// The flow in a unit square whose lid slides.
#include <sinter/sinter.hpp>

#include "stokes.hpp"

struct Cavity {
  explicit Cavity(const sinter::Context& context, const sinter::Mesh& mesh)
      : velocity(context, mesh, {.degree = 2, .components = 2, .dirichlet = {"boundary", lid}}),
        pressure(context, mesh, {.degree = 1}) {
    sinter::Form form({velocity, pressure}, Stokes{});
    sinter::Handle<SNES> snes;
    sinter::call(SNESCreate(PETSC_COMM_WORLD, snes.out()));
    sinter::call(SNESSetErrorIfNotConverged(snes, PETSC_TRUE));
    sinter::call(SNESSetFromOptions(snes));
    form.attach(snes);  // By default: a field split, with multigrid for u and a mass matrix for p.
    const sinter::Handle<Vec> both = form.space().create_vector();
    sinter::call(SNESSolve(snes, nullptr, both));
    u = form.space().part(0, both);
    p = form.space().part(1, both);
  }

  sinter::Dirichlet lid{"3", {sinter::Formula("16 * x^2 * (1 - x)^2"), 0.0}};
  sinter::Space velocity, pressure;
  sinter::Handle<Vec> u, p;
};
