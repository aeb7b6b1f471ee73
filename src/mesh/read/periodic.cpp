// Gmsh links each periodic point, curve and surface to one source, and its versions differ in which nodes a link lists
// and in whether it has a map. So the links serve only to say which nodes are alike, and to suggest maps. Each map
// then ties the boundary faces that it carries onto each other.
#include <algorithm>
#include <bit>

#include "mesh/read/steps.hpp"
#include "mesh/read/tables.hpp"
#include "support/check.hpp"
#include "support/disjoint_sets.hpp"

namespace sinter::read {
namespace {

/// A vertex of a periodic box has 8 copies, and a box needs 3 maps. These leave ample room, and bound the work.
constexpr std::size_t most_copies = 64, most_maps = 64;

using Pairs = std::vector<std::array<Point, 2>>;

Point rotated(const Periodicity& map, const Point& x) {
  const auto row = [&](int i) { return Point{map.rotation[3 * i], map.rotation[3 * i + 1], map.rotation[3 * i + 2]}; };
  return {dot(row(0), x), dot(row(1), x), dot(row(2), x)};
}
Point image_of(const Periodicity& map, const Point& x) { return rotated(map, x) + map.translation; }

Periodicity inverse_of(const Periodicity& map) {
  Periodicity inverse;
  for (int i = 0; i < 9; i++) inverse.rotation[i] = map.rotation[i % 3 * 3 + i / 3];
  inverse.translation = -1 * rotated(inverse, map.translation);
  return inverse;
}

/// The rotation that carries the sources to the images, from axes that are fixed to three of them which are far apart.
Periodicity fit_rotation(const Pairs& pairs, int space_dim) {
  const auto offset = [&](const std::array<Point, 2>& pair, int side) { return pair[side] - pairs[0][side]; };
  const auto far = std::ranges::max(pairs, {}, [&](const auto& pair) { return norm(offset(pair, 1)); });
  const auto aside = std::ranges::max(
      pairs, {}, [&](const auto& pair) { return norm(perpendicular_part(offset(pair, 1), offset(far, 1))); });
  std::array<std::array<Point, 3>, 2> axes{};
  for (int side = 0; side < 2; side++) {
    const Point first = offset(far, side);
    const Point second = space_dim < 3 ? Point{0, 0, 1} : perpendicular_part(offset(aside, side), first);
    axes[side] = {1 / norm(first) * first, 1 / norm(second) * second, {}};
    axes[side][2] = cross(axes[side][0], axes[side][1]);
  }
  Periodicity map{.rotation = {}};
  for (int i = 0; i < 9; i++) {
    for (int axis = 0; axis < 3; axis++) map.rotation[i] += axes[0][axis][i / 3] * axes[1][axis][i % 3];
  }
  map.translation = pairs[0][0] - rotated(map, pairs[0][1]);
  return map;
}

class Pairing {
 public:
  Pairing(Reading& reading, const Adjacency& adjacency) : reading_(reading), adjacency_(adjacency) {
    Point low = reading.point(0), high = low;
    for (Index vertex = 0; vertex < reading.mesh.vertices; vertex++) widen(low, high, reading.point(vertex));
    size_ = norm(high - low);
  }

  void run() {
    std::vector<Link>& links = reading_.draft.links;
    std::ranges::stable_sort(links, std::greater(), &Link::dim);
    find_copies();
    std::vector<Periodicity> tried;
    for (const Link& link : links) {
      std::optional<Periodicity> map = map_of(link);
      const bool of_faces = link.dim == reading_.mesh.dim - 1;
      if (!map && of_faces && !link.nodes.empty()) refuse(link, "no shift or rotation carries one side onto the other");
      if (!map || is_same(*map, Periodicity{})) continue;
      if (std::ranges::any_of(tried, [&](const Periodicity& other) {
            return is_same(*map, other) || is_same(inverse_of(*map), other);
          })) {
        continue;
      }
      if (tried.size() == most_maps) {
        if (of_faces && !link.nodes.empty())
          refuse(link, fmt::format("there are more than {} different maps", most_maps));
        continue;
      }
      tried.push_back(*map);
      tie_faces(*map);
      if (!map->vertices.empty()) reading_.mesh.periodicities.push_back(std::move(*map));
    }
  }

 private:
  /// Copies are few and far apart, so this can be generous.
  [[nodiscard]] bool is_close(const Point& a, const Point& b) const { return norm(a - b) <= 1e-6 * size_; }

