#include <numeric>
#include <sinter/output.hpp>

#include "io/grid.hpp"
#include "io/vtk_cells.hpp"
#include "particles/cloud.hpp"

namespace sinter {

using particles::Cloud;

void Particles::write(const std::filesystem::path& path) const {
  const Output checked(cloud_->mesh.comm(), path);
  const std::size_t dim = cloud_->mesh.space_dim;
  petsc::Grid grid{.points = std::vector<double>(3 * cloud_->size)};
  const std::vector<double> x = get("position");
  for (std::size_t i = 0; i < x.size(); i++) grid.points[i / dim * 3 + i % dim] = x[i];
  grid.types.assign(cloud_->size, petsc::vtk_vertex);
  grid.connectivity.resize(cloud_->size);
  grid.ends.resize(cloud_->size);
  std::iota(grid.connectivity.begin(), grid.connectivity.end(), 0);
  std::iota(grid.ends.begin(), grid.ends.end(), 1);
  const std::vector<std::int64_t> numbers = ids();
  grid.fields.push_back({"id", 1, {numbers.begin(), numbers.end()}});
  for (const Cloud::Column& column : std::span(cloud_->columns).subspan(Cloud::first_own))
    grid.fields.push_back({column.name, column.width, get(column.name)});
  petsc::write_grid(cloud_->mesh.comm(), std::move(grid), path);
}

}  // namespace sinter
