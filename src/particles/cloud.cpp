#include "particles/cloud.hpp"

#include <cctype>
#include <cmath>
#include <numeric>

namespace sinter::particles {
namespace {

using Kind = SortData::Kind;

}  // namespace

void check_name(const std::string& name) {
  check(!name.empty() && std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }),
        "the name '{}' must be of letters, digits and underscores", name);
}

Cloud::Cloud(Context backend, std::shared_ptr<const petsc::Mesh> cells, const ParticleOptions& options)
    : context(std::move(backend)),
      shared_mesh(std::move(cells)),
      launcher(context, mesh.comm()),
      tracking(context, mesh, options, launcher),
      cell(context),
      starts(context),
      drop_outside_(options.drop_outside),
      lanes_(context.on_device() ? 0 : context.engine().device().limits().lanes),
      slot_(context),
      spare_cell_(context),
      counters_(context),
      tallies_(context),
      modes_(context),
      work_(context) {
  const auto add_column = [&](const std::string& name, int width) {
    check_name(name);
    check(find(name) == nullptr, "particles have a field '{}' of their own", name);
    check(width >= 1, "the particles' field '{}' cannot have {} components", name, width);
    columns.push_back({name, width, Array<double>(context)});
    spares_.try_emplace(width, context);
    row_width_ += width;
  };
  add_column("id", 1);
  add_column("position", mesh.space_dim);
  add_column("reference", mesh.space_dim);
  for (const auto& [name, width] : options.fields) add_column(name, width);
  const Column* velocity = find("velocity");
  check(options.walls.empty() || velocity == nullptr || velocity->width == 3,
        "walls reflect a field 'velocity' of 3 components only");
  if (velocity != nullptr) launcher.expect({fill_source()});
  trace_ = &launcher.kernel(job_source("trace", fmt::format("Trace<{}>", tracking.type())));
  counters_.reserve(Counter::size);
  starts.reserve(tracking.data().cells + 1);
  group(0);
}

Cloud::Column* Cloud::find(const std::string& name) {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

Cloud::Column& Cloud::column(const std::string& name, int component, bool writes) {
  Column* found = find(name);
  check(found != nullptr && found != &columns[id], "the particles have no field '{}'", name);
  check(!writes || found - columns.data() >= first_own, "the particles' field '{}' cannot be set this way", name);
  check(component >= 0 && component < found->width, "the particles' field '{}' has {} components, so none numbered {}",
        name, found->width, component);
  return *found;
}

const Expansion& Cloud::expansion(int degree, const std::vector<std::shared_ptr<const spec::Restriction>>& nodes) {
  const auto [place, is_new] = expansions_.try_emplace(nodes[0], context, mesh, degree, nodes);
  const Expansion& made = place->second;
  if (is_new && find("velocity") != nullptr) launcher.expect({deposit_source(made), push_source(made)});
  modes_.reserve(made.size);
  work_.reserve(made.size);
  return made;
}

void Cloud::check_room(std::int64_t wanted) {
  check(wanted <= petsc::max_index, "{} particles are too many for one rank, which takes {}: use more ranks", wanted,
        petsc::max_index);
}

void Cloud::check_kinetic(const char* purpose) {
  check(column("velocity").width == 3 && column("weight").width == 1,
        "{} needs a 'velocity' of 3 components and a 'weight' of one", purpose);
}

void Cloud::grow(std::int64_t added) {
  check_room(size + added);
  for (Column& each : columns) each.values.reserve((size + added) * each.width, size * each.width);
  cell.reserve(size + added, size);
  slot_.reserve(size + added);
  size += added;
}

void Cloud::add(std::int64_t added, const std::vector<std::span<const double>>& values) {
  const std::int64_t first = size;
  petsc::agree(mesh.comm(), [&] {
    for (std::size_t c = 0; c < columns.size(); c++) {
      check((values[c].empty() && c > position) || std::ssize(values[c]) == added * columns[c].width,
            "{} particles need {} values of '{}', not {}", added, added * columns[c].width, columns[c].name,
            values[c].size());
    }
  });
  try {
    petsc::agree(mesh.comm(), [&] { grow(added); });
  } catch (const Error&) {
    size = first;
    throw;
  }
  for (std::size_t c = 0; c < columns.size(); c++) {
    if (values[c].empty()) columns[c].values.zero(first * columns[c].width, added * columns[c].width);
    columns[c].values.put(first * columns[c].width, values[c]);
  }
  per_cell_ = -1;
  cell.put(first, std::vector<int>(added, Away::stray));
  trace(added, {.first = first});
  settle(0);
}

void Cloud::move_to(std::span<const double> positions) {
  Array<double>& goals = spares_.at(mesh.space_dim);
  goals.reserve(std::ssize(positions));
  goals.put(0, positions);
  trace(size, {.goals = goals.data()});
  settle(0);
}

void Cloud::regroup(std::int64_t gone) {
  group(size - gone);
  count = petsc::all_reduce(mesh.comm(), size, MPI_SUM);
}

void Cloud::group(std::int64_t remaining) {
  // Atomic additions to one place wait for each other, so on a device full cells have several counters.
  const std::int64_t cells = tracking.data().cells, stretches = cells > 0 ? size / cells / SortData::stretch : 0;
  const std::int64_t split = lanes_ > 0 ? 1 : static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(stretches | 1));
  const std::int64_t length = cells * split + 1;
  int* tallies = tallies_.reserve(length + Launcher::scan_work(length));
  tallies_.zero(0, length);
  SortData job{Kind::count, split, cell.data(), slot_.data(), tallies, spare_cell_.reserve(remaining)};
  launcher.run(size, job);
  launcher.scan(tallies, length, tallies + length);
  launcher.run(cells + 1, {.kind = Kind::thin, .size = split, .starts = tallies, .other = starts.data()});
  job.kind = Kind::place;
  launcher.run(size, job);
  // Each place fetches its particle, so that memory is written in order and in whole lines.
  std::swap(job.slot, job.other);
  job.kind = Kind::pick;
  launcher.run(remaining, job);
  std::swap(cell, slot_);
  job.kind = Kind::gather;
  for (Column& each : columns) {
    Array<double>& spare = spares_.at(each.width);
    job.size = each.width;
    job.in = each.values.data();
    job.out = spare.reserve(remaining * each.width);
    launcher.run(remaining, job);
    std::swap(each.values, spare);
  }
  size = remaining;
  version++;
}

