#include "io/read_grid.hpp"

#include <yaml-cpp/binary.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <pugixml.hpp>

#include "basis/reference_cell.hpp"
#include "io/checkpoint_file.hpp"
#include "io/grid.hpp"
#include "io/vtk_cells.hpp"
#include "mesh/read/text.hpp"
#include "petsc/call.hpp"

namespace sinter::petsc {
namespace {

using hdf5::checked;
using hdf5::Id;

/// A file's cells as a grid, and its arrays apart.
struct Contents {
  Grid grid;
  std::vector<read::DataArray> arrays;
};

/// Throws unless the arrays of the cells fit together.
void check_cells(const Grid& grid) {
  const auto is_point = [&](std::int64_t point) { return point >= 0 && point < grid.point_count(); };
  check(grid.ends.size() == grid.types.size() && !grid.ends.empty() && grid.ends[0] >= 0 &&
            std::ranges::is_sorted(grid.ends) && grid.ends.back() == std::ssize(grid.connectivity) &&
            std::ranges::all_of(grid.connectivity, is_point) &&
            std::ranges::all_of(grid.points, [](double x) { return std::isfinite(x); }),
        "its cells are missing or damaged");
}

read::ElementType type_of(std::uint8_t number, std::int64_t nodes) {
  for (int s = static_cast<int>(Shape::line); s < shape_count; s++) {
    const auto shape = static_cast<Shape>(s);
    for (int degree = 1; vtk_cell_type(shape) == number && degree <= max_degree(shape); degree++) {
      if (std::ssize(lattice(shape, degree)) != nodes) continue;
      read::ElementType type{shape, degree};
      const CellNodes cell(shape, degree);
      for (const Lattice& at : vtk_order(shape, degree)) type.slots.push_back(cell.index(at));
      return type;
    }
  }
  fail("it has cells of VTK's type {} with {} points, and only the Lagrange cells that Sinter writes can be read",
       number, nodes);
}

read::Draft draft_from(Contents contents, const std::string& name) {
  const Grid& grid = contents.grid;
  read::Draft draft{.files = {name}};
  for (std::int64_t i = 0; i < grid.point_count(); i++)
    draft.points.push_back({grid.points[3 * i], grid.points[3 * i + 1], grid.points[3 * i + 2]});
  std::map<std::pair<std::uint8_t, std::int64_t>, read::ElementType> types;
  for (std::size_t cell = 0; cell < grid.types.size(); cell++) {
    const std::int64_t first = cell == 0 ? 0 : grid.ends[cell - 1], count = grid.ends[cell] - first;
    const auto [known, is_new] = types.try_emplace({grid.types[cell], count});
    if (is_new) known->second = type_of(grid.types[cell], count);
    const read::ElementType& type = known->second;
    const std::size_t start = draft.connectivity.size();
    draft.elements.push_back({.first = static_cast<read::Index>(start),
                              .degree = static_cast<std::uint8_t>(type.degree),
                              .shape = type.shape});
    draft.connectivity.resize(start + count);
    for (std::int64_t i = 0; i < count; i++)
      draft.connectivity[start + type.slots[i]] = static_cast<read::Index>(grid.connectivity[first + i]);
  }
  draft.arrays = std::move(contents.arrays);
  return draft;
}

/// `width` gets the length of a row.
template <class T>
std::vector<T> read_array(hid_t file, const std::string& name, hid_t type, int* width = nullptr) {
  const Id set(H5Dopen2(file, ("VTKHDF/" + name).c_str(), H5P_DEFAULT)), space(H5Dget_space(set));
  std::array<hsize_t, 2> sizes{1, 1};
  check(H5Sget_simple_extent_ndims(space) <= 2, "its array '{}' is no table", name);
  checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  check(sizes[0] <= max_index && sizes[1] <= max_index / std::max<hsize_t>(sizes[0], 1), "its array '{}' is too large",
        name);
  std::vector<T> values(sizes[0] * sizes[1]);
  if (!values.empty()) checked(H5Dread(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  if (width != nullptr) *width = static_cast<int>(sizes[1]);
  return values;
}

Contents contents_of_vtkhdf(const std::filesystem::path& path) {
  const hdf5::Quiet quiet;
  const Id file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, hdf5::UnlockedAccess()));
  check(read_array<std::int64_t>(file, "NumberOfCells", H5T_NATIVE_INT64).size() == 1, "it has several parts or times");
  Contents contents;
  Grid& grid = contents.grid;
  grid.points = read_array<double>(file, "Points", H5T_NATIVE_DOUBLE);
  grid.connectivity = read_array<std::int64_t>(file, "Connectivity", H5T_NATIVE_INT64);
  grid.types = read_array<std::uint8_t>(file, "Types", H5T_NATIVE_UINT8);
  grid.ends = read_array<std::int64_t>(file, "Offsets", H5T_NATIVE_INT64);
  if (!grid.ends.empty()) grid.ends.erase(grid.ends.begin());
  check_cells(grid);
  for (const std::string kind : {"PointData", "CellData"}) {
    if (H5Lexists(file, ("VTKHDF/" + kind).c_str(), H5P_DEFAULT) <= 0) continue;
    for (const std::string& name : members(file, "VTKHDF/" + kind)) {
      read::DataArray& array = contents.arrays.emplace_back(read::DataArray{name, kind == "CellData"});
      array.values = read_array<double>(file, kind + "/" + name, H5T_NATIVE_DOUBLE, &array.components);
    }
  }
  return contents;
}

template <class T>
std::vector<T> decoded(const pugi::xml_node& array, std::string_view type) {
  constexpr std::size_t heading = sizeof(std::uint64_t);
  check(array.attribute("type").value() == type && std::string_view(array.attribute("format").value()) == "binary",
        "its array '{}' is missing, or is not as Sinter writes it", array.attribute("Name").value());
  const std::string text = array.child_value();
  // The decoder of yaml-cpp 0.7 reads outside its table for other bytes.
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  const std::vector<unsigned char> bytes = YAML::DecodeBase64(is_ascii ? text : "");
  std::uint64_t size = 0;
  if (bytes.size() >= heading) std::memcpy(&size, bytes.data(), heading);
  check(bytes.size() >= heading && size == bytes.size() - heading && size % sizeof(T) == 0, "its array '{}' is damaged",
        array.attribute("Name").value());
  std::vector<T> values(size / sizeof(T));
  if (size > 0) std::memcpy(values.data(), &bytes[heading], size);
  return values;
}

Contents contents_of_vtu(std::string_view text) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size());
  check(static_cast<bool>(parsed), "it is not XML: {}", parsed.description());
  const pugi::xml_node root = document.child("VTKFile"), piece = root.child("UnstructuredGrid").child("Piece");
  check(root.attribute("compressor").empty() && piece.next_sibling("Piece").empty() &&
            std::string_view(root.attribute("version").value()) == "1.0",
        "it is compressed, in pieces, or of another version than the files that Sinter writes");
  const auto of_cells = [&](const char* name) { return piece.child("Cells").find_child_by_attribute("Name", name); };
  Contents contents;
  Grid& grid = contents.grid;
  grid.points = decoded<double>(piece.child("Points").child("DataArray"), "Float64");
  grid.connectivity = decoded<std::int64_t>(of_cells("connectivity"), "Int64");
  grid.ends = decoded<std::int64_t>(of_cells("offsets"), "Int64");
  grid.types = decoded<std::uint8_t>(of_cells("types"), "UInt8");
  check_cells(grid);
  for (std::size_t cell = 0; cell < grid.types.size(); cell++) {
    const std::int64_t count = grid.ends[cell] - (cell == 0 ? 0 : grid.ends[cell - 1]),
                       side = std::llround(std::cbrt(count));
    check(grid.types[cell] != vtk_cell_type(Shape::hexahedron) || (side >= 2 && side * side * side == count),
          "a hexahedron has {} points", count);
  }
  // The exchange is its own inverse.
  order_for_vtu(grid);
  for (const std::string_view kind : {"PointData", "CellData"}) {
    for (const pugi::xml_node node : piece.child(std::string(kind).c_str()).children("DataArray")) {
      read::DataArray& array = contents.arrays.emplace_back(read::DataArray{
          node.attribute("Name").value(), kind == "CellData", node.attribute("NumberOfComponents").as_int(1)});
      if (std::string_view(node.attribute("type").value()) == "Int64") {
        std::ranges::copy(decoded<std::int64_t>(node, "Int64"), std::back_inserter(array.values));
      } else {
        array.values = decoded<double>(node, "Float64");
      }
    }
  }
  return contents;
}

read::Draft naming(const std::string& name, const std::function<Contents()>& contents) {
  try {
    return draft_from(contents(), name);
  } catch (const Error& error) {
    fail("cannot read {}: {}", name, error.what());
  }
}

}  // namespace

read::Draft read_vtu(std::string_view text, const std::string& name) {
  return naming(name, [&] { return contents_of_vtu(text); });
}

read::Draft read_grid(const std::filesystem::path& path) {
  if (ending_of(path) == ".vtu") return read_vtu(read::contents_of(path), path.string());
  return naming(path.string(), [&] { return contents_of_vtkhdf(path); });
}

}  // namespace sinter::petsc
