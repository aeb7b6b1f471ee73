#include "pieces.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sinter/physics/integrands.hpp>

#include "text.hpp"

namespace elasticity {
namespace {

using sinter::Region;
namespace physics = sinter::physics;

/// Refuses a part that lacks what its loads need.
void check_properties(const sinter::Options& options, const Problem& problem, const Part& part) {
  const auto require = [&](const Given& load, const Given& property, const std::string& name) {
    if (load.formulas.empty() || !property.formulas.empty()) return;
    const std::string& group = part.group.region.group;
    options.reject(load.key, group.empty() ? "it needs -" + name + "."
                                           : "'" + group + "' needs -" + part.group.prefix + name + " or -" + name +
                                                 ", if only of 0.");
  };
  if (problem.has_inertia() && part.density.formulas.empty())
    options.reject("analysis", std::string(problem.dynamics ? "a dynamic run" : "a mode") + " needs a -density" +
                                   (part.group.prefix.empty() ? "." : ", or -" + part.group.prefix + "density."));
  require(problem.gravity, part.density, "density");
  require(part.temperature, part.expansion, "expansion");
}

}  // namespace

std::vector<Body::Piece> read_pieces(const sinter::App& app, Problem& problem, const sinter::Mesh& mesh,
                                     std::optional<Points>& points, std::optional<Tension>& tension) {
  problem.fields.load(app.context(), mesh);
  // This has the displacement's points, and costs little.
  const sinter::Space cells(
      app.context(), mesh,
      {.degree = 0, .q_extra = std::clamp(problem.space.degree + problem.space.q_extra, 0, 16), .discontinuous = true});
  if (problem.material_points) points.emplace(app, problem, mesh, cells);
  // If the groups cover the mesh, the keys without a prefix need not make a material.
  const bool covered = !points && problem.parts.size() > 1 && on_account_of(app.options(), "material", [&] {
    return sinter::survey(cells, problem.parts[0].group.region).size == 0;
  });
  const std::span parts = std::span(problem.parts).subspan(covered ? 1 : 0);
  std::vector<Place> places;
  for (const Part& part : parts) {
    check_properties(app.options(), problem, part);
    places.push_back({part.group.prefix, [&](const sinter::Formula& formula) {
                        return sinter::integrate(cells, {physics::CoefficientChecks{}, {problem.at_points(formula)}},
                                                 nullptr, part.group.region);
                      }});
    if (!problem.has_inertia()) continue;
    const sinter::Formula light = problem.fields.parse(text(part.density.formulas[0], " <= 0"));
    if (light.constant() != 0.0 && places.back().integrals(light)[0] > 0)
      app.options().reject(part.density.key, problem.dynamics ? "in a dynamic run it must be positive."
                                                              : "for modes it must be positive.");
  }
  const auto [low, high] = mesh.bounds();
  double box = 1;
  for (int d = 0; d < mesh.dimension(); d++) box *= high[d] - low[d];
  const double cell = std::pow(box / static_cast<double>(cells.cells()), 1.0 / mesh.dimension());
  const std::vector<Material> materials =
      read_materials(app, problem.fields, places, problem.plane_stress, problem.space.degree);
  // Quadratic tetrahedra have too few unknowns for what cannot be compressed, and are stiff at its bonded edges.
  if (mesh.has_tetrahedra() && !app.options().has("degree") && std::ranges::any_of(materials, &Material::mixed)) {
    app.print("The mixed formulation on tetrahedra has -degree 3 by default.");
    problem.space.degree = 3;
  }
  if (std::ranges::any_of(materials, &Material::plastic)) {
    const sinter::Space space(app.context(), mesh,
                              {.degree = points ? 0 : problem.space.degree, .discontinuous = true});
    if (problem.space.q_extra < 0)
      app.options().reject("q_extra",
                           "a plastic material needs the full rule. It reduces that of its bulk modulus itself.");
    if (problem.space.degree == 1 && mesh.has_tetrahedra())
      app.print("At degree 1, tetrahedra lock in plastic flow, and carry too much load. Use -degree 2.");
    tension.emplace(Tension{space, space.create_vector()});
  }
  std::vector<Body::Piece> pieces;
  for (const Material& material : materials) {
    const Part& part = parts[pieces.size()];
    sinter::Coefficient mean_stress;
    if (material.plastic() && points) {
      points->sets[pieces.size()].add_field("tension", 1);
      mean_stress = points->sets[pieces.size()].given("tension");
    } else if (material.plastic()) {
      mean_stress = sinter::Given(tension.value().space, tension.value().values);
    }
    pieces.push_back({material, part, solid_of(problem, part, material, cell, high[0], mean_stress), {0}});
  }
  return pieces;
}

sinter::MixedSpace with_pressures(const sinter::Context& context, const sinter::Mesh& mesh,
                                  const sinter::Space& displacements, int degree, std::vector<Body::Piece>& pieces) {
  std::vector<Region> regions;
  for (const Body::Piece& piece : pieces) {
    if (piece.material.mixed) regions.push_back(piece.part.group.region);
  }
  if (regions.empty()) return displacements;
  // Material points may go anywhere.
  const bool anywhere = regions[0].cloud != nullptr;
  std::vector<int> colours(regions.size());
  std::iota(colours.begin(), colours.end(), 0);
  if (!anywhere) colours = sinter::colours(displacements, regions);
  std::vector<std::vector<Region>> supports(std::ranges::max(colours) + 1);
  auto colour = colours.begin();
  for (Body::Piece& piece : pieces) {
    if (!piece.material.mixed) continue;
    supports[*colour].push_back(piece.part.group.region);
    piece.fields.push_back(1 + *colour++);
  }
  std::vector<sinter::Space> spaces{displacements};
  for (const std::vector<Region>& support : supports)
    spaces.emplace_back(
        context, mesh,
        sinter::SpaceOptions{.degree = degree - 1,
                             .support = pieces.size() > 1 && !anywhere ? support : std::vector<Region>()});
  return spaces;
}

}  // namespace elasticity
