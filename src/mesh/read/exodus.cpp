// Exodus II, as Sandia's report SAND92-2137 and its revisions describe it.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "mesh/read/formats.hpp"
#include "mesh/read/netcdf_file.hpp"
#include "mesh/read/text.hpp"
#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter::read {
namespace {

/// Programs shorten and decorate the names of types, so only the first three letters and the number of nodes count.
std::optional<Shape> shape_named(std::string_view name, std::int64_t nodes) {
  constexpr std::array<std::pair<std::string_view, Shape>, 13> shapes{{{"hex", Shape::hexahedron},
                                                                       {"tet", Shape::tetrahedron},
                                                                       {"wed", Shape::prism},
                                                                       {"pyr", Shape::pyramid},
                                                                       {"qua", Shape::quadrilateral},
                                                                       {"tri", Shape::triangle},
                                                                       {"bar", Shape::line},
                                                                       {"bea", Shape::line},
                                                                       {"tru", Shape::line},
                                                                       {"edg", Shape::line},
                                                                       {"rod", Shape::line},
                                                                       {"sph", Shape::point},
                                                                       {"cir", Shape::point}}};
  if (name.starts_with("she"))
    return nodes == 2 ? Shape::line : nodes == 3 || nodes == 6 ? Shape::triangle : Shape::quadrilateral;
  for (const auto& [start, shape] : shapes) {
    if (name.starts_with(start)) return shape;
  }
  return {};
}

/// Some types have nodes at the centres of triangles or of the cell, for bubble functions. Geometry does without them.
std::optional<ElementType> exodus_type(Shape shape, std::int64_t nodes) {
  struct Orders {
    Shape shape;
    /// With the nodes on edges, and the further ones of a complete quadratic element.
    std::string_view edges, faces;
  };
  constexpr std::array<Orders, 7> orders{
      {{Shape::line, "0 1 01", ""},
       {Shape::triangle, "0 1 2 01 12 20", ""},
       {Shape::quadrilateral, "0 1 2 3 01 12 23 30", " 02"},
       {Shape::tetrahedron, "0 1 2 3 01 12 20 03 13 23", ""},
       {Shape::hexahedron, "0 1 2 3 4 5 6 7 01 12 23 30 04 15 26 37 45 56 67 74", " 06 02 46 07 16 05 27"},
       {Shape::prism, "0 1 2 3 4 5 01 12 20 03 14 25 34 45 53", " 04 15 23"},
       {Shape::pyramid, "0 1 2 3 4 01 12 23 30 04 14 24 34", " 02"}}};
  const auto words = [](std::string_view text) { return std::ranges::count(text, ' ') + 1; };
  constexpr int most_bubbles = 6;
  ElementType type = linear_type(shape);
  if (shape == Shape::line && nodes == 4) return gmsh_type(26);
  for (const Orders& order : orders) {
    if (order.shape != shape || nodes < words(order.edges)) continue;
    const std::string complete = std::string(order.edges) + std::string(order.faces);
    type = quadratic_type(shape, nodes == words(complete) ? complete : order.edges);
  }
  const std::int64_t spare = nodes - std::ssize(type.slots);
  // A triangle of 10 nodes or a quadrilateral of 12 is cubic, and a prism of 12 or a hexahedron of 16 is a thick shell.
  const int most = dimension(shape) < 2                                  ? 0
                   : dimension(shape) == 2 || shape == Shape::hexahedron ? 1
                   : type.degree == 1                                    ? 4
                                                                         : most_bubbles;
  if (spare < 0 || spare > most) return {};
  type.slots.resize(nodes, -1);
  return type;
}

/// The corners of each side, in the order of their numbers.
std::vector<std::string_view> sides_of(Shape shape) {
  switch (shape) {
    case Shape::line:
      return {"0", "1"};
    case Shape::triangle:
      return {"01", "12", "20"};
    case Shape::quadrilateral:
      return {"01", "12", "23", "30"};
    case Shape::tetrahedron:
      return {"013", "123", "032", "021"};
    case Shape::hexahedron:
      return {"0154", "1265", "2376", "0473", "0321", "4567"};
    case Shape::prism:
      return {"0143", "1254", "0352", "021", "345"};
    case Shape::pyramid:
      return {"014", "124", "234", "304", "0321"};
    default:
      return {};
  }
}

class ExodusReader {
 public:
  explicit ExodusReader(const std::filesystem::path& path) : file_(path) { draft_.files = {path.string()}; }

  Draft read(bool with_data) && {
    read_nodes();
    read_blocks();
    if (with_data) read_data();
    read_side_sets();
    read_node_sets();
    return std::move(draft_);
  }

 private:
  /// The numbers that the user knows nodes or elements by. Inside the file, they are counted from 1.
  [[nodiscard]] std::vector<std::int64_t> numbers(const std::string& map, std::int64_t count) const {
    if (file_.has(map)) return file_.integers(map, count);
    std::vector<std::int64_t> all(count);
    std::iota(all.begin(), all.end(), 1);
    return all;
  }

