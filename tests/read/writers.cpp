// The orders of nodes and sides here are from the formats' manuals.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <netcdf.h>

#include <bit>
#include <map>

#include "sample.hpp"

namespace test {
namespace {

/// The nodes after the corners for each richness, and the sides in the order of their numbers.
struct Order {
  std::string edges, faces, sides;
  /// What the format calls the element at each richness.
  std::array<std::string, 3> names;

  [[nodiscard]] std::string nodes(int richness) const {
    return richness == 1 ? "" : richness == 2 ? edges : edges + ' ' + faces;
  }
};

const std::map<Shape, Order> gmsh_orders{
    {Shape::triangle, {"01 12 20", "", "01 12 20", {"2", "9", "9"}}},
    {Shape::quadrilateral, {"01 12 23 30", "0123", "01 12 23 30", {"3", "16", "10"}}},
    {Shape::tetrahedron, {"01 12 02 03 23 13", "", "021 013 032 312", {"4", "11", "11"}}},
    {Shape::hexahedron,
     {"01 03 04 12 15 23 26 37 45 47 56 67",
      "0123 0145 0347 1256 2367 4567 06",
      "0321 0154 0473 1265 2376 4567",
      {"5", "17", "12"}}},
    {Shape::prism, {"01 02 03 12 14 25 34 35 45", "0134 0235 1245", "021 345 0143 0352 1254", {"6", "18", "13"}}},
    {Shape::pyramid, {"01 03 04 12 14 23 24 34", "0123", "014 304 124 234 0321", {"7", "19", "14"}}}};

const std::map<Shape, Order> abaqus_orders{
    {Shape::triangle, {"01 12 20", "", "01 12 20", {"CPS3", "CPE6M", "CAX6"}}},
    {Shape::quadrilateral, {"01 12 23 30", "", "01 12 23 30", {"CPE4R", "CPS8", "DC2D8"}}},
    {Shape::tetrahedron, {"01 12 20 03 13 23", "", "012 031 132 230", {"C3D4", "C3D10", "DC3D10"}}},
    {Shape::hexahedron,
     {"01 12 23 30 45 56 67 74 04 15 26 37",
      "06 0123 4567 0145 1256 2367 0347",
      "0123 4765 0451 1562 2673 3740",
      {"C3D8I", "C3D20R", "C3D27"}}},
    {Shape::prism,
     {"01 12 20 34 45 53 03 14 25", "0134 1245 0235", "012 354 0143 1254 2035", {"C3D6", "C3D15", "C3D15V"}}},
    {Shape::pyramid, {"01 12 23 30 04 14 24 34", "", "0123 041 142 243 340", {"C3D5", "C3D13", "C3D13"}}}};

const std::map<Shape, Order> exodus_orders{
    {Shape::triangle, {"01 12 20", "", "01 12 20", {"TRI", "TRI6", "triangle"}}},
    {Shape::quadrilateral, {"01 12 23 30", "0123", "01 12 23 30", {"QUAD", "QUAD8", "quad9"}}},
    {Shape::tetrahedron, {"01 12 20 03 13 23", "0123", "013 123 032 021", {"TETRA", "TETRA10", "TETRA11"}}},
    {Shape::hexahedron,
     {"01 12 23 30 04 15 26 37 45 56 67 74",
      "06 0123 4567 0347 1256 0145 2367",
      "0154 1265 2376 0473 0321 4567",
      {"HEX", "HEX20", "hex27"}}},
    {Shape::prism,
     {"01 12 20 03 14 25 34 45 53", "0134 1245 0235", "0143 1254 0352 021 345", {"WEDGE", "WEDGE15", "WEDGE18"}}},
    {Shape::pyramid,
     {"01 12 23 30 04 14 24 34", "0123", "014 124 234 304 0321", {"PYRAMID", "PYRAMID13", "PYRAMID14"}}}};

bool coin(Random& random) { return random() % 2 == 0; }

/// As an editor on Windows might leave it.
std::string resaved(const std::string& text, Random& random) {
  if (coin(random)) return text;
  std::string result = "\xEF\xBB\xBF";
  for (const char c : text) result += c == '\n' ? std::string(" \r\n") : std::string(1, c);
  return result;
}

/// Numbers as text, or as bytes in either order.
struct GmshOutput {
  template <class... Numbers>
  void put(Numbers... numbers) {
    const auto one = [&](auto number) {
      auto bytes = std::bit_cast<std::array<char, sizeof number>>(number);
      if (swapped) std::ranges::reverse(bytes);
      text += binary ? std::string(bytes.begin(), bytes.end()) : fmt::format("{} ", number);
    };
    (one(numbers), ...);
  }
  void end_line() { text += binary ? "" : "\n"; }

