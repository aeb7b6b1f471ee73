#include "form/reactions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>

#include "basis/faces.hpp"
#include "basis/fit.hpp"
#include "mesh/cell_map.hpp"
#include "operator/engine.hpp"

namespace sinter::petsc {
namespace {

/// Integrates the flux of a cell's physics out through one of its faces, against each of the cell's functions.
class FaceFlux {
 public:
  FaceFlux(const FormState& form, int field, Shape shape, int face)
      : form_(form),
        field_(field),
        on_(shape, face, form.space->tables()->points()),
        tables_([this](Shape of, int degree) {
          Basis basis = lagrange_at(of, degree, on_.rule.points);
          basis.rule = on_.rule;
          return basis;
        }) {}

  /// As [cell][node][component].
  [[nodiscard]] std::vector<double> operator()(const Term& term, const Batch& cells) const {
    const SpaceOptions& options = form_.space->fields[field_]->options;
    // By Nanson's formula, a test function v whose "gradient" is v times the reference normal gives the integral of
    // v flux . n over the face.
    Basis test = *tables_.basis(cells, options.degree);
    for (std::size_t i = 0; i < test.gradient.size(); i++)
      test.gradient[i] = on_.normal[i / test.value.size()] * test.value[i % test.value.size()];
    std::ranges::fill(test.value, 0);
    const std::shared_ptr<const Tables> own = term.own_tables();
    if (own) test = at_own_points(test, *own, cells, options.degree);
    std::vector<double> fluxes(cells.sides.size() * test.nodes * options.components);
    Pose posed("flux through a face", *form_.space, term, form_.locals(), cells, own ? *own : tables_);
    posed.integral.test.resize(std::ranges::find(term.fields, field_) - term.fields.begin());
    posed.integral.test.push_back(
        {apart(cells, test.nodes, options.components, 0, std::ssize(fluxes)), std::make_shared<const Basis>(test)});
    // These cells line the edges between supports. They are too few to be worth a kernel.
    posed.add_on_host(fluxes.data());
    return fluxes;
  }

 private:
  /// A term that has points of its own is known only there. These test functions there give the same for the polynomial
  /// that fits its flux.
  [[nodiscard]] Basis at_own_points(const Basis& test, const Tables& own, const Batch& cells, int degree) const {
    const int of_fit = std::min(degree, own.points() - 1);
    const Fit fit(*own.basis(cells, of_fit), *tables_.basis(cells, of_fit));
    Basis moved = expand(*own.basis(cells, degree));
    std::ranges::fill(moved.value, 0);
    std::ranges::fill(moved.gradient, 0);
    for (int point = 0; point < moved.points; point++) {
      std::vector<double> unit(moved.points);
      unit[point] = 1 / moved.rule.weights[point];
      const std::vector<double> on_face = fit(unit);
      for (std::size_t i = 0; i < test.gradient.size(); i++) {
        const std::size_t direction = i / test.value.size(), at = i / test.nodes % test.points;
        moved.gradient[(direction * moved.points + point) * test.nodes + i % test.nodes] +=
            test.rule.weights[at] * on_face[at] * test.gradient[i];
      }
    }
    return moved;
  }

  const FormState& form_;
  int field_;
  FaceRule on_;
  Tables tables_;
};

/// The nodes where the faces of several conditions meet, and what the ranks know of each.
class Junctions {
 public:
  Junctions(const Discretization& space, const std::vector<std::vector<int>>& holder)
      : space_(space),
        mesh_(*space.mesh),
        holder_(holder),
        owners_(mesh_.points(), rank_in(mesh_.comm())),
        offsets_(space.numbering.offsets) {
    mesh_.combine(owners_, MPI_REPLACE);
    mesh_.combine(offsets_, MPI_REPLACE);
    for (const std::vector<int>& of_component : holder) find(of_component);
  }

  [[nodiscard]] bool has(PetscInt point, int component) const { return meet_[component][point]; }

  void add_force(PetscInt point, int entry, int condition, double force) {
    parts_.push_back({owners_[point], offsets_[point] + entry, condition, entry % space_.options.components, force});
  }

