#pragma once

#include "problem.hpp"

namespace elasticity {

/// The material points of each of the problem's parts. A later part takes the places that it shares with an earlier
/// one. Throws an Error if a part gets none. `cells` is any space of the mesh.
std::vector<sinter::Particles> fill_parts(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh,
                                          const sinter::Space& cells);

}  // namespace elasticity
