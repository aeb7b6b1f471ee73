#include "mesh/box_levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "basis/basis.hpp"
#include "mesh/build.hpp"
#include "mesh/distribute.hpp"
#include "mesh/partition.hpp"
#include "mesh/read/box.hpp"

namespace sinter::petsc {
namespace {

using Place = std::array<Index, 3>;

/// One rank alone needs no even shares, and goes on to a box that is quick to factor.
constexpr std::int64_t least_cells_alone = 20;

/// A box that has some of the planes of the finest.
class Grid {
 public:
  explicit Grid(const read::Box& finest) : box(finest), finest_(finest) {
    for (int d = 0; d < box.dim; d++) {
      planes_[d].resize(box.cells[d] + 1);
      std::iota(planes_[d].begin(), planes_[d].end(), 0);
      before_[d] = planes_[d];
    }
  }

  read::Box box;

  [[nodiscard]] std::int64_t cells() const { return std::int64_t{box.cells[0]} * box.cells[1] * box.cells[2]; }

  [[nodiscard]] Grid coarser() const {
    Grid grid = *this;
    for (int d = 0; d < box.dim; d++) {
      if (joins_cells(box, d)) grid.join(d);
    }
    return grid;
  }

  [[nodiscard]] read::Description describe() const {
    read::Description description = read::describe(box);
    if (box.cells == finest_.cells) return description;
    description.box.reset();
    for (std::size_t i = 0; i < description.coordinates.size(); i++) {
      const int d = static_cast<int>(i % box.dim);
      const double length = box.upper[d] - box.lower[d];
      double& x = description.coordinates[i];
      x = box.lower[d] +
          length * planes_[d][std::lround((x - box.lower[d]) / length * box.cells[d])] / finest_.cells[d];
    }
    return description;
  }

  /// For a vertex of any of the boxes: the last of this one's planes that is not beyond it, in each direction.
  [[nodiscard]] Place place_of(const double* x) const {
    Place place{};
    for (int d = 0; d < box.dim; d++) {
      const double planes = (x[d] - box.lower[d]) / (box.upper[d] - box.lower[d]) * finest_.cells[d];
      place[d] =
          before_[d][static_cast<std::size_t>(planes + 0.5)];  // NOLINT(bugprone-incorrect-roundings): not negative
    }
    return place;
  }

  /// The cell of this box that has a cell of a finer one, whose nodes are `x`.
  [[nodiscard]] std::int64_t cell_around(const std::vector<double>& x) const {
    Place low = place_of(x.data());
    for (std::size_t node = box.dim; node < x.size(); node += box.dim)
      std::ranges::transform(low, place_of(&x[node]), low.begin(), std::ranges::min);
    return low[0] + std::int64_t{box.cells[0]} * (low[1] + std::int64_t{box.cells[1]} * low[2]);
  }

 private:
  /// Of an odd count, the widest cell that can stays as it is, so that no cell falls far behind the others.
  void join(int d) {
    const std::vector<Index> planes = std::exchange(planes_[d], {0});
    const auto width = [&](Index cell) { return planes[cell + 1] - planes[cell]; };
    Index alone = box.cells[d] % 2 == 1 ? 0 : -1;
    for (Index cell = 2; alone >= 0 && cell < box.cells[d]; cell += 2)
      alone = width(cell) >= width(alone) ? cell : alone;
    for (Index cell = 0; cell < box.cells[d];) {
      cell += cell == alone ? 1 : 2;
      planes_[d].push_back(planes[cell]);
    }
    box.cells[d] = static_cast<Index>(planes_[d].size()) - 1;
    for (Index plane = 0; plane < box.cells[d]; plane++)
      std::fill(before_[d].begin() + planes_[d][plane], before_[d].begin() + planes_[d][plane + 1], plane);
    before_[d].back() = box.cells[d];
  }

  read::Box finest_;
  /// By direction: its planes among those of the finest box; and for each of those, the last of its own up to there.
  std::array<std::vector<Index>, 3> planes_, before_;
};

/// A rank's vertices by their places in a grid.
class VertexTable {
 public:
  VertexTable(const Mesh& mesh, const Grid& grid) {
    const auto place = [&](std::size_t offset) { return grid.place_of(&mesh.coordinates[offset]); };
    low_ = high_ = place(0);
    for (std::size_t offset = 0; offset < mesh.coordinates.size(); offset += mesh.dim) {
      std::ranges::transform(low_, place(offset), low_.begin(), std::ranges::min);
      std::ranges::transform(high_, place(offset), high_.begin(), std::ranges::max);
    }
    vertices_.resize(index(high_) + 1, -1);
    const CellBlock& block = mesh.blocks[0];
    const CellNodes nodes(block.shape, 1);
    std::vector<bool> seen(mesh.coordinates.size());
    for (std::int64_t cell = 0; cell < block.count; cell++) {
      for (int corner = 0; corner < nodes.count(); corner++) {
        const std::int32_t offset = block.geometry->offsets[cell * nodes.count() + nodes.corner(corner)];
        if (!seen[offset]) vertices_[index(place(offset))] = mesh.closure(cell).vertex(corner);
        seen[offset] = true;
      }
    }
  }

