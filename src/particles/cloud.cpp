#include "particles/cloud.hpp"

#include <fmt/ranges.h>

#include <cctype>
#include <cmath>

namespace sinter::particles {
namespace {

using Kind = SortData::Kind;

/// Sends each row to its rank, and returns the rows that come here.
std::vector<double> exchange(MPI_Comm comm, std::vector<double> rows, std::span<const PetscSFNode> ranks, int width) {
  if (petsc::size_of(comm) == 1) return rows;
  const Handle<PetscSF> forest = petsc::star_forest(comm, 1, {}, ranks);
  const PetscInt* arrivals = nullptr;
  call(PetscSFComputeDegreeBegin(forest, &arrivals));
  call(PetscSFComputeDegreeEnd(forest, &arrivals));
  std::vector<double> arrived(static_cast<std::size_t>(*arrivals) * width);
  MPI_Datatype row = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(width, MPI_DOUBLE, &row);
  MPI_Type_commit(&row);
  call(PetscSFGatherBegin(forest, row, rows.data(), arrived.data()));
  call(PetscSFGatherEnd(forest, row, rows.data(), arrived.data()));
  MPI_Type_free(&row);
  return arrived;
}

}  // namespace

void check_name(const std::string& name) {
  check(!name.empty() && std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }),
        "the name '{}' must be of letters, digits and underscores", name);
}

void check_gathered(const Cloud& cloud, const std::filesystem::path& path) {
  check(cloud.count <= petsc::max_index, "cannot write {}: a file takes {} particles of a set, not {}", path.string(),
        petsc::max_index, cloud.count);
}

Cloud::Cloud(std::shared_ptr<petsc::Discretization> on, const ParticleOptions& options)
    : home(std::move(on)),
      context(home->context),
      mesh(*home->mesh),
      launcher(context, mesh.comm()),
      atlas(context, mesh, options, launcher),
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
  locate_ = &launcher.kernel("move", fmt::format("Move<{}>", atlas.type()));
  counters_.reserve(2);
  starts.reserve(atlas.data().cells + 1);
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

