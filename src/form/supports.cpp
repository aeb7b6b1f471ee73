// Whether the Dirichlet conditions hold each body of a mesh.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <sinter/form.hpp>

#include "space/discretization.hpp"
#include "support/disjoint_sets.hpp"

namespace sinter {
namespace petsc {
namespace {

using Triple = std::array<double, 3>;

/// Calls `visit(first vertex, vertex, x)` for each corner of each cell.
template <class Visit>
void for_each_corner(const Mesh& mesh, const Visit& visit) {
  for (const CellBlock& block : mesh.blocks) {
    const CellNodes nodes(block.shape, mesh.degree);
    const std::int64_t entities = block.entities().size();
    const int corners = block.entities().corners();
    for (std::int64_t cell = 0; cell < block.count; cell++) {
      const Index* vertices = &block.points[cell * entities];
      for (int corner = 0; corner < corners; corner++) {
        const double* x = &mesh.coordinates[block.geometry->offsets[cell * nodes.count() + nodes.corner(corner)]];
        visit(vertices[0], vertices[corner],
              Triple{x[0], mesh.space_dim > 1 ? x[1] : 0, mesh.space_dim > 2 ? x[2] : 0});
      }
    }
  }
}

/// The vertices of the rank's cells, by point.
struct Vertices {
  /// A number that is the same for all vertices of a body, on all ranks; PETSC_INT_MAX for other points.
  std::vector<PetscInt> body;
  /// The box around the places of each, which are several on a periodic seam. Other points have no entry.
  struct Corners {
    PetscInt first = 0;
    std::vector<Triple> places;

    Triple& operator[](PetscInt vertex) { return places[vertex - first]; }
    const Triple& operator[](PetscInt vertex) const { return places[vertex - first]; }
  } low, high;

  explicit Vertices(const Mesh& mesh) : body(mesh.points(), PETSC_INT_MAX) {
    const PetscInt end = mesh.strata[0][1];
    low.first = high.first = mesh.strata[0][0];
    low.places.assign(end - low.first, {HUGE_VAL, HUGE_VAL, HUGE_VAL});
    high.places.assign(end - low.first, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL});
    DisjointSets joined(static_cast<Index>(end));
    const auto root = [&](PetscInt point) { return joined.find(static_cast<Index>(point)); };
    for_each_corner(mesh, [&](PetscInt first, PetscInt vertex, const Triple& x) {
      joined.join(static_cast<Index>(first), static_cast<Index>(vertex));
      for (int d = 0; d < 3; d++) {
        low[vertex][d] = std::min(low[vertex][d], x[d]);
        high[vertex][d] = std::max(high[vertex][d], x[d]);
      }
    });
    const auto first = static_cast<PetscInt>(sum_before(mesh.comm(), end));
    for (PetscInt point = 0; point < end; point++) {
      if (has(point)) body[point] = first + root(point);
    }
    // The least number spreads by one rank a round.
    for (bool changed = true; changed;) {
      const std::vector<PetscInt> before(body.begin(), body.begin() + end);
      mesh.combine(body, MPI_MIN);
      for (PetscInt point = 0; point < end; point++) body[root(point)] = std::min(body[root(point)], body[point]);
      for (PetscInt point = 0; point < end; point++) body[point] = body[root(point)];
      changed = all_reduce(mesh.comm(), std::equal(before.begin(), before.end(), body.begin()) ? 0 : 1, MPI_MAX) == 1;
    }
  }

  [[nodiscard]] PetscInt end() const { return low.first + static_cast<PetscInt>(low.places.size()); }
  [[nodiscard]] bool has(PetscInt point) const { return point >= low.first && low[point][0] <= high[point][0]; }
};

/// The box around the whole mesh, as a frame in which no coordinate is over 1.
struct Frame {
  Triple centre{};
  double size = 0;

  Frame(const Mesh& mesh, const Vertices& vertices) {
    std::array<double, 6> most{};
    most.fill(-HUGE_VAL);
    for (PetscInt point = vertices.low.first; point < vertices.end(); point++) {
      for (int d = 0; d < 3; d++) {
        most[d] = std::max(most[d], vertices.high[point][d]);
        most[3 + d] = std::max(most[3 + d], -vertices.low[point][d]);
      }
    }
    MPI_Allreduce(MPI_IN_PLACE, most.data(), 6, MPI_DOUBLE, MPI_MAX, mesh.comm());
    for (int d = 0; d < 3; d++) {
      centre[d] = (most[d] - most[3 + d]) / 2;
      size = std::max(size, most[d] + most[3 + d]);
    }
  }