  bool binary, swapped;
  std::string text;
};

struct GmshElement {
  int dim, type;
  std::vector<int> groups, nodes;
  double datum = 0;
};

void put_format_2(GmshOutput& out, const Sample& sample, const std::vector<GmshElement>& elements) {
  out.text += fmt::format("$Nodes\n{}\n", sample.places.size());
  for (int n = static_cast<int>(sample.places.size()) - 1; n >= 0; n--) {
    out.put(static_cast<int>(sample.number_of(n)), sample.bent(n)[0], sample.bent(n)[1], sample.bent(n)[2]);
    out.end_line();
  }
  std::size_t count = 0;
  for (const GmshElement& element : elements) count += element.groups.size();
  out.text += fmt::format("\n$EndNodes\n$Elements\n{}\n", count);
  int number = 0;
  for (const GmshElement& element : elements) {
    for (const int group : element.groups) {
      out.binary ? out.put(element.type, 1, 2, ++number) : out.put(++number, element.type, 2);
      out.put(group, 1);
      for (const int node : element.nodes) out.put(static_cast<int>(sample.number_of(node)));
      out.end_line();
    }
  }
}

/// Each element is an entity of its own.
void put_format_4(GmshOutput& out, const Sample& sample, const std::vector<GmshElement>& elements, bool parametric) {
  out.text += "$Entities\n";
  for (int dim = 0; dim <= 3; dim++) out.put(std::ranges::count(elements, dim, &GmshElement::dim));
  int tag = 0;
  for (const GmshElement& element : elements) {
    out.put(++tag, 0.0, 0.0, 0.0, 9.0, 9.0, 9.0, element.groups.size());
    for (const int group : element.groups) out.put(tag % 2 == 0 ? group : -group);
    out.put(0L);
    out.end_line();
  }
  const auto nodes = static_cast<int>(sample.places.size());
  out.text += "\n$EndEntities\n$Nodes\n";
  out.put(1L, sample.places.size(), sample.number_of(0), sample.number_of(nodes - 1), 2, 1, parametric ? 1 : 0,
          sample.places.size());
  for (int n = 0; n < nodes; n++) out.put(sample.number_of(n));
  for (int n = 0; n < nodes; n++) {
    out.put(sample.bent(n)[0], sample.bent(n)[1], sample.bent(n)[2]);
    if (parametric) out.put(0.25, 0.75);
    out.end_line();
  }
  out.text += "\n$EndNodes\n$Elements\n";
  out.put(elements.size(), elements.size(), 1L, elements.size());
  tag = 0;
  for (const GmshElement& element : elements) {
    out.put(element.dim, ++tag, element.type, 1L);
    out.end_line();
    out.put(std::int64_t{tag});
    for (const int node : element.nodes) out.put(sample.number_of(node));
    out.end_line();
  }
}

/// In format 2, an element has a number for each of its groups.
void put_data(GmshOutput& out, const Sample& sample, const std::vector<GmshElement>& elements, bool is_old) {
  for (const int time : {0, 1}) {
    out.text += fmt::format("$NodeData\n1\n\"on nodes\"\n1\n{0}.0\n3\n{0}\n1\n{1}\n", time, sample.places.size());
    for (int n = 0; n < std::ssize(sample.places); n++) {
      out.put(static_cast<int>(sample.number_of(n)), time * Sample::datum(sample.bent(n)));
      out.end_line();
    }
    out.text += "\n$EndNodeData\n";
  }
  GmshOutput rows{out.binary, out.swapped};
  int number = 0;
  for (const GmshElement& element : elements) {
    for (std::size_t copy = 0; copy < (is_old ? element.groups.size() : 1); copy++) {
      rows.put(++number, element.datum);
      rows.end_line();
    }
  }
  out.text += fmt::format("$ElementData\n1\n\"on cells\"\n0\n3\n0\n1\n{}\n{}\n$EndElementData\n", number, rows.text);
}

class NetcdfOutput {
 public:
  NetcdfOutput(const std::filesystem::path& path, int format) {
    EXPECT_EQ(nc_create(path.c_str(), format, &id_), NC_NOERR);
  }
  NetcdfOutput(const NetcdfOutput&) = delete;
  NetcdfOutput& operator=(const NetcdfOutput&) = delete;
  ~NetcdfOutput() { nc_close(id_); }

