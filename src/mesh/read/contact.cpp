// A face that only one cell has is taken for boundary. If such faces lie on each other, the cells behind them would be
// solved as if a slit lay between them, which the user seldom means.
#include <fmt/ranges.h>

#include <algorithm>

#include "basis/reference_cell.hpp"
#include "mesh/read/face_map.hpp"
#include "mesh/read/steps.hpp"
#include "mesh/read/tables.hpp"
#include "support/check.hpp"
#include "support/disjoint_sets.hpp"

namespace sinter::read {
namespace {

/// Things touch if they are nearer than this share of the thinner of their cells. Files may have only 6 digits.
constexpr double touching = 1e-4;

/// A vertex of the boundary, or the centre of one of its faces.
struct Probe {
  Point x{};
  double tolerance = 0;
  /// A cell that it belongs to.
  Index cell = 0;
  /// -1 for a centre.
  Index vertex = -1;
};

/// Finds the probes in a box. It is a k-d tree in which each range of probes has its splitting one in the middle.
class ProbeTree {
 public:
  explicit ProbeTree(std::vector<Probe> probes) : probes_(std::move(probes)), axes_(probes_.size()) {
    build(0, probes_.size());
  }

  template <class Visit>
  void for_each_in(const Point& low, const Point& high, const Visit& visit) const {
    search(0, probes_.size(), low, high, visit);
  }

 private:
  static constexpr std::size_t leaf = 12;

  void build(std::size_t first, std::size_t last) {
    if (last - first <= leaf) return;
    Point low = probes_[first].x, high = low;
    for (std::size_t i = first; i < last; i++) widen(low, high, probes_[i].x);
    const Point extent = high - low;
    const std::size_t middle = (first + last) / 2, axis = std::ranges::max_element(extent) - extent.begin();
    axes_[middle] = static_cast<std::uint8_t>(axis);
    Probe* all = probes_.data();
    std::nth_element(all + first, all + middle, all + last,
                     [axis](const Probe& a, const Probe& b) { return a.x[axis] < b.x[axis]; });
    build(first, middle);
    build(middle + 1, last);
  }

  template <class Visit>
  void search(std::size_t first, std::size_t last, const Point& low, const Point& high, const Visit& visit) const {
    const auto offer = [&](const Probe& probe) {
      bool inside = true;
      for (int d = 0; d < 3; d++) inside &= (probe.x[d] >= low[d]) & (probe.x[d] <= high[d]);
      if (inside) visit(probe);
    };
    while (last - first > leaf) {
      const std::size_t middle = (first + last) / 2, axis = axes_[middle];
      const double split = probes_[middle].x[axis];
      if (high[axis] < split) {
        last = middle;
        continue;
      }
      if (low[axis] <= split) {
        offer(probes_[middle]);
        search(first, middle, low, high, visit);
      }
      first = middle + 1;
    }
    for (; first < last; first++) offer(probes_[first]);
  }

  std::vector<Probe> probes_;
  std::vector<std::uint8_t> axes_;
};

/// A face of the boundary, while it is being visited.
struct BoundaryFace {
  Index cell;
  std::span<const Index> vertices;
  std::span<const Point> nodes;
  const FaceMap& map;
  double tolerance;
};

/// The least of the face's widths and of its distance from the centre of its cell.
double thickness(const Reading& reading, const Cell& cell, std::span<const Index> vertices) {
  const Point origin = reading.point(vertices[0]);
  Point inward{};
  for (int c = 0; c < cell.outline.corners; c++)
    inward = inward + 1.0 / cell.outline.corners * (reading.point(cell.corner(c)) - origin);
  if (vertices.size() == 1) return norm(inward);
  Point first = reading.point(vertices[1]) - origin;
  if (vertices.size() == 2) return std::min(norm(first), norm(perpendicular_part(inward, first)));
  Point second = reading.point(vertices.back()) - origin;
  if (dot(first, first) < dot(second, second)) std::swap(first, second);
  const Point across = perpendicular_part(second, first);
  return std::min(norm(across), norm(perpendicular_part(perpendicular_part(inward, first), across)));
}

template <class Visit>
void for_each_boundary_face(const Reading& reading, const Adjacency& adjacency, const Visit& visit) {
  const int degree = reading.mesh.degree;
  std::vector<Point> nodes;
  std::array<Index, 4> corners{};
  Index index = 0;
  for (const Block& block : reading.mesh.blocks) {
    const std::vector<Outline::Face>& faces = Outline::of(block.shape).faces;
    const CellNodes cell_nodes(block.shape, degree);
    std::vector<std::vector<int>> slots;
    std::vector<FaceMap> maps;
    for (int f = 0; f < std::ssize(faces); f++) {
      slots.push_back(cell_nodes.face(f, false));
      maps.emplace_back(faces[f].shape, degree);
    }
    for (const Index last = index + block.cells; index < last; index++) {
      for (unsigned bits = adjacency.boundary_faces(index); bits != 0; bits &= bits - 1) {
        const int f = std::countr_zero(bits);
        const Cell cell = reading.cell(index);
        nodes.clear();
        for (const int slot : slots[f]) nodes.push_back(reading.point(cell.nodes[slot]));
        maps[f].set_nodes(nodes);
        const auto vertices = std::span(corners).first(faces[f].size);
        for (int c = 0; c < faces[f].size; c++) vertices[c] = cell.corner(faces[f].corners[c]);
        visit(BoundaryFace{index, vertices, nodes, maps[f], touching * thickness(reading, cell, vertices)});
      }
    }
  }
}

std::vector<Probe> probes_of(const Reading& reading, const Adjacency& adjacency) {
  std::vector<Probe> probes;
  std::vector<Index> probe_of(reading.mesh.vertices, -1);
  for_each_boundary_face(reading, adjacency, [&](const BoundaryFace& face) {
    if (face.vertices.size() > 1) probes.push_back({face.map.centre(), face.tolerance, face.cell});
    for (const Index vertex : face.vertices) {
      if (probe_of[vertex] < 0) {
        probe_of[vertex] = static_cast<Index>(probes.size());
        probes.push_back({reading.point(vertex), face.tolerance, face.cell, vertex});
      }
      probes[probe_of[vertex]].tolerance = std::min(probes[probe_of[vertex]].tolerance, face.tolerance);
    }
  });
  return probes;
}

class ContactCheck {
 public:
  ContactCheck(Reading& reading, const Adjacency& adjacency) : reading_(reading), adjacency_(adjacency) {}

