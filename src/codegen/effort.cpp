#include "codegen/effort.hpp"

#include <algorithm>
#include <cmath>

namespace sinter::codegen {
namespace {

/// Assembly may lose more, since the optimiser takes seconds over it.
constexpr double unnoticed_seconds = 0.01, unnoticed_in_assembly = 0.05;
/// With little optimisation a kernel is two or three times as slow. It then loses this long for each number that the
/// pointwise function reads or writes, and for each line of a formula; or for each particle that it moves.
constexpr double seconds_a_number = 1e-9, seconds_a_particle = 1e-7;
/// A GPU does the work of so many cores, and loses this long in each launch even if that has few cells.
constexpr double cores_a_gpu = 100, seconds_a_launch = 2e-6;
/// The gather, the basis and the scatter take as long as this many numbers.
constexpr int of_basis = 4;
/// How often multigrid applies a Jacobian or a transfer in a solve, and how often the residual is found.
constexpr double products = 100, transfers = 20, residuals = 3;

double runs_a_solve(const spec::WeakForm* form, const KernelPlan& kernel) {
  if (kernel.assembly || kernel.function.form == FunctionPlan::Form::factors) return 1;
  return form == nullptr ? transfers : form->tangent ? products : residuals;
}

/// Assembly calls the function for each row and each pair of components.
double calls_a_point(const KernelPlan& kernel) {
  if (!kernel.assembly) return 1;
  const auto& [test, trial] = std::tie(kernel.assembly->test, kernel.assembly->trial);
  const bool diagonal = kernel.assembly->sink == Assembly::Sink::diagonal;
  const double pairs = test.components * (diagonal && !kernel.assembly->blocks ? 1 : trial.components);
  // The sums of a whole matrix grow with the nodes, and from about this many on they outweigh those calls.
  constexpr double few_nodes = 8;
  const double sums = diagonal ? 1 : std::max(1.0, trial.basis->cell_nodes() / few_nodes);
  return pairs * static_cast<double>(trial.rows.size()) * sums;
}

}  // namespace

bool is_short_lived(const spec::Operator& op, const KernelPlan& kernel, const Program& program,
                    const Workload& workload) {
  const auto* form = std::get_if<spec::WeakForm>(&op.function);
  if ((op.points && workload.particles_a_cell == 0) ||
      (form == nullptr && std::get<spec::QFunction>(op.function).foreign))
    return false;
  // A thin part has as many faces as cells.
  const double cells = std::max<double>(workload.cells, kernel.cells);
  // A function has some lines even if it has no formula.
  constexpr std::ptrdiff_t usual_lines = 25;
  const auto lines = std::max<std::ptrdiff_t>(0, std::ranges::count(program.function, '\n') - usual_lines);
  const auto numbers = static_cast<double>(kernel.function.inputs + kernel.function.outputs + lines + of_basis);
  // A particle evaluates the whole basis by itself, which a line of points does together.
  constexpr double of_particle = 2;
  const double points = op.points ? of_particle * workload.particles_a_cell : kernel.lines * kernel.length;
  double seconds = cells * points * calls_a_point(kernel) * numbers * seconds_a_number;
  if (kernel.schedule != KernelPlan::Schedule::lanes) seconds = seconds / cores_a_gpu + seconds_a_launch;
  return workload.solves * runs_a_solve(form, kernel) * seconds <
         (kernel.assembly ? unnoticed_in_assembly : unnoticed_seconds);
}

bool is_short_lived(double visits, const Workload& workload) {
  const double particles = workload.cells * workload.particles_a_cell;
  return particles > 0 && visits * particles * seconds_a_particle < unnoticed_seconds;
}

}  // namespace sinter::codegen
