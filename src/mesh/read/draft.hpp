// A mesh as its file has it, before any check: elements of all dimensions, and sets of them.
#pragma once

#include <span>
#include <string_view>

#include "mesh/read/description.hpp"
#include "mesh/read/element_types.hpp"
#include "mesh/read/outline.hpp"

namespace sinter::read {

struct Element {
  /// The file's own, for messages.
  std::int64_t number = 0;
  /// Where its nodes start in Draft::connectivity.
  Index first = 0;
  /// Zero in a binary file.
  std::int32_t line = 0;
  /// An index into Draft::files.
  std::uint16_t file = 0;
  std::uint8_t degree = 1;
  bool serendipity = false;
  Shape shape = Shape::point;
};

/// What will be one group for each dimension that it has members of.
struct Set {
  std::string name;
  std::optional<std::int64_t> number;
  std::vector<Index> elements;
  /// Elements that stand for those of their faces which are on the boundary.
  std::vector<Index> exterior_of;
  /// Nodes stand also for the edges and faces that have no other nodes.
  std::vector<Index> nodes;
  bool is_node_set = false;
  /// If not empty, why the set cannot be used, as in "has the node 7, which the file lacks".
  std::string fault;
  /// The dimension of its members, if the file says so. It matters only for a set that has none.
  std::optional<int> dim;
};

/// Nodes that the file calls periodic images of others.
struct Link {
  /// Of the point, curve or surface that the nodes are on.
  int dim = 0;
  /// The first three rows of an affine map from sources to images, if the file has it.
  std::optional<std::array<double, 12>> map;
  /// Each is {image, source}.
  std::vector<std::array<Index, 2>> nodes;
};

/// Numbers that a file has for its nodes, or for its elements. Of several times, they are those of the last.
struct DataArray {
  std::string name;
  bool on_elements = false;
  int components = 1;
  /// As [node or element][component], with NaN where the file has none. It may end early.
  std::vector<double> values;
};

struct Draft {
  /// The mesh file, and then those that it includes.
  std::vector<std::string> files;
  std::vector<std::int64_t> node_numbers;
  std::vector<std::array<double, 3>> points;
  std::vector<Element> elements;
  /// Each element's nodes in the order of `lattice`, with -1 for those that a serendipity element lacks.
  std::vector<Index> connectivity;
  /// Nodes of elements that their geometry does not use, such as the centre of a triangle of 7 nodes.
  std::vector<Index> spare_nodes;
  std::vector<Set> sets;
  std::vector<Link> links;
  /// Only if the reader is asked for them.
  std::vector<DataArray> arrays;
  std::vector<std::string> notices;
  /// Whether the format lists a cell again for each further group, so that this deserves no notice.
  bool repeats_cells = false;
  /// Whether the file holds only those elements of its CAD model that are in groups.
  bool only_groups = false;
  /// If the file records that model, its dimension, and whether all its surfaces are in groups.
  std::optional<int> model_dim;
  bool has_all_surfaces = true;

  /// Appends an element whose nodes are in the file's order, and returns its index. `element` says where it is from.
  Index add(const ElementType& type, std::span<const Index> nodes, Element element);
  /// Appends a face, edge or end of an element as an element of its own.
  Index add_side(Index element, CornerMask corners);

  [[nodiscard]] std::span<const Index> nodes_of(const Element& element) const {
    return std::span(connectivity).subspan(element.first, Outline::of(element.shape).nodes[element.degree]);
  }
  /// Sets the first of `corners`, and returns how many there are.
  int corners_of(const Element& element, std::array<Index, 8>& corners) const {
    const Outline& outline = Outline::of(element.shape);
    for (int c = 0; c < outline.corners; c++)
      corners[c] = connectivity[element.first + outline.slots[element.degree][c]];
    return outline.corners;
  }

  /// "FILE: WORDS (line 12)", for words about that element.
  [[nodiscard]] std::string message(const Element& element, std::string_view words) const;
  /// "element 7, near (0.5, 1),"
  [[nodiscard]] std::string name_and_place(const Element& element, int space_dim) const;
};

/// Finds nodes or elements by the numbers that a file gives them, in memory that does not depend on how large these
/// are.
class Numbering {
 public:
  Numbering() = default;
  /// Of several places with one number, the last counts.
  explicit Numbering(std::span<const std::int64_t> numbers);

  /// The place of a number, or -1.
  [[nodiscard]] Index find(std::int64_t number) const {
    const std::uint64_t offset = static_cast<std::uint64_t>(number) - static_cast<std::uint64_t>(lowest_);
    return offset < dense_.size() ? dense_[offset] : search(number);
  }
  /// Appends the places of those of the numbers first, first + step, ... up to last that there are.
  void find_range(std::int64_t first, std::int64_t last, std::int64_t step, std::vector<Index>& places) const;

 private:
  [[nodiscard]] Index search(std::int64_t number) const;

  /// Numbers with few gaps are in `dense_`, counted from `lowest_`. Otherwise they are in `sorted_`.
  std::int64_t lowest_ = 0;
  std::vector<Index> dense_;
  std::vector<std::pair<std::int64_t, Index>> sorted_;
};

}  // namespace sinter::read
