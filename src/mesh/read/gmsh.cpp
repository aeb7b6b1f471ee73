// Gmsh's files, as the section "MSH file format" of its manual describes them.
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "mesh/read/formats.hpp"
#include "mesh/read/gmsh_stream.hpp"
#include "mesh/read/point.hpp"
#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter::read {
namespace {

/// The dimension and the tag of a physical group, or of a point, curve, surface or volume of the model.
using Key = std::pair<std::int64_t, std::int64_t>;

enum class Version { v2, v4_0, v4_1 };

class GmshReader {
 public:
  GmshReader(std::string_view contents, const std::string& name, bool with_data)
      : in_(plain_text(contents, name), name), with_data_(with_data) {
    draft_.files = {name};
  }

  Draft read() && {
    for (std::string_view section = in_.word(); !section.empty(); section = in_.word()) read_section(section);
    if (!version_) in_.fail("it has no $MeshFormat, so it is cut short or not from Gmsh");
    if (!has_elements_) in_.fail("it has no $Elements, so it is cut short or was saved before it was meshed");
    draft_.repeats_cells = version_ == Version::v2;
    draft_.only_groups = std::ranges::any_of(groups_, [](const auto& group) { return !group.second.elements.empty(); });
    for (auto& [key, set] : groups_) {
      set.dim = static_cast<int>(key.first);
      set.number = key.second;
      draft_.sets.push_back(std::move(set));
    }
    return std::move(draft_);
  }

 private:
  void read_section(std::string_view section) {
    const std::string name = lower_case(section);
    if (name == "$nod") in_.fail("it is in Gmsh's format 1. Save it in format 4.1 or 2.2");
    if (name[0] != '$') {
      if (!version_) in_.fail("it does not begin with $MeshFormat, so it is not from Gmsh");
      // Gmsh itself passes over text between sections.
      in_.rest_of_line();
      return;
    }
    if (name == "$meshformat") {
      read_format();
    } else if (version_ && name == "$physicalnames") {
      read_names();
    } else if (version_ > Version::v2 && (name == "$entities" || name == "$partitionedentities")) {
      read_entities(name != "$entities");
    } else if (version_ && (name == "$nodes" || name == "$parametricnodes")) {
      read_nodes(name != "$nodes");
    } else if (version_ && name == "$elements") {
      read_elements();
    } else if (version_ && name == "$periodic") {
      read_links();
    } else if (with_data_ && has_elements_ && (name == "$nodedata" || name == "$elementdata")) {
      read_data(name == "$elementdata");
    } else {
      in_.skip_section(section);
      return;
    }
    in_.end_section(section);
  }

  void read_format() {
    if (has_elements_) in_.fail("it holds a second mesh");
    const double version = in_.real();
    const std::int64_t binary = in_.integer(), size_bytes = in_.integer();
    if (version != 4 && version != 4.1 && (version < 2 || version >= 3))
      in_.fail(fmt::format("it is in Gmsh's format {}. Save it in format 4.1 or 2.2", version));
    version_ = version < 3 ? Version::v2 : version == 4 ? Version::v4_0 : Version::v4_1;
    if (binary == 0) return;
    if (size_bytes != 8 && (size_bytes != 4 || version_ != Version::v4_1))
      in_.fail(fmt::format("its binary numbers have {} bytes", size_bytes));
    in_.start_binary(static_cast<int>(size_bytes));
  }

  std::int64_t read_dimension() {
    const std::int64_t dim = in_.integer();
    if (dim < 0 || dim > 3) in_.fail(fmt::format("expected a dimension, but found {}", dim));
    return dim;
  }

  /// The tag of a node or an element.
  std::int64_t read_tag() { return version_ == Version::v4_1 ? in_.size() : in_.integer(); }

  /// A minus sign says only that the group has the element the other way round.
  Set& group(std::int64_t dim, std::int64_t tag) {
    if (tag < -std::numeric_limits<Index>::max() || tag > std::numeric_limits<Index>::max())
      in_.fail(fmt::format("the group number {} is too large", tag));
    return groups_[{dim, std::abs(tag)}];
  }

