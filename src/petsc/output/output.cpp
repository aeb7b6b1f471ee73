#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numeric>
#include <set>
#include <sinter/output.hpp>
#include <sstream>

#include "petsc/mesh/sampler.hpp"
#include "petsc/output/grid.hpp"
#include "petsc/space/discretization.hpp"
#include "runtime/files.hpp"
#include "support/suggest.hpp"

namespace sinter {
namespace petsc {
namespace {

std::string ending_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

/// A rank's cells as a grid without fields, and which of each cell's lattice points first gave a point of the grid.
struct Sampling {
  Grid grid;
  std::vector<bool> is_first;
};

Sampling sample_geometry(const Mesh& mesh, const Numbering& numbering, int degree) {
  const Shape shape = mesh.reference.shape;
  const std::size_t nodes = numbering.nodes.count(), dim = mesh.space_dim;
  // VTK wants a positive determinant, so a mirrored cell is listed mirrored.
  std::array<std::vector<int>, 2> orders;
  for (const auto& [i, j, k] : vtk_order(shape, degree)) {
    orders[0].push_back(numbering.nodes.index({i, j, k}));
    orders[1].push_back(numbering.nodes.index(shape == Shape::line ? Lattice{degree - i, 0, 0} : Lattice{j, i, k}));
  }

  Sampling result{{.cell_type = vtk_cell_type(shape), .cell_points = numbering.nodes.count()}, {}};
  std::vector<double>& points = result.grid.points;
  Sampler sampler = Sampler::at_nodes(shape, mesh.degree, degree, true);
  std::vector<std::int64_t> point_of_node(numbering.size, -1), ids(nodes);
  std::vector<double> geometry;
  for (std::size_t cell = 0; cell < mesh.cells.size(); cell++) {
    mesh.cell_coordinates(static_cast<std::int64_t>(cell), geometry);
    const std::span<const double> x = sampler(geometry, mesh.space_dim);
    double extent = 0;
    for (std::size_t i = 0; i < geometry.size(); i++)
      extent = std::max(extent, std::abs(geometry[i] - geometry[i % dim]));
    for (std::size_t node = 0; node < nodes; node++) {
      std::int64_t& id = point_of_node[numbering.restriction->offsets[cell * nodes + node]];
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
  }
  return result;
}

/// The field is in the space's `local_in`.
Grid::Field sample_field(const std::string& name, Discretization& space, const Sampling& sampling, int degree) {
  const spec::Restriction& restriction = *space.numbering.restriction;
  const std::size_t components = restriction.components;
  Grid::Field field{name, components == 2 && space.mesh->space_dim == 2 ? 3 : restriction.components, {}};
  field.values.resize(sampling.grid.point_count() * field.components);
  Sampler sampler = Sampler::at_nodes(space.mesh->reference.shape, space.options.degree, degree, true);
  const double* local = space.local_in.read(Memory::host);
  std::vector<double> nodal(restriction.nodes * components);
  auto is_first = sampling.is_first.begin();
  double* next = field.values.data();
  for (std::int64_t cell = 0; cell < restriction.cells; cell++) {
    for (int node = 0; node < restriction.nodes; node++) {
      std::copy_n(local + restriction.offsets[cell * restriction.nodes + node], components, &nodal[node * components]);
    }
    const std::span<const double> values = sampler(nodal, restriction.components);
    for (std::size_t at = 0; at < values.size(); at += components) {
      if (*is_first++) std::copy_n(&values[at], components, std::exchange(next, next + field.components));
    }
  }
  return field;
}

/// Replaces rank 0's items, each of `width` values, by those of all ranks.
template <class T>
void gather(MPI_Comm comm, MPI_Datatype type, std::vector<T>& values, int width) {
  const std::int64_t total = all_reduce(comm, std::ssize(values) / width, MPI_SUM);
  check(total <= max_index, "{} points are too many for one output file", total);
  const bool root = rank_in(comm) == 0;
  const int count = static_cast<int>(values.size() / width);
  std::vector<int> counts(size_of(comm)), starts(counts.size());
  MPI_Gather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, comm);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  agree(comm, [&] {
    if (root) values.resize(total * width);
  });
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(width, type, &item);
  MPI_Type_commit(&item);
  MPI_Gatherv(root ? MPI_IN_PLACE : values.data(), count, item, root ? values.data() : nullptr, counts.data(),
              starts.data(), item, 0, comm);
  MPI_Type_free(&item);
}

}  // namespace

void gather_rows(MPI_Comm comm, std::vector<double>& values, int width) { gather(comm, MPI_DOUBLE, values, width); }

void gather_and_write(MPI_Comm comm, Grid& grid, const std::filesystem::path& path) {
  const std::int64_t first_point = sum_before(comm, grid.point_count());
  for (std::int64_t& point : grid.connectivity) point += first_point;
  gather(comm, MPI_DOUBLE, grid.points, 3);
  gather(comm, MPI_INT64_T, grid.connectivity, grid.cell_points);
  for (Grid::Field& field : grid.fields) gather(comm, MPI_DOUBLE, field.values, field.components);
  agree(comm, [&] {
    if (rank_in(comm) != 0) return;
    runtime::write_result(path, [&](const std::filesystem::path& draft) {
      (ending_of(path) == ".vtu" ? write_vtu : write_vtkhdf)(grid, draft);
    });
  });
}

}  // namespace petsc

Output::Output(MPI_Comm comm, std::filesystem::path path) : comm_(comm), path_(std::move(path)) {
  const std::string ending = petsc::ending_of(path_);
  check(ending == ".vtu" || ending == ".vtkhdf", "cannot write {}: the name must end in .vtkhdf or .vtu",
        path_.string());
  petsc::agree(comm_, [&] {
    if (petsc::rank_in(comm_) != 0) return;
    check(!std::filesystem::is_directory(path_), "cannot write {}: it is a folder", path_.string());
    check(access(weakly_canonical(absolute(path_)).parent_path().c_str(), W_OK | X_OK) == 0,
          "cannot write {}: its folder is missing or cannot be written", path_.string());
  });
}

void Output::write(const std::vector<NamedField>& fields) const {
  using namespace petsc;  // NOLINT(google-build-using-namespace)
  const Event event(Event::Kind::output);
  check(!fields.empty(), "there is no field to write to {}", path_.string());
  const Mesh& mesh = *fields[0].space.discretization()->mesh;
  int degree = mesh.degree;
  agree(comm_, [&] {
    std::set<std::string> names;
    for (const NamedField& field : fields) {
      const Discretization& space = *field.space.discretization();
      check(!field.name.empty() && field.name.find_first_of("/.<>&\"") == std::string::npos &&
                names.insert(field.name).second,
            "the field name '{}' is empty, repeated, or has one of / . < > & \"", field.name);
      check(space.mesh->cells == mesh.cells && &space.mesh->reference == &mesh.reference,
            "the fields '{}' and '{}' are on different meshes", fields[0].name, field.name);
      degree = std::max(degree, space.options.degree);
    }
  });

  Sampling sampling;
  {
    const Numbering numbering(mesh, Constraints(mesh, 1, {}), degree, 1);
    agree(comm_, [&] { sampling = sample_geometry(mesh, numbering, degree); });
  }
  Grid& grid = sampling.grid;
  for (const NamedField& field : fields) {
    Discretization& space = *field.space.discretization();
    space.expand(field.values, space.local_in);
    agree(comm_, [&] { grid.fields.push_back(sample_field(field.name, space, sampling, degree)); });
  }

  gather_and_write(comm_, grid, path_);
}

void Output::write_step(const std::vector<NamedField>& fields, double time) {
  const auto name = [&](std::size_t step) {
    return fmt::format("{}_{:04}{}", path_.stem().string(), step, path_.extension().string());
  };
  Output(comm_, path_.parent_path() / name(times_.size())).write(fields);
  times_.push_back(time);
  petsc::agree(comm_, [&] {
    if (petsc::rank_in(comm_) != 0) return;
    std::ostringstream list;
    list << R"({"file-series-version": "1.0", "files": [)";
    for (std::size_t step = 0; step < times_.size(); step++) {
      list << (step == 0 ? "\n" : ",\n") << R"(  {"name": )" << std::quoted(name(step))
           << fmt::format(R"(, "time": {}}})", times_[step]);
    }
    list << "\n]}\n";
    runtime::write_result(path_.string() + ".series",
                          [&](const std::filesystem::path& draft) { runtime::write_file(draft, list.str()); });
  });
}

}  // namespace sinter