  [[nodiscard]] double scaled(const Triple& x, int d) const { return (x[d] - centre[d]) / size; }
};

/// For each point, a bit for each direction in which its places differ, on any ranks.
std::vector<int> seams(const Mesh& mesh, const Vertices& vertices, const Frame& frame) {
  std::vector<int> directions(vertices.end());
  for (int d = 0; d < mesh.space_dim; d++) {
    constexpr double steps = 1e8;
    std::vector<PetscInt> low(mesh.points(), PETSC_INT_MAX), high(mesh.points(), -PETSC_INT_MAX);
    for (PetscInt point = 0; point < vertices.end(); point++) {
      if (!vertices.has(point) || mesh.rotations.is_image(static_cast<Index>(point))) continue;
      low[point] = static_cast<PetscInt>(steps * frame.scaled(vertices.low[point], d));
      high[point] = static_cast<PetscInt>(steps * frame.scaled(vertices.high[point], d));
    }
    mesh.combine(low, MPI_MIN);
    mesh.combine(high, MPI_MAX);
    for (PetscInt point = 0; point < vertices.end(); point++) {
      if (vertices.has(point) && high[point] - low[point] > 2) directions[point] |= 1 << d;
    }
  }
  return directions;
}

/// The normal equations of what forbids a body's three translations and three rotations.
struct Body {
  PetscInt number = 0;
  Triple place{};
  std::array<std::array<double, 6>, 6> gram{};

  using Row = std::array<double, 6>;

  /// The part of `translation + rotation x arm` along a direction; or, with no `shift`, that of the second term.
  static Row motion(const Triple& along, double shift, const Triple& arm) {
    Row row{};
    for (int c = 0; c < 3; c++) {
      row[c] = shift * along[c];
      row[3 + (c + 1) % 3] += along[c] * arm[(c + 2) % 3];
      row[3 + (c + 2) % 3] -= along[c] * arm[(c + 1) % 3];
    }
    return row;
  }

  void forbid(const Row& row) {
    for (int i = 0; i < 36; i++) gram[i / 6][i % 6] += row[i / 6] * row[i % 6];
  }

  [[nodiscard]] std::string among(std::size_t count) const {
    return fmt::format("of its {} separate parts, the one at ({:.6g}, {:.6g}, {:.6g})", count, place[0], place[1],
                       place[2]);
  }

  /// By elimination: a motion is free if it is, with some of those before it.
  [[nodiscard]] std::string free_motions(int dim) const {
    auto rest = gram;
    double scale = 0;
    for (int i = 0; i < 6; i++) scale += gram[i][i];
    std::string text;
    for (int k = 0; k < 6; k++) {
      if (k < 3 ? k >= dim : dim < 3 && (dim < 2 || k < 5)) continue;
      if (rest[k][k] <= 1e-13 * scale) {
        text += fmt::format("{}{} {}", text.empty() ? "" : ", ", k < 3 ? "move along" : "turn about", "xyz"[k % 3]);
        continue;
      }
      for (int i = k + 1; i < 6; i++) {
        for (int j = k + 1; j < 6; j++) rest[i][j] -= rest[i][k] * rest[k][j] / rest[k][k];
      }
    }
    return text;
  }
};

/// The sums of all ranks' shares of the bodies.
std::map<PetscInt, Body> joined(MPI_Comm comm, const std::map<PetscInt, Body>& own) {
  std::string bytes;
  for (const auto& [number, body] : own) bytes.append(reinterpret_cast<const char*>(&body), sizeof body);
  bytes = all_gather(comm, bytes);
  std::map<PetscInt, Body> bodies;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Body)) {
    Body part;
    std::memcpy(&part, &bytes[at], sizeof part);
    Body& body = bodies.try_emplace(part.number, Body{part.number, part.place}).first->second;
    for (int i = 0; i < 36; i++) body.gram[i / 6][i % 6] += part.gram[i / 6][i % 6];
  }
  return bodies;
}

