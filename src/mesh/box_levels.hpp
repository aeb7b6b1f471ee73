// The ancestors of a box that is no refinement: of odd counts, of tetrahedra, or of stretched cells.
#pragma once

#include <memory>
#include <vector>

#include "mesh/mesh.hpp"

namespace sinter::petsc {

/// A coarser box has at least this many cells for each of several ranks, so that it can be dealt out evenly.
inline constexpr std::int64_t least_cells_a_rank = 100;

/// Whether the cells of a box are short enough in a direction to be joined in pairs there. Long ones wait for the
/// others, since a smoother leaves errors that are rough along them.
bool joins_cells(const read::Box& box, int direction);

/// The mesh of a box, after its coarser ones. Each of those leaves out about every other plane of the next, and is
/// dealt out to the ranks as that is. Collective.
std::vector<std::shared_ptr<Mesh>> box_levels(MPI_Comm comm, const read::Box& box);

}  // namespace sinter::petsc
