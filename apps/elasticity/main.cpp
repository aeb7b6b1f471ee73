// sinter-elasticity: see docs/elasticity.md.
#include <iomanip>
#include <optional>
#include <sstream>

#include "results.hpp"
#include "stepper.hpp"

namespace elasticity {
namespace {

/// Takes one step of the load, and prints its line. Returns whether it converged.
bool take_step(const sinter::App& app, Stepper& stepper, const Body& body, int step, int steps) {
  const std::int64_t newton = stepper.newton_iterations, krylov = stepper.krylov_iterations;
  app.begin_solve();
  const bool converged = stepper.step_to(1.0 * step / steps);
  app.end_solve();
  if (!converged) {
    app.print(body.finite_strain
                  ? "The load cannot be raised further; the report is of the last that was solved for. The "
                    "body may buckle or burst there, or the mesh may be too coarse for the strain."
                  : "Parts that are joined at just a point or an edge make the problem singular. For a thin "
                    "or nearly incompressible body, try -pc_type lu.");
    return false;
  }
  std::ostringstream line;
  line << std::left << "step " << std::setw(7) << std::to_string(step) + "/" + std::to_string(steps) << " load "
       << std::setw(9) << stepper.load() << " Newton " << std::setw(3) << stepper.newton_iterations - newton
       << " Krylov " << std::setw(5) << stepper.krylov_iterations - krylov << " strain energy " << body.totals().energy;
  app.print(line.str());
  return true;
}

void run(const sinter::App& app) {
  const Problem problem(app.options());
  app.begin_setup();
  std::optional<sinter::Output> output;
  if (!problem.output.empty()) output.emplace(PETSC_COMM_WORLD, problem.output);
  Body body(app, problem);
  check_probes(app.options(), problem, body);
  Stepper stepper(app, body, problem.max_cutbacks);
  std::optional<Fields> fields;
  if (output) fields.emplace(app.context(), body);

  bool converged = true;
  for (int step = 1; step <= problem.steps && converged; step++) {
    converged = take_step(app, stepper, body, step, problem.steps);
    if (!converged || !output) continue;
    const std::vector<sinter::NamedField> values = fields->update();
    if (problem.steps > 1) output->write_step(values, stepper.load());
    if (step < problem.steps) continue;
    output->write(values);
    app.print("Wrote " + problem.output.string() +
              (step > 1 ? ", and each step in " + problem.output.string() + ".series" : ""));
  }

  const sinter::Report& report = app.report();
  report.set("converged", converged);
  report.set("load", stepper.load());
  report.set("snes_iterations", stepper.newton_iterations);
  report.set("ksp_iterations", stepper.krylov_iterations);
  report.set("cutbacks", stepper.cutbacks);
  report_state(report, problem, body);
}

}  // namespace
}  // namespace elasticity

int main(int argc, char** argv) {
  return sinter::App::main(
      argc, argv, "Solves for the equilibrium of an elastic body with matrix-free finite elements.", elasticity::run);
}
