#include <petscdmswarm.h>

#include <cmath>
#include <cstring>
#include <ranges>

#include "form/at_particles.hpp"
#include "form/particle_fields.hpp"
#include "operator/algebra.hpp"

namespace sinter {
namespace {

using particles::Cloud;

/// Lends a field of a swarm to `work(array, entries)`, if it has that type and width.
template <class Work>
void with_field(DM swarm, const std::string& name, PetscDataType type, int width, const Work& work) {
  PetscInt size = 0, found_width = 0;
  PetscDataType found_type = PETSC_DATATYPE_UNKNOWN;
  void* array = nullptr;
  call(DMSwarmGetLocalSize(swarm, &size));
  call(DMSwarmGetFieldInfo(swarm, name.c_str(), &found_width, &found_type));
  check(found_type == type && found_width == width, "the swarm's field '{}' must have {} entries of type {}", name,
        width, PetscDataTypes[type]);
  call(DMSwarmGetField(swarm, name.c_str(), nullptr, nullptr, &array));
  if (size > 0) work(array, static_cast<std::size_t>(size) * width);
  call(DMSwarmRestoreField(swarm, name.c_str(), nullptr, nullptr, &array));
}

/// A swarm's name for a column.
std::string swarm_name(DM swarm, const Cloud& cloud, int column) {
  if (column == Cloud::id) return DMSwarmField_pid;
  if (column != Cloud::position) return cloud.columns[column].name;
  DMSwarmCellDM cells = nullptr;
  call(DMSwarmGetCellDMActive(swarm, &cells));
  if (cells == nullptr) return DMSwarmPICField_coor;
  PetscInt count = 0;
  const char** names = nullptr;
  call(DMSwarmCellDMGetCoordinateFields(cells, &count, &names));
  check(count == 1, "the swarm has {} fields of coordinates, not one", count);
  return names[0];
}

/// Sets some components of a column, from the first on, to values that are [particle][component].
void put(Cloud& cloud, const std::string& field, int first, int count, Vector& values) {
  Cloud::Column& column = cloud.column(field, first + count - 1, true);
  cloud.column(field, first);
  cloud.launcher.run(cloud.size, {.kind = particles::SortData::Kind::spread,
                                  .size = count,
                                  .in = values.read(Memory::device),
                                  .out = column.values.data() + first,
                                  .stride = column.width});
  cloud.context.engine().device().synchronize();
}

}  // namespace

const particles::Expansion& particles::expansion_of(Cloud& cloud, const petsc::Discretization& space) {
  check(space.options.components == 1, "this needs a scalar space, not one of {} components", space.options.components);
  check(!space.options.discontinuous, "particles work with continuous spaces only");
  check(&space.context.engine() == &cloud.context.engine(), "the space and the particles have different contexts");
  if (space.mesh != cloud.shared_mesh) {
    petsc::agree(cloud.mesh.comm(), [&] {
      check(space.mesh->has_cells_of(cloud.mesh), "the space and the particles are on different meshes");
    });
  }
  return cloud.expansion(space.options.degree, space.numbering.restrictions);
}

void particles::deposit(Cloud& cloud, petsc::Discretization& space, ::Vec f, Cloud::Column& from, int component) {
  cloud.deposit(expansion_of(cloud, space), space.local_out, from, component);
  space.reduce(space.local_out, nullptr, f);
}

Particles::Particles(const Space& space, const ParticleOptions& options)
    : home_(space.discretization()),
      cloud_(std::make_shared<Cloud>(home_->context, home_->mesh, options, home_->options.degree)) {}

void Particles::add(std::span<const std::int64_t> ids, std::span<const double> positions,
                    const std::map<std::string, std::span<const double>>& fields) {
  std::vector<std::span<const double>> values(cloud_->columns.size());
  // They are only copied.
  values[Cloud::id] = {reinterpret_cast<const double*>(ids.data()), ids.size()};
  values[Cloud::position] = positions;
  petsc::agree(cloud_->mesh.comm(), [&] {
    for (const auto& [name, given] : fields) {
      cloud_->column(name, 0, true);
      values[std::ranges::find(cloud_->columns, name, &Cloud::Column::name) - cloud_->columns.begin()] = given;
    }
  });
  cloud_->add(std::ssize(ids), values);
}

void Particles::add(DM swarm) {
  std::vector<std::vector<double>> values(cloud_->columns.size());
  petsc::agree(cloud_->mesh.comm(), [&] {
    PetscBool is_swarm = PETSC_FALSE;
    if (swarm != nullptr) call(PetscObjectTypeCompare(petsc::object(swarm), DMSWARM, &is_swarm));
    check(is_swarm, "particles come from a DMSwarm, not from another kind of DM");
    for (int c = 0; c < std::ssize(values); c++) {
      if (c == Cloud::reference) continue;
      with_field(swarm, swarm_name(swarm, *cloud_, c), c == Cloud::id ? PETSC_INT64 : PETSC_REAL,
                 cloud_->columns[c].width, [&](const void* array, std::size_t size) {
                   values[c].resize(size);
                   std::memcpy(values[c].data(), array, size * sizeof(double));
                 });
    }
  });
  cloud_->add(std::ssize(values[Cloud::id]), {values.begin(), values.end()});
}

void Particles::fill(int per_cell) { cloud_->fill(per_cell); }

void Particles::fill_evenly(int per_cell, const Region& region) {
  const int dim = cloud_->mesh.dim, side = static_cast<int>(std::lround(std::pow(std::max(per_cell, 0), 1.0 / dim)));
  std::vector<bool> chosen(cloud_->mesh.cells());
  for (const petsc::Side of : cloud_->mesh.sides(region)) chosen[of.cell] = true;
  cloud_->fill(per_cell, std::lround(std::pow(side, dim)) == per_cell ? side : 0);
  if (region == Region()) return;
  std::vector<bool> kept;
  for (const int cell : cloud_->cell.get(cloud_->size)) kept.push_back(chosen[cell]);
  keep(kept);
}

void Particles::keep(const std::vector<bool>& kept) { cloud_->keep(kept); }

void Particles::assign(const Particles& other) {
  if (other.cloud_ != cloud_) cloud_->copy(*other.cloud_);
}

void Particles::add_field(const std::string& field, int components) {
  petsc::agree(cloud_->mesh.comm(), [&] { cloud_->add_column(field, components); });
}

double Particles::distribute(const Maxwellian& gas) { return cloud_->distribute(gas); }

Handle<DM> Particles::to_swarm() const {
  const Cloud& cloud = *cloud_;
  Handle<DM> swarm, mesh;
  call(DMClone(home_->plex(), mesh.out()));
  call(PetscObjectSetName(petsc::object(mesh), "mesh"));
  call(DMCreate(cloud.mesh.comm(), swarm.out()));
  call(DMSetType(swarm, DMSWARM));
  call(DMSetDimension(swarm, cloud.mesh.space_dim));
  call(DMSwarmSetType(swarm, DMSWARM_PIC));
  call(DMSwarmSetCellDM(swarm, mesh));
  for (const Cloud::Column& column : cloud.columns | std::views::drop(Cloud::reference))
    call(DMSwarmRegisterPetscDatatypeField(swarm, column.name.c_str(), column.width, PETSC_REAL));
  call(DMSwarmFinalizeFieldRegister(swarm));
  call(DMSwarmSetLocalSizes(swarm, static_cast<PetscInt>(cloud.size), 0));
  for (int c = 0; c < std::ssize(cloud.columns); c++) {
    const Cloud::Column& column = cloud.columns[c];
    with_field(swarm, swarm_name(swarm, cloud, c), c == Cloud::id ? PETSC_INT64 : PETSC_REAL, column.width,
               [&](void* array, std::size_t size) {
                 std::memcpy(array, column.values.get(static_cast<std::int64_t>(size)).data(), size * sizeof(double));
               });
  }
  DMSwarmCellDM active = nullptr;
  const char* cell_field = nullptr;
  call(DMSwarmGetCellDMActive(swarm, &active));
  call(DMSwarmCellDMGetCellID(active, &cell_field));
  with_field(swarm, cell_field, PETSC_INT, 1,
             [&](void* array, std::size_t) { std::ranges::copy(cells(), static_cast<PetscInt*>(array)); });
  return swarm;
}

std::int64_t Particles::count() const { return cloud_->count; }
std::int64_t Particles::absorbed() const { return cloud_->absorbed; }
std::int64_t Particles::dropped() const { return cloud_->dropped; }

double Particles::collected(const std::string& group) const {
  const auto wall = std::ranges::find(cloud_->walls, group, &Wall::group);
  check(wall != cloud_->walls.end(), "the particles have no wall '{}'", group);
  return cloud_->collected[wall - cloud_->walls.begin()];
}

std::vector<std::int64_t> Particles::ids() const {
  std::vector<std::int64_t> ids;
  for (const double bits : cloud_->columns[Cloud::id].values.get(cloud_->size))
    ids.push_back(std::bit_cast<std::int64_t>(bits));
  return ids;
}

std::vector<PetscInt> Particles::cells() const {
  std::vector<PetscInt> points;
  for (const int cell : cloud_->cell.get(cloud_->size)) points.push_back(cloud_->mesh.closure(cell).cell());
  return points;
}

std::vector<double> Particles::get(const std::string& field) const {
  const Cloud::Column& column = cloud_->column(field);
  return column.values.get(cloud_->size * column.width);
}

void Particles::set(const std::string& field, std::span<const double> values) {
  const bool moves = field == "position";
  Cloud::Column& column = cloud_->column(field, 0, !moves);
  petsc::agree(cloud_->mesh.comm(), [&] {
    check(std::ssize(values) == cloud_->size * column.width, "{} particles need {} values of '{}', not {}",
          cloud_->size, cloud_->size * column.width, field, values.size());
  });
  if (moves) return cloud_->move_to(values);
  column.values.put(0, values);
}

Handle<::Vec> Particles::vector(const std::string& field) const {
  Cloud::Column& column = cloud_->column(field);
  Handle<::Vec> copy = petsc::create_particle_vector(*home_, *cloud_, column.width);
  Vector borrowed(cloud_->context, cloud_->size * column.width);
  petsc::Failure failure;
  petsc::Access out(borrowed, copy, petsc::Access::Mode::overwrite, failure);
  failure.attempt([&] { borrowed.copy_from(Memory::device, column.values.data()); });
  out.close(failure);
  failure.raise(cloud_->mesh.comm());
  return copy;
}

void Particles::set(const std::string& field, ::Vec values) {
  Cloud::Column& column = cloud_->column(field, 0, true);
  Vector borrowed(cloud_->context, cloud_->size * column.width);
  petsc::Failure failure;
  petsc::Access in(borrowed, values, petsc::Access::Mode::read, failure);
  failure.attempt([&] { cloud_->assign(column, borrowed); });
  in.close(failure);
  failure.raise(cloud_->mesh.comm());
}

double Particles::sum(const std::string& field, int component, const std::string& factor) const {
  const Cloud::Column& column = cloud_->column(field, component);
  check(factor.empty() || cloud_->column(factor).width == 1, "the factor '{}' has several components", factor);
  double total = 0;
  if (cloud_->size > 0) {
    total =
        cloud_->launcher.run(cloud_->size, {.kind = particles::SortData::Kind::sum,
                                            .size = column.width,
                                            .in = column.values.data() + component,
                                            .factor = factor.empty() ? nullptr : cloud_->column(factor).values.data()});
  }
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, cloud_->mesh.comm());
  return total;
}