  void read_nodes() {
    space_dim_ = file_.length("num_dim");
    if (space_dim_ < 1 || space_dim_ > 3) file_.fail("it is a netCDF file, but has no Exodus II mesh");
    const std::int64_t count = file_.length("num_nodes");
    // Older files have one table for all directions.
    const bool joint = file_.has("coord");
    std::vector<double> x = joint ? file_.reals("coord", space_dim_ * count) : std::vector<double>();
    for (std::int64_t d = 0; d < space_dim_; d++) {
      if (!joint) x = file_.reals(std::string("coord") + "xyz"[d], count);
      draft_.points.resize(count);
      for (std::int64_t i = 0; i < count; i++) draft_.points[i][d] = x[joint ? d * count + i : i];
    }
    draft_.node_numbers = numbers("node_num_map", count);
    for (std::int64_t i = 0; i < count; i++) {
      check(std::ranges::all_of(draft_.points[i], [](double value) { return std::isfinite(value); }),
            "{}: the node {} has a coordinate that is not a finite number", draft_.files[0], draft_.node_numbers[i]);
    }
  }

  /// Appends the blocks or sets of one kind with their names and numbers, and returns them.
  std::span<Set> start_sets(const std::string& kind, const std::string& dimension) {
    const std::int64_t count = file_.length(dimension);
    const std::vector<std::int64_t> ids = file_.integers(kind + "_prop1", count);
    const std::vector<std::string> names = file_.names(kind + "_names", count);
    for (std::int64_t i = 0; i < count; i++) draft_.sets.push_back({.name = names[i], .number = ids[i]});
    return std::span(draft_.sets).last(count);
  }

  void read_blocks() {
    const std::span<Set> blocks = start_sets("eb", "num_el_blk");
    for (std::size_t b = 0; b < blocks.size(); b++) read_block(std::to_string(b + 1), blocks[b]);
    const std::vector<std::int64_t> known = numbers("elem_num_map", std::ssize(draft_.elements));
    for (std::size_t e = 0; e < known.size(); e++) draft_.elements[e].number = known[e];
    if (stray_)
      fail("{}: element {} has the node {}, which the file lacks", draft_.files[0], known[stray_->first],
           stray_->second);
    for (const Element& element : draft_.elements) dim_ = std::max(dim_, dimension(element.shape));
  }

  void read_block(const std::string& suffix, Set& block) {
    const std::int64_t count = file_.length("num_el_in_blk" + suffix), width = file_.length("num_nod_per_el" + suffix);
    if (count == 0) return;
    const std::string variable = "connect" + suffix;
    const std::string name = file_.has("facconn" + suffix) ? "NFACED" : file_.attribute(variable, "elem_type");
    const std::string lower = lower_case(name);
    const std::optional<Shape> shape = shape_named(lower, width);
    const std::optional<ElementType> type = shape ? exodus_type(*shape, width) : std::nullopt;
    if (!type) {
      fail(
          "{}: block {} has elements of type {} with {} nodes, which are not linear or quadratic lines, triangles, "
          "quadrilaterals, tetrahedra, hexahedra, wedges or pyramids",
          draft_.files[0], *block.number, excerpt(name), width);
    }
    const std::vector<std::int64_t> given = file_.integers(variable, count * width);
    std::vector<Index> nodes(width);
    for (std::int64_t e = 0; e < count; e++) {
      for (std::int64_t i = 0; i < width; i++) {
        const std::int64_t node = given[e * width + i];
        const bool exists = node >= 1 && node <= std::ssize(draft_.points);
        if (!exists && !stray_) stray_ = {draft_.elements.size(), node};
        nodes[i] = exists ? static_cast<Index>(node - 1) : 0;
      }
      block.elements.push_back(draft_.add(*type, nodes, {}));
    }
    is_shell_.resize(draft_.elements.size(), lower.find("shell") != std::string::npos);
  }

  /// The values at the last time of one variable, or of one of so many that share a table.
  void append_last(const std::string& variable, std::int64_t count, DataArray& array, std::int64_t index = 0,
                   std::int64_t sharing = 1) const {
    const std::int64_t times = file_.length("time_step");
    if (times == 0 || !file_.has(variable)) return array.values.resize(array.values.size() + count, NAN);
    const std::vector<double> all = file_.reals(variable, times * sharing * count);
    std::copy_n(all.end() - (sharing - index) * count, count, std::back_inserter(array.values));
  }

  void read_data() {
    const std::vector<std::string> of_nodes = file_.names("name_nod_var", file_.length("num_nod_var"));
    for (std::int64_t v = 0; v < std::ssize(of_nodes); v++) {
      DataArray& array = draft_.arrays.emplace_back(DataArray{of_nodes[v]});
      if (file_.has("vals_nod_var")) {
        append_last("vals_nod_var", std::ssize(draft_.points), array, v, std::ssize(of_nodes));
      } else {
        append_last(fmt::format("vals_nod_var{}", v + 1), std::ssize(draft_.points), array);
      }
    }
    int v = 0;
    for (const std::string& name : file_.names("name_elem_var", file_.length("num_elem_var"))) {
      DataArray& array = draft_.arrays.emplace_back(DataArray{name, true});
      v++;
      for (std::int64_t b = 1; b <= file_.length("num_el_blk"); b++)
        append_last(fmt::format("vals_elem_var{}eb{}", v, b), file_.length(fmt::format("num_el_in_blk{}", b)), array);
    }
  }

