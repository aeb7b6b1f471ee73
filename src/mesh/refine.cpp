#include "mesh/refine.hpp"

#include <algorithm>
#include <cmath>

#include "basis/basis.hpp"
#include "mesh/geometry_builder.hpp"
#include "mesh/subdivision.hpp"

namespace sinter::petsc {
namespace {

/// Evaluates a cell's geometry at the nodes of all its children.
class ChildNodes {
 public:
  ChildNodes(Shape shape, int degree, int width) : width_(width) {
    const Subdivision& cut = Subdivision::of(shape);
    const std::size_t dim = dimension(shape);
    // The children share most of their nodes, and each is evaluated once.
    std::vector<double> places;
    for (int child = 0; child < std::ssize(cut.children); child++) {
      const std::vector<double> nodes = cut.nodes_of_child(child, degree);
      std::vector<int>& own = places_of_child_.emplace_back();
      for (auto node = nodes.begin(); node != nodes.end(); node += static_cast<std::ptrdiff_t>(dim)) {
        std::size_t at = 0;
        const auto near = [](double a, double b) { return std::abs(a - b) < 1e-10; };
        while (at < places.size() && !std::equal(&places[at], &places[at] + dim, node, near)) at += dim;
        if (at == places.size()) std::copy_n(node, dim, std::back_inserter(places));
        own.push_back(static_cast<int>(at / dim));
      }
    }
    const Basis table = lagrange_at(shape, degree, places);
    for (int place = 0; place < table.points; place++) {
      for (int node = 0; node < table.nodes; node++) {
        // Most weights are small fractions of a power of two, which the table has only to rounding.
        constexpr double fine_grid = 1 << 16, rounding = 1e-13;
        const double given = table.value[place * table.nodes + node],
                     rounded = std::round(given * fine_grid) / fine_grid;
        const double weight = std::abs(given - rounded) < rounding ? rounded : given;
        if (weight != 0) terms_.push_back({node * width, weight});
      }
      ends_.push_back(terms_.size());
    }
    values_.resize(ends_.size() * width);
  }

  /// `x` is the parent's nodes, as [node][direction].
  void evaluate(const std::vector<double>& x) {
    std::size_t first = 0;
    for (std::size_t place = 0; place < ends_.size(); first = ends_[place++]) {
      for (int d = 0; d < width_; d++) {
        // A sum of differences leaves a node exactly in the plane of a flat face.
        const double base = x[terms_[first].offset + d];
        double sum = 0;
        for (std::size_t i = first + 1; i < ends_[place]; i++)
          sum += terms_[i].weight * (x[terms_[i].offset + d] - base);
        values_[place * width_ + d] = base + sum;
      }
    }
  }

  void get(int child, std::vector<double>& x) const {
    x.resize(places_of_child_[child].size() * width_);
    double* next = x.data();
    for (const int place : places_of_child_[child]) {
      for (int d = 0; d < width_; d++) *next++ = values_[place * width_ + d];
    }
  }

 private:
  struct Term {
    int offset;
    double weight;
  };

  int width_;
  std::vector<std::vector<int>> places_of_child_;
  std::vector<Term> terms_;
  std::vector<std::size_t> ends_;
  std::vector<double> values_;
};

class Refiner {
 public:
  explicit Refiner(const Mesh& coarse) : coarse_(coarse) {
    fine.dim = coarse.dim;
    fine.space_dim = coarse.space_dim;
    fine.degree = coarse.degree;
    fine.box = coarse.box;
    for (int d = 0; fine.box && d < fine.dim; d++) fine.box->cells[d] *= 2;
    for (int of_parent = 0; of_parent < shape_count; of_parent++) {
      for (int shape = 0; shape < shape_count; shape++)
        counts_[of_parent][shape] =
            Subdivision::of(static_cast<Shape>(of_parent)).count_inside(static_cast<Shape>(shape));
    }
  }

  MeshArrays fine;
  std::vector<Mesh::Parent> parents;

