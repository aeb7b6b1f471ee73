#include "filling.hpp"

#include <algorithm>
#include <cmath>

#include "text.hpp"

namespace elasticity {
namespace {

using Place = std::array<double, 4>;

/// Where a part is: by its formula and its labels if it has any, else by the group of its name, and else everywhere.
class Extent {
 public:
  Extent(const Problem& problem, const Part& part, const sinter::Mesh& mesh, const sinter::Space& cells)
      : part_(part), voxels_(problem.voxels), bounds_(mesh.bounds()), dim_(mesh.dimension()) {
    const std::string& group = part.group.region.group;
    if (group.empty() || part.filled || !part.labels.empty()) return;
    try {
      (void)sinter::survey(cells, sinter::Region::cells(group));
    } catch (const sinter::Error&) {
      return;
    }
    sinter::Particles marks(cells, {});
    marks.fill_evenly(1, sinter::Region::cells(group));
    cells_ = marks.cells();
    std::ranges::sort(*cells_);
  }

  [[nodiscard]] bool is_everywhere() const { return !cells_ && !part_.filled && part_.labels.empty(); }
  [[nodiscard]] bool has(const Place& x, PetscInt cell) const {
    if (cells_) return std::ranges::binary_search(*cells_, cell);
    if (part_.filled && !(std::abs((*part_.filled)(x)) > 0)) return false;
    if (part_.labels.empty()) return true;
    std::array<double, 3> share{};
    for (int d = 0; d < dim_; d++) share[d] = (x[d] - bounds_[0][d]) / (bounds_[1][d] - bounds_[0][d]);
    return std::ranges::count(part_.labels, voxels_.value().at(share)) > 0;
  }

 private:
  const Part& part_;
  const std::optional<sinter::Voxels>& voxels_;
  std::array<std::array<double, 3>, 2> bounds_;
  int dim_;
  std::optional<std::vector<PetscInt>> cells_;
};

/// Keeps the points of the first extent that none of the others has.
void keep_own(sinter::Particles& set, std::span<const Extent> extents, int dim) {
  if (extents.size() == 1 && extents[0].is_everywhere()) return;
  const std::vector<double> positions = set.get("position");
  const std::vector<PetscInt> cells = set.cells();
  std::vector<bool> kept(cells.size());
  for (std::size_t i = 0; i < kept.size(); i++) {
    Place x{};
    std::copy_n(&positions[i * dim], dim, x.begin());
    const auto has = [&](const Extent& extent) { return extent.has(x, cells[i]); };
    kept[i] = has(extents[0]) && std::ranges::none_of(extents.subspan(1), has);
  }
  set.keep(kept);
}

}  // namespace

std::vector<sinter::Particles> fill_parts(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh,
                                          const sinter::Space& cells) {
  const int dim = mesh.dimension();
  if (problem.voxels && problem.voxels->dimension() != dim)
    app.options().reject("voxels",
                         text("they have ", problem.voxels->dimension(), " dimensions, and the mesh has ", dim, "."));
  std::vector<Extent> extents;
  extents.reserve(problem.parts.size());
  for (const Part& part : problem.parts) extents.emplace_back(problem, part, mesh, cells);
  std::vector<sinter::Particles> sets;
  for (const Part& part : problem.parts) {
    sinter::Particles& set = sets.emplace_back(cells, sinter::ParticleOptions{.material = true});
    on_account_of(app.options(), "points_per_cell", [&] { set.fill_evenly(problem.points_per_cell(dim)); });
    keep_own(set, std::span(extents).subspan(sets.size() - 1), dim);
    const std::string& name = part.group.region.group;
    if (set.count() == 0) {
      app.options().reject(name.empty() ? (part.filled ? "region" : "labels") : "material",
                           (name.empty() ? "the body" : "'" + name + "'") +
                               " has no points: its place is empty, or later materials have it all.");
    }
    if (!name.empty()) app.print(text("The material '", name, "' has ", set.count(), " points"));
  }
  return sets;
}

}  // namespace elasticity