  void read_names() {
    for (std::int64_t left = in_.count(in_.integer()); left > 0; left--) {
      const std::int64_t dim = read_dimension(), tag = in_.integer();
      std::string_view name = trimmed(in_.rest_of_line());
      if (name.starts_with('"')) name = name.substr(1, name.rfind('"') - 1);
      group(dim, tag).name = name;
    }
  }

  void skip_integers() {
    for (std::int64_t left = in_.count(in_.size()); left > 0; left--) in_.integer();
  }

  void read_entities(bool partitioned) {
    in_.start_data();
    if (partitioned) {
      if (version_ == Version::v4_0) {
        in_.integer();
      } else {
        in_.size();
      }
      for (std::int64_t left = in_.count(read_tag()); left > 0; left--) {
        ghosts_.insert(in_.integer());
        in_.integer();
      }
    }
    std::array<std::int64_t, 4> counts{};
    for (std::int64_t& count : counts) count = in_.count(in_.size());
    for (int dim = 0; dim <= 3; dim++) {
      for (std::int64_t i = 0; i < counts[dim]; i++) read_entity(dim, partitioned);
      if (counts[dim] > 0) draft_.model_dim = std::max(draft_.model_dim.value_or(0), dim);
    }
  }

  void read_entity(int dim, bool partitioned) {
    std::vector<Set*>& sets = entities_[{dim, in_.integer()}];
    // The boundary between two partitions has the groups of the entity that it cuts, but is no part of them.
    bool is_cut = false;
    if (partitioned) {
      is_cut = in_.integer() != dim;
      in_.integer();
      skip_integers();
    }
    in_.skip_reals(dim == 0 && version_ == Version::v4_1 ? 3 : 6);
    sets.clear();
    for (std::int64_t left = in_.count(in_.size()); left > 0; left--) {
      const std::int64_t tag = in_.integer();
      if (!is_cut) sets.push_back(&group(dim, tag));
    }
    if (dim == 2 && !partitioned && sets.empty()) draft_.has_all_surfaces = false;
    std::ranges::sort(sets);
    sets.erase(std::unique(sets.begin(), sets.end()), sets.end());
    if (dim > 0) skip_integers();
  }

  /// In format 4, the number of blocks in a section and of the nodes or elements in them all.
  std::pair<std::int64_t, std::int64_t> read_totals() {
    in_.start_data();
    const std::int64_t blocks = in_.count(in_.size()), total = in_.count(in_.size(), 4);
    for (int bound = 0; bound < 2 && version_ == Version::v4_1; bound++) in_.size();
    return {blocks, total};
  }

  Key read_block_entity() {
    const std::int64_t tag = version_ == Version::v4_0 ? in_.integer() : 0, dim = read_dimension();
    return {dim, version_ == Version::v4_0 ? tag : in_.integer()};
  }

  void read_point() { draft_.points.push_back({in_.real(), in_.real(), in_.real()}); }

  void read_nodes(bool parametric) {
    if (has_elements_) in_.fail("it has nodes after its elements");
    if (version_ == Version::v2) {
      const std::int64_t count = in_.count(in_.integer(), 8);
      in_.start_data();
      for (std::int64_t i = 0; i < count; i++) {
        draft_.node_numbers.push_back(in_.integer());
        read_point();
        if (!parametric) continue;
        const std::int64_t dim = read_dimension();
        in_.integer();
        in_.skip_reals(dim < 3 ? dim : 0);
      }
      return;
    }
    for (std::int64_t blocks = read_totals().first; blocks > 0; blocks--) {
      const std::int64_t dim = read_block_entity().first, parameters = in_.integer() != 0 ? dim : 0;
      const std::int64_t count = in_.count(in_.size(), 8);
      for (std::int64_t i = 0; i < count && version_ == Version::v4_1; i++) draft_.node_numbers.push_back(in_.size());
      for (std::int64_t i = 0; i < count; i++) {
        if (version_ == Version::v4_0) draft_.node_numbers.push_back(in_.integer());
        read_point();
        in_.skip_reals(parameters);
      }
    }
  }

