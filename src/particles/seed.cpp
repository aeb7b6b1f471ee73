// The members of a Cloud that make a quiet start.
#include "particles/cloud.hpp"

namespace sinter::particles {
namespace {

/// A rule that gives a cell's volume exactly, as [point][directions, weight].
std::vector<double> volume_rule(Shape shape, int degree) {
  const int dim = dimension(shape);
  const Quadrature exact = expand(lagrange(shape, 1, quadrature(shape, (dim * degree + 2) / 2))).rule;
  std::vector<double> rule;
  for (std::size_t q = 0; q < exact.weights.size(); q++) {
    rule.insert(rule.end(), &exact.points[q * dim], &exact.points[q * dim] + dim);
    rule.push_back(exact.weights[q]);
  }
  return rule;
}

}  // namespace

runtime::Source Cloud::fill_source() const {
  return launcher.source("seed", fmt::format("Fill<{}>", map_type), {}, true);
}

void Cloud::fill(int per_cell, int lattice) {
  check(per_cell >= 0, "a cell cannot have {} particles", per_cell);
  const std::int64_t cells = tracking.data().cells;
  petsc::agree(mesh.comm(), [&] { check_room(cells * per_cell); });
  runtime::Kernel& kernel = launcher.kernel(fill_source());
  const Array<long long> numbers(context, tracking.cell_numbers());
  size = count = 0;
  group(0);
  append(cells * per_cell);
  const Column* weight = find("weight");
  FillData job{.mesh = tracking.data(),
               .per_cell = per_cell,
               .lattice = lattice,
               .numbers = numbers.data(),
               .id = reinterpret_cast<long long*>(columns[id].values.data()),
               .cell = cell.data(),
               .position = columns[position].values.data(),
               .reference = columns[reference].values.data(),
               .weight = weight != nullptr && weight->width == 1 ? weight->values.data() : nullptr};
  launcher.run(kernel, size, job);
  job.weighs = 1;
  // A launch only queues its kernel, so each block's rule has to outlive this loop.
  std::vector<Array<double>> kept;
  for (const petsc::CellBlock& block : mesh.blocks) {
    if (job.weight == nullptr) break;
    const std::vector<double> rule = volume_rule(block.shape, mesh.degree);
    job.first_cell = block.first;
    job.rule = kept.emplace_back(context, rule).data();
    job.rule_points = std::ssize(rule) / (mesh.dim + 1);
    launcher.run(kernel, block.count, job);
  }
  if (material) column("origin").values.copy_from(columns[position].values.data(), size * mesh.space_dim);
  per_cell_ = per_cell;
  regroup(0);
}

double Cloud::distribute(const Maxwellian& gas) {
  check_kinetic("a Maxwellian");
  check(per_cell_ >= 0, "a Maxwellian needs the particles of `fill`, and no others");
  check(gas.thermal_speed >= 0, "the thermal speed cannot be {}", gas.thermal_speed);
  std::vector<double> constants;
  const std::string start = formulas_text("Start", {gas.density, gas.flow[0], gas.flow[1], gas.flow[2]}, constants);
  runtime::Kernel& kernel = launcher.kernel(
      launcher.source("seed", fmt::format("Distribute<{}, sinter::Start>", mesh.space_dim), start, true));

  const Array<double> numbers(context, constants);
  const std::int64_t shares = std::min<std::int64_t>(size, launcher.lanes() > 0 ? 1 : 1 << 18);
  Array<double> densest(context);
  const double weightless =
      launcher.run(kernel, shares,
                   MaxwellianData{.particles = size,
                                  .shares = shares,
                                  .per_cell = per_cell_,
                                  .global_cells = mesh.global_cells,
                                  .id = reinterpret_cast<const long long*>(columns[id].values.data()),
                                  .cell = cell.data(),
                                  .position = columns[position].values.data(),
                                  .numbers = numbers.data(),
                                  .weight = column("weight", 0, true).values.data(),
                                  .velocity = column("velocity", 0, true).values.data(),
                                  .thermal_speed = gas.thermal_speed,
                                  .drift = {gas.drift[0], gas.drift[1], gas.drift[2]},
                                  .densest = densest.reserve(shares)},
                   true);
  const auto removed = static_cast<std::int64_t>(weightless);
  if (petsc::all_reduce(mesh.comm(), removed, MPI_MAX) > 0) regroup(removed);
  double largest = shares > 0 ? std::ranges::max(densest.get(shares)) : 0;
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, mesh.comm());
  const bool flows = std::ranges::any_of(gas.flow, [](const Formula& formula) { return !formula.constant(); });
  check(largest < MaxwellianData::bad, "the formula '{}' is negative, NaN or infinite in the mesh{}",
        gas.density.text(), flows ? ", or the drift is not finite" : "");
  return largest;
}

}  // namespace sinter::particles
