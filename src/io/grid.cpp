#include "io/grid.hpp"

#include "petsc/call.hpp"
#include "runtime/files.hpp"
#include "support/suggest.hpp"

namespace sinter::petsc {

std::string ending_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

void write_grid(MPI_Comm comm, Grid grid, const std::filesystem::path& path) {
  if (ending_of(path) == ".vtu") order_for_vtu(grid);
  const std::int64_t first_point = sum_before(comm, grid.point_count());
  const std::int64_t first_entry = sum_before(comm, std::ssize(grid.connectivity));
  for (std::int64_t& point : grid.connectivity) point += first_point;
  for (std::int64_t& end : grid.ends) end += first_entry;

  const std::vector<std::int64_t> no_groups;
  std::vector<SpreadArray> arrays{SpreadArray(grid.points, 3), SpreadArray(grid.connectivity), SpreadArray(grid.ends),
                                  SpreadArray(grid.types), SpreadArray(grid.groups ? *grid.groups : no_groups)};
  for (const Grid::Field& field : grid.fields) arrays.emplace_back(field.values, field.components);
  write_arrays(comm, grid, arrays, path);
}

void write_arrays(MPI_Comm comm, const Grid& names, const std::vector<SpreadArray>& arrays,
                  const std::filesystem::path& path) {
  const bool vtu = ending_of(path) == ".vtu";
  Relay::run(comm, arrays, [&](const Relay& all) {
    runtime::write_result(
        path, [&](const std::filesystem::path& draft) { (vtu ? write_vtu : write_vtkhdf)(names, all, draft); });
  });
}

}  // namespace sinter::petsc