  void run() {
    const ProbeTree tree(probes_of(reading_, adjacency_));
    for_each_boundary_face(reading_, adjacency_, [&](const BoundaryFace& face) {
      if (face.vertices.size() == 4) check_diagonals(face);
      Point low = face.nodes[0], high = low;
      for (const Point& node : face.nodes) widen(low, high, node);
      // A curved face bulges a little beyond its nodes.
      const Point margin = (reading_.mesh.degree > 1 ? 0.15 : 0) * (high - low) + face.tolerance * Point{1, 1, 1};
      tree.for_each_in(low - margin, high + margin, [&](const Probe& probe) { test(face, probe); });
    });
    // A hanging node says more than the faces around it, so those are told of only if there is none.
    if (!mismatch_.empty()) refuse(mismatch_);
    if (!apart_.empty()) {
      reading_.draft.notices.push_back(apart_ +
                                       ". Nothing passes between such parts. If they are one body, merge their "
                                       "nodes; in Gmsh, use Coherence or BooleanFragments.");
    }
    if (!slit_.empty()) reading_.draft.notices.push_back(slit_ + ". Nothing passes through such a slit.");
  }

 private:
  [[noreturn]] static void refuse(const std::string& fault) {
    fail("{}. The mesh must be conforming; if a slit is meant there, give -mesh_slits", fault);
  }

  [[nodiscard]] std::int64_t number_of(Index cell) const { return reading_.mesh.cell_numbers[cell]; }

  /// Two triangles on a warped quadrilateral do not lie on it, so this looks at the vertices.
  void check_diagonals(const BoundaryFace& face) {
    for (std::size_t c = 0; c < 2 && mismatch_.empty() && !reading_.options.slits; c++) {
      const std::span<const Index> v = face.vertices;
      const std::optional<Entity> half = adjacency_.find(std::array{v[c], v[c + 1], v[c + 2]});
      if (!half) continue;
      mismatch_ =
          reading_.about(face.cell, fmt::format("has a quadrilateral face against a triangular one of element {}, "
                                                "with no pyramid between them",
                                                number_of(half->cell)));
    }
  }

  void test(const BoundaryFace& face, const Probe& probe) {
    if (probe.cell == face.cell || std::ranges::count(face.vertices, probe.vertex) > 0) return;
    const double tolerance = std::min(face.tolerance, probe.tolerance);
    if (!face.map.is_near(probe.x, tolerance)) return;
    const auto is_at = [&](const Point& x) { return norm(x - probe.x) <= 2 * tolerance; };
    const bool matches = probe.vertex < 0
                             ? is_at(face.map.centre())
                             : std::ranges::any_of(face.vertices, [&](Index v) { return is_at(reading_.point(v)); });
    const auto tell = [&](std::string& message, std::string_view verb, std::string_view more) {
      if (message.empty())
        message = reading_.about(face.cell, fmt::format("{} element {}{}", verb, number_of(probe.cell), more));
    };
    if (part_of(face.cell) != part_of(probe.cell)) {
      tell(apart_, "touches", ", but their parts are not joined");
    } else if (matches || reading_.options.slits) {
      tell(slit_, "touches", ", but is not joined to it there");
    } else if (probe.vertex < 0) {
      tell(mismatch_, "has a face that lies on one of", " but does not match it");
    } else {
      const std::span place(probe.x.data(), reading_.mesh.space_dim);
      refuse(reading_.about(face.cell, fmt::format("has a hanging node on it: the node {} of element {}, at ({:.6g})",
                                                   reading_.mesh.node_numbers[probe.vertex], number_of(probe.cell),
                                                   fmt::join(place, ", "))));
    }
  }

  /// Cells that share a vertex are in one part. Few meshes need to know.
  Index part_of(Index cell) {
    if (!parts_) {
      parts_.emplace(reading_.mesh.vertices);
      for (Index index = 0; index < std::ssize(reading_.element_of); index++) {
        const Cell other = reading_.cell(index);
        for (int c = 1; c < other.outline.corners; c++) parts_->join(other.corner(0), other.corner(c));
      }
    }
    return parts_->find(reading_.cell(cell).corner(0));
  }

  Reading& reading_;
  const Adjacency& adjacency_;
  std::optional<DisjointSets> parts_;
  /// The first finding of each kind.
  std::string mismatch_, apart_, slit_;
};

}  // namespace

void check_contact(Reading& reading, const Adjacency& adjacency) { ContactCheck(reading, adjacency).run(); }

}  // namespace sinter::read
