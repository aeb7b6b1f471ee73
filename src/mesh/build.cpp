#include "mesh/build.hpp"

#include <algorithm>
#include <numeric>

#include "mesh/hilbert.hpp"
#include "mesh/periodic.hpp"
#include "petsc/call.hpp"

namespace sinter::petsc {
namespace {

/// A cell and one of its edges or faces share 32 bits while they are sorted.
constexpr int entity_bits = 4;

/// Where a shape's corners are among its nodes.
std::vector<int> corner_nodes(Shape shape, int degree) {
  const CellNodes nodes(shape, degree);
  std::vector<int> corners(CellEntities::of(shape).corners());
  for (int c = 0; c < std::ssize(corners); c++) corners[c] = nodes.corner(c);
  return corners;
}

std::vector<Index> order_of_cells(const read::Description& description, const read::Block& block) {
  const std::vector<int> corners = corner_nodes(block.shape, description.degree);
  const std::size_t width = description.space_dim, nodes = block.nodes.size() / block.cells;
  std::vector<double> sums(block.cells * width);
  for (std::size_t cell = 0; cell < static_cast<std::size_t>(block.cells); cell++) {
    for (const int corner : corners) {
      const double* x = &description.coordinates[block.nodes[cell * nodes + corner] * width];
      for (std::size_t d = 0; d < width; d++) sums[cell * width + d] += x[d];
    }
  }
  return hilbert_order(sums, description.space_dim);
}

/// What became of a description's cells and vertices.
struct Renumbering {
  std::vector<Index> cells, vertices;
};

/// Makes the cells and the vertices, and the geometry. Vertices and nodes are numbered as the cells first touch them.
Renumbering take_cells(read::Description& description, MeshArrays& mesh) {
  Renumbering renumbered{std::vector<Index>(description.cells()), std::vector<Index>(description.vertices, -1)};
  for (const read::Block& block : description.blocks)
    mesh.blocks.push_back({block.shape, mesh.add_points(block.shape, block.cells), block.cells});
  Index next_vertex = mesh.add_points(Shape::point, description.vertices);
  check(std::ssize(description.coordinates) <= max_index, "the mesh has {} coordinates, too many for 32-bit indices",
        description.coordinates.size());
  mesh.coordinates.resize(description.coordinates.size());
  std::vector<std::int32_t> offset_of_node(description.nodes(), -1);
  std::int32_t next_offset = 0;

  for (std::size_t b = 0; b < mesh.blocks.size(); b++) {
    CellBlock& block = mesh.blocks[b];
    const std::vector<Index> order = order_of_cells(description, description.blocks[b]);
    std::vector<Index> given = std::move(description.blocks[b].nodes);
    const std::size_t nodes = given.size() / block.count, entities = block.entities().size();
    std::vector<std::int32_t> offsets(given.size());
    for (Index cell = 0; cell < block.count; cell++) {
      renumbered.cells[block.first + order[cell]] = block.first + cell;
      std::copy_n(&given[order[cell] * nodes], nodes, &offsets[cell * nodes]);
    }
    given = std::vector<Index>();

    const std::vector<int> corners = corner_nodes(block.shape, mesh.degree);
    block.points.resize(block.count * entities);
    block.orientations.resize(block.points.size());
    for (Index cell = 0; cell < block.count; cell++) {
      Index* points = &block.points[cell * entities];
      points[entities - 1] = block.first + cell;
      for (const int corner : corners) {
        Index& vertex = renumbered.vertices[offsets[cell * nodes + corner]];
        if (vertex < 0) vertex = next_vertex++;
        *points++ = vertex;
      }
      for (std::int32_t& node : std::span(offsets).subspan(cell * nodes, nodes)) {
        std::int32_t& offset = offset_of_node[node];
        if (offset < 0) {
          offset = std::exchange(next_offset, next_offset + mesh.space_dim);
          for (int d = 0; d < mesh.space_dim; d++)
            mesh.coordinates[offset + d] = description.coordinates[node * mesh.space_dim + d];
        }
        node = offset;
      }
    }
    mesh.set_geometry(block, std::move(offsets));
  }
  description.coordinates = std::vector<double>();
  return renumbered;
}

/// Finds the edges or the faces of one shape. Each starts at its least vertex and goes on to the lesser neighbour, so
/// three vertices name it. A counting sort by the first leaves a few candidates for each vertex, which are then sorted.
class EntityFinder {
 public:
  EntityFinder(MeshArrays& mesh, Shape shape) : mesh_(mesh), shape_(shape), first_vertex_(mesh.strata[0][0]) {
    for (const CellBlock& block : mesh.blocks) {
      const CellEntities& entities = block.entities();
      Table& table = tables_.emplace_back(Table{entities.size(), entities.first(dimension(shape))});
      for (int e = table.first; e < entities.first(dimension(shape) + 1); e++) {
        if (entities[e].shape != shape) continue;
        table.chosen.push_back(e);
        const int last = static_cast<int>(entities[e].corners.size()) - 1;
        for (int o = 0; o < entities[e].orientations(); o++) {
          const auto corner = [&](int i) { return entities[e].corner(static_cast<Orientation>(o), i); };
          table.frames[e][o] = {corner(0), corner(1), corner(last)};
        }
      }
    }
  }