  [[nodiscard]] Index at(const Place& place) const { return vertices_[index(place)]; }

 private:
  [[nodiscard]] std::size_t index(const Place& place) const {
    std::size_t found = 0;
    for (int d = 0; d < 3; d++) found = found * (high_[d] - low_[d] + 1) + (place[d] - low_[d]);
    return found;
  }

  Place low_{}, high_{};
  std::vector<Index> vertices_;
};

/// See `vertices_in_parents`. A cell that is not cut in some direction has no vertices halfway along that.
std::vector<Index> vertices_in(const Mesh& coarse, const Mesh& fine, const Grid& of_fine) {
  if (fine.cells() == 0) return {};
  const VertexTable table(fine, of_fine);
  const Shape shape = coarse.blocks[0].shape;
  const Basis linear = lagrange_at(shape, 1, lagrange_nodes(shape, 2));
  // Each quadratic node is halfway between two corners, which may be the same: the first and the last that it is near.
  std::vector<std::array<int, 2>> ends(linear.points, {-1, -1});
  for (int i = 0; i < std::ssize(linear.value); i++) {
    auto& [first, last] = ends[i / linear.nodes];
    if (linear.value[i] < 0.1) continue;
    last = i % linear.nodes;
    if (first < 0) first = last;
  }
  std::vector<Index> vertices;
  vertices.reserve(ends.size() * coarse.cells());
  std::vector<double> x;
  std::vector<Place> corners(linear.nodes);
  for (Index cell = 0; cell < coarse.cells(); cell++) {
    coarse.cell_coordinates(cell, x);
    for (int n = 0; n < linear.nodes; n++) corners[n] = of_fine.place_of(&x[static_cast<std::size_t>(n) * coarse.dim]);
    for (const auto [first, last] : ends) {
      Place place{};
      bool is_vertex = true;
      for (int d = 0; d < 3; d++) {
        const Index sum = corners[first][d] + corners[last][d];
        place[d] = sum / 2;
        is_vertex = is_vertex && sum % 2 == 0;
      }
      vertices.push_back(is_vertex ? table.at(place) : -1);
    }
  }
  return vertices;
}

}  // namespace

bool joins_cells(const read::Box& box, int direction) {
  const auto width = [&](int d) { return (box.upper[d] - box.lower[d]) / box.cells[d]; };
  // Joined cells that are wider than this would be further from a cube than they are now.
  constexpr double widest = 1.5;
  bool joins = box.cells[direction] > 1;
  for (int d = 0; d < box.dim; d++) joins = joins && width(direction) < widest * width(d);
  return joins;
}

std::vector<std::shared_ptr<Mesh>> box_levels(MPI_Comm comm, const read::Box& box) {
  const int ranks = size_of(comm);
  std::vector<Grid> grids{Grid(box)};
  while (true) {
    Grid next = grids.front().coarser();
    if (next.cells() == grids.front().cells() ||
        next.cells() < (ranks > 1 ? least_cells_a_rank * ranks : least_cells_alone))
      break;
    grids.insert(grids.begin(), std::move(next));
  }

  std::vector<std::shared_ptr<Mesh>> levels;
  std::vector<int> rank_of_coarsest(ranks > 1 ? grids[0].cells() : 0);
  for (const Grid& grid : grids) {
    MeshArrays whole;
    agree(comm, [&] {
      if (rank_in(comm) == 0) whole = build_arrays(grid.describe());
    });
    std::vector<int> owners = levels.empty() ? partition(comm, whole) : std::vector<int>(ranks > 1 ? whole.cells() : 0);
    std::vector<double> x;
    const auto owner_around = [&](std::size_t cell) -> int& {
      whole.cell_coordinates(static_cast<Index>(cell), x);
      return rank_of_coarsest[grids[0].cell_around(x)];
    };
    // The simplices of one cell of the coarsest box stay together, since those of a finer one may cross their faces.
    for (std::size_t cell = 0; levels.empty() && cell < owners.size(); cell++) owner_around(cell) = owners[cell];
    for (std::size_t cell = 0; grids.size() > 1 && cell < owners.size(); cell++) owners[cell] = owner_around(cell);
    const auto mesh = std::make_shared<Mesh>(comm, distribute(comm, std::move(whole), owners));
    if (!levels.empty()) {
      mesh->coarser = levels.back();
      agree(comm, [&] { mesh->vertices_in_coarser = vertices_in(*levels.back(), *mesh, grid); });
    }
    levels.push_back(mesh);
  }
  return levels;
}

}  // namespace sinter::petsc
