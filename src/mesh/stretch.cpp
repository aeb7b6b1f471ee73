#include "mesh/stretch.hpp"

#include <algorithm>
#include <cmath>

namespace sinter::petsc {
namespace {

/// A direction is thin if all other edges are this many times as long as its own.
constexpr double thin_ratio = 2;

/// Measures the cells of one block.
class Gauge {
 public:
  struct Reading {
    Stretch stretch;
    std::int8_t thin = -1;
  };

  Gauge(const MeshArrays& mesh, const CellBlock& block) : mesh_(mesh), shape_(block.shape) {
    const CellNodes nodes(block.shape, mesh.degree);
    const ReferenceCell& cell = ReferenceCell::of(block.shape);
    for (const auto [from, to] : cell.edges) {
      int direction = cell.dim - 1;
      while (cell.corners[from][direction] == cell.corners[to][direction]) direction--;
      edges_.push_back({nodes.corner(from) * mesh.space_dim, nodes.corner(to) * mesh.space_dim, direction});
    }
  }

  Reading measure(std::int64_t cell) {
    mesh_.cell_coordinates(cell, x_);
    // These are squares, by direction.
    std::array<double, 3> shortest{INFINITY, INFINITY, INFINITY}, longest{};
    for (const auto& [from, to, direction] : edges_) {
      double square = 0;
      for (int d = 0; d < mesh_.space_dim; d++) square += std::pow(x_[to + d] - x_[from + d], 2);
      shortest[direction] = std::min(shortest[direction], square);
      longest[direction] = std::max(longest[direction], square);
    }
    const auto ratio = [&] {
      const double least = std::ranges::min(shortest);
      return least > 0 ? std::sqrt(std::ranges::max(longest) / least) : 1;
    };
    Reading reading{{ratio(), ratio()}};
    const auto thinnest = std::ranges::min_element(shortest) - shortest.begin();
    if (mesh_.dim == 1 || !(is_tensor(shape_) || (shape_ == Shape::prism && thinnest == 2))) return reading;
    shortest[thinnest] = INFINITY;
    if (thin_ratio * thin_ratio * longest[thinnest] > std::ranges::min(shortest)) return reading;
    return {{reading.stretch.whole, ratio()}, static_cast<std::int8_t>(thinnest)};
  }

 private:
  /// The places of its ends among a cell's coordinates, and the last direction in which they differ.
  struct Edge {
    int from, to, direction;
  };

  const MeshArrays& mesh_;
  Shape shape_;
  std::vector<Edge> edges_;
  std::vector<double> x_;
};

}  // namespace

Stretch stretch_of(const Mesh& mesh) {
  constexpr std::int64_t samples = 2000;
  // A few bad cells cost a Krylov method only a few iterations.
  constexpr double share_of_few = 0.02;
  std::vector<Stretch> found(1);
  for (const CellBlock& block : mesh.blocks) {
    Gauge gauge(mesh, block);
    // An odd stride meets all children of refined cells.
    for (std::int64_t cell = block.first; cell < block.first + block.count; cell += mesh.cells() / samples | 1)
      found.push_back(gauge.measure(cell).stretch);
  }
  const auto bound = [&](double Stretch::* ratio) {
    const auto chosen = found.begin() + static_cast<std::ptrdiff_t>(share_of_few * static_cast<double>(found.size()));
    std::ranges::nth_element(found, chosen, std::greater(), ratio);
    double most = (*chosen).*ratio;
    MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_DOUBLE, MPI_MAX, mesh.comm());
    return most;
  };
  return {bound(&Stretch::whole), bound(&Stretch::across)};
}

std::vector<std::int8_t> thin_directions(const MeshArrays& mesh) {
  std::vector<std::int8_t> directions;
  for (const CellBlock& block : mesh.blocks) {
    Gauge gauge(mesh, block);
    for (Index cell = block.first; cell < block.first + block.count; cell++)
      directions.push_back(gauge.measure(cell).thin);
  }
  return directions;
}

}  // namespace sinter::petsc