  void number_points() {
    std::array<bool, shape_count> present{};
    for (const CellBlock& block : coarse_.blocks) {
      for (const std::vector<Subdivision::Origin>& child : Subdivision::of(block.shape).origins) {
        for (const Subdivision::Origin& origin : child) present[static_cast<int>(origin.shape)] = true;
      }
    }
    for (const Shape shape : shapes_in_order(fine.dim)) {
      const int s = static_cast<int>(shape);
      if (!present[s]) continue;
      shapes_.push_back(s);
      first_inside_[s].resize(coarse_.points());
      std::int64_t next = fine.points();
      const auto number = [&](Index point) {
        first_inside_[s][point] = static_cast<Index>(std::exchange(next, next + count(point, s)));
      };
      if (dimension(shape) == fine.dim) {
        for (Index cell = 0; cell < coarse_.cells(); cell++) number(coarse_.closure(cell).cell());
        fine.blocks.push_back({shape, fine.points(), static_cast<Index>(next - fine.points())});
      } else {
        for (Index point = 0; point < coarse_.points(); point++) number(point);
      }
      fine.add_points(shape, next - fine.points());
    }
  }

  /// Collective.
  void find_owners() {
    for (const int shape : shapes_) {
      if (!coarse_.has_ghosts() || dimension(static_cast<Shape>(shape)) == fine.dim) continue;
      std::vector<Index> of_owners = first_inside_[shape];
      coarse_.combine(of_owners, MPI_REPLACE);
      for (std::size_t i = 0; i < coarse_.ghosts.size(); i++) {
        const Index point = coarse_.ghosts[i];
        for (int k = 0; k < count(point, shape); k++) {
          fine.ghosts.push_back(first_inside_[shape][point] + k);
          fine.owners.push_back({coarse_.owners[i].rank, of_owners[point] + k});
        }
      }
    }
  }

  void cut_cells() {
    std::array<int, shape_count> block_of_shape{};
    for (int b = 0; b < std::ssize(fine.blocks); b++) {
      CellBlock& block = fine.blocks[b];
      block_of_shape[static_cast<int>(block.shape)] = b;
      block.points.resize(static_cast<std::size_t>(block.count) * block.entities().size());
      block.orientations.resize(block.points.size());
    }
    parents.resize(fine.cells());
    fine.mirrored.resize(fine.cells());
    GeometryBuilder geometry(fine);
    std::vector<double> x;
    for (const CellBlock& from : coarse_.blocks) {
      const Subdivision& cut = Subdivision::of(from.shape);
      ChildNodes nodes(from.shape, fine.degree, fine.space_dim);
      for (Index parent = from.first; parent < from.first + from.count; parent++) {
        const Closure around = coarse_.closure(parent);
        const auto point_of = [&](const Subdivision::Origin& origin) {
          return first_inside_[static_cast<int>(origin.shape)][around.points[origin.carrier]] +
                 origin.number[around.orientations[origin.carrier]];
        };
        coarse_.cell_coordinates(parent, x);
        nodes.evaluate(x);
        for (int child = 0; child < std::ssize(cut.children); child++) {
          const std::vector<Subdivision::Origin>& origins = cut.origins[child];
          const int b = block_of_shape[static_cast<int>(origins.back().shape)];
          CellBlock& block = fine.blocks[b];
          const Index cell = point_of(origins.back());
          Index* points = &block.points[(cell - block.first) * origins.size()];
          Orientation* orientations = &block.orientations[(cell - block.first) * origins.size()];
          for (const Subdivision::Origin& origin : origins) {
            *points++ = point_of(origin);
            *orientations++ = origin.orientation[around.orientations[origin.carrier]];
          }
          parents[cell] = {parent, child};
          fine.mirrored[cell] = coarse_.mirrored[parent];
          nodes.get(child, x);
          geometry.set(b, cell - block.first, x);
        }
      }
    }
    geometry.finish();
  }

  void pass_on_groups() {
    for (const Group& group : coarse_.groups)
      fine.groups.push_back({group.name, group.number, group.dim, parts_of(group.points, group.dim), group.refusal});
    fine.seam = parts_of(coarse_.seam, fine.dim - 1);
    fine.rotations = {coarse_.rotations.matrices, inherited(coarse_.rotations.from_owner),
                      inherited(coarse_.rotations.onto_itself), coarse_.rotations.unknown};
  }

