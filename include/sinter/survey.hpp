// Questions about a space and its Dirichlet conditions, for refusing a problem that has no meaning. All are collective.
#pragma once

#include <cstdint>
#include <sinter/mesh.hpp>
#include <sinter/space.hpp>
#include <string>
#include <vector>

namespace sinter {

/// What a region holds, on all ranks.
struct Survey {
  /// Its cells, or its faces.
  std::int64_t size = 0;
  /// The faces that lie between two cells.
  std::int64_t inner = 0;
  /// For each component, the faces on which it is not prescribed.
  std::vector<std::int64_t> free;
  /// For a space of displacements, whether any face may move along its normal.
  bool free_along_normal = false;
};

Survey survey(const Space& space, const Region& region);

/// Whether a region of cells is just what lies around others. It is if it alone reaches the boundary; or if each of its
/// cells is in a group, and each of those groups has cells outside it too.
bool is_background(const Space& space, const Region& region);

/// Whether a group has faces, and not just edges or points.
bool has_faces(const Space& space, const std::string& group);

/// The faces of a group; or if it has none, its edges; or else its points.
Region region_of(const Space& space, const std::string& group);

/// For each of some regions of cells, the least number that none of the earlier ones that it touches has.
std::vector<int> colours(const Space& space, const std::vector<Region>& regions);

/// The indices of the Dirichlet conditions that hold nowhere, since later ones take all their values.
std::vector<int> overridden_conditions(const Space& space);

}  // namespace sinter
