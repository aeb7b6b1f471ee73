#include "io/particle_output.hpp"

#include <numeric>
#include <ranges>

#include "form/at_particles.hpp"
#include "io/grid.hpp"
#include "io/vtk_cells.hpp"

namespace sinter {
namespace petsc {
namespace {

using particles::Cloud;

/// Whose row is `entry(its index)`.
template <class T, class Entry>
SpreadArray generated(std::int64_t rows, const Entry& entry) {
  return {rows, sizeof(T), [entry](std::int64_t first, std::int64_t count, std::byte* into) {
            for (std::int64_t i = 0; i < count; i++) {
              const T value = entry(first + i);
              std::memcpy(into + i * sizeof(T), &value, sizeof(T));
            }
          }};
}

/// Whose rows have so many doubles, which `make(row of the source, row)` sets from zeros.
template <class Make>
SpreadArray mapped(const SpreadArray& source, int width, const Make& make) {
  return {source.rows, width * sizeof(double), [=](std::int64_t first, std::int64_t count, std::byte* into) {
            const std::size_t from = source.row_bytes / sizeof(double);
            std::vector<double> given(count * from), made(count * width);
            source.fetch(first, count, reinterpret_cast<std::byte*>(given.data()));
            for (std::int64_t i = 0; i < count; i++) make(&given[i * from], &made[i * width]);
            std::memcpy(into, made.data(), made.size() * sizeof(double));
          }};
}

/// Some of each row's numbers, filled up with zeros.
SpreadArray part_of(const SpreadArray& source, int first, int count, int width) {
  return mapped(source, width, [=](const double* from, double* to) { std::copy_n(from + first, count, to); });
}

SpreadArray column_of(const Cloud& cloud, const Cloud::Column& column, int width) {
  return part_of(rows_of(cloud, column.values.data(), column.width), 0, column.width, width);
}

SpreadArray ids_of(const Cloud& cloud) {
  return mapped(rows_of(cloud, cloud.columns[Cloud::id].values.data(), 1), 1,
                [](const double* bits, double* id) { *id = static_cast<double>(std::bit_cast<std::int64_t>(*bits)); });
}

/// One after the other.
SpreadArray joined(const SpreadArray& start, const SpreadArray& end) {
  return {start.rows + end.rows, end.row_bytes, [=](std::int64_t first, std::int64_t count, std::byte* into) {
            const std::int64_t early = std::clamp<std::int64_t>(start.rows - first, 0, count);
            if (early > 0) start.fetch(first, early, into);
            if (count > early) end.fetch(first + early - start.rows, count - early, into + early * end.row_bytes);
          }};
}

/// A file with a vertex for each particle.
class PointFile {
 public:
  /// The arrays of a later set go after those of the same names.
  void add(const std::string& name, const SpreadArray& rows) {
    const auto known = std::ranges::find(names_.fields, name, &Grid::Field::name);
    if (known != names_.fields.end()) return append(fields_[known - names_.fields.begin()], rows);
    names_.fields.push_back({name, static_cast<int>(rows.row_bytes / sizeof(double))});
    fields_.push_back(rows);
  }
  void add_points(const SpreadArray& rows) { append(points_, rows); }
  void add_group(std::int64_t rows, std::int64_t group) {
    names_.groups.emplace();
    append(groups_, generated<std::int64_t>(rows, [group](std::int64_t) { return group; }));
  }

  void write(MPI_Comm comm, const std::filesystem::path& path) const {
    const std::int64_t rows = points_.rows, first = sum_before(comm, rows);
    std::vector arrays{points_, generated<std::int64_t>(rows, [first](std::int64_t i) { return first + i; }),
                       generated<std::int64_t>(rows, [first](std::int64_t i) { return first + i + 1; }),
                       generated<std::uint8_t>(rows, [](std::int64_t) { return vtk_vertex; }), groups_};
    arrays.insert(arrays.end(), fields_.begin(), fields_.end());
    write_arrays(comm, names_, arrays, path);
  }

 private:
  static void append(SpreadArray& all, const SpreadArray& more) { all = joined(all, more); }

  Grid names_;
  SpreadArray points_{0, 3 * sizeof(double), {}}, groups_{0, sizeof(std::int64_t), {}};
  std::vector<SpreadArray> fields_;
};

}  // namespace

SpreadArray rows_of(const Cloud& cloud, const double* values, int width) {
  runtime::Device& device = cloud.context.engine().device();
  return {cloud.size, width * sizeof(double),
          [&device, values, width](std::int64_t first, std::int64_t count, std::byte* into) {
            device.copy(into, values + first * width, count * width * sizeof(double), runtime::Copy::to_host);
          }};
}

void write_material_points(const DerivedFields& derived, const std::filesystem::path& path) {
  Unknowns& space = *derived.space.unknowns();
  PointFile file;
  std::deque<Vector> kept;
  for (const Piece& piece : derived.pieces) {
    const Term term(space, piece);
    check(term.rule && term.rule->gradient != nullptr,
          "either all pieces of a file are on material points, or none is");
    Cloud& cloud = *term.rule->cloud;
    const int dim = cloud.mesh.dim;
    Vector& places =
        kept.emplace_back(field_at_particles(derived.space[0], space.part(0, derived.u), term.rule, false));
    const SpreadArray displacements = part_of(rows_of(cloud, places.read(Memory::device), dim), 0, dim, 3),
                      origins = column_of(cloud, cloud.column("origin"), 3);
    file.add_points({cloud.size, origins.row_bytes, [=](std::int64_t first, std::int64_t count, std::byte* into) {
                       std::vector<double> sums(3 * count), moves(sums.size());
                       origins.fetch(first, count, reinterpret_cast<std::byte*>(sums.data()));
                       displacements.fetch(first, count, reinterpret_cast<std::byte*>(moves.data()));
                       std::ranges::transform(sums, moves, sums.begin(), std::plus());
                       std::memcpy(into, sums.data(), sums.size() * sizeof(double));
                     }});
    file.add_group(cloud.size, &piece - derived.pieces.data());
    file.add("id", ids_of(cloud));
    file.add("displacement", displacements);
    if (const Cloud::Column* velocity = cloud.find("velocity")) file.add("velocity", column_of(cloud, *velocity, 3));
    const SpreadArray results = rows_of(
        cloud, kept.emplace_back(results_at_particles(space, term, derived.u)).read(Memory::device), term.results());
    int first = 0;
    for (const auto& [name, components] : derived.fields) {
      check(first + components <= term.results(), "the integrand has no results left for the field '{}'", name);
      file.add(name, part_of(results, std::exchange(first, first + components), components, components));
    }
  }
  file.write(space.comm(), path);
}

}  // namespace petsc

void Particles::write(const std::filesystem::path& path) const {
  using particles::Cloud;
  const Output checked(cloud_->mesh.comm(), path);
  petsc::PointFile file;
  file.add_points(petsc::column_of(*cloud_, cloud_->columns[Cloud::position], 3));
  file.add("id", petsc::ids_of(*cloud_));
  for (const Cloud::Column& column : cloud_->columns | std::views::drop(Cloud::first_own))
    file.add(column.name, petsc::rows_of(*cloud_, column.values.data(), column.width));
  file.write(cloud_->mesh.comm(), path);
}

}  // namespace sinter