 private:
  /// How many new points of a shape lie inside an old one.
  [[nodiscard]] int count(Index point, int shape) const { return counts_[coarse_.shapes[point]][shape]; }

  /// The new points of a dimension that make up old ones of the same.
  [[nodiscard]] std::vector<Index> parts_of(const std::vector<Index>& points, int dim) const {
    std::vector<Index> parts;
    for (const int shape : shapes_) {
      if (dimension(static_cast<Shape>(shape)) != dim) continue;
      for (const Index point : points) {
        for (int k = 0; k < count(point, shape); k++) parts.push_back(first_inside_[shape][point] + k);
      }
    }
    if (!std::ranges::is_sorted(parts)) std::ranges::sort(parts);
    return parts;
  }

  /// Gives each new point the value of the old one that it lies inside.
  [[nodiscard]] std::vector<std::uint8_t> inherited(const std::vector<std::uint8_t>& by_point) const {
    std::vector<std::uint8_t> values(coarse_.rotations.matrices.empty() ? 0 : fine.points());
    for (Index point = 0; point < std::ssize(by_point); point++) {
      for (const int shape : shapes_)
        std::fill_n(values.begin() + first_inside_[shape][point], count(point, shape), by_point[point]);
    }
    return values;
  }

  const Mesh& coarse_;
  /// As [shape of the old point][shape of the new].
  std::array<std::array<int, shape_count>, shape_count> counts_{};
  /// The shapes of the new points, in the order of their numbers.
  std::vector<int> shapes_;
  /// As [shape][old point]: the first new point of that shape inside it.
  std::array<std::vector<Index>, shape_count> first_inside_;
};

}  // namespace

std::shared_ptr<Mesh> refine(const std::shared_ptr<const Mesh>& coarse) {
  MPI_Comm comm = coarse->comm();
  MeshArrays arrays;
  std::vector<Mesh::Parent> parents;
  {
    Refiner refiner(*coarse);
    agree(comm, [&] {
      check(coarse->strata[coarse->dim][1] - coarse->strata[coarse->dim][0] == coarse->cells(),
            "a mesh with overlap must be refined as a DMPlex");
      refiner.number_points();
    });
    refiner.find_owners();
    agree(comm, [&] {
      refiner.cut_cells();
      refiner.pass_on_groups();
    });
    arrays = std::move(refiner.fine);
    parents = std::move(refiner.parents);
  }
  auto fine = std::make_shared<Mesh>(comm, std::move(arrays));
  fine->coarser = coarse;
  fine->parents = std::move(parents);
  return fine;
}

std::vector<Index> vertices_in_parents(const Mesh& fine, int block) {
  if (fine.parents.empty()) return fine.vertices_in_coarser;
  const CellBlock& parents = fine.coarser->blocks[block];
  const Subdivision& cut = Subdivision::of(parents.shape);
  const std::vector<double> quadratic = lagrange_nodes(parents.shape, 2);
  const std::size_t dim = fine.dim, count = quadratic.size() / dim;
  const auto near = [](double a, double b) { return std::abs(a - b) < 1e-10; };
  // As [child][corner].
  std::vector<std::vector<int>> nodes(cut.children.size());
  for (int child = 0; child < std::ssize(nodes); child++) {
    const std::vector<double> places = cut.nodes_of_child(child, 1);
    const CellNodes linear(cut.children[child].shape, 1);
    for (int corner = 0; corner < linear.count(); corner++) {
      const double* place = &places[linear.corner(corner) * dim];
      int& node = nodes[child].emplace_back(0);
      while (!std::equal(place, place + dim, &quadratic.at(node * dim), near)) node++;
    }
  }
  std::vector<Index> vertices(parents.count * count);
  for (Index cell = 0; cell < fine.cells(); cell++) {
    const auto [parent, child] = fine.parents[cell];
    if (parent < parents.first || parent >= parents.first + parents.count) continue;
    const Closure closure = fine.closure(cell);
    for (int corner = 0; corner < std::ssize(nodes[child]); corner++)
      vertices[(parent - parents.first) * count + nodes[child][corner]] = closure.vertex(corner);
  }
  return vertices;
}

}  // namespace sinter::petsc
