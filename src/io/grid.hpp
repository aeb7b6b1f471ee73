// An unstructured grid of VTK's cells, and the files that hold one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/relay.hpp"

namespace sinter::petsc {

/// One rank's part.
struct Grid {
  struct Field {
    std::string name;
    int components = 1;
    std::vector<double> values;  ///< [point][component]
  };

  std::vector<double> points;  ///< [point][3]
  /// For each cell: its type (io/vtk_cells.hpp), and where its points end in `connectivity`.
  std::vector<std::uint8_t> types;
  std::vector<std::int64_t> ends, connectivity;
  std::vector<Field> fields;
  /// The number of each cell's group. Particles have none.
  std::optional<std::vector<std::int64_t>> groups;

  [[nodiscard]] std::int64_t point_count() const { return std::ssize(points) / 3; }
  /// Makes a cell of the points that were added to `connectivity` since the last one.
  void end_cell(std::uint8_t type) {
    types.push_back(type);
    ends.push_back(std::ssize(connectivity));
  }
};

/// The extension of a file's name, in lower case.
std::string ending_of(const std::filesystem::path& path);
/// Writes the ranks' grids as one, in the format that the name's ending says. Collective.
void write_grid(MPI_Comm comm, Grid grid, const std::filesystem::path& path);

/// Likewise for arrays in the order of GridArray, whose points and entries count through all ranks. `names` has only
/// the fields' names and components, and whether there are groups.
void write_arrays(MPI_Comm comm, const Grid& names, const std::vector<SpreadArray>& arrays,
                  const std::filesystem::path& path);

/// The indices of a grid's arrays in the Relay that the writers below get.
struct GridArray {
  static constexpr std::size_t points = 0, connectivity = 1, ends = 2, types = 3, groups = 4, first_field = 5;
};

/// Puts the cells' points into the order of the format's version that `write_vtu` writes.
void order_for_vtu(Grid& grid);
/// These run on rank 0, whose own grid gives the names of the fields.
void write_vtu(const Grid& own, const Relay& all, const std::filesystem::path& path);
void write_vtkhdf(const Grid& own, const Relay& all, const std::filesystem::path& path);

}  // namespace sinter::petsc
