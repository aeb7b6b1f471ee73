// The members of a Cloud that make a step of a plasma: the push and the deposit. They work on each cell's modes, so
// that one kernel can gather the field, push a particle and find its new cell.
#include <numeric>

#include "particles/cloud.hpp"

namespace sinter::particles {

runtime::Source Cloud::push_source(const std::string& modes, const std::string& outside) const {
  const std::string types = map_type + ", " + modes + (outside.empty() ? ", Uniform" : ", sinter::Outside");
  return launcher.lanes() > 0
             ? launcher.source("lanes", fmt::format("PushInLanes<{}, {}>", types, launcher.lanes()), outside)
             : launcher.source("move", fmt::format("Move<{}>", types), outside);
}

runtime::Source Cloud::deposit_source(const std::string& modes) const {
  return launcher.lanes() > 0 ? launcher.source("lanes", fmt::format("DepositInLanes<{}, {}>", modes, launcher.lanes()))
                              : launcher.source("deposit", fmt::format("Deposit<{}>", modes));
}

std::string Cloud::take_fields(const Push& step, MoveData& data) {
  std::vector<Formula> varying(6);
  bool varies = false;
  data.half_kick = step.charge_over_mass * step.kick / 2;
  for (int i = 0; i < 6; i++) {
    const Formula& formula = (i < 3 ? step.outer_electric_field : step.outer_magnetic_field)[i % 3];
    const bool of_place = formula.uses(0) || formula.uses(1) || formula.uses(2);
    const double uniform =
        (of_place ? 0 : formula(std::array{0.0, 0.0, 0.0, step.time})) + (i < 3 ? 0 : step.magnetic_field[i - 3]);
    (i < 3 ? data.pull : data.turn)[i % 3] = data.half_kick * uniform;
    if (of_place) varying[i] = formula;
    varies = varies || of_place;
  }
  const double turn_squared = std::inner_product(data.turn, data.turn + 3, data.turn, 0.0);
  data.turn_scale = turn_squared > 0 ? 2 / (1 + turn_squared) : 0;
  if (!varies) return {};
  std::vector<double> numbers;
  std::string text = formulas_text("Outside", varying, numbers);
  if (numbers != pushed_numbers_) push_numbers_ = {context, pushed_numbers_ = numbers};
  data.time = step.time;
  data.numbers = push_numbers_.data();
  return text;
}

double Cloud::push(const Expansion& modes, Vector& potential, const Push& step) {
  check_kinetic("a push");
  modes.to_modes(launcher, potential.read(Memory::device), modes_.data(), work_.data());
  counters_.zero(0, Counter::size);
  MoveData data{.mesh = tracking.data(),
                .cell = cell.data(),
                .position = columns[position].values.data(),
                .reference = columns[reference].values.data(),
                .velocity = column("velocity", 0, true).values.data(),
                .deferred = spare_cell_.reserve(size),
                .counters = counters_.data(),
                .starts = starts.data(),
                .weight = column("weight").values.data(),
                .potential = modes_.data(),
                .drift = step.drift};
  runtime::Kernel& kernel = launcher.kernel(push_source(modes.type, take_fields(step, data)));
  double energy = launcher.run(kernel, launcher.lanes() > 0 ? tracking.data().cells : size, data, true);
  MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, mesh.comm());
  if (step.drift == 0) return energy;
  trace(counters_.get(1, Counter::deferred)[0], {.listed = data.deferred, .drift = step.drift});
  settle(step.drift);
  return energy;
}

void Cloud::deposit(const Expansion& modes, Vector& nodal, Column& from, int component) {
  runtime::Kernel& kernel = launcher.kernel(deposit_source(modes.type));
  nodal.zero();
  if (size == 0) return;
  const std::int64_t cells = tracking.data().cells, a_mode = size / std::max<std::int64_t>(modes.size, 1);
  const bool by_cell = launcher.lanes() > 0 || launcher.is_ordered();
  // A thread adds all of a cell's modes at once, so it should have at least twice as many of the cell's particles.
  const auto sharers =
      by_cell ? 1 : static_cast<std::int64_t>(std::bit_floor(std::clamp<std::uint64_t>(a_mode / 2, 1, 32)));
  const std::int64_t run = by_cell ? 0 : sharers == 32 ? 64 : 32;
  modes_.zero(0, modes.size);
  launcher.run(
      kernel, by_cell ? cells : (size + run * sharers - 1) / (run * sharers) * sharers,
      DepositData{tracking.data(), size, run, sharers, cell.data(), starts.data(), columns[reference].values.data(),
                  modes_.data(), from.values.data() + component, from.width});
  modes.add_to_nodes(launcher, modes_.data(), work_.data(), nodal.update(Memory::device));
}

}  // namespace sinter::particles