  /// The library counts a triangle in space as a shell, whose sides 1 and 2 are its two faces. But some programs give
  /// every mesh three coordinates, and number the edges of their triangles from 1 all the same.
  [[nodiscard]] bool triangles_are_shells(const std::vector<std::vector<std::int64_t>>& elements,
                                          const std::vector<std::vector<std::int64_t>>& sides) const {
    if (space_dim_ < 3 || dim_ == 3) return space_dim_ == 3;
    std::int64_t least = 3, most = 3;
    for (std::size_t s = 0; s < sides.size(); s++) {
      for (std::size_t i = 0; i < sides[s].size(); i++) {
        const std::int64_t e = elements[s][i];
        if (e < 1 || e > std::ssize(is_shell_) || draft_.elements[e - 1].shape != Shape::triangle) continue;
        least = std::min(least, sides[s][i]);
        most = std::max(most, sides[s][i]);
      }
    }
    return most > 3 || least == 3;
  }

  void read_side_sets() {
    const std::span<Set> sets = start_sets("ss", "num_side_sets");
    std::vector<std::vector<std::int64_t>> elements, sides;
    for (std::size_t s = 1; s <= sets.size(); s++) {
      const std::int64_t count = file_.length(fmt::format("num_side_ss{}", s));
      elements.push_back(file_.integers(fmt::format("elem_ss{}", s), count));
      sides.push_back(file_.integers(fmt::format("side_ss{}", s), count));
    }
    const bool triangle_shells = triangles_are_shells(elements, sides);
    std::array<std::vector<CornerMask>, shape_count> masks;
    for (int shape = 0; shape < shape_count; shape++) {
      for (const std::string_view side : sides_of(static_cast<Shape>(shape)))
        masks[shape].push_back(corner_mask(static_cast<Shape>(shape), side));
    }
    for (std::size_t s = 0; s < sets.size(); s++) {
      sets[s].dim = std::max(dim_ - 1, 0);
      for (std::size_t i = 0; i < sides[s].size() && sets[s].fault.empty(); i++) {
        if (elements[s][i] < 1 || elements[s][i] > std::ssize(is_shell_)) {
          sets[s].fault = fmt::format("has the element {}, which the file lacks", elements[s][i]);
          continue;
        }
        const auto e = static_cast<Index>(elements[s][i] - 1);
        const Shape shape = draft_.elements[e].shape;
        const std::vector<CornerMask>& own = masks[static_cast<int>(shape)];
        const bool two_faced =
            is_shell_[e] || (shape == Shape::triangle && triangle_shells) || (shape == Shape::line && dim_ > 1);
        const std::int64_t side = sides[s][i], first = two_faced ? 3 : 1;
        if (side < 1 || side >= first + std::ssize(own)) {
          sets[s].fault =
              fmt::format("has the side {} of element {}, which has no such side", side, draft_.elements[e].number);
        } else {
          sets[s].elements.push_back(side < first ? e : draft_.add_side(e, own[side - first]));
        }
      }
      // Faces of shells that are the cells would pass for the block with the same number.
      if (std::ranges::any_of(sets[s].elements, [&](Index e) { return dimension(draft_.elements[e].shape) == dim_; })) {
        sets[s].dim.reset();
        if (sets[s].name.empty()) sets[s].name = fmt::format("sideset_{}", *sets[s].number);
        sets[s].number.reset();
      }
    }
  }

  void read_node_sets() {
    std::size_t s = 1;
    for (Set& set : start_sets("ns", "num_node_sets")) {
      set.is_node_set = true;
      for (const std::int64_t node :
           file_.integers(fmt::format("node_ns{}", s), file_.length(fmt::format("num_nod_ns{}", s)))) {
        if (node >= 1 && node <= std::ssize(draft_.points)) {
          set.nodes.push_back(static_cast<Index>(node - 1));
        } else {
          set.fault = fmt::format("has the node {}, which the file lacks", node);
        }
      }
      s++;
    }
  }

  NetcdfFile file_;
  Draft draft_;
  std::int64_t space_dim_ = 0;
  int dim_ = 0;
  /// For each element of the file.
  std::vector<bool> is_shell_;
  /// The first element with a node that the file lacks, and that node. The element's number is known only later.
  std::optional<std::pair<std::size_t, std::int64_t>> stray_;
};

}  // namespace

Draft read_exodus(const std::filesystem::path& path, bool with_data) { return ExodusReader(path).read(with_data); }

}  // namespace sinter::read
