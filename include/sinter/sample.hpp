// Functions of a field and its gradient, such as a stress, at points. These run on the host, and keep no argument.
#pragma once

#include <sinter/mesh.hpp>
#include <sinter/output.hpp>
#include <sinter/physics.hpp>
#include <span>
#include <vector>

namespace sinter {

/// An integrand (see <sinter/point/physics.hpp>) in some cells. The pieces of a list have as many results each.
struct Piece {
  Physics integrand;
  Region region;
};

/// [result] at `point`, [direction], on every rank: the mean over the cells that have it. A point outside the mesh by
/// up to a fiftieth of a cell counts as inside, since cells only approximate a curved boundary. Empty if no piece has
/// the point. `u` is a global vector, or null as for Form::residual. Collective.
std::vector<double> sample(const Space& space, const std::vector<Piece>& pieces, ::Vec u,
                           std::span<const double> point);

/// Overwrites fields with the results at their nodes: the mean of the finite ones over the cells around each. Each
/// field takes as many of the next results as it has components. Their spaces are on the same mesh, have one degree,
/// and have no Dirichlet conditions. Collective.
void sample(const Space& space, const std::vector<Piece>& pieces, ::Vec u, const std::vector<NamedField>& fields);

}  // namespace sinter