  void number_nodes() {
    nodes_ = Numbering(draft_.node_numbers);
    double farthest = 0;
    for (const Point& point : draft_.points) farthest = std::max(farthest, norm(point));
    // Gmsh may list a node twice, to rounding, if it is also a point of the model.
    for (std::size_t i = 0; i < draft_.points.size(); i++) {
      check(norm(draft_.points[nodes_.find(draft_.node_numbers[i])] - draft_.points[i]) <= 1e-9 * farthest,
            "{}: two nodes in different places have the number {}", draft_.files[0], draft_.node_numbers[i]);
    }
  }

  const ElementType& type(std::int64_t number) {
    if (const auto known = types_.find(number); known != types_.end()) return known->second;
    const std::optional<ElementType> found = gmsh_type(number);
    if (!found) {
      in_.fail(
          fmt::format("it has elements of type {}, which are not points, lines, triangles, quadrilaterals, "
                      "tetrahedra, hexahedra, prisms or pyramids",
                      number));
    }
    return types_[number] = *found;
  }

  /// Reads the nodes of an element that began on `element.line`.
  Index read_element(const ElementType& type, const Element& element) {
    element_nodes_.resize(type.slots.size());
    for (Index& node : element_nodes_) {
      const std::int64_t number = read_tag();
      if (in_.line() != element.line) {
        throw Error(draft_.message(element, fmt::format("element {} does not have the {} nodes of its type",
                                                        element.number, type.slots.size())));
      }
      node = nodes_.find(number);
      if (node >= 0) continue;
      throw Error(draft_.message(
          element, fmt::format("element {} has the node {}, which the file lacks", element.number, number)));
    }
    return draft_.add(type, element_nodes_, element);
  }

  Element start_element() { return {.number = read_tag(), .line = in_.line()}; }

  void reserve_elements(std::int64_t count) {
    if (has_elements_) return;
    has_elements_ = true;
    number_nodes();
    draft_.elements.reserve(count);
    draft_.connectivity.reserve(4 * count);
  }

  void read_elements() {
    if (version_ == Version::v2) {
      read_element_list();
      return;
    }
    const auto [blocks, total] = read_totals();
    reserve_elements(total);
    for (std::int64_t block = 0; block < blocks; block++) {
      const Key entity = read_block_entity();
      const ElementType& kind = type(in_.integer());
      const std::int64_t count = in_.count(in_.size(), 4);
      if (entity.first == draft_.model_dim && ghosts_.contains(entity.second)) {
        for (std::int64_t left = count * (1 + std::ssize(kind.slots)); left > 0; left--) read_tag();
        continue;
      }
      const std::vector<Set*>& sets = entities_[entity];
      for (std::int64_t i = 0; i < count; i++) {
        const Index element = read_element(kind, start_element());
        for (Set* set : sets) set->elements.push_back(element);
      }
    }
  }

  /// In format 2, an element's first tag is its group. The others are its entity and its partitions.
  void read_element_list() {
    const std::int64_t total = in_.count(in_.integer(), 4);
    reserve_elements(total);
    in_.start_data();
    std::int64_t type_number = 0, tags = 0, left_in_block = 0;
    for (std::int64_t i = 0; i < total; i++, left_in_block--) {
      while (in_.in_binary() && left_in_block == 0) {
        type_number = in_.integer();
        left_in_block = in_.count(in_.integer());
        tags = in_.count(in_.integer());
      }
      const Element start = start_element();
      if (!in_.in_binary()) {
        type_number = in_.integer();
        tags = in_.count(in_.integer());
      }
      const ElementType& kind = type(type_number);
      const std::int64_t tag = tags > 0 ? in_.integer() : 0;
      for (std::int64_t other = 1; other < tags; other++) in_.integer();
      const Index element = read_element(kind, start);
      if (tag != 0) group(dimension(kind.shape), tag).elements.push_back(element);
    }
  }

