#include <sinter/space.hpp>

#include "mesh/plex/convert.hpp"
#include "mesh/source.hpp"
#include "operator/algebra.hpp"
#include "operator/engine.hpp"
#include "petsc/device.hpp"
#include "petsc/plugin_types.hpp"
#include "space/sources.hpp"
#include "space/unknowns.hpp"

namespace sinter {
namespace {

petsc::StorageTypes types_of(DM dm) {
  VecType vector = nullptr;
  call(DMGetVecType(dm, &vector));
  return {vector, petsc::sparse_type_of(dm)};
}

/// Chooses the types on a DM of no kind, so that the user's stays as it is.
petsc::StorageTypes types_for(const Context& context, const petsc::MeshSource& source) {
  Handle<DM> dm;
  call(DMCreate(source.mesh->comm(), dm.out()));
  source.give_types_to(dm);
  petsc::prefer_device_types(context, dm);
  return types_of(dm);
}

std::shared_ptr<petsc::Discretization> discretize(const Context& context, const petsc::MeshSource& source,
                                                  const SpaceOptions& options) {
  petsc::register_types();
  for (const std::string& notice : source.mesh->notices) context.engine().notice(notice);
  return std::make_shared<petsc::Discretization>(context, source.mesh, options, types_for(context, source));
}

/// `field` is `dm`, or a part of it with one field.
std::shared_ptr<petsc::Discretization> adopt_field(const Context& context, DM dm, DM field) {
  const petsc::Event event(petsc::Event::Kind::space);
  petsc::register_types();
  const std::shared_ptr<const petsc::Mesh> mesh = petsc::mesh_of(dm);
  const auto adopted = std::make_shared<const petsc::Adopted>(field, *mesh);
  auto made = std::make_shared<petsc::Discretization>(context, mesh, adopted->options(), types_of(dm),
                                                      adopted->constraints(*mesh), adopted);
  made->keep_plex(dm);
  return made;
}

/// Null unless the formulas are just the components of one field.
petsc::FieldSource* field_in(const Coefficients& formulas) {
  const auto sources = formulas.sources();
  if (sources.size() != 1 || sources[0]->components != std::ssize(formulas)) return nullptr;
  for (int c = 0; c < std::ssize(formulas); c++) {
    const std::vector<detail::DataEntry>& entries = formulas[c].entries;
    if (!formulas[c].is_entry() || !entries[0].source || entries[0].row != 0 || entries[0].component != c)
      return nullptr;
  }
  return dynamic_cast<petsc::FieldSource*>(sources[0].get());
}

petsc::Unknowns::Fields fields_of(const std::vector<Space>& spaces) {
  petsc::Unknowns::Fields fields;
  for (const Space& space : spaces) fields.push_back(space.discretization());
  return fields;
}

}  // namespace

Space::Space(const Context& context, DM dm, const SpaceOptions& options) {
  const petsc::Event event(petsc::Event::Kind::space);
  petsc::MeshSource source{petsc::mesh_of(dm)};
  VecType vector = nullptr;
  MatType matrix = nullptr;
  call(DMGetVecType(dm, &vector));
  call(DMGetMatType(dm, &matrix));
  source.vector_type = vector;
  source.matrix_type = matrix;
  discretization_ = discretize(context, source, options);
  discretization_->keep_plex(dm);
}

Space::Space(const Context& context, const Mesh& mesh, const SpaceOptions& options) {
  const petsc::MeshSource& source = mesh.source();
  if (source.dm != nullptr) {
    *this = Space(context, source.dm, options);
    return;
  }
  const petsc::Event event(petsc::Event::Kind::space);
  discretization_ = discretize(context, source, options);
}

Space Space::adopt(const Context& context, DM dm) { return Space(adopt_field(context, dm, dm)); }

DM Space::dm() const { return discretization_->dm(); }

std::int64_t Space::cells() const { return discretization_->mesh->global_cells; }

std::int64_t Space::dofs() const { return discretization_->dofs(); }

std::int64_t Space::prescribed() const { return discretization_->numbering.global_size - dofs(); }

Handle<::Vec> Space::create_vector() const { return discretization_->layout().create_vector(); }

void Space::interpolate(const Coefficients& formulas, ::Vec u) const {
  if (petsc::FieldSource* field = field_in(formulas);
      field != nullptr && discretization_->has_nodes_of(*field->space)) {
    field->refresh();
    return discretization_->take_nodal(field->space, *field->local, u);
  }
  std::vector<double> values = discretization_->interpolate(formulas);
  discretization_->frames.from_cartesian(values);
  discretization_->set_global(values, u);
}

std::vector<double> Space::coordinates() const {
  const petsc::Discretization& on = *discretization_;
  const std::size_t dim = on.mesh->space_dim, components = on.options.components, nodes = on.layout().size / components;
  std::vector<double> all(nodes * dim);
  for (std::size_t d = 0; d < dim; d++) {
    const std::vector<double> values = on.interpolate(std::vector(components, Formula(std::string(1, "xyz"[d]))));
    for (std::size_t node = 0; node < nodes; node++) all[node * dim + d] = values[node * components];
  }
  return all;
}

void Space::set_time(double time) const {
  petsc::agree(discretization_->layout().comm, discretization_->layout().check_mesh);
  discretization_->set_time(time);
}

void Space::count_from(double time) const { discretization_->count_from(time); }

std::array<double, 2> Space::extremes(::Vec u) const {
  petsc::Discretization& on = *discretization_;
  on.expand(u, on.local_in);
  // The least is kept as its negative, so that one reduction serves both.
  std::array<double, 2> most{-HUGE_VAL, -HUGE_VAL};
  petsc::agree(on.layout().comm, [&] {
    const std::array<petsc::Index, 2>& cells = on.mesh->strata[on.mesh->dim];
    if (cells[1] - cells[0] == on.mesh->cells()) {
      most = {algebra::greatest(on.local_in, -1), algebra::greatest(on.local_in, 1)};
      return;
    }
    // A mesh with overlap has nodes in no cell of this rank, which may lack their values.
    const double* values = on.local_in.read(Memory::host);
    for (const auto& nodes : on.numbering.restrictions) {
      for (const std::int32_t offset : nodes->offsets) {
        for (const double value : std::span(values + offset, nodes->components))
          most = {std::max(most[0], -value), std::max(most[1], value)};
      }
    }
  });
  MPI_Allreduce(MPI_IN_PLACE, most.data(), 2, MPI_DOUBLE, MPI_MAX, on.layout().comm);
  return {-most[0], most[1]};
}

MixedSpace::MixedSpace(const std::vector<Space>& spaces)
    : unknowns_(std::make_shared<petsc::Unknowns>(fields_of(spaces))) {}

MixedSpace MixedSpace::adopt(const Context& context, DM dm) {
  PetscInt count = 0;
  call(DMGetNumFields(dm, &count));
  if (count <= 1) return Space::adopt(context, dm);
  petsc::Unknowns::Fields fields;
  petsc::Unknowns::Foreign foreign{petsc::share(dm), {}};
  for (PetscInt f = 0; f < count; f++) {
    Handle<DM> field;
    call(DMCreateSubDM(dm, 1, &f, foreign.indices.emplace_back().out(), field.out()));
    fields.push_back(adopt_field(context, dm, field));
  }
  return MixedSpace(std::make_shared<petsc::Unknowns>(std::move(fields), nullptr, std::move(foreign)));
}

int MixedSpace::size() const { return unknowns_->size(); }

Space MixedSpace::operator[](int field) const {
  check(field >= 0 && field < size(), "there is no field {} in a space of {} fields", field, size());
  return Space(unknowns_->fields[field]);
}

std::int64_t MixedSpace::dofs() const {
  std::int64_t sum = 0;
  for (const auto& field : unknowns_->fields) sum += field->dofs();
  return sum;
}

Handle<::Vec> MixedSpace::create_vector() const { return unknowns_->layout()->create_vector(); }

Handle<::Vec> MixedSpace::part(int field, ::Vec u) const {
  Handle<::Vec> copy = (*this)[field].create_vector();
  call(VecCopy(unknowns_->part(field, u), copy));
  return copy;
}

void MixedSpace::set_part(int field, ::Vec part, ::Vec u) const {
  (void)(*this)[field];
  unknowns_->set_part(field, part, u);
}

IS MixedSpace::indices(int field) const {
  (void)(*this)[field];
  return unknowns_->indices(field);
}

void MixedSpace::set_time(double time) const { unknowns_->set_time(time); }

}  // namespace sinter