  /// Adds the flux through each supported face to the junctions on it. Collective.
  void add_fluxes(const FormState& form, int field) {
    if (all_reduce(mesh_.comm(), std::ssize(parts_), MPI_MAX) == 0) return;
    const std::vector<std::pair<const Term*, std::vector<Side>>> regions = cell_terms(form, field);
    std::vector<std::pair<int, int>> kinds;
    for (int block = 0; block < std::ssize(mesh_.blocks); block++) {
      for (int face = 0; face < mesh_.blocks[block].entities().faces(); face++) kinds.emplace_back(block, face);
    }
    agree(mesh_.comm(), [&] {
      for (const auto& [block, face] : kinds) {
        std::optional<FaceFlux> flux;
        for (const auto& [term, sides] : regions) {
          std::vector<Side> cells;
          for (const Side side : sides) {
            if (mesh_.block_of(side.cell) != block) continue;
            bool touches = false;
            for_each_junction(side.cell, face, [&](PetscInt, int, int, int) { touches = true; });
            if (touches) cells.push_back(side);
          }
          if (cells.empty()) continue;
          if (!flux) flux.emplace(form, field, mesh_.blocks[block].shape, face);
          keep((*flux)(*term, Batch::of_cells(mesh_, cells)), cells, face);
        }
      }
    });
  }

  /// Terms on particles have no flux through faces. There, a condition takes a share by how far it can bear the force:
  /// a roller only along its normal.
  void add_bearings(const std::vector<Dirichlet>& conditions) {
    std::vector<double> x;
    for (const Side side : mesh_.sides(Region::faces())) {
      if (!is_near_junction(side.cell)) continue;
      const Shape shape = mesh_.shape_of(side.cell);
      const FaceRule centre(shape, side.face, 1);
      mesh_.cell_coordinates(side.cell, x);
      const Triple normal = cofactor(jacobian_at(lagrange_at(shape, mesh_.degree, centre.rule.points), 0, x)) *
                            generate<3>([&](int d) { return 1.0 * centre.normal[d]; });
      for_each_junction(side.cell, side.face, [&](PetscInt point, int entry, int /*of_cell*/, int condition) {
        const double along = conditions[condition].is_roller ? normal[entry % space_.options.components] : 1;
        add_force(point, entry, condition, along * along / (conditions[condition].is_roller ? dot(normal, normal) : 1));
        parts_.back().kind = Part::Kind::bearing;
      });
    }
  }

  /// Each condition gets the flux through its own faces, and a part of the remainder. Collective.
  void share_out(std::vector<std::vector<double>>& sums) const {
    struct Node {
      double force = 0;
      int holder = 0, component = 0;
      std::map<int, double> fluxes, bearings;
    };
    const std::string bytes =
        all_gather(mesh_.comm(), {reinterpret_cast<const char*>(parts_.data()), parts_.size() * sizeof(Part)});
    std::map<std::pair<PetscInt, PetscInt>, Node> nodes;
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Part)) {
      Part part;
      std::memcpy(&part, &bytes[at], sizeof part);
      Node& node = nodes[{part.owner, part.index}];
      node.component = part.component;
      if (part.kind == Part::Kind::force) {
        node.force += part.value;
        node.holder = part.condition;
      } else {
        node.fluxes[part.condition] += part.kind == Part::Kind::flux ? part.value : 0;
        if (part.kind == Part::Kind::bearing)
          node.bearings[part.condition] = std::max(node.bearings[part.condition], part.value);
      }
    }
    for (auto& [place, node] : nodes) {
      // A support on an edge or a point has no faces, and takes the whole force of its nodes.
      if (!node.fluxes.contains(node.holder)) node.fluxes = {{node.holder, 0.0}};
      double bearing = 0;
      for (const auto& [condition, flux] : node.fluxes) {
        node.force -= flux;
        bearing += node.bearings[condition];
      }
      for (const auto& [condition, flux] : node.fluxes) {
        const double share =
            bearing > 0 ? node.bearings[condition] / bearing : 1.0 / static_cast<double>(node.fluxes.size());
        sums[condition][node.component] += flux + share * node.force;
      }
    }
  }

 private:
  /// A rank's part of the force on an entry, or of a condition's flux or bearing there. The entry is known by its
  /// owner's index.
  struct Part {
    enum class Kind { force, flux, bearing };

    PetscInt owner = 0, index = 0;
    int condition = 0, component = 0;
    double value = 0;
    Kind kind = Kind::force;
  };

