// From a file's sets of elements and nodes to groups of cells, faces, edges and vertices.
#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "mesh/read/steps.hpp"
#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter::read {
namespace {

/// By dimension.
using Members = std::array<std::vector<Entity>, 4>;

CornerMask all_corners(const Cell& cell) { return static_cast<CornerMask>((1U << cell.outline.corners) - 1); }

/// Finds what a set of nodes stands for. A program of low degree holds an edge or a face by holding all its nodes, so
/// at any degree these belong to the set too.
class NodeSets {
 public:
  NodeSets(const Reading& reading, const Adjacency& adjacency)
      : reading_(reading),
        adjacency_(adjacency),
        spare_(reading.node_of.size()),
        on_boundary_(reading.mesh.nodes()),
        in_set_(reading.mesh.nodes(), -1),
        covered_(in_set_),
        cell_with_(reading.mesh.nodes()),
        seen_(reading.element_of.size(), -1) {
    for (const Index node : reading.draft.spare_nodes) spare_[node] = true;
    for (const Block& block : reading.mesh.blocks)
      around_[static_cast<int>(block.shape)] = corners_around_nodes(block.shape, reading.mesh.degree);
    for (Index index = 0; index < std::ssize(seen_); index++) {
      const Cell cell = reading.cell(index);
      for (int i = 0; i < cell.outline.nodes[reading.mesh.degree]; i++) cell_with_[cell.nodes[i]] = index;
      for (unsigned bits = adjacency.boundary_faces(index); bits != 0; bits &= bits - 1)
        for_each_node(cell, cell.outline.faces[std::countr_zero(bits)].mask,
                      [&](Index node) { on_boundary_[node] = true; });
    }
  }

  /// Returns a fault, or nothing.
  std::string find(const Set& set, Members& members) {
    stamp_++;
    only_boundary_ = true;
    for (const Index given : set.nodes) {
      const Index node = reading_.node_of[given];
      if (node < 0 && spare_[given]) continue;
      if (node < 0)
        return fmt::format("has the node {}, which is a point of no cell", reading_.draft.node_numbers[given]);
      in_set_[node] = stamp_;
      only_boundary_ = only_boundary_ && on_boundary_[node];
    }
    for (const Index given : set.nodes) {
      const Index vertex = reading_.node_of[given];
      if (vertex < 0 || vertex >= reading_.mesh.vertices) continue;
      covered_[vertex] = stamp_;
      members[0].push_back(*adjacency_.find(std::span(&vertex, 1)));
      for (const Index cell : adjacency_.cells_around(vertex)) {
        if (std::exchange(seen_[cell], stamp_) != stamp_) search_cell(cell, members);
      }
    }
    for (const Index given : set.nodes) {
      const Index node = reading_.node_of[given];
      if (node < 0 || covered_[node] == stamp_) continue;
      return fmt::format(
          "has the node {} between the corners of element {}, but not the whole edge or face that it is on",
          reading_.mesh.node_numbers[node], reading_.mesh.cell_numbers[cell_with_[node]]);
    }
    return {};
  }

 private:
  template <class Visit>
  void for_each_node(const Cell& cell, unsigned corners, const Visit& visit) const {
    const std::vector<CornerMask>& around = around_[static_cast<int>(cell.shape)];
    for (std::size_t i = 0; i < around.size(); i++) {
      if ((around[i] & ~corners) == 0) visit(cell.nodes[i]);
    }
  }

  /// Whether the set has all those nodes of the entity that the file has. They then count as covered.
  bool take(const Cell& cell, unsigned corners) {
    if (reading_.mesh.degree == 1) return true;
    bool all = true;
    for_each_node(cell, corners,
                  [&](Index node) { all &= in_set_[node] == stamp_ || reading_.mesh.node_numbers[node] < 0; });
    if (all) for_each_node(cell, corners, [&](Index node) { covered_[node] = stamp_; });
    return all;
  }

