#include <fmt/format.h>

#include <sinter/physics/diffusion.hpp>
#include <sinter/sinter.hpp>

#include "checks.hpp"
#include "particle_step.hpp"

namespace sinter::bench {
namespace {

/// Solves -u'' = 1 with u(0) = 0 and u'(1) = -u(1), whose solution is quadratic. The term on the face runs beside that
/// on the cells.
double solve_error(const std::string& resource, const std::string& options) {
  const Context context(resource + ":no_fallback");
  call(PetscOptionsClear(nullptr));
  call(PetscOptionsInsertString(nullptr, ("-ksp_type cg -ksp_rtol 1e-11 " + options).c_str()));
  const Space space(context, Mesh::from_options(PETSC_COMM_SELF), {.degree = 2, .dirichlet = {"6"}});
  Form form(space, {physics::Diffusion(), {1.0, 0.0, 1.0}});
  form.add({physics::Diffusion(), {0.0, 1.0, 0.0}}, Region::faces("5"));
  Handle<KSP> ksp;
  call(KSPCreate(PETSC_COMM_SELF, ksp.out()));
  call(KSPSetFromOptions(ksp));
  form.attach(ksp);
  const Handle<::Vec> residual = space.create_vector(), step = space.create_vector(), exact = space.create_vector();
  form.residual(nullptr, residual);
  call(KSPSolve(ksp, residual, step));
  space.interpolate({Formula("3*x/4 - x^2/2")}, exact);
  double error = 0, size = 0;
  call(VecAXPY(step, 1, exact));
  call(VecNorm(step, NORM_2, &error));
  call(VecNorm(exact, NORM_2, &size));
  call(PetscOptionsClear(nullptr));
  return error / size;
}

}  // namespace

std::vector<Check> solver_checks(const std::string& resource) {
  std::vector<Check> checks;
  for (const auto& [name, options] :
       {std::pair("multigrid in floats", "-pc_hpmg_precision single -dm_plex_box_faces 10,10,10"),
        {"multigrid along lines", "-dm_plex_box_faces 10,10,4 -dm_plex_box_upper 1,1,0.01"},
        {"algebraic multigrid", "-pc_type gamg -dm_plex_box_faces 6,6,6 -dm_plex_simplex"}}) {
    checks.push_back({fmt::format("a solve by {}", name),
                      [=, given = std::string(options)] { return solve_error(resource, given); }, 1e-7});
  }
  // It throws if it loses a particle or some charge.
  checks.push_back({"steps of particles", [=] {
                      time_particle_step(Context(resource + ":no_fallback"), 2, 2e4);
                      return 0.0;
                    }});
  return checks;
}

}  // namespace sinter::bench