void Cloud::expand(const Expansion& modes, Vector& nodal) {
  modes.to_modes(launcher, nodal.read(Memory::device), modes_.data(), work_.data());
}

runtime::Source Cloud::push_source(const Expansion& modes) const {
  const std::string types = tracking.type() + ", " + modes.type;
  return lanes_ > 0 ? job_source("lanes", fmt::format("PushInLanes<{}, {}>", types, lanes_))
                    : job_source("move", fmt::format("Move<{}>", types));
}

runtime::Source Cloud::deposit_source(const Expansion& modes) const {
  return lanes_ > 0 ? job_source("lanes", fmt::format("DepositInLanes<{}, {}>", modes.type, lanes_))
                    : job_source("transfer", fmt::format("Deposit<{}>", modes.type));
}

double Cloud::push(const Expansion& modes, Vector& potential, const Push& step) {
  check_kinetic("a push");
  expand(modes, potential);
  runtime::Kernel& kernel = launcher.kernel(push_source(modes));
  counters_.zero(0, Counter::size);
  MoveData data{.mesh = tracking.data(),
                .cell = cell.data(),
                .position = columns[position].values.data(),
                .reference = columns[reference].values.data(),
                .velocity = column("velocity").values.data(),
                .deferred = spare_cell_.reserve(size),
                .counters = counters_.data(),
                .starts = starts.data(),
                .weight = column("weight").values.data(),
                .potential = modes_.data()};
  data.half_kick = step.charge_over_mass * step.kick / 2;
  for (int d = 0; d < 3; d++) data.turn[d] = data.half_kick * step.magnetic_field[d];
  const double turn_squared = std::inner_product(data.turn, data.turn + 3, data.turn, 0.0);
  data.turn_scale = turn_squared > 0 ? 2 / (1 + turn_squared) : 0;
  data.drift = step.drift;
  double energy = launcher.run(kernel, lanes_ > 0 ? tracking.data().cells : size, data, true);
  MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, mesh.comm());
  if (step.drift == 0) return energy;
  trace(counters_.get(1, Counter::deferred)[0], {.listed = data.deferred, .drift = step.drift});
  settle(step.drift);
  return energy;
}

void Cloud::interpolate(const Expansion& modes, Vector& nodal, Column& to, int component, bool gradient) {
  expand(modes, nodal);
  runtime::Kernel& kernel =
      launcher.kernel(job_source("transfer", fmt::format("Interpolate<{}, {}>", tracking.type(), modes.type)));
  if (size == 0) return;
  launcher.run(kernel, size,
               TransferData{tracking.data(), size, 1, cell.data(), starts.data(), columns[reference].values.data(),
                            modes_.data(), to.values.data() + component, to.width, gradient ? 1 : 0});
}

void Cloud::deposit(const Expansion& modes, Vector& nodal, Column& from, int component) {
  runtime::Kernel& kernel = launcher.kernel(deposit_source(modes));
  nodal.zero();
  if (size > 0) {
    constexpr std::int64_t run = 32;
    modes_.zero(0, modes.size);
    launcher.run(kernel, lanes_ > 0 ? tracking.data().cells : (size + run - 1) / run,
                 TransferData{tracking.data(), size, run, cell.data(), starts.data(), columns[reference].values.data(),
                              modes_.data(), from.values.data() + component, from.width, 0});
    modes.add_to_nodes(launcher, modes_.data(), work_.data(), nodal.update(Memory::device));
  }
}

}  // namespace sinter::particles
