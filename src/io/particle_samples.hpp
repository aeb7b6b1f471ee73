// `sample_pieces` and `peaks`, for pieces that are all on particles. Collective.
#pragma once

#include <sinter/sample.hpp>

#include "space/unknowns.hpp"

namespace sinter::petsc {

std::map<int, std::vector<double>> nearest_particles(Unknowns& space, const std::vector<Piece>& pieces, Vec u,
                                                     std::span<const double> point);
std::vector<double> peaks_at_particles(Unknowns& space, const std::vector<Piece>& pieces, Vec u);

}  // namespace sinter::petsc
