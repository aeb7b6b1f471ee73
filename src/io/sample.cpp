#include <algorithm>
#include <cmath>
#include <sinter/sample.hpp>

#include "io/evaluator.hpp"
#include "io/particle_samples.hpp"
#include "mesh/locator.hpp"

namespace sinter {

namespace {

std::map<int, std::vector<double>> means_at(const petsc::Evaluator& evaluator, const petsc::Mesh& mesh,
                                            const std::vector<Piece>& pieces, std::span<const double> point) {
  // Cells only approximate a curved boundary, so a point may be outside by this share of a cell.
  constexpr double reach = 0.02;
  const std::vector<petsc::Location> found = petsc::Locator::of(mesh).find(point, reach);

  // Each piece has a row of sums, which ends with its count of cells.
  const std::size_t results = evaluator.results(), width = results + 1;
  std::vector<double> sums(pieces.size() * width);
  petsc::agree(mesh.comm(), [&] {
    for (const petsc::Location& at : found) {
      evaluator.at_point(static_cast<petsc::Index>(at.cell), at.reference,
                         [&](petsc::Index cell, int /*point*/, std::span<const double> values) {
                           double* row = &sums[evaluator.cell_pieces()[cell] * width];
                           for (std::size_t i = 0; i < results; i++) row[i] += values[i];
                           row[results]++;
                         });
    }
  });
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()), MPI_DOUBLE, MPI_SUM, mesh.comm());
  std::map<int, std::vector<double>> means;
  for (int piece = 0; piece < std::ssize(pieces); piece++) {
    const double* row = &sums[piece * width];
    for (std::size_t i = 0; i < results && row[results] > 0; i++) means[piece].push_back(row[i] / row[results]);
  }
  return means;
}

}  // namespace

std::map<int, std::vector<double>> sample_pieces(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u,
                                                 std::span<const double> point) {
  petsc::Unknowns& on = *space.unknowns();
  const petsc::Mesh& mesh = *on.first().mesh;
  check(std::ssize(point) == mesh.space_dim, "a point has {} coordinates here, not {}", mesh.space_dim, point.size());
  if (!pieces.empty() && pieces[0].region.cloud) return petsc::nearest_particles(on, pieces, u, point);
  return means_at({on, pieces, u}, mesh, pieces, point);
}

std::vector<double> sample_points(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u,
                                  std::span<const double> points) {
  petsc::Unknowns& on = *space.unknowns();
  const petsc::Mesh& mesh = *on.first().mesh;
  const std::size_t dim = mesh.space_dim;
  check(points.size() % dim == 0, "a point has {} coordinates here", dim);
  const petsc::Evaluator evaluator(on, pieces, u);
  std::vector<double> all;
  for (std::size_t first = 0; first < points.size(); first += dim) {
    const auto sides = means_at(evaluator, mesh, pieces, points.subspan(first, dim));
    std::ranges::copy(sides.empty() ? std::vector<double>(evaluator.results(), NAN) : sides.rbegin()->second,
                      std::back_inserter(all));
  }
  return all;
}

std::vector<double> sample(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u,
                           std::span<const double> point) {
  const std::map<int, std::vector<double>> sides = sample_pieces(space, pieces, u, point);
  return sides.empty() ? std::vector<double>() : sides.rbegin()->second;
}

std::vector<double> peaks(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u) {
  petsc::Unknowns& on = *space.unknowns();
  if (!pieces.empty() && pieces[0].region.cloud) return petsc::peaks_at_particles(on, pieces, u);
  const petsc::Evaluator evaluator(on, pieces, u);
  std::vector<double> most(evaluator.results(), -HUGE_VAL);
  petsc::agree(on.comm(), [&] {
    evaluator.anywhere(on.first().options.degree, [&](petsc::Index, int, std::span<const double> values) {
      for (std::size_t i = 0; i < most.size(); i++)
        most[i] = std::isfinite(values[i]) ? std::max(most[i], values[i]) : most[i];
    });
  });
  MPI_Allreduce(MPI_IN_PLACE, most.data(), evaluator.results(), MPI_DOUBLE, MPI_MAX, on.comm());
  return most;
}

void sample(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u, const std::vector<NamedField>& fields) {
  if (fields.empty()) return;
  petsc::Unknowns& on = *space.unknowns();
  const petsc::Mesh& mesh = *on.first().mesh;
  const petsc::Evaluator evaluator(on, pieces, u);
  const int degree = fields[0].space.discretization()->options.degree;
  std::vector<std::vector<double>> sums, counts;
  petsc::agree(mesh.comm(), [&] {
    int taken = 0;
    for (const NamedField& field : fields) {
      const petsc::Discretization& target = *field.space.discretization();
      taken += target.options.components;
      check(target.mesh->has_cells_of(mesh) && target.options.degree == degree && field.space.prescribed() == 0,
            "the field '{}' is on another mesh, of another degree, or has Dirichlet conditions", field.name);
      check(taken <= evaluator.results(), "the integrand has no results left for the field '{}'", field.name);
      sums.emplace_back(target.numbering.size);
    }
    counts = sums;
    evaluator.at_nodes(degree, false, [&](petsc::Index cell, int node, std::span<const double> values) {
      auto value = values.begin();
      for (std::size_t f = 0; f < fields.size(); f++) {
        const petsc::Discretization& target = *fields[f].space.discretization();
        const std::int32_t offset = target.numbering.of_cell(mesh, cell)[node];
        for (int c = 0; c < target.options.components; c++, ++value) {
          if (!std::isfinite(*value)) continue;
          sums[f][offset + c] += *value;
          counts[f][offset + c]++;
        }
      }
    });
  });
  for (std::size_t f = 0; f < fields.size(); f++) {
    petsc::Discretization& target = *fields[f].space.discretization();
    // Across a rotated seam, vectors and tensors have other components, so only the source's side counts.
    petsc::for_each_point(mesh, target.numbering.elements, [&](petsc::Index point, int nodes) {
      if (!mesh.rotations.is_image(point)) return;
      for (std::vector<double>* values : {&sums[f], &counts[f]})
        std::fill_n(values->begin() + target.numbering.offsets[point], nodes * target.options.components, 0.0);
    });
    const Handle<::Vec> cells = target.layout().create_vector();
    for (const auto& [local, global] :
         {std::pair(&sums[f], fields[f].values), std::pair(&counts[f], static_cast<::Vec>(cells))}) {
      target.local_out.copy_from(Memory::host, local->data());
      target.reduce(target.local_out, nullptr, global);
    }
    // A node with no finite result stays 0. VecPointwiseDivide would make it 1 in some releases of PETSc.
    call(VecReciprocal(cells));
    call(VecPointwiseMult(fields[f].values, fields[f].values, cells));
  }
}

}  // namespace sinter