  /// A set on the boundary means the boundary, and not the faces and edges that cut across its corners.
  void search_cell(Index index, Members& members) {
    const Cell cell = reading_.cell(index);
    const int dim = reading_.mesh.dim;
    unsigned in_set = 0;
    for (int c = 0; c < cell.outline.corners; c++) in_set |= in_set_[cell.corner(c)] == stamp_ ? 1U << c : 0;
    if (dim == 1 && in_set == all_corners(cell)) take(cell, in_set);
    if (dim == 1 || std::has_single_bit(in_set)) return;
    if (!only_boundary_ && in_set == all_corners(cell)) take(cell, in_set);
    for (int f = 0; f < std::ssize(cell.outline.faces); f++) {
      const Outline::Face& face = cell.outline.faces[f];
      const unsigned wanted = only_boundary_ ? adjacency_.boundary_faces(index) : adjacency_.first_faces(index);
      if ((wanted >> f & 1U) == 0) continue;
      if ((face.mask & ~in_set) == 0 && take(cell, face.mask)) {
        members[dim - 1].push_back({index, face.mask});
        continue;
      }
      for (int c = 0; c < face.size && dim == 3; c++) {
        const int from = face.corners[c], to = face.corners[(c + 1) % face.size];
        const unsigned edge = 1U << from | 1U << to;
        if ((edge & ~in_set) == 0 && take(cell, edge))
          members[1].push_back(*adjacency_.find(std::array{cell.corner(from), cell.corner(to)}));
      }
    }
  }

  const Reading& reading_;
  const Adjacency& adjacency_;
  std::array<std::vector<CornerMask>, shape_count> around_;
  std::vector<bool> spare_, on_boundary_;
  /// For each node or cell, the last set that had it, covered it or saw it. So a set costs only as much as it is large.
  std::vector<Index> in_set_, covered_, cell_with_, seen_;
  Index stamp_ = -1;
  bool only_boundary_ = true;
};

class GroupMaker {
 public:
  GroupMaker(Reading& reading, const Adjacency& adjacency) : reading_(reading), adjacency_(adjacency) {}

  void run() {
    locate_elements();
    // Gmsh keeps the name of a deleted group, which must not spoil a group of that name in another dimension.
    std::set<std::string> filled;
    for (const Set& set : reading_.draft.sets) {
      if (!set.elements.empty() && !set.name.empty()) filled.insert(set.name);
    }
    for (const Set& set : reading_.draft.sets) {
      const bool is_left_over = set.dim && set.elements.empty() && set.exterior_of.empty() && set.fault.empty();
      if (!set.is_node_set && !(is_left_over && filled.contains(set.name))) add_element_set(set);
    }
    for (const Group& group : reading_.mesh.groups) {
      if (group.dim == reading_.mesh.dim) continue;
      taken_.insert(lower_case(group.name));
      if (group.number) taken_.insert(std::to_string(*group.number));
    }
    for (const Set& set : reading_.draft.sets) {
      if (set.is_node_set) add_node_set(set);
    }
  }

 private:
  /// Finds each element that is not a cell among the faces, edges and vertices of the cells.
  void locate_elements() {
    Draft& draft = reading_.draft;
    std::vector<Index> loose;
    located_.assign(draft.elements.size(), Entity{-1});
    std::array<Index, 8> corners{};
    for (Index e = 0; e < std::ssize(draft.elements); e++) {
      located_[e].cell = reading_.cell_of[e];
      if (located_[e].cell >= 0) continue;
      const auto vertices = std::span(corners).first(draft.corners_of(draft.elements[e], corners));
      for (Index& vertex : vertices) vertex = reading_.node_of[vertex];
      const std::optional<Entity> found = adjacency_.find(vertices);
      if (found) located_[e] = *found;
      if (!found && vertices.size() > 1) loose.push_back(e);
    }
    if (loose.empty()) return;
    const Element& first = draft.elements[loose[0]];
    draft.notices.push_back(
        draft.message(first, fmt::format("element {} is a {} that is no face or edge of a cell", first.number,
                                         shape_name(first.shape))) +
        fmt::format(". Only the cells of dimension {} are solved on, so {} left out.", reading_.mesh.dim,
                    loose.size() == 1 ? "it is" : fmt::format("the {} such elements are", loose.size())));
  }