  void find(const std::vector<int>& holder) {
    // The greatest condition on the faces around each point, and the negative of the least.
    constexpr int none = std::numeric_limits<int>::min();
    std::vector<int> last(holder.size(), none), first = last;
    for (Index face = mesh_.strata[mesh_.dim - 1][0]; face < mesh_.strata[mesh_.dim - 1][1]; face++) {
      if (holder[face] >= 0) first[face] = -(last[face] = holder[face]);
    }
    mesh_.spread_to_closures(first);
    mesh_.spread_to_closures(last);
    std::vector<bool>& meet = meet_.emplace_back(holder.size());
    for (std::size_t point = 0; point < holder.size(); point++)
      meet[point] = last[point] > 0 && -first[point] < last[point];
  }

  [[nodiscard]] std::vector<std::pair<const Term*, std::vector<Side>>> cell_terms(const FormState& form,
                                                                                  int field) const {
    std::vector<std::pair<const Term*, std::vector<Side>>> regions;
    for (const Linearization::Entry& entry : form.linearization->entries()) {
      const Term& term = entry.term;
      if (term.region.kind != Region::Kind::cells || std::ranges::count(term.fields, field) == 0) continue;
      std::vector<Side>& sides = regions.emplace_back(&term, mesh_.sides(term.region)).second;
      std::erase_if(sides, [&](Side side) { return !is_near_junction(side.cell); });
    }
    return regions;
  }

  [[nodiscard]] bool is_near_junction(std::int32_t cell) const {
    const Closure closure = mesh_.closure(cell);
    for (const std::vector<bool>& meet : meet_) {
      if (std::any_of(closure.points, closure.points + closure.entities->size(),
                      [&](Index point) { return meet[point]; }))
        return true;
    }
    return false;
  }

  /// Calls `visit(point, entry of the point, entry of the cell, condition)` for each junction on a supported face.
  template <class Visit>
  void for_each_junction(std::int32_t cell, int face, const Visit& visit) const {
    const int components = space_.options.components;
    const Index face_point = mesh_.closure(cell).face(face);
    const EntityNodes& element = space_.numbering.elements[mesh_.block_of(cell)];
    const std::vector<int> on_face = element.face(face, false);
    for (const Entity& entity : mesh_.closure(cell)) {
      const std::span<const int> nodes = element.on(entity.index, entity.orientation);
      for (int c = 0; c < components; c++) {
        if (holder_[c][face_point] < 0 || !meet_[c][entity.point]) continue;
        for (int i = 0; i < std::ssize(nodes); i++) {
          if (std::ranges::count(on_face, nodes[i]) > 0)
            visit(entity.point, i * components + c, nodes[i] * components + c, holder_[c][face_point]);
        }
      }
    }
  }

  void keep(const std::vector<double>& fluxes, const std::vector<Side>& cells, int face) {
    const std::size_t size = fluxes.size() / cells.size();
    for (std::size_t i = 0; i < cells.size(); i++) {
      for_each_junction(cells[i].cell, face, [&](PetscInt point, int entry, int of_cell, int condition) {
        // On the axis of a body of revolution, a face has no area and its hoop strain no value.
        const double flux = fluxes[i * size + of_cell];
        add_force(point, entry, condition, std::isfinite(flux) ? flux : 0);
        parts_.back().kind = Part::Kind::flux;
      });
    }
  }

  const Discretization& space_;
  const Mesh& mesh_;
  const std::vector<std::vector<int>>& holder_;
  /// For each point, the rank that owns it and its offset there.
  std::vector<std::int32_t> owners_, offsets_;
  /// [component][point]
  std::vector<std::vector<bool>> meet_;
  std::vector<Part> parts_;
};