  [[nodiscard]] bool is_same(const Periodicity& a, const Periodicity& b) const {
    const Point origin = reading_.draft.points[0];
    return std::ranges::all_of(std::array<Point, 4>{{{}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, [&](const Point& unit) {
      return is_close(image_of(a, origin + size_ * unit), image_of(b, origin + size_ * unit));
    });
  }

  [[noreturn]] void refuse(const Link& link, std::string_view cause) const {
    const Draft& draft = reading_.draft;
    fail("{}: the nodes {} and {} are a periodic pair, but {}. To leave the sides apart, give -dm_plex_gmsh_periodic 0",
         draft.files[0], draft.node_numbers[link.nodes[0][0]], draft.node_numbers[link.nodes[0][1]], cause);
  }

  /// The first that fits of: the file's map, its inverse, a shift, and a rotation.
  [[nodiscard]] std::optional<Periodicity> map_of(const Link& link) const {
    Pairs pairs;
    for (const auto& [image, source] : link.nodes)
      pairs.push_back({reading_.draft.points[image], reading_.draft.points[source]});
    std::vector<Periodicity> maps;
    if (link.map) {
      Periodicity given;
      for (int i = 0; i < 12; i++) (i % 4 == 3 ? given.translation[i / 4] : given.rotation[i - i / 4]) = (*link.map)[i];
      maps = {given, inverse_of(given)};
    }
    if (!pairs.empty()) {
      maps.push_back({.translation = pairs[0][0] - pairs[0][1]});
      maps.push_back(fit_rotation(pairs, reading_.mesh.space_dim));
    }
    for (Periodicity& map : maps) {
      bool is_rigid = true, is_shift = true;
      for (const Point& unit : {Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}}) {
        is_rigid = is_rigid && norm(rotated(inverse_of(map), rotated(map, unit)) - unit) < 1e-5;
        is_shift = is_shift && norm(rotated(map, unit) - unit) < 1e-12;
      }
      if (is_shift) map.rotation = Periodicity{}.rotation;
      if (is_rigid &&
          std::ranges::all_of(pairs, [&](const auto& pair) { return is_close(pair[0], image_of(map, pair[1])); }))
        return map;
    }
    return {};
  }

  /// Lists the vertices that the links make alike.
  void find_copies() {
    const Draft& draft = reading_.draft;
    DisjointSets alike(static_cast<Index>(draft.points.size()));
    for (const Link& link : draft.links) {
      for (const auto& [image, source] : link.nodes) alike.join(image, source);
    }
    std::vector<std::pair<Index, Index>> by_root;
    for (Index node = 0; node < std::ssize(draft.points); node++) {
      if (reading_.node_of[node] >= 0 && reading_.node_of[node] < reading_.mesh.vertices)
        by_root.emplace_back(alike.find(node), node);
    }
    std::ranges::sort(by_root);
    for (std::size_t i = 0; i < by_root.size(); i++) {
      if (i == 0 || by_root[i].first != by_root[i - 1].first) starts_.push_back(i);
      copies_.push_back(by_root[i].second);
      check(i - starts_.back() < most_copies, "{}: the node {} has more than {} periodic copies", draft.files[0],
            draft.node_numbers[by_root[i].second], most_copies);
    }
    starts_.push_back(by_root.size());
  }

  /// For each vertex, the copy that the map carries onto it, or -1. One on the axis of a rotation is its own.
  [[nodiscard]] std::vector<Index> sources_of(const Periodicity& map) const {
    std::vector<Index> sources(reading_.mesh.vertices, -1);
    for (std::size_t s = 0; s + 1 < starts_.size(); s++) {
      const auto copies = std::span(copies_).subspan(starts_[s], starts_[s + 1] - starts_[s]);
      for (const Index source : copies) {
        const Point image = image_of(map, reading_.draft.points[source]);
        const auto distance = [&](Index node) { return norm(reading_.draft.points[node] - image); };
        const Index nearest = std::ranges::min(copies, {}, distance);
        // Only a vertex that is on the axis to rounding stays in its place.
        if (nearest == source ? distance(source) <= 1e-10 * size_ : is_close(reading_.draft.points[nearest], image))
          sources[reading_.node_of[nearest]] = reading_.node_of[source];
      }
    }
    return sources;
  }

  void tie_faces(Periodicity& map) const {
    const std::vector<Index> sources = sources_of(map);
    std::vector<bool> tied(sources.size());
    std::array<Index, 4> from{};
    for (Index index = 0; index < std::ssize(reading_.element_of); index++) {
      for (unsigned bits = adjacency_.boundary_faces(index); bits != 0; bits &= bits - 1) {
        const Cell cell = reading_.cell(index);
        const Outline::Face& face = cell.outline.faces[std::countr_zero(bits)];
        for (int c = 0; c < face.size; c++) from[c] = sources[cell.corner(face.corners[c])];
        const auto corners = std::span(from).first(face.size);
        if (std::ranges::count(corners, -1) > 0) continue;
        const std::optional<Entity> source = adjacency_.find(corners);
        if (!source || *source == Entity{index, face.mask}) continue;
        for (int c = 0; c < face.size; c++) tied[cell.corner(face.corners[c])] = true;
      }
    }
    for (Index image = 0; image < std::ssize(sources); image++) {
      if (tied[image]) map.vertices.push_back({image, sources[image]});
    }
  }

  Reading& reading_;
  const Adjacency& adjacency_;
  double size_ = 0;
  /// The draft's nodes that are vertices, with those that are alike together, and where each such run starts.
  std::vector<Index> copies_;
  std::vector<std::size_t> starts_;
};

}  // namespace

void pair_sides(Reading& reading, const Adjacency& adjacency) {
  if (!reading.draft.links.empty()) Pairing(reading, adjacency).run();
}

}  // namespace sinter::read