  [[nodiscard]] int axis(const std::string& name, std::size_t length) const {
    int axis = 0;
    if (nc_inq_dimid(id_, name.c_str(), &axis) != NC_NOERR) nc_def_dim(id_, name.c_str(), length, &axis);
    return axis;
  }
  void put(const std::string& name, nc_type type, const std::vector<int>& axes, const void* values,
           const std::string& element = "") const {
    int variable = 0;
    nc_def_var(id_, name.c_str(), type, static_cast<int>(axes.size()), axes.data(), &variable);
    if (!element.empty()) nc_put_att_text(id_, variable, "elem_type", element.size() + 1, element.c_str());
    nc_enddef(id_);
    EXPECT_EQ(nc_put_var(id_, variable, values), NC_NOERR) << name;
    nc_redef(id_);
  }
  void put(const std::string& name, const std::string& along, const std::vector<int>& values) const {
    put(name, NC_INT, {axis(along, values.size())}, values.data());
  }
  void put_names(const std::string& name, const std::string& along, const std::vector<std::string>& names) const {
    constexpr std::size_t width = 33;
    std::string table;
    for (const std::string& each : names) table += each + std::string(width - each.size(), '\0');
    put(name, NC_CHAR, {axis(along, names.size()), axis("len_name", width)}, table.data());
  }
  /// The numbers and names of the blocks or sets of one kind.
  void put_sets(const std::string& kind, const std::string& along, const std::vector<int>& ids,
                const std::vector<std::string>& names) const {
    put(kind + "_prop1", along, ids);
    put_names(kind + "_names", along, names);
  }
  /// A variable that is zero at a first time, and has these values at a second.
  void put_results(const std::string& name, std::vector<int> axes, std::vector<double> values) const {
    values.insert(values.begin(), values.size(), 0);
    axes.insert(axes.begin(), axis("time_step", 2));
    put(name, NC_DOUBLE, axes, values.data());
  }