  void add_element_set(const Set& set) {
    const int dim = reading_.mesh.dim;
    Members members;
    std::array<std::string, 4> faults;
    for (const Index e : set.elements) {
      const Element& element = reading_.draft.elements[e];
      const int own = dimension(element.shape);
      if (located_[e].cell >= 0) {
        members[own].push_back(located_[e]);
      } else if (faults[own].empty()) {
        faults[own] = reading_.draft.message(
            element, fmt::format("the group '{}' has element {}, which is {} of no cell", label_of(set), element.number,
                                 std::array{"a point", "an edge", "a face"}[own]));
      }
    }
    for (const Index e : set.exterior_of) {
      const Index cell = reading_.cell_of[e];
      if (cell < 0 && located_[e].cell >= 0)
        members[dimension(reading_.draft.elements[e].shape)].push_back(located_[e]);
      for (unsigned bits = cell < 0 ? 0 : adjacency_.boundary_faces(cell); bits != 0; bits &= bits - 1)
        members[dim - 1].push_back({cell, reading_.cell(cell).outline.faces[std::countr_zero(bits)].mask});
    }
    if (set.dim && set.elements.empty() && set.exterior_of.empty()) faults[*set.dim] = refusal_of(set, "is empty");
    for (int own = dim; own >= 0; own--) {
      if (!set.fault.empty() && (own >= dim - 1 || !members[own].empty())) faults[own] = refusal_of(set, set.fault);
      add_group(set.name, set.number, own, members[own], faults[own]);
    }
  }

  /// A node set gives way to a set of faces or edges with the same name or number, and is then "nodeset_NAME".
  void add_node_set(const Set& set) {
    if (set.nodes.empty() && set.fault.empty()) return;
    if (!node_sets_) node_sets_.emplace(reading_, adjacency_);
    Members members;
    const std::string fault = set.fault.empty() ? node_sets_->find(set, members) : set.fault;
    for (const std::string& own : {set.name, set.number ? std::to_string(*set.number) : ""}) {
      if (own.empty()) continue;
      const std::string name = taken_.contains(lower_case(own)) ? "nodeset_" + own : own;
      for (int dim = reading_.mesh.dim - 1; dim >= 0; dim--) {
        // PETSc's "Vertex Sets" has the numbers of node sets.
        const bool numbered = dim == 0 && set.number && own == std::to_string(*set.number);
        add_group(name, numbered ? set.number : std::nullopt, dim, members[dim],
                  fault.empty() ? "" : refusal_of(set, fault));
      }
    }
  }

  static std::string label_of(const Set& set) {
    return set.name.empty() ? std::to_string(set.number.value_or(0)) : set.name;
  }

  [[nodiscard]] std::string refusal_of(const Set& set, std::string_view fault) const {
    return fmt::format("{}: the group '{}' {}", reading_.draft.files[0], label_of(set), fault);
  }

  void add_group(const std::string& name, std::optional<std::int64_t> number, int dim, std::vector<Entity>& members,
                 const std::string& refusal) {
    if (members.empty() && refusal.empty()) return;
    Group& group =
        reading_.mesh.groups.emplace_back(Group{.name = name, .number = number, .dim = dim, .refusal = refusal});
    if (!refusal.empty()) return;
    if (!std::ranges::is_sorted(members)) std::ranges::sort(members);
    members.erase(std::unique(members.begin(), members.end()), members.end());
    group.cells.reserve(members.size());
    for (const Entity& member : members) {
      group.cells.push_back(member.cell);
      if (dim < reading_.mesh.dim) group.corners.push_back(member.corners);
    }
  }

  Reading& reading_;
  const Adjacency& adjacency_;
  /// For each element. The cell is -1 if none has it.
  std::vector<Entity> located_;
  std::optional<NodeSets> node_sets_;
  /// The names in lower case, and the numbers, of the groups of faces, edges and points that come from elements.
  std::set<std::string> taken_;
};

}  // namespace

void make_groups(Reading& reading, const Adjacency& adjacency) { GroupMaker(reading, adjacency).run(); }

}  // namespace sinter::read