/// The nodes of a rotated seam pass forces to their images, which cancel only when they are rotated back. So each
/// node's force is dealt out evenly to all its images. `nodal` is a local vector from the entry `first` on.
void share_among_images(const Discretization& space, const std::vector<std::int64_t>& rotations_at, std::int64_t first,
                        std::vector<double>& nodal) {
  const Rotations& rotations = space.mesh->rotations;
  const int n = space.options.components;
  for_each_point(*space.mesh, space.numbering.elements, [&](Index point, int count) {
    const auto images = static_cast<std::uint64_t>(rotations_at[point]);
    if (images == 1 || space.numbering.offsets[point] < first) return;
    for (int node = 0; node < count; node++) {
      double* force = &nodal[space.numbering.offsets[point] + node * n - first];
      std::array<double, 3> at_owner{};
      for (int i = 0; i < n * n; i++)
        at_owner[i % n] += rotations.to(point)[i / n * 3 + i % n] * force[i / n] / std::popcount(images);
      std::fill_n(force, n, 0);
      for (std::size_t r = 0; r < rotations.matrices.size(); r++) {
        for (int i = 0; (images >> r & 1) != 0 && i < n * n; i++)
          force[i / n] += rotations.matrices[r][i / n * 3 + i % n] * at_owner[i % n];
      }
    }
  });
}

}  // namespace

std::vector<std::vector<int>> holders(const Discretization& space, const std::vector<Dirichlet>& conditions) {
  std::vector<std::vector<int>> holder;
  std::vector<bool> chosen(conditions.size()), before;
  for (int c = 0; c < space.options.components; c++, before = chosen) {
    for (std::size_t i = 0; i < conditions.size(); i++)
      chosen[i] = conditions[i].components.empty() || std::ranges::count(conditions[i].components, c) > 0;
    holder.push_back(c > 0 && chosen == before ? holder.back() : last_conditions(*space.mesh, conditions, chosen));
  }
  return holder;
}

std::vector<std::vector<double>> reactions(const FormState& form, int field, const std::vector<Dirichlet>& conditions) {
  const Discretization& space = *form.space->fields[field];
  Vector& forces = *form.space->out()[field];
  const Mesh& mesh = *space.mesh;
  const int components = space.options.components;
  const std::vector<std::vector<int>> holder = holders(space, conditions);
  std::optional<Junctions> junctions;
  if (conditions.size() > 1) junctions.emplace(space, holder);

  // For each point, a bit for the rotation to each of its images.
  std::vector<std::int64_t> rotations_at;
  const bool rotated = space.constraints.is_vector() && !mesh.rotations.matrices.empty();
  if (rotated) {
    for (const std::uint8_t rotation : mesh.rotations.from_owner) rotations_at.push_back(std::int64_t{1} << rotation);
    mesh.combine(rotations_at, MPI_BOR);
  }

  std::vector sums(conditions.size(), std::vector<double>(components));
  agree(mesh.comm(), [&] {
    // Prescribed nodes come last in a local vector, so as a rule only its end need leave the device.
    std::int64_t first = forces.size();
    for_each_point(mesh, space.numbering.elements, [&](PetscInt point, int /*count*/) {
      if (std::ranges::any_of(holder, [&](const std::vector<int>& of) { return of[point] >= 0; }))
        first = std::min<std::int64_t>(first, space.numbering.offsets[point]);
    });
    if (first == forces.size()) return;
    std::vector<double> nodal(forces.size() - first);
    space.context.engine().device().copy(nodal.data(), forces.read(Memory::device) + first,
                                         nodal.size() * sizeof(double), runtime::Copy::to_host);
    if (rotated) share_among_images(space, rotations_at, first, nodal);
    for_each_point(mesh, space.numbering.elements, [&](PetscInt point, int count) {
      for (int c = 0; c < components; c++) {
        const int condition = holder[c][point];
        for (int entry = c; condition >= 0 && entry < count * components; entry += components) {
          const double force = nodal[space.numbering.offsets[point] + entry - first];
          if (junctions && junctions->has(point, c)) {
            junctions->add_force(point, entry, condition, force);
          } else {
            sums[condition][c] += force;
          }
        }
      }
    });
  });
  for (std::vector<double>& sum : sums)
    MPI_Allreduce(MPI_IN_PLACE, sum.data(), components, MPI_DOUBLE, MPI_SUM, mesh.comm());
  if (junctions) {
    junctions->add_fluxes(form, field);
    const auto on_particles = [](const Linearization::Entry& entry) { return entry.term.region.cloud != nullptr; };
    if (std::ranges::any_of(form.linearization->entries(), on_particles)) junctions->add_bearings(conditions);
    junctions->share_out(sums);
  }
  return sums;
}

}  // namespace sinter::petsc
