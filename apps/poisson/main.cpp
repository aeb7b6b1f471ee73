// sinter-poisson: see docs/poisson.md.
#include "runs.hpp"

namespace poisson {
namespace {

void run(const sinter::App& app) {
  Problem problem(app.options());
  app.begin_setup();
  std::optional<sinter::Output> output;
  if (!problem.output.empty()) output.emplace(PETSC_COMM_WORLD, problem.output);
  const sinter::Mesh mesh = sinter::Mesh::from_options(PETSC_COMM_WORLD, problem.space.degree);
  problem.fit_to(app.context(), mesh);
  app.expect_solves(mesh, problem.expected_solves());
  Model model(app, problem, mesh);
  model.announce();
  problem.is_transient() ? run_transient(app, problem, model, output) : run_steady(app, problem, model, output);
}

}  // namespace
}  // namespace poisson

int main(int argc, char** argv) {
  return sinter::App::main(argc, argv, "Solves m du/dt - div(k grad u) + c u = f with matrix-free finite elements.",
                           poisson::run);
}
