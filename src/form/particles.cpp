#include <petscdmswarm.h>

#include <cstring>

#include "form/particle_fields.hpp"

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

Vector& local_values(const Space& space, ::Vec u) {
  petsc::Discretization& on = *space.discretization();
  on.expand(u, on.local_in);
  return on.local_in;
}

}  // namespace

const particles::Expansion& particles::expansion_of(Cloud& cloud, const petsc::Discretization& space) {
  check(space.options.components == 1, "particles work with scalar spaces, not with one of {} components",
        space.options.components);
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
    : home_(space.discretization()), cloud_(std::make_shared<Cloud>(home_->context, home_->mesh, options)) {}

void Particles::add(std::span<const std::int64_t> ids, std::span<const double> positions,
                    const std::map<std::string, std::span<const double>>& fields) {
  std::vector<std::span<const double>> values(cloud_->columns.size());
  // They are only copied.
  values[Cloud::id] = {reinterpret_cast<const double*>(ids.data()), ids.size()};
  values[Cloud::position] = positions;
  petsc::agree(cloud_->mesh.comm(), [&] {
    for (const auto& [name, given] : fields) values[&cloud_->column(name, 0, true) - cloud_->columns.data()] = given;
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
  for (const Cloud::Column& column : std::span(cloud.columns).subspan(Cloud::reference))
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

double Particles::sum(const std::string& field, int component) const {
  const Cloud::Column& column = cloud_->column(field, component);
  double total = 0;
  if (cloud_->size > 0) {
    total = cloud_->launcher.run(
        cloud_->size,
        {.kind = particles::SortData::Kind::sum, .size = column.width, .in = column.values.data() + component});
  }
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, cloud_->mesh.comm());
  return total;
}

void Particles::interpolate(const Space& space, ::Vec u, const std::string& field, int component) {
  const particles::Expansion& modes = expansion_of(*cloud_, *space.discretization());
  cloud_->interpolate(modes, local_values(space, u), cloud_->column(field, component, true), component, false);
}

void Particles::interpolate_gradient(const Space& space, ::Vec u, const std::string& field) {
  const particles::Expansion& modes = expansion_of(*cloud_, *space.discretization());
  cloud_->interpolate(modes, local_values(space, u), cloud_->column(field, cloud_->mesh.space_dim - 1, true), 0, true);
}

void Particles::deposit(const Space& space, ::Vec f, const std::string& field, int component) const {
  particles::deposit(*cloud_, *space.discretization(), f, cloud_->column(field, component), component);
}

double Particles::push(const Space& space, ::Vec potential, const Push& step) {
  const particles::Expansion& modes = expansion_of(*cloud_, *space.discretization());
  return cloud_->push(modes, local_values(space, potential), step);
}

}  // namespace sinter