  void find() {
    if (std::ranges::all_of(tables_, [](const Table& table) { return table.chosen.empty(); })) return;
    const int corners = CellEntities::of(shape_).corners();
    // It is shifted by one, so that filling leaves each vertex's start in place.
    std::vector<std::int64_t> starts(mesh_.strata[0][1] - first_vertex_ + 2);
    for_each_candidate([&](std::uint32_t /*slot*/, const Index* vertices, const Frames& frames, Orientation& found) {
      int start = 0;
      for (int i = 1; i < corners; i++) start = vertices[frames[i][0]] < vertices[frames[start][0]] ? i : start;
      const bool back = vertices[frames[start][2]] < vertices[frames[start][1]];
      found = static_cast<Orientation>(back ? corners + start : start);
      starts[vertices[frames[start][0]] - first_vertex_ + 2]++;
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::uint32_t> slots(starts.back());
    for_each_candidate([&](std::uint32_t slot, const Index* vertices, const Frames& frames, Orientation found) {
      slots[starts[vertices[frames[found][0]] - first_vertex_ + 1]++] = slot;
    });

    std::int64_t next = mesh_.points();
    for (std::size_t vertex = 0; vertex + 2 < starts.size(); vertex++) {
      const auto of = [&](std::size_t v) { return std::span(slots).subspan(starts[v], starts[v + 1] - starts[v]); };
      if (vertex + 3 < starts.size()) prefetch(of(vertex + 2));
      number(of(vertex), next);
    }
    mesh_.add_points(shape_, next - mesh_.points());
  }

 private:
  /// By orientation.
  using Frames = std::array<Frame, 8>;
  /// Of a block: how many entities its cells have, the first of the dimension, and those of the shape.
  struct Table {
    std::int64_t size = 0;
    int first = 0;
    std::vector<int> chosen;
    std::array<Frames, CellEntities::most> frames{};
  };
  struct Candidate {
    std::uint64_t others;
    Index* point;
  };

  template <class Visit>
  void for_each_candidate(const Visit& visit) {
    for (std::size_t b = 0; b < tables_.size(); b++) {
      CellBlock& block = mesh_.blocks[b];
      const Table& table = tables_[b];
      for (Index cell = 0; cell < block.count; cell++) {
        const std::uint32_t slot = static_cast<std::uint32_t>(block.first + cell) << entity_bits;
        for (const int e : table.chosen) {
          visit(slot + (e - table.first), &block.points[cell * table.size], table.frames[e],
                block.orientations[cell * table.size + e]);
        }
      }
    }
  }

  /// The cells around a vertex lie far apart, and waiting for each in turn would be a third of the time.
  void prefetch(std::span<const std::uint32_t> slots) const {
    for (const std::uint32_t slot : slots) {
      const auto cell = static_cast<Index>(slot >> entity_bits);
      const int b = mesh_.block_of(cell);
      const std::int64_t first = (cell - mesh_.blocks[b].first) * tables_[b].size;
      __builtin_prefetch(&mesh_.blocks[b].points[first]);
      __builtin_prefetch(&mesh_.blocks[b].orientations[first + tables_[b].first]);
    }
  }

  /// Numbers the candidates of one vertex.
  void number(std::span<const std::uint32_t> slots, std::int64_t& next) {
    candidates_.resize(slots.size());
    for (std::size_t i = 0; i < slots.size(); i++) {
      const auto cell = static_cast<Index>(slots[i] >> entity_bits);
      const int b = mesh_.block_of(cell), e = tables_[b].first + static_cast<int>(slots[i] % (1U << entity_bits));
      CellBlock& block = mesh_.blocks[b];
      const std::int64_t first = (cell - block.first) * tables_[b].size;
      const Frame& frame = tables_[b].frames[e][block.orientations[first + e]];
      Index* points = &block.points[first];
      candidates_[i] = {static_cast<std::uint64_t>(points[frame[1]]) << 32 | points[frame[2]], points + e};
    }
    std::ranges::sort(candidates_, {}, &Candidate::others);
    for (std::size_t i = 0; i < candidates_.size(); i++) {
      next += i == 0 || candidates_[i].others != candidates_[i - 1].others ? 1 : 0;
      *candidates_[i].point = static_cast<Index>(next - 1);
    }
  }

  MeshArrays& mesh_;
  Shape shape_;
  Index first_vertex_;
  std::vector<Table> tables_;
  std::vector<Candidate> candidates_;
};

void take_groups(std::vector<read::Group> groups, const std::vector<Index>& cells, MeshArrays& mesh) {
  // A description counts a cell's corners in the order of its lattice.
  std::vector<std::vector<int>> places;
  places.reserve(mesh.blocks.size());
  for (const CellBlock& block : mesh.blocks) places.push_back(corner_nodes(block.shape, 1));
  for (read::Group& given : groups) {
    Group& group = mesh.groups.emplace_back(Group{given.name, given.number, given.dim, {}, given.refusal});
    group.points = std::move(given.cells);
    for (std::size_t i = 0; i < group.points.size(); i++) {
      const Index cell = group.points[i] = cells[group.points[i]];
      if (given.dim == mesh.dim) continue;
      const int b = mesh.block_of(cell);
      unsigned mask = 0;
      for (std::size_t c = 0; c < places[b].size(); c++) mask |= (given.corners[i] >> places[b][c] & 1U) << c;
      const CellBlock& block = mesh.blocks[b];
      const CellEntities& entities = block.entities();
      group.points[i] = block.points[std::int64_t{cell - block.first} * entities.size() + entities.spanning(mask)];
    }
    if (given.dim == mesh.dim && std::ssize(group.points) == mesh.cells()) {
      std::iota(group.points.begin(), group.points.end(), 0);
    } else {
      std::ranges::sort(group.points);
    }
  }
}

}  // namespace

MeshArrays build_arrays(read::Description description, bool join_rotated) {
  check(description.cells() < std::int64_t{1} << (32 - entity_bits),
        "the mesh has {} cells before it is distributed, too many for 32-bit indices on one rank: start coarser, and "
        "use -dm_refine",
        description.cells());
  description.node_numbers = std::vector<std::int64_t>();
  description.cell_numbers = std::vector<std::int64_t>();
  MeshArrays mesh{.dim = description.dim, .space_dim = description.space_dim, .degree = description.degree};
  mesh.box = description.box;
  const Renumbering renumbered = take_cells(description, mesh);
  mesh.mirrored.resize(mesh.cells());
  for (const Shape shape : shapes_in_order(mesh.dim)) {
    if (dimension(shape) > 0 && dimension(shape) < mesh.dim) EntityFinder(mesh, shape).find();
  }
  take_groups(std::move(description.groups), renumbered.cells, mesh);

  for (read::Periodicity& pair : description.periodicities) {
    for (auto& [image, source] : pair.vertices) {
      image = renumbered.vertices[image];
      source = renumbered.vertices[source];
    }
    if (join_rotated) pair.rotation = no_rotation;
  }
  if (!description.periodicities.empty()) join_periodic_pairs(description.periodicities, mesh);
  return mesh;
}

}  // namespace sinter::petsc