const Expansion& Cloud::expansion(const petsc::Discretization& space) {
  const auto& nodes = space.numbering.restriction;
  if (const auto known = expansions_.find(nodes); known != expansions_.end()) return known->second;
  petsc::agree(mesh.comm(), [&] {
    check(space.options.components == 1, "particles work with scalar spaces, not with one of {} components",
          space.options.components);
    check(&space.context.engine() == &context.engine(), "the space and the particles have different contexts");
    const auto coordinates = [](const petsc::Mesh& of) {
      return std::span(of.coordinates->read(Memory::host), of.coordinates->size());
    };
    check(space.mesh->cells == mesh.cells && std::ranges::equal(coordinates(*space.mesh), coordinates(mesh)),
          "the space and the particles are on different meshes");
  });
  const Expansion& made =
      expansions_.try_emplace(nodes, context, mesh.reference.shape, space.options.degree, nodes).first->second;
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

MoveData Cloud::move_data(std::int64_t first, int round) {
  counters_.zero(0, 2);
  const Column* velocity = find("velocity");
  // Beyond a wall, two ranks may each take a particle to be the other's; so the wall soon comes first.
  return {.mesh = atlas.data(),
          .first = first,
          .patience = round < 4 ? 32 : 0,
          .cell = cell.data(),
          .position = columns[position].values.data(),
          .reference = columns[reference].values.data(),
          .velocity = velocity != nullptr ? velocity->values.data() : nullptr,
          .leavers = slot_.data(),
          .counters = counters_.data()};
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
  launcher.run(*locate_, added, move_data(first, 0));
  settle();
}

void Cloud::locate() {
  launcher.run(*locate_, size, move_data(0, 0));
  settle();
}

void Cloud::settle() {
  MPI_Comm comm = mesh.comm();
  // Walks that still go from rank to rank after so many rounds give way to the search.
  const int longest_walk = 8 + 2 * petsc::size_of(comm);
  std::int64_t gone = 0, hit = 0, outside = 0;
  std::string example;
  for (int round = 1;; round++) {
    const std::vector<int> counters = counters_.get(2);
    gone += counters[0] + counters[1];
    hit += counters[1];
    if (petsc::all_reduce(comm, counters[0], MPI_MAX) == 0) break;
    Parcel parcel = address(take_leavers(counters[0]), round <= longest_walk, outside, example);
    const std::vector<double> arrived = exchange(comm, std::move(parcel.rows), parcel.ranks, row_width_);
    petsc::agree(comm, [&] { take_in(arrived, round); });
  }
  group(size - gone);
  std::array totals{size, hit, outside};
  MPI_Allreduce(MPI_IN_PLACE, totals.data(), 3, MPI_INT64_T, MPI_SUM, comm);
  count = totals[0];
  absorbed += totals[1];
  dropped += totals[2];
  if (totals[2] == 0 || drop_outside_) return;
  petsc::agree(comm,
               [&] { check(outside == 0, "particles are outside the mesh: {}, such as {}", totals[2], example); });
}

std::vector<double> Cloud::take_leavers(std::int64_t leavers) {
  std::vector<double> rows(leavers * row_width_);
  int offset = 0;
  for (const Column& each : columns) {
    Array<double>& spare = spares_.at(each.width);
    launcher.run(leavers, {.kind = Kind::gather,
                           .size = each.width,
                           .slot = slot_.data(),
                           .in = each.values.data(),
                           .out = spare.reserve(leavers * each.width)});
    const std::vector<double> values = spare.get(leavers * each.width);
    for (std::int64_t i = 0; i < leavers; i++)
      std::copy_n(&values[i * each.width], each.width, &rows[i * row_width_ + offset]);
    offset += each.width;
  }
  launcher.run(leavers,
               {.kind = Kind::take, .cell = cell.data(), .slot = slot_.data(), .other = spare_cell_.reserve(leavers)});
  const std::vector<int> codes = spare_cell_.get(leavers);
  for (std::int64_t i = 0; i < leavers; i++) rows[i * row_width_ + offset] = codes[i];
  return rows;
}

Cloud::Parcel Cloud::address(std::vector<double> rows, bool follow_links, std::int64_t& outside,
                             std::string& example) const {
  const int dim = mesh.space_dim;
  Parcel parcel;
  for (std::size_t first = 0; first < rows.size(); first += row_width_) {
    double *x = &rows[first + 1], *origin = x + dim, &where = rows[first + row_width_ - 1];
    const int code = static_cast<int>(where);
    int rank = 0;
    if (code % 2 != 0 && follow_links) {
      const Atlas::Address to = atlas.link((Away::linked - code) / 2);
      rank = to.rank;
      where = to.cell;
    } else {
      // A stray visits the ranks that may have it one after another, so there is never a second copy. It keeps the
      // position that their list comes from in place of its reference coordinates.
      const int visited = code % 2 != 0 ? 0 : (Away::stray - code) / 2;
      if (visited == 0) std::copy_n(x, dim, origin);
      Point point{};
      std::copy_n(origin, dim, point.begin());
      const std::vector<Atlas::Candidate> candidates = atlas.candidates(point);
      if (visited >= std::ssize(candidates)) {
        if (outside++ == 0) {
          example = fmt::format("particle {} at ({:.9g})", std::bit_cast<std::int64_t>(rows[first]),
                                fmt::join(origin, origin + dim, ", "));
        }
        continue;
      }
      rank = candidates[visited].rank;
      std::copy_n(candidates[visited].x.begin(), dim, x);
      where = Away::stray - 2 * (visited + 1);
    }
    std::copy_n(&rows[first], row_width_, std::back_inserter(parcel.rows));
    parcel.ranks.push_back({rank, 0});
  }
  return parcel;
}

void Cloud::take_in(const std::vector<double>& rows, int round) {
  const std::int64_t first = size, added = std::ssize(rows) / row_width_;
  grow(added);
  int offset = 0;
  for (Column& each : columns) {
    std::vector<double> values(added * each.width);
    for (std::int64_t i = 0; i < added; i++)
      std::copy_n(&rows[i * row_width_ + offset], each.width, &values[i * each.width]);
    each.values.put(first * each.width, values);
    offset += each.width;
  }
  std::vector<int> codes(added);
  for (std::int64_t i = 0; i < added; i++) codes[i] = static_cast<int>(rows[i * row_width_ + offset]);
  cell.put(first, codes);
  launcher.run(*locate_, added, move_data(first, round));
}

void Cloud::group(std::int64_t remaining) {
  // Atomic additions to one place wait for each other, so on a device full cells have several counters.
  const std::int64_t cells = atlas.data().cells, stretches = cells > 0 ? size / cells / SortData::stretch : 0;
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

const Expansion& Cloud::expand(petsc::Discretization& space, ::Vec u) {
  const Expansion& modes = expansion(space);
  space.expand(u, space.local_in);
  modes.to_modes(launcher, space.local_in.read(Memory::device), modes_.data(), work_.data());
  return modes;
}

double Cloud::push(petsc::Discretization& space, ::Vec potential, const Push& step) {
  check_kinetic("a push");
  const std::string types = atlas.type() + ", " + expand(space, potential).type;
  runtime::Kernel& kernel = lanes_ > 0 ? launcher.kernel("lanes", fmt::format("PushInLanes<{}, {}>", types, lanes_))
                                       : launcher.kernel("move", fmt::format("Move<{}>", types));
  MoveData data = move_data(0, 0);
  data.starts = starts.data();
  data.weight = column("weight").values.data();
  data.potential = modes_.data();
  data.half_kick = step.charge_over_mass * step.kick / 2;
  for (int d = 0; d < 3; d++) data.turn[d] = data.half_kick * step.magnetic_field[d];
  const double turn_squared = std::inner_product(data.turn, data.turn + 3, data.turn, 0.0);
  data.turn_scale = turn_squared > 0 ? 2 / (1 + turn_squared) : 0;
  data.drift = step.drift;
  double energy = launcher.run(kernel, lanes_ > 0 ? atlas.data().cells : size, data, true);
  MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, mesh.comm());
  if (step.drift != 0) settle();
  return energy;
}

void Cloud::interpolate(petsc::Discretization& space, ::Vec u, Column& to, int component, bool gradient) {
  runtime::Kernel& kernel =
      launcher.kernel("transfer", fmt::format("Interpolate<{}, {}>", atlas.type(), expand(space, u).type));
  if (size == 0) return;
  launcher.run(kernel, size,
               TransferData{atlas.data(), size, 1, cell.data(), starts.data(), columns[reference].values.data(),
                            modes_.data(), to.values.data() + component, to.width, gradient ? 1 : 0});
}

void Cloud::deposit(petsc::Discretization& space, ::Vec f, Column& from, int component) {
  const Expansion& modes = expansion(space);
  runtime::Kernel& kernel = lanes_ > 0
                                ? launcher.kernel("lanes", fmt::format("DepositInLanes<{}, {}>", modes.type, lanes_))
                                : launcher.kernel("transfer", fmt::format("Deposit<{}>", modes.type));
  space.local_out.zero();
  if (size > 0) {
    constexpr std::int64_t run = 32;
    modes_.zero(0, modes.size);
    launcher.run(kernel, lanes_ > 0 ? atlas.data().cells : (size + run - 1) / run,
                 TransferData{atlas.data(), size, run, cell.data(), starts.data(), columns[reference].values.data(),
                              modes_.data(), from.values.data() + component, from.width, 0});
    modes.add_to_nodes(launcher, modes_.data(), work_.data(), space.local_out.update(Memory::device));
  }
  space.reduce(space.local_out, nullptr, f);
}

}  // namespace sinter::particles
