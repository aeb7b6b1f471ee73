// From the parts of a problem to the pieces of a body.
#pragma once

#include "body.hpp"

namespace elasticity {

/// Reads the problem's fields and materials. It also makes the points and the tension, if there are any.
std::vector<Body::Piece> read_pieces(const sinter::App& app, Problem& problem, const sinter::Mesh& mesh,
                                     std::optional<Points>& points, std::optional<Tension>& tension);

/// Adds a field of pressures for each set of mixed pieces that cannot touch, and tells the pieces of it.
sinter::MixedSpace with_pressures(const sinter::Context& context, const sinter::Mesh& mesh,
                                  const sinter::Space& displacements, int degree, std::vector<Body::Piece>& pieces);

}  // namespace elasticity
