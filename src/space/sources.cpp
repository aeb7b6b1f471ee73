#include "space/sources.hpp"

#include <algorithm>
#include <numeric>

namespace sinter {
namespace petsc {
namespace {

std::pair<Index, int> order_of(Side side) { return {side.cell, side.face}; }

}  // namespace

Source::Source(std::shared_ptr<Discretization> on, int count, std::int64_t local_size, Handle<Vec> vector)
    : DataSource(count),
      space(std::move(on)),
      local(std::make_shared<Vector>(space->context, local_size)),
      values_(std::move(vector)) {}

Source::Source(std::shared_ptr<Discretization> on, int count, std::shared_ptr<Vector> lent)
    : DataSource(count), space(std::move(on)), local(std::move(lent)) {}

void Source::refresh() {
  PetscObjectState state = 0;
  call(PetscObjectStateGet(object(values_), &state));
  const std::pair now(state, degree() > 0 ? space->values_version() : 0);
  if (all_reduce(space->layout().comm, copied_ == now ? 0 : 1, MPI_MAX) == 0) return;
  copy_values();
  copied_ = now;
  refreshes_++;
}

void Source::check_mesh(const Mesh& mesh) const {
  if (space->mesh.get() == &mesh) return;
  agree(mesh.comm(), [&] { check(space->mesh->has_cells_of(mesh), "a coefficient is given on another mesh"); });
}

Source& source_of(const std::shared_ptr<detail::DataSource>& source) { return dynamic_cast<Source&>(*source); }

FieldSource::FieldSource(const std::shared_ptr<Discretization>& on, Vec u)
    : Source(on, on->options.components, on->numbering.size, share(u)) {}

std::vector<double> FieldSource::of_cell(Index cell) {
  const double* all = local->read(Memory::host);
  std::vector<double> nodal;
  for (const std::int32_t offset : space->numbering.of_cell(*space->mesh, cell))
    nodal.insert(nodal.end(), all + offset, all + offset + components);
  return nodal;
}

PointStore::Places::Places(const Discretization& space, Region where, bool whole, std::shared_ptr<const Tables> at,
                           int components)
    : region(std::move(where)), whole_gradient(whole && region.kind == Region::Kind::faces), tables(std::move(at)) {
  check(components >= 1, "point data cannot have {} components", components);
  std::vector<std::pair<Side, int>> counts;
  for (const Batch& batch : space.domains->of(region, whole_gradient)) {
    const int points = tables ? tables->basis(batch, 0)->cell_points() : 1;
    for (const Side side : batch.sides) counts.emplace_back(side, points * components);
  }
  std::ranges::sort(counts, {}, [](const auto& entry) { return order_of(entry.first); });
  std::vector<std::int32_t> by_number(counts.size());
  std::iota(by_number.begin(), by_number.end(), 0);
  std::ranges::stable_sort(by_number, {},
                           [&](std::int32_t i) { return space.mesh->closure(counts[i].first.cell).cell(); });
  ranges.resize(counts.size());
  std::int64_t size = 0;
  for (const std::int32_t i : by_number) {
    ranges[i][0] = static_cast<std::int32_t>(std::exchange(size, size + counts[i].second));
    ranges[i][1] = static_cast<std::int32_t>(size);
  }
  for (const auto& [side, count] : counts) {
    sides.push_back(side);
    most_numbers = std::max(most_numbers, count);
  }

  const VectorLayout& own = space.layout();
  most_numbers = static_cast<int>(all_reduce(own.comm, most_numbers, MPI_MAX));
  check(all_reduce(own.comm, size, MPI_MAX) <= max_index && all_reduce(own.comm, size, MPI_SUM) <= PETSC_INT_MAX,
        "the point data have too many numbers for 32-bit indices");
  layout.comm = own.comm;
  layout.vector_type = own.vector_type;
  layout.matrix_type = own.matrix_type;
  layout.components = components;
  layout.size = static_cast<PetscInt>(size);
  layout.start = static_cast<PetscInt>(sum_before(own.comm, size));
  layout.needs_no_halo = true;
}

PointStore::PointStore(const std::shared_ptr<Discretization>& on, int count, Places where)
    : Source(on, count, where.layout.size, where.layout.create_vector()), places(std::move(where)) {}

std::int32_t PointStore::first_entry(Side side) const {
  if (places.region.kind == Region::Kind::cells) side.face = -1;
  const auto found = std::ranges::lower_bound(places.sides, order_of(side), {}, order_of);
  check(found != places.sides.end() && order_of(*found) == order_of(side),
        "a coefficient is read outside the region that its data are on");
  return places.ranges[found - places.sides.begin()][0];
}

spec::Element PointStore::on(const Batch& batch, const Tables& at) const {
  const bool of_cells = places.region.kind == Region::Kind::cells;
  check(!places.tables || (at.has_points_of(*places.tables) && of_cells == (batch.kind == Batch::Kind::cells) &&
                           places.whole_gradient == (batch.kind == Batch::Kind::seen_from_cell)),
        "data at quadrature points are read at other points");
  const std::shared_ptr<const Basis> constant = at.basis(batch, 0);
  const auto make = [&] {
    spec::Restriction made{.cells = std::ssize(batch.sides),
                           .nodes = places.tables ? constant->cell_points() : 1,
                           .components = components,
                           .size = places.layout.size};
    made.offsets.reserve(made.cells * made.nodes);
    for (const Side side : batch.sides) {
      const std::int32_t first = first_entry(side);
      for (int point = 0; point < made.nodes; point++) made.offsets.push_back(first + point * components);
    }
    return made;
  };
  return {batch.remembered(shared_from_this(), make), places.tables ? nullptr : constant};
}

std::vector<double> PointStore::of_cell(Index cell) {
  const double* first = local->read(Memory::host) + first_entry({cell});
  return {first, first + components};
}

void PointStore::copy_values() {
  Vector borrowed(space->context, local->size());
  Failure failure;
  Access in(borrowed, values(), Access::Mode::read, failure);
  failure.attempt([&] { local->copy_from(Memory::device, borrowed.read(Memory::device)); });
  in.close(failure);
  failure.raise(places.layout.comm);
}

void Source::assign(Vector& from) {
  Vector borrowed(space->context, local->size());
  Failure failure;
  Access out(borrowed, values(), Access::Mode::overwrite, failure);
  failure.attempt([&] { borrowed.copy_from(Memory::device, from.read(Memory::device)); });
  out.close(failure);
  failure.raise(space->layout().comm);
}

ParticleSource::ParticleSource(std::shared_ptr<Discretization> on, std::shared_ptr<particles::Cloud> particles,
                               particles::Cloud::Column& column)
    : Source(std::move(on), column.width, column.lent), cloud(std::move(particles)), column_(column) {}

void ParticleSource::refresh() {
  cloud->lend(column_);
  refreshes_ = column_.changes;
}

void ParticleSource::assign(Vector& from) {
  agree(cloud->mesh.comm(), [&] { cloud->assign(column_, from); });
}

spec::Element ParticleSource::on(const Batch& batch, const Tables& /*at*/) const {
  return {cloud->at_points(std::ssize(batch.sides), components), nullptr};
}

std::vector<double> ParticleSource::of_cell(Index /*cell*/) {
  fail("the particles' field '{}' has values only at the particles", column_.name);
}

}  // namespace petsc

PointData PointData::on_cells(const Space& space, int components, const Region& region) {
  const auto& on = space.discretization();
  return PointData(std::make_shared<petsc::PointStore>(
      on, components, petsc::PointStore::Places(*on, region, false, nullptr, components)));
}

PointData PointData::at_points(const Space& space, int components, const Region& region) {
  const auto& on = space.discretization();
  return PointData(std::make_shared<petsc::PointStore>(
      on, components, petsc::PointStore::Places(*on, region, false, on->tables, components)));
}

::Vec PointData::values() const { return store_->values(); }

PointData PointData::copy() const {
  const petsc::PointStore::Places& at = store_->places;
  const int components = store_->components;
  PointData made(std::make_shared<petsc::PointStore>(
      store_->space, components,
      petsc::PointStore::Places(*store_->space, at.region, at.whole_gradient, at.tables, components)));
  call(VecCopy(values(), made.values()));
  return made;
}

Given::Given(const Space& space, ::Vec u) {
  check(u != nullptr, "a given field needs a vector");
  const auto& on = space.discretization();
  std::erase_if(on->sources, [](const auto& known) { return known.second.expired(); });
  std::shared_ptr<petsc::FieldSource> source = on->sources[u].lock();
  if (!source) on->sources[u] = source = std::make_shared<petsc::FieldSource>(on, u);
  for (int c = 0; c < source->components; c++) entries.push_back({source, 0, 0, c});
}

Given::Given(const PointData& data) {
  for (int c = 0; c < data.store()->components; c++) entries.push_back({data.store(), 0, 0, c});
}

Given Given::gradient(const Space& space, ::Vec u) {
  Given given(space, u);
  for (const detail::DataEntry& value : std::exchange(given.entries, {})) {
    for (int d = 0; d < space.discretization()->mesh->space_dim; d++)
      given.entries.push_back({value.source, 0, 1 + d, value.component});
  }
  return given;
}

}  // namespace sinter