std::map<PetscInt, Body> bodies_of(const Discretization& space) {
  const Mesh& mesh = *space.mesh;
  const Vertices vertices(mesh);
  const Frame frame(mesh, vertices);
  const std::vector<int> seam = seams(mesh, vertices, frame);
  std::vector<double> owners_places(mesh.rotations.matrices.empty() ? 0 : 3L * mesh.points());
  if (!mesh.rotations.matrices.empty()) {
    for (std::int64_t i = 0; i < 3L * vertices.end(); i++)
      if (vertices.has(i / 3)) owners_places[i] = frame.scaled(vertices.low[i / 3], static_cast<int>(i % 3));
    mesh.combine(owners_places, MPI_REPLACE, 3);
  }
  std::map<PetscInt, Body> bodies;
  for (Index point = 0; point < vertices.end(); point++) {
    if (!vertices.has(point)) continue;
    const Triple &x = vertices.low[point], arm{frame.scaled(x, 0), frame.scaled(x, 1), frame.scaled(x, 2)};
    Body& body = bodies.try_emplace(vertices.body[point], Body{vertices.body[point], x}).first->second;
    const NodeFrame* own = space.frames.at(space.numbering.offsets[point]);
    for (int c = 0; c < mesh.space_dim; c++) {
      Triple along{};
      along[c] = 1;
      if (own != nullptr && own->prescribed[c])
        body.forbid(Body::motion({own->axes[c], own->axes[3 + c], own->axes[6 + c]}, 1, arm));
      if (own == nullptr && space.constraints.condition(point, c) >= 0) body.forbid(Body::motion(along, 1, arm));
      for (int d = 0; d < 3; d++) {
        Triple period{};
        period[d] = 1;
        if ((seam[point] >> d & 1) != 0) body.forbid(Body::motion(along, 0, period));
      }
      if (!mesh.rotations.is_image(point)) continue;
      // An image moves as its owner does, rotated.
      const double *back = &mesh.rotations.to(point)[3L * c], *source = &owners_places[3L * point];
      Body::Row row = Body::motion(along, 1, arm);
      const Body::Row of_owner = Body::motion({back[0], back[1], back[2]}, 1, {source[0], source[1], source[2]});
      for (std::size_t i = 0; i < row.size(); i++) row[i] -= of_owner[i];
      body.forbid(row);
    }
  }
  return joined(mesh.comm(), bodies);
}

}  // namespace
}  // namespace petsc

std::string free_motion(const Space& space, bool axisymmetric) {
  const petsc::Discretization& on = *space.discretization();
  const int dim = on.mesh->space_dim;
  check(on.options.components == dim, "a displacement in {} dimensions has as many components, not {}", dim,
        on.options.components);
  const std::map<PetscInt, petsc::Body> bodies = petsc::bodies_of(on);
  for (const auto& [number, body] : bodies) {
    const std::string motions = axisymmetric ? (body.gram[1][1] > 1e-13 ? "" : "move along y") : body.free_motions(dim);
    if (motions.empty()) continue;
    if (bodies.size() == 1) return "it can " + motions;
    return body.among(bodies.size()) + " can " + motions;
  }
  return "";
}

std::string free_part(const Space& space, const std::vector<Region>& anchors) {
  petsc::Discretization& on = *space.discretization();
  std::vector<bool> anchored(on.numbering.size);
  for (const Region& region : anchors) {
    for (const petsc::Batch& batch : on.domains->of(region)) {
      const spec::Element element = on.on(batch, *on.tables);
      for (const std::int32_t offset : element.restriction->offsets) anchored[offset] = true;
    }
  }
  const petsc::Vertices vertices(*on.mesh);
  std::map<PetscInt, petsc::Body> bodies;
  for (PetscInt point = 0; point < vertices.end(); point++) {
    if (!vertices.has(point)) continue;
    const PetscInt number = vertices.body[point];
    petsc::Body& body = bodies.try_emplace(number, petsc::Body{number, vertices.low[point]}).first->second;
    if (on.constraints.value(point, 0) != nullptr || anchored[on.numbering.offsets[point]]) body.gram[0][0] = 1;
  }
  bodies = petsc::joined(on.mesh->comm(), bodies);
  for (const auto& [number, body] : bodies) {
    if (bodies.size() > 1 && body.gram[0][0] == 0) return body.among(bodies.size());
  }
  return "";
}

}  // namespace sinter