Region Particles::region(const std::string& history) const {
  return {.kind = Region::Kind::particles, .cloud = cloud_, .history = history};
}

PointValues Particles::given(const std::string& field) const {
  const auto source = std::make_shared<petsc::ParticleSource>(home_, cloud_, cloud_->column(field));
  PointValues values;
  for (int c = 0; c < source->components; c++) values.entries.push_back({source, 0, 0, c});
  return values;
}

void Particles::carry(const Space& space, ::Vec displacement, const Placement& next) {
  using particles::Rule;
  check(cloud_->material && space.discretization()->options.components == cloud_->mesh.dim,
        "only material points can be carried, and only by a vector");
  check(std::ranges::min(next.scale) > 0, "the mesh of material points cannot have a scale of {}",
        std::ranges::min(next.scale));
  const petsc::Event event(petsc::Event::Kind::carry);
  const std::shared_ptr<Rule> full = Rule::of(cloud_, Rule::full);
  Vector total = petsc::field_at_particles(space, displacement, full, false);
  for (const auto& [kind, known] : cloud_->rules) {
    const std::shared_ptr<Rule> rule = known.lock();
    if (!rule || rule->gradient == nullptr) continue;
    Vector gradient = petsc::field_at_particles(space, displacement, rule, true);
    cloud_->assign(*rule->gradient, gradient);
  }
  Cloud::Column& so_far = cloud_->column("displacement");
  Vector step(cloud_->context, total.size());
  petsc::agree(cloud_->mesh.comm(), [&] {
    step.copy_from(Memory::device, so_far.values.data());
    algebra::axpby(step, 1, total, -1);
    cloud_->assign(so_far, total);
  });
  cloud_->move_by(step, next);
}

void Particles::set_placement(const Placement& placement) {
  cloud_->placement = placement;
  cloud_->version++;
}

void Particles::interpolate(const Space& space, ::Vec u, const std::string& field, int component) {
  Vector values = petsc::field_at_particles(space, u, particles::Rule::of(cloud_, particles::Rule::on_mesh), false);
  put(*cloud_, field, component, space.discretization()->options.components, values);
}

void Particles::interpolate_gradient(const Space& space, ::Vec u, const std::string& field) {
  Vector values = petsc::field_at_particles(space, u, particles::Rule::of(cloud_, particles::Rule::on_mesh), true);
  put(*cloud_, field, 0, space.discretization()->options.components * cloud_->mesh.dim, values);
}

void Particles::deposit(const Space& space, ::Vec f, const std::string& field, int component) const {
  particles::deposit(*cloud_, *space.discretization(), f, cloud_->column(field, component), component);
}

double Particles::push(const Space& space, ::Vec potential, const Push& step) {
  petsc::Discretization& on = *space.discretization();
  const particles::Expansion& modes = expansion_of(*cloud_, on);
  on.expand(potential, on.local_in);
  return cloud_->push(modes, on.local_in, step);
}

}  // namespace sinter
