// Functions of a field and its gradient, such as a stress, at points. These keep no argument. An integrand that is
// reduced, or reads a history or other data at quadrature points, is evaluated at its own points. A polynomial of the
// field's degree, or of the highest that they decide, is then fitted to the results in each cell.
#pragma once

#include <map>
#include <optional>
#include <sinter/data.hpp>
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
  /// As for Form::add.
  std::vector<int> fields;
  /// For an integrand that takes a History: that of a term on the same region. Particles have theirs with them.
  std::optional<PointData> history;
};

/// What `Output` derives from a field and writes beside it, such as the stress of a displacement. A node gets the mean
/// of the finite results over the cells of one piece around it. Where pieces meet, the file has the node once for each
/// of them, so every material keeps its own values up to a bond. Cells of no piece get NaN.
///
/// Pieces on material points make a file of those instead, at their present places. It has their ids, their pieces as
/// `group`, their displacements, any "velocity" and these fields, but none of the mesh's.
struct DerivedFields {
  /// Takes as many of the integrands' next results as it has components.
  struct Field {
    std::string name;
    int components = 1;
  };

  MixedSpace space;
  std::vector<Piece> pieces;
  /// A global vector of the space, which the caller owns.
  ::Vec u = nullptr;
  std::vector<Field> fields;
};

/// For each piece that has `point`, by its index: [result] on every rank, as the mean over the piece's cells that have
/// the point. So a point on a bond has an entry for each side. `point` is [direction]. One that is outside the mesh by
/// up to a fiftieth of a cell counts as inside, since cells only approximate a curved boundary. `u` is a global vector,
/// or null as for Form::residual. Pieces on particles give the mean over those that are nearest, by their origins if
/// they are material points, unless none is within a cell's size. Collective.
std::map<int, std::vector<double>> sample_pieces(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u,
                                                 std::span<const double> point);
/// The results of the last of those pieces, or none if no piece has the point. Collective.
std::vector<double> sample(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u,
                           std::span<const double> point);

/// Likewise for many points, as [point][direction]. It gives [point][result], with NaN where no piece has the point.
std::vector<double> sample_points(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u,
                                  std::span<const double> points);

/// The results of an integrand on particles, as [particle][result] in their present order. Collective.
Handle<::Vec> sample_particles(const MixedSpace& space, const Piece& piece, ::Vec u);

/// The greatest finite value of each result at the first field's nodes, as each cell has it; or at the integrand's own
/// points, if it has such. Collective.
std::vector<double> peaks(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u);

/// Overwrites fields with the results at their nodes: the mean of the finite ones over the cells around each. These
/// fields are continuous, so results that jump between pieces belong in DerivedFields instead. Each field takes as many
/// of the next results as it has components. Their spaces are on the same mesh, have one degree, and have no Dirichlet
/// conditions. Collective.
void sample(const MixedSpace& space, const std::vector<Piece>& pieces, ::Vec u, const std::vector<NamedField>& fields);

}  // namespace sinter
