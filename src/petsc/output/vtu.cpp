#include <bit>
#include <cerrno>
#include <fstream>
#include <span>
#include <system_error>

#include "petsc/output/grid.hpp"
#include "support/check.hpp"

namespace sinter::petsc {

void write_vtu(const Grid& grid, const std::filesystem::path& path) {
  std::vector<std::span<const std::byte>> appended;
  std::uint64_t offset = 0;
  const auto array = [&](const char* type, const std::string& name, int components, const auto& values) {
    appended.push_back(std::as_bytes(std::span(values)));
    const std::uint64_t start = std::exchange(offset, offset + sizeof(std::uint64_t) + appended.back().size());
    return fmt::format(
        "<DataArray type=\"{}\" Name=\"{}\" NumberOfComponents=\"{}\" format=\"appended\" offset=\"{}\"/>\n", type,
        name, components, start);
  };
  const std::vector<std::int64_t> offsets = grid.offsets();
  const std::vector<std::uint8_t> types(grid.cell_count(), grid.cell_type);

  std::ofstream file(path, std::ios::binary);
  // Readers take the hexahedra of versions before 2.1 to have another order of edges.
  file << fmt::format(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"2.2\" byte_order=\"{}\" "
      "header_type=\"UInt64\">\n",
      std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian");
  file << fmt::format("<UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n", grid.point_count(),
                      grid.cell_count());
  file << "<Points>\n" << array("Float64", "Points", 3, grid.points) << "</Points>\n<Cells>\n";
  file << array("Int64", "connectivity", 1, grid.connectivity);
  file << array("Int64", "offsets", 1, std::span(offsets).subspan(1));
  file << array("UInt8", "types", 1, types) << "</Cells>\n<PointData>\n";
  for (const Grid::Field& field : grid.fields) file << array("Float64", field.name, field.components, field.values);
  file << "</PointData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_";
  for (const std::span<const std::byte> bytes : appended) {
    const std::uint64_t size = bytes.size();
    file.write(reinterpret_cast<const char*>(&size), sizeof size);
    file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  }
  file << "\n</AppendedData>\n</VTKFile>\n";
  file.close();
  check(file.good(), "{}", std::generic_category().message(errno));
}

}  // namespace sinter::petsc
