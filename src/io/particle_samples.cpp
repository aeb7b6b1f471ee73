#include "io/particle_samples.hpp"

#include <cmath>
#include <numeric>

#include "form/at_particles.hpp"
#include "io/particle_output.hpp"

namespace sinter::petsc {
namespace {

/// Calls `visit(index, row)` for each row, with no copy of them all.
template <class Visit>
void for_each_row(const SpreadArray& array, const Visit& visit) {
  constexpr std::int64_t stretch = 1 << 16;
  const std::size_t width = array.row_bytes / sizeof(double);
  std::vector<double> rows;
  for (std::int64_t first = 0; first < array.rows; first += stretch) {
    const std::int64_t count = std::min(stretch, array.rows - first);
    rows.resize(count * width);
    array.fetch(first, count, reinterpret_cast<std::byte*>(rows.data()));
    for (std::int64_t i = 0; i < count; i++) visit(first + i, std::span(rows).subspan(i * width, width));
  }
}

/// Calls `visit(index, squared distance)` for each particle.
template <class Visit>
void for_each_distance(const Piece& piece, std::span<const double> point, const Visit& visit) {
  check(piece.region.cloud != nullptr, "either all pieces are on particles, or none is");
  particles::Cloud& cloud = *piece.region.cloud;
  const particles::Cloud::Column& places = cloud.column(cloud.material ? "origin" : "position");
  for_each_row(rows_of(cloud, places.values.data(), places.width), [&](std::int64_t i, std::span<const double> x) {
    visit(i, std::inner_product(x.begin(), x.end(), point.begin(), 0.0, std::plus(),
                                [](double a, double b) { return (a - b) * (a - b); }));
  });
}

/// The diagonal of the box around a rank's largest cell, squared.
double largest_cell(const Mesh& mesh) {
  double most = 0;
  std::vector<double> x;
  for (Index cell = 0; cell < mesh.cells(); cell++) {
    mesh.cell_coordinates(cell, x);
    const BoundingBox box = BoundingBox::around(x, mesh.space_dim);
    most = std::max(most, dot(box.high - box.low, box.high - box.low));
  }
  return most;
}

}  // namespace

std::map<int, std::vector<double>> nearest_particles(Unknowns& space, const std::vector<Piece>& pieces, Vec u,
                                                     std::span<const double> point) {
  // Particles that lie evenly about the point are equally near, but for rounding.
  constexpr double tie = 1 + 1e-8;
  std::array<double, 2> least{HUGE_VAL, -largest_cell(*space.first().mesh)};
  for (const Piece& piece : pieces)
    for_each_distance(piece, point, [&](std::int64_t, double square) { least[0] = std::min(least[0], square); });
  MPI_Allreduce(MPI_IN_PLACE, least.data(), 2, MPI_DOUBLE, MPI_MIN, space.comm());
  std::map<int, std::vector<double>> means;
  for (int p = 0; p < std::ssize(pieces) && least[0] <= -least[1]; p++) {
    std::vector<std::int64_t> nearest;
    for_each_distance(pieces[p], point, [&](std::int64_t i, double square) {
      if (square <= tie * least[0]) nearest.push_back(i);
    });
    const std::int64_t count = all_reduce(space.comm(), std::ssize(nearest), MPI_SUM);
    if (count == 0) continue;
    const Term term(space, pieces[p]);
    Vector results = results_at_particles(space, term, u);
    const SpreadArray rows = rows_of(*term.rule->cloud, results.read(Memory::device), term.results());
    std::vector<double>&mean = means[p], row(term.results());
    mean.resize(row.size());
    for (const std::int64_t i : nearest) {
      rows.fetch(i, 1, reinterpret_cast<std::byte*>(row.data()));
      for (std::size_t r = 0; r < row.size(); r++) mean[r] += row[r] / static_cast<double>(count);
    }
    MPI_Allreduce(MPI_IN_PLACE, mean.data(), term.results(), MPI_DOUBLE, MPI_SUM, space.comm());
  }
  return means;
}

std::vector<double> peaks_at_particles(Unknowns& space, const std::vector<Piece>& pieces, Vec u) {
  std::vector<double> most;
  for (const Piece& piece : pieces) {
    const Term term(space, piece);
    most.resize(term.results(), -HUGE_VAL);
    check(term.rule != nullptr, "either all pieces are on particles, or none is");
    Vector results = results_at_particles(space, term, u);
    for_each_row(rows_of(*term.rule->cloud, results.read(Memory::device), term.results()),
                 [&](std::int64_t, std::span<const double> values) {
                   for (std::size_t i = 0; i < most.size(); i++)
                     most[i] = std::isfinite(values[i]) ? std::max(most[i], values[i]) : most[i];
                 });
  }
  MPI_Allreduce(MPI_IN_PLACE, most.data(), static_cast<int>(most.size()), MPI_DOUBLE, MPI_MAX, space.comm());
  return most;
}

}  // namespace sinter::petsc