 private:
  int id_ = 0;
};

}  // namespace

std::filesystem::path write_gmsh(Sample& sample, Random& random) {
  std::vector<GmshElement> elements;
  for (const Sample::Cell& cell : sample.cells) {
    const Order& order = gmsh_orders.at(cell.shape);
    elements.push_back({sample.dim, std::stoi(order.names[sample.richness - 1]),
                        cell.in_some ? std::vector{1, 2} : std::vector{1},
                        sample.nodes_at(cell, order.nodes(sample.richness)), sample.datum(cell)});
    for (const std::string& side : split(order.sides)) {
      if (!sample.is_left(cell, side)) continue;
      GmshElement& face = elements.emplace_back(GmshElement{sample.dim - 1, static_cast<int>(side.size()) - 1, {1}});
      for (const char corner : side) face.nodes.push_back(cell.corners[corner - '0']);
    }
  }
  std::ranges::stable_sort(elements, {}, &GmshElement::dim);

  GmshOutput out{coin(random), coin(random)};
  const bool is_old = coin(random);
  out.text = fmt::format("$MeshFormat\n{} {:d} 8\n", is_old ? "2.2" : "4.1", out.binary);
  if (out.binary) out.put(1);
  out.text += fmt::format(
      "\n$EndMeshFormat\n$Remarks\n$Nodes come later.\n$EndRemarks\n$PhysicalNames\n3\n"
      "{} 1 \"left\"\n{} 1 \"all\"\n{} 2 \"some\"\n$EndPhysicalNames\n",
      sample.dim - 1, sample.dim, sample.dim);
  is_old ? put_format_2(out, sample, elements) : put_format_4(out, sample, elements, coin(random));
  out.text += "\n$EndElements\n";
  put_data(out, sample, elements, is_old);
  return write("sample.msh", out.binary ? out.text : resaved(out.text, random));
}

std::filesystem::path write_abaqus(Sample& sample, Random& random) {
  const bool in_part = coin(random);
  const std::string owner = in_part ? "Body-1." : "";
  std::string elements, some, left, nodes;
  for (const Sample::Cell& cell : sample.cells) {
    const Order& order = abaqus_orders.at(cell.shape);
    elements += fmt::format("*Element, type={}, elset=all\n{}", order.names[sample.richness - 1], cell.number);
    int in_line = 1;
    for (const int node : sample.nodes_at(cell, order.nodes(sample.richness)))
      elements += fmt::format("{}{}", in_line++ % 16 == 0 ? ",\n" : ", ", sample.number_of(node));
    elements += "\n** A comment, *Node\n";
    if (cell.in_some) some += fmt::format("{},\n", cell.number);
    int number = 0;
    for (const std::string& side : split(order.sides)) {
      number++;
      if (sample.is_left(cell, side)) left += fmt::format("{}{}, S{}\n", owner, cell.number, number);
    }
  }
  // The instance is shifted by (1, 0, 0) and then turned by a right angle about z, so the part is that much back.
  std::string held;
  for (int n = 0; n < std::ssize(sample.places); n++) {
    const Point x = sample.bent(n), own = in_part ? Point{x[1] - 1, -x[0], x[2]} : x;
    nodes += fmt::format("{}, {:+.12E}\n", sample.number_of(n), fmt::join(own.begin(), own.begin() + sample.dim, ","));
    if (x[0] == 0) held += fmt::format("{}\n", sample.number_of(n));
  }
  if (coin(random)) std::ranges::replace(nodes, 'E', 'D');
  if (coin(random)) {
    write("more/nodes.txt", resaved(nodes, random));
    nodes = "*INCLUDE, INPUT=more\\nodes.txt\n";
  }
  std::string text = elements + "*NODE\n" + nodes + "*El Set, ELSET = some\n" + some;
  if (in_part) {
    text = "*Part, name=Body\n" + text +
           "*End Part\n*Assembly, name=A\n*Instance, name=Body-1, part=BODY\n1., 0., 0.\n"
           "0., 0., 0., 0., 0., 2., 90.\n*End Instance\n";
  }
  text += "*Surface, type=ELEMENT,\n name=\"left\"\n" + left + "*Nset, nset=held" +
          (in_part ? ", instance=body-1\n" : "\n") + held;
  text += std::string(in_part ? "*End Assembly\n" : "") +
          "*Material, name=steel\n*Elastic\n210e3, 0.3\n*Step\n*Node Print\nU\n";
  return write("sample.inp", resaved("*Heading\nA sample, of sorts\n" + text, random));
}

std::filesystem::path write_exodus(Sample& sample, Random& random) {
  const NetcdfOutput file(scratch("sample.exo"),
                          std::array{0, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4}[random() % 4]);
  // A cell is in just one block, so "some" is several blocks of one name.
  std::map<std::pair<Shape, bool>, std::vector<Sample::Cell>> blocks;
  for (const Sample::Cell& cell : sample.cells) blocks[{cell.shape, cell.in_some}].push_back(cell);
  std::vector<int> ids, numbers, elements, sides, held;
  std::vector<std::string> names;
  for (const auto& [key, cells] : blocks) {
    const Order& order = exodus_orders.at(key.first);
    std::vector<int> connect;
    std::vector<double> data;
    for (const Sample::Cell& cell : cells) {
      data.push_back(sample.datum(cell));
      for (const int node : sample.nodes_at(cell, order.nodes(sample.richness))) connect.push_back(node + 1);
      numbers.push_back(static_cast<int>(cell.number));
      const std::vector<std::string> own = split(order.sides);
      for (int side = 0; side < std::ssize(own); side++) {
        if (!sample.is_left(cell, own[side])) continue;
        elements.push_back(static_cast<int>(numbers.size()));
        sides.push_back(side + 1);
      }
    }
    ids.push_back(10 * static_cast<int>(ids.size() + 1));
    names.emplace_back(key.second ? "some" : "");
    const std::string n = std::to_string(ids.size());
    file.put(
        "connect" + n, NC_INT,
        {file.axis("num_el_in_blk" + n, cells.size()), file.axis("num_nod_per_el" + n, connect.size() / cells.size())},
        connect.data(), order.names[sample.richness - 1]);
    file.put_results("vals_elem_var1eb" + n, {file.axis("num_el_in_blk" + n, cells.size())}, data);
  }
  const std::size_t count = sample.places.size();
  std::vector<double> x(sample.dim * count);
  for (std::size_t i = 0; i < x.size(); i++) x[i] = sample.bent(static_cast<int>(i % count))[i / count];
  for (int n = 0; n < std::ssize(sample.places); n++) {
    if (x[n] == 0) held.push_back(n + 1);
  }
  const std::vector axes{file.axis("num_dim", sample.dim), file.axis("num_nodes", count)};
  file.put_sets("eb", "num_el_blk", ids, names);
  file.put_sets("ss", "num_side_sets", {1}, {"left"});
  file.put_sets("ns", "num_node_sets", {1}, {"held"});
  file.put("elem_num_map", "num_elem", numbers);
  file.put("elem_ss1", "num_side_ss1", elements);
  file.put("side_ss1", "num_side_ss1", sides);
  file.put("node_ns1", "num_nod_ns1", held);
  const bool joint = coin(random);
  if (joint) file.put("coord", NC_DOUBLE, axes, x.data());
  for (int d = 0; d < sample.dim && !joint; d++)
    file.put(std::string("coord") + "xyz" [d], NC_DOUBLE, { axes[1] }, &x[d * count]);
  std::vector<double> data(count);
  for (std::size_t n = 0; n < count; n++) data[n] = Sample::datum(sample.bent(static_cast<int>(n)));
  file.put_names("name_elem_var", "num_elem_var", {"on cells"});
  file.put_names("name_nod_var", "num_nod_var", {"on nodes"});
  joint ? file.put_results("vals_nod_var", {file.axis("num_nod_var", 1), axes[1]}, data)
        : file.put_results("vals_nod_var1", {axes[1]}, data);
  return scratch("sample.exo");
}

}  // namespace test
