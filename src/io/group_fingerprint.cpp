#include <algorithm>
#include <cmath>
#include <sinter/checkpoint.hpp>

#include "runtime/files.hpp"
#include "space/discretization.hpp"

namespace sinter {

std::uint64_t group_fingerprint(const Space& space, const std::string& group) {
  const petsc::Mesh& mesh = *space.discretization()->mesh;
  const std::vector<bool> members = mesh.closure_of(group);
  const bool has_members = std::ranges::find(members, true) != members.end();
  if (petsc::all_reduce(mesh.comm(), has_members ? 1 : 0, MPI_MAX) == 0) return 0;
  const petsc::Elements elements(mesh, mesh.degree);
  const std::size_t dim = mesh.space_dim;

  std::vector<double> x;
  std::array<double, 3> largest{};
  for (std::int64_t cell = 0; cell < mesh.cells(); cell++) {
    mesh.cell_coordinates(cell, x);
    for (std::size_t i = 0; i < x.size(); i++) largest[i % dim] = std::max(largest[i % dim], std::abs(x[i]));
  }
  MPI_Allreduce(MPI_IN_PLACE, largest.data(), largest.size(), MPI_DOUBLE, MPI_MAX, mesh.comm());
  // The odd offset keeps round coordinates away from the places where rounding changes the result.
  constexpr double divisions = 1 << 20, offset = 0.3183;
  std::uint64_t total = 0;
  for (std::int64_t cell = 0; cell < mesh.cells(); cell++) {
    const petsc::Closure closure = mesh.closure(cell);
    for (int corner = 0; corner < closure.entities->corners(); corner++) {
      if (!members[closure.vertex(corner)]) continue;
      mesh.cell_coordinates(cell, x);
      std::string place;
      for (std::size_t d = 0; d < dim; d++) {
        const double share =
            largest[d] > 0 ? x[elements[mesh.block_of(cell)].corner(corner) * dim + d] / largest[d] : 0;
        place += std::to_string(std::llround(share * divisions + offset)) + ' ';
      }
      total += runtime::checksum(place);
    }
    // Groups with the same vertices may still differ in their edges and faces.
    for (const petsc::Entity& entity : closure) total += members[entity.point] ? entity.dim : 0;
  }
  MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_UINT64_T, MPI_SUM, mesh.comm());
  return total;
}

}  // namespace sinter
