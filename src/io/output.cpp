#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sinter/output.hpp>

#include "io/evaluator.hpp"
#include "io/grid.hpp"
#include "io/particle_output.hpp"
#include "io/piece_nodes.hpp"
#include "io/pyramids.hpp"
#include "io/series.hpp"
#include "io/vtk_cells.hpp"
#include "mesh/sampler.hpp"
#include "runtime/files.hpp"

namespace sinter {
namespace petsc {
namespace {

/// A rank's cells as a grid without fields, and which of each cell's lattice points first gave a point of the grid.
struct Sampling {
  Grid grid;
  std::vector<bool> is_first;
};

/// Adds a block's cells. `point_of_place` has each place's latest point in the grid, or -1.
void sample_block(const Mesh& mesh, const CellBlock& block, const PieceNodes& places, int degree,
                  std::vector<std::int64_t>& point_of_place, Sampling& result) {
  const Shape shape = block.shape;
  const CellNodes element(shape, degree);
  const std::size_t nodes = element.count(), dim = mesh.space_dim;
  // VTK wants a positive determinant, so a mirrored cell is listed mirrored.
  std::array<std::vector<int>, 2> orders;
  for (const auto& [i, j, k] : vtk_order(shape, degree)) {
    orders[0].push_back(element.index({i, j, k}));
    orders[1].push_back(element.index(shape == Shape::line ? Lattice{degree - i, 0, 0} : Lattice{j, i, k}));
  }

  std::vector<double>& points = result.grid.points;
  Sampler sampler = Sampler::at_nodes(shape, mesh.degree, degree, true);
  std::vector<std::int64_t> ids(nodes);
  std::vector<double> geometry;
  for (Index cell = block.first; cell < block.first + block.count; cell++) {
    mesh.cell_coordinates(cell, geometry);
    const std::span<const double> x = sampler(geometry, mesh.space_dim);
    double extent = 0;
    for (std::size_t i = 0; i < geometry.size(); i++)
      extent = std::max(extent, std::abs(geometry[i] - geometry[i % dim]));
    for (std::size_t node = 0; node < nodes; node++) {
      std::int64_t& id = point_of_place[places.of_cells()[result.is_first.size()]];
      // A node of a periodic seam is in several places.
      bool known = id >= 0;
      for (std::size_t d = 0; known && d < dim; d++)
        known = std::abs(points[id * 3 + d] - x[node * dim + d]) <= 1e-9 * extent;
      if (!known) {
        id = result.grid.point_count();
        for (std::size_t d = 0; d < 3; d++) points.push_back(d < dim ? x[node * dim + d] : 0);
      }
      result.is_first.push_back(!known);
      ids[node] = id;
    }
    for (const int node : orders[mesh.mirrored[cell] ? 1 : 0]) result.grid.connectivity.push_back(ids[node]);
    result.grid.end_cell(vtk_cell_type(shape));
  }
}

Sampling sample_geometry(const Mesh& mesh, const PieceNodes& places, int degree) {
  Sampling result;
  std::vector<std::int64_t> point_of_place(places.size(), -1);
  for (const CellBlock& block : mesh.blocks) sample_block(mesh, block, places, degree, point_of_place, result);
  return result;
}

/// ParaView takes only arrays of three components as vectors, so those in the plane get a third.
Grid::Field blank_field(const std::string& name, int components, int dim, const Grid& grid) {
  const int width = components == 2 && dim == 2 ? 3 : components;
  return {name, width, std::vector<double>(grid.point_count() * width)};
}

/// The field is in the space's `local_in`.
Grid::Field sample_field(const std::string& name, Discretization& space, const Sampling& sampling, int degree) {
  const Mesh& mesh = *space.mesh;
  const int components = space.options.components;
  Grid::Field field = blank_field(name, components, mesh.space_dim, sampling.grid);
  const double* local = space.local_in.read(Memory::host);
  std::vector<double> nodal;
  auto is_first = sampling.is_first.begin();
  double* next = field.values.data();
  for (const CellBlock& block : mesh.blocks) {
    Sampler sampler = Sampler::at_nodes(block.shape, space.options.degree, degree, true);
    for (Index cell = block.first; cell < block.first + block.count; cell++) {
      nodal.clear();
      for (const std::int32_t offset : space.numbering.of_cell(mesh, cell))
        nodal.insert(nodal.end(), local + offset, local + offset + components);
      const std::span<const double> values = sampler(nodal, components);
      for (std::size_t at = 0; at < values.size(); at += components) {
        if (*is_first++) std::copy_n(&values[at], components, std::exchange(next, next + field.components));
      }
    }
  }
  return field;
}

/// The means of the results at the equispaced nodes of a degree, as [place][result]. Collective.
std::vector<double> mean_results(const Mesh& mesh, const Evaluator& evaluator, PieceNodes& places, int degree) {
  // A row has the sums of the finite results, and then their counts.
  const std::size_t results = evaluator.results(), width = 2 * results;
  std::vector<double> rows;
  agree(mesh.comm(), [&] {
    rows.resize(places.size() * width);
    evaluator.at_nodes(degree, true, [&](Index cell, int node, std::span<const double> values) {
      double* row = &rows[places.of_cell(cell)[node] * width];
      for (std::size_t i = 0; i < results; i++) {
        if (!std::isfinite(values[i])) continue;
        row[i] += values[i];
        row[results + i]++;
      }
    });
  });
  places.sum_over_ranks(rows, static_cast<int>(width));
  for (std::size_t place = 0; place < places.size(); place++) {
    for (std::size_t i = 0; i < results; i++) {
      const double count = rows[place * width + results + i];
      rows[place * results + i] = count > 0 ? rows[place * width + i] / count : NAN;
    }
  }
  rows.resize(places.size() * results);
  return rows;
}

/// `means` is [place][result].
void add_derived_fields(const DerivedFields& derived, const std::vector<double>& means, std::size_t results,
                        const PieceNodes& places, Sampling& sampling) {
  const int dim = derived.space.unknowns()->first().mesh->space_dim;
  std::size_t first = 0;
  for (const auto& [name, components] : derived.fields) {
    check(components > 0 && first + components <= results, "the integrand has no results left for the field '{}'",
          name);
    Grid::Field& field = sampling.grid.fields.emplace_back(blank_field(name, components, dim, sampling.grid));
    double* next = field.values.data();
    for (std::size_t node = 0; node < sampling.is_first.size(); node++) {
      if (!sampling.is_first[node]) continue;
      std::copy_n(&means[places.of_cells()[node] * results + first], components, next);
      next += field.components;
    }
    first += components;
  }
}

/// The number of each cell's group, or 0. Of several it is the one with the fewest cells, so that a group of the whole
/// part does not hide its materials. Collective.
std::vector<std::int64_t> cell_groups(const Mesh& mesh) {
  std::vector<const Group*> numbered;
  std::vector<std::int64_t> sizes;
  for (const Group& group : mesh.groups) {
    if (group.dim != mesh.dim || !group.number) continue;
    numbered.push_back(&group);
    sizes.push_back(std::ranges::count_if(group.points, [&](Index point) { return !mesh.ghost[point]; }));
  }
  if (!sizes.empty())
    MPI_Allreduce(MPI_IN_PLACE, sizes.data(), static_cast<int>(sizes.size()), MPI_INT64_T, MPI_SUM, mesh.comm());

  std::vector<std::int64_t> fewest(mesh.cells(), mesh.global_cells + 1), groups(mesh.cells());
  for (std::size_t i = 0; i < numbered.size(); i++) {
    const std::int64_t number = numbered[i]->number.value_or(0);
    for (const Index point : numbered[i]->points) {
      const Index cell = mesh.cell_of_point(point);
      if (cell < 0 || std::pair(sizes[i], number) >= std::pair(fewest[cell], groups[cell])) continue;
      fewest[cell] = sizes[i];
      groups[cell] = number;
    }
  }
  return groups;
}

/// Throws unless the fields fit in one file, and returns the highest degree among them and the geometry.
int checked_degree(const Mesh& mesh, const std::vector<NamedField>& fields, const DerivedFields* derived) {
  int degree = mesh.degree;
  std::set<std::string> names;
  const auto add = [&](const std::string& name, const Discretization& space) {
    check(!name.empty() && name.find_first_of("/.<>&\"") == std::string::npos && names.insert(name).second,
          "the field name '{}' is empty, repeated, or has one of / . < > & \"", name);
    check(space.mesh->has_cells_of(mesh), "the fields '{}' and '{}' are on different meshes", fields[0].name, name);
    degree = std::max(degree, space.options.degree);
  };
  for (const NamedField& field : fields) add(field.name, *field.space.discretization());
  if (derived == nullptr) return degree;
  check(!derived->fields.empty(), "the derived fields have no names");
  for (const DerivedFields::Field& field : derived->fields) add(field.name, derived->space.unknowns()->first());
  return degree;
}

/// `derived` may be null. Collective.
void write_fields(MPI_Comm comm, const std::filesystem::path& path, const std::vector<NamedField>& fields,
                  const DerivedFields* derived) {
  const Event event(Event::Kind::output);
  if (derived != nullptr && !derived->pieces.empty() && derived->pieces[0].region.cloud)
    return write_material_points(*derived, path);
  check(!fields.empty(), "there is no field to write to {}", path.string());
  const Mesh& mesh = *fields[0].space.discretization()->mesh;
  int degree = 0;
  agree(comm, [&] { degree = checked_degree(mesh, fields, derived); });

  Sampling sampling;
  {
    // A discontinuous field needs each cell to have points of its own.
    const bool apart = std::ranges::any_of(
        fields, [](const NamedField& field) { return field.space.discretization()->options.discontinuous; });
    const Numbering numbering(mesh, Constraints(mesh, SpaceOptions()), degree, 1, apart);
    std::optional<Evaluator> evaluator;
    if (derived != nullptr) evaluator.emplace(*derived->space.unknowns(), derived->pieces, derived->u);
    std::optional<PieceNodes> places;
    agree(comm, [&] {
      places.emplace(mesh, numbering, evaluator ? evaluator->cell_pieces() : std::vector<int>(mesh.cells()));
      sampling = sample_geometry(mesh, *places, degree);
    });
    sampling.grid.groups = cell_groups(mesh);
    if (derived != nullptr) {
      const std::vector<double> means = mean_results(mesh, *evaluator, *places, degree);
      agree(comm, [&] { add_derived_fields(*derived, means, evaluator->results(), *places, sampling); });
    }
  }
  // The given fields come first in the file.
  std::vector<Grid::Field>& written = sampling.grid.fields;
  for (std::size_t f = 0; f < fields.size(); f++) {
    Discretization& space = *fields[f].space.discretization();
    space.expand(fields[f].values, space.local_in);
    agree(comm, [&] { written.insert(written.begin() + f, sample_field(fields[f].name, space, sampling, degree)); });
  }
  agree(comm, [&] { pyramids_to_hexahedra(sampling.grid, degree); });
  write_grid(comm, std::move(sampling.grid), path);
}

}  // namespace
}  // namespace petsc

Output::Output(MPI_Comm comm, std::filesystem::path path) : comm_(comm), path_(std::move(path)) {
  const std::string ending = petsc::ending_of(path_);
  check(ending == ".vtu" || ending == ".vtkhdf", "cannot write {}: the name must end in .vtkhdf or .vtu",
        path_.string());
  petsc::agree(comm_, [&] {
    if (petsc::rank_in(comm_) != 0) return;
    check(!std::filesystem::is_directory(path_), "cannot write {}: it is a folder", path_.string());
    check(access(runtime::link_target(path_).parent_path().c_str(), W_OK | X_OK) == 0,
          "cannot write {}: its folder is missing or cannot be written", path_.string());
  });
}

void Output::write(const std::vector<NamedField>& fields) const { write_alone(fields, nullptr); }

void Output::write(const std::vector<NamedField>& fields, const DerivedFields& derived) const {
  write_alone(fields, &derived);
}

void Output::write_step(const std::vector<NamedField>& fields, double time) { write_next(fields, nullptr, time); }

void Output::write_step(const std::vector<NamedField>& fields, const DerivedFields& derived, double time,
                        std::optional<std::int64_t> number) {
  steps_ = number.value_or(steps_);
  write_next(fields, &derived, time);
}

void Output::start_series(const SeriesOptions& options) {
  petsc::remove_older_final_state(comm_, path_);
  series_.emplace(comm_, path_, options);
}

void Output::write_alone(const std::vector<NamedField>& fields, const DerivedFields* derived) const {
  petsc::write_fields(comm_, path_, fields, derived);
  petsc::remove_older_series(comm_, path_);
}

void Output::write_next(const std::vector<NamedField>& fields, const DerivedFields* derived, double time) {
  if (!series_) start_series({});
  series_->add("", steps_, time,
               [&](const std::filesystem::path& file) { petsc::write_fields(comm_, file, fields, derived); });
  steps_++;
}

}  // namespace sinter
