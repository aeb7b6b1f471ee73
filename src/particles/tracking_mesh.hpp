// A mesh as the particles' kernels see it.
#pragma once

#include <sinter/particles.hpp>

#include "mesh/locator.hpp"
#include "particles/faces.hpp"
#include "particles/launcher.hpp"

namespace sinter::particles {

class TrackingMesh {
 public:
  /// Among walls, a step of more than so many times the mesh's size is refused: the run has blown up, and following
  /// it would never end.
  static constexpr double longest_path_in_meshes = 1e6;

  /// A cell of some rank.
  struct Address {
    int rank, cell;
  };
  /// A rank that may have a point, and the periodic image of the point that it may have.
  struct Candidate {
    int rank;
    Triple x;
  };

  /// Collective.
  TrackingMesh(const Context& context, const petsc::Mesh& mesh, const ParticleOptions& options, Launcher& launcher);

  [[nodiscard]] const MeshData& data() const { return data_; }
  /// The kernels' type for the modes of the geometry.
  static std::string type_of(const petsc::Mesh& mesh);
  [[nodiscard]] Address link(int number) const { return links_[number]; }
  /// For each tally of MeshData::collectors, the walls of the options that have its faces.
  [[nodiscard]] const std::vector<std::vector<int>>& collectors() const { return collector_walls_; }
  /// The same on all ranks.
  [[nodiscard]] std::vector<Candidate> candidates(const Triple& x) const;

  /// For each cell, its place in a shuffled order of all ranks' cells, which does not depend on the partition.
  /// Collective.
  [[nodiscard]] const std::vector<long long>& cell_numbers() const;
  /// Tells meshes apart by their cells' shapes and places, whatever the partition. Collective.
  [[nodiscard]] std::int64_t fingerprint() const;
  /// Tells places apart, whatever their rounding.
  [[nodiscard]] std::uint64_t key_of(const Triple& x) const;

 private:
  void connect(const Context& context, const ParticleOptions& options);
  void find_periods(const std::vector<double>& shifts);
  void find_tolerance();
  void find_reach(const Context& context, const std::vector<int>& behind);
  /// The binary exponent of the mesh's extent, and a coordinate in small units of that.
  [[nodiscard]] int scale(int direction) const;
  [[nodiscard]] std::int64_t rounded(double x, int direction) const;

  const petsc::Mesh& mesh_;
  const petsc::Locator& locator_;
  int dim_;
  MeshData data_{};
  Array<double> geometry_, shifts_, squared_reach_;
  Array<float> boxes_;
  Array<int> behind_, collectors_, link_cells_;
  std::vector<std::vector<int>> collector_walls_;
  std::vector<Address> links_;
  mutable std::optional<std::vector<long long>> cell_numbers_;
  /// Independent translations that map the mesh onto itself, and what each adds to the span of those before it.
  std::vector<Triple> periods_, perpendiculars_;
};

}  // namespace sinter::particles