  void read_map(Link& link) {
    for (double& entry : link.map.emplace()) entry = in_.real();
    in_.skip_reals(4);
  }

  /// Reads a link's map, which each version marks in its own way, and returns the number of pairs that follow.
  std::int64_t read_map_and_count(Link& link) {
    if (!in_.in_binary() && in_.accept("Affine")) {
      read_map(link);
    } else if (version_ == Version::v4_1) {
      const std::int64_t entries = in_.count(in_.size());
      if (entries == 16) {
        read_map(link);
      } else {
        in_.skip_reals(entries);
      }
    } else {
      const std::int64_t count = in_.size();
      if (count >= 0) return count;
      read_map(link);
    }
    return in_.size();
  }

  void read_links() {
    if (!has_elements_) in_.fail("its $Periodic comes before its $Elements");
    if (version_ != Version::v2) in_.start_data();
    for (std::int64_t left = in_.count(read_tag()); left > 0; left--) {
      Link& link = draft_.links.emplace_back(Link{.dim = static_cast<int>(read_dimension())});
      in_.integer();
      in_.integer();
      for (std::int64_t pairs = in_.count(read_map_and_count(link)); pairs > 0; pairs--) {
        const Index image = nodes_.find(read_tag()), source = nodes_.find(read_tag());
        // Gmsh lists the pairs of entities that it did not save, too.
        if (image >= 0 && source >= 0) link.nodes.push_back({image, source});
      }
    }
  }

  /// A later section of the same name has another time, or another partition.
  void read_data(bool on_elements) {
    constexpr int most_components = 9;
    std::string name;
    const std::int64_t strings = in_.count(in_.integer());
    for (std::int64_t i = 0; i < strings; i++) {
      const std::string line(in_.word()), whole = line + std::string(in_.rest_of_line());
      const std::string_view text = trimmed(whole);
      if (i == 0) name = text.starts_with('"') ? text.substr(1, text.rfind('"') - 1) : text;
    }
    in_.skip_reals(in_.count(in_.integer()));
    std::vector<std::int64_t> tags(in_.count(in_.integer()));
    for (std::int64_t& tag : tags) tag = in_.integer();
    if (tags.size() < 3 || tags[1] < 1 || tags[1] > most_components)
      in_.fail("a section of data does not say how many numbers it has");
    const auto components = static_cast<int>(tags[1]);
    auto array = std::ranges::find_if(draft_.arrays, [&](const DataArray& known) {
      return known.name == name && known.on_elements == on_elements && known.components == components;
    });
    if (array == draft_.arrays.end()) array = draft_.arrays.insert(array, {name, on_elements, components});
    array->values.resize((on_elements ? draft_.elements.size() : draft_.points.size()) * components, NAN);
    std::vector<std::int64_t> numbers;
    for (std::size_t e = 0; on_elements && e < draft_.elements.size(); e++)
      numbers.push_back(draft_.elements[e].number);
    const Numbering elements(numbers);
    in_.start_data();
    for (std::int64_t left = in_.count(tags[2]); left > 0; left--) {
      const std::int64_t place = (on_elements ? elements : nodes_).find(in_.integer());
      for (int c = 0; c < components; c++) {
        const double value = in_.real();
        if (place >= 0) array->values[place * components + c] = value;
      }
    }
  }

  GmshStream in_;
  bool with_data_;
  Draft draft_;
  std::optional<Version> version_;
  std::map<Key, Set> groups_;
  /// The groups that each entity is in.
  std::map<Key, std::vector<Set*>> entities_;
  /// The entities that hold copies of another partition's cells.
  std::set<std::int64_t> ghosts_;
  std::map<std::int64_t, ElementType> types_;
  Numbering nodes_;
  std::vector<Index> element_nodes_;

  bool has_elements_ = false;
};

}  // namespace

Draft read_gmsh(std::string_view contents, const std::string& name, bool with_data) {
  return GmshReader(contents, name, with_data).read();
}

}  // namespace sinter::read
