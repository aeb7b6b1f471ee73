#include "body.hpp"

#include <algorithm>
#include <cmath>
#include <sinter/physics/diffusion.hpp>
#include <sinter/physics/integrands.hpp>
#include <sinter/physics/motion.hpp>

#include "frequencies.hpp"
#include "nodal_motion.hpp"
#include "pieces.hpp"
#include "point_motion.hpp"
#include "text.hpp"

namespace elasticity {
namespace {

using sinter::Region;
namespace physics = sinter::physics;

int dimension_of(const sinter::Mesh& mesh, const Problem& problem, const sinter::Options& options) {
  const int of_cells = mesh.dimension(), of_space = mesh.space_dimension();
  if (of_cells < 2 || of_cells != of_space) {
    throw sinter::Error("the mesh has cells of " + std::to_string(of_cells) + " dimensions in a space of " +
                        std::to_string(of_space) + ". It must be a solid, or a region of the xy plane. " +
                        "Gmsh saves only the cells that are in a physical group.");
  }
  if (of_cells == 3 && options.has("plane")) options.reject("plane", "the mesh has three dimensions.");
  if (problem.axisymmetric) sinter::check_axisymmetric(options, mesh);
  return of_cells;
}

sinter::Mesh read_mesh(const sinter::App& app, const Problem& problem) {
  sinter::Mesh mesh = sinter::Mesh::from_options(PETSC_COMM_WORLD, problem.space.degree, sinter::per_dimension);
  // This is for the checks of the materials and for the points' motion, which come before the number of solves is
  // known.
  app.expect_solves(mesh, problem.material_points ? problem.steps : 1, problem.points_per_cell(mesh.dimension()));
  return mesh;
}

sinter::SpaceOptions displacements(const Problem& problem, int dim, bool finite_strain) {
  sinter::SpaceOptions options = problem.space;
  options.components = dim;
  options.dirichlet = problem.supports(dim, finite_strain);
  return options;
}

bool is_zero(const sinter::Formula& formula) { return formula.constant() == 0.0; }

/// Refuses a load on faces that has no meaning there.
void check_load(const sinter::Options& options, const std::string& key, const Load& load, const sinter::Space& space) {
  const sinter::Survey faces =
      on_account_of(options, key, [&] { return sinter::survey(space, Region::faces(load.group)); });
  const std::vector<sinter::Formula>& formulas = load.value.formulas;
  if (std::ranges::all_of(formulas, is_zero)) return;
  const bool pressure = key == "bc_pressure";
  if (pressure && faces.inner > 0) {
    options.reject(key, "'" + load.group + "' has faces inside the body, where a pressure has no side to push from. " +
                            "Use -bc_traction, which has a direction.");
  }
  bool acts = pressure && faces.free_along_normal;
  for (std::size_t d = 0; !pressure && d < std::min(formulas.size(), faces.free.size()); d++)
    acts = acts || (faces.free[d] > 0 && !is_zero(formulas[d]));
  if (acts) return;
  options.reject(
      key, "the load on '" + load.group + "' cannot act: " +
               (faces.size == 0 ? "that group has no faces." : "a support holds all its faces in its direction."));
}

void refuse_if_loose(const sinter::Space& space, bool axisymmetric) {
  if (const std::string motion = sinter::free_motion(space, axisymmetric); !motion.empty())
    throw sinter::Error("the body is not held: " + motion + ". Add to -bc_clamp, -bc_slip or -bc_roller.");
}

void check_supports(const sinter::Space& space, const std::vector<sinter::Dirichlet>& supports) {
  for (const int i : sinter::overridden_conditions(space)) {
    if (supports[i].values.empty()) continue;
    throw sinter::Error(supports[i].origin + ": the motion of '" + supports[i].group +
                        "' cannot act, since other supports cover that group. A clamp holds over a slip, and a later "
                        "group over an earlier one.");
  }
}

}  // namespace

Body::Body(const sinter::App& app, Problem& problem)
    : mesh(read_mesh(app, problem)),
      dim(dimension_of(mesh, problem, app.options())),
      pieces(read_pieces(app, problem, mesh, points, tension)),
      finite_strain(std::ranges::any_of(pieces, [](const Piece& piece) { return piece.material.finite_strain(); })),
      settings(displacements(problem, dim, finite_strain)),
      space(app.context(), mesh, settings),
      unknowns(with_pressures(app.context(), mesh, space, settings.degree, pieces)),
      definite(
          unknowns.size() == 1 && (!finite_strain || (problem.pressures.empty() && pieces[0].solid.damping.empty())) &&
          std::ranges::none_of(problem.contacts, [](const Contact& contact) { return contact.obstacle.friction > 0; })),
      form(unknowns),
      u(unknowns.create_vector()),
      app_(app),
      problem_(problem) {
  // Newton's method takes a few solves a step, and a solve with pressures takes a few times the iterations.
  const double solves = problem.steps * (remembers() ? 15.0 : finite_strain ? 5 : 1) + 5 * problem.modes;
  app.expect_solves(mesh, solves * (unknowns.size() > 1 ? 5 : 1), problem.points_per_cell(dim));
  if (problem.contacts.empty() && !problem.has_inertia()) check_held();
  check_supports(space, settings.dirichlet);
  add_materials();
  add_loads();
  if (problem.modes > 0 && problem.contacts.empty() && !sinter::free_motion(space, problem.axisymmetric).empty())
    add_mass(form, shift = shift_for(*this));
  if (!problem.contacts.empty()) add_contacts();
  if (problem.dynamics) add_motion();
  equilibrium.emplace(form, std::vector<int>(), motion ? motion->terms() : std::vector<int>());
}

void Body::check_held() const { refuse_if_loose(space, problem_.axisymmetric); }

void Body::add_mass(sinter::Form& to, double factor) const {
  for (const Piece& piece : pieces)
    to.add({physics::Inertia{factor}, {problem_.weighted(piece.part.density.formulas.at(0)), 0.0, 0.0, 0.0}},
           piece.part.group.region, {0});
}

void Body::add_background() {
  std::vector<double> shears(pieces.size());
  std::ranges::transform(pieces, shears.begin(), [](const Piece& piece) { return piece.material.typical_shear; });
  points.value().rest_on(unknowns, settings.dirichlet, shears);
  form.add(shearing(problem_, points.value().background_shear()), {}, {0});
}

void Body::add_materials() {
  if (points) add_background();
  for (Piece& piece : pieces) {
    piece.term = form.add(piece.solid.stress, piece.part.group.region, piece.fields);
    if (!piece.solid.bulk) continue;
    if (!points) piece.history = form.history(piece.term);
    form.add(piece.solid.bulk->stress, piece.part.group.region, piece.fields);
  }
  if (unknowns.size() == 1) return;
  if (!points && std::ranges::all_of(pieces, [](const Piece& piece) { return piece.material.incompressible; }) &&
      is_enclosed()) {
    app_.options().reject(
        app_.options().has("nu") ? "nu" : "material",
        "the supports enclose a body that cannot be compressed, so nothing decides its pressure. Leave a face free, or "
        "use a Poisson's ratio under 0.5.");
  }
  std::vector<sinter::Space> pressures;
  for (int field = 1; field < unknowns.size(); field++) pressures.push_back(unknowns[field]);
  sinter::Form masses(pressures);
  for (const Piece& piece : pieces) {
    if (!piece.solid.schur_complement) continue;
    masses.add(*piece.solid.schur_complement, piece.part.group.region, {piece.fields[1] - 1});
    if (!points) continue;
    const double square = piece.solid.pressure_scale * piece.solid.pressure_scale;
    const sinter::Physics softening(physics::Diffusion{},
                                    {0.0, points->background_compliance(&piece - pieces.data(), -square), 0.0});
    form.add(softening, {}, {piece.fields[1]});
    masses.add(softening, {}, {piece.fields[1] - 1});
  }
  form.approximate_schur_complement(masses);
}

void Body::add_contacts() {
  const bool loose = !problem_.dynamics && !sinter::free_motion(space, problem_.axisymmetric).empty();
  std::vector<Contacts::Stiffness> materials;
  materials.reserve(pieces.size());
  for (const Piece& piece : pieces) materials.push_back({piece.material.shear, piece.part.group.region});
  contacts.emplace(app_, problem_, mesh, form, materials, loose);
  if (!loose) return;
  // At best, the obstacles hold the faces as supports would.
  sinter::SpaceOptions touching = settings;
  for (const Contact& contact : problem_.contacts)
    touching.dirichlet.push_back(contact.obstacle.friction > 0 ? contact.group
                                                               : sinter::Dirichlet::roller(contact.group));
  refuse_if_loose({app_.context(), mesh, touching}, problem_.axisymmetric);
}

void Body::add_motion() {
  std::vector<Motion::Mass> masses;
  masses.reserve(pieces.size());
  for (const Piece& piece : pieces)
    masses.push_back({piece.part.density.formulas.at(0), piece.part.group.region, piece.solid.damping,
                      piece.material.finite_strain()});
  if (points) {
    motion = std::make_unique<PointMotion>(app_, problem_, form, *points, masses);
  } else {
    motion = std::make_unique<NodalMotion>(app_, problem_, mesh, form, settings, masses);
  }
}

bool Body::is_enclosed() const {
  // A uniform pressure then does no work on any motion that is left.
  sinter::Form pressed(space);
  pressed.add({physics::Pressure<false>{}, {problem_.weighted(1.0)}}, Region::faces());
  return free_forces(pressed) <=
         1e-9 * sinter::integrate(space, {physics::Area{}, {problem_.weighted(1.0)}}, nullptr, Region::faces())[0];
}

double Body::free_forces(const sinter::Form& load) const {
  // With no terms, the residual has just the Dirichlet values.
  const sinter::Handle<Vec> with = space.create_vector(), without = space.create_vector();
  double sum = 0;
  load.residual(nullptr, with);
  sinter::Form(space).residual(nullptr, without);
  sinter::call(VecAXPY(with, -1, without));
  sinter::call(VecNorm(with, NORM_1, &sum));
  return sum;
}

void Body::add_loads() {
  const auto add = [&](const Given& given, const std::vector<sinter::Formula>& force, const Region& region) {
    form.add({physics::DeadLoad{}, problem_.weighted(force)}, region);
    loads.emplace_back(given, region);
  };
  for (const Piece& piece : pieces) {
    const Part& part = piece.part;
    for (const Given* given : {&part.density, &part.expansion, &part.temperature})
      loads.emplace_back(*given, part.group.region);
    if (!part.forcing.formulas.empty()) add(part.forcing, problem_.ramped(part.forcing, dim), part.group.region);
    if (problem_.gravity.formulas.empty()) continue;
    std::vector<sinter::Formula> weight = problem_.ramped(problem_.gravity, dim);
    for (sinter::Formula& entry : weight) entry = problem_.fields.parse(text(part.density.formulas.at(0), "*", entry));
    add(problem_.gravity, weight, part.group.region);
  }
  for (const Load& load : problem_.tractions) {
    const std::vector<sinter::Formula> traction = problem_.ramped(load.value, dim);
    check_load(app_.options(), "bc_traction", load, space);
    add(load.value, traction, Region::faces(load.group));
  }
  for (const Load& load : problem_.pressures) {
    const sinter::Formula pressure = problem_.ramped(load.value, 1)[0];
    check_load(app_.options(), "bc_pressure", load, space);
    const sinter::Coefficients both{
        problem_.weighted(pressure),
        problem_.at_points(problem_.axisymmetric ? problem_.fields.parse(text("2*pi*", pressure)) : 0.0)};
    form.add(finite_strain ? sinter::Physics(physics::Pressure<true>{}, both)
                           : sinter::Physics(physics::Pressure<false>{}, both),
             Region::faces(load.group));
    loads.emplace_back(load.value, Region::faces(load.group));
  }
  for (const Load& load : problem_.forces) add_force(load);
}

void Body::add_force(const Load& load) {
  const sinter::Options& options = app_.options();
  const Region region = on_account_of(options, "bc_force", [&] { return sinter::region_of(space, load.group); });
  // A point of a body of revolution is a ring, and each takes its share whatever its length.
  const bool rings = region.kind == Region::Kind::faces;
  const auto spread = [&](const sinter::Formula& formula) {
    return rings ? problem_.weighted(formula) : problem_.at_points(formula);
  };
  const double measure = on_account_of(options, "bc_force", [&] {
    return sinter::integrate(space, {physics::Area{}, {spread(1.0)}}, nullptr, region)[0];
  });
  if (!(measure > 0))
    options.reject("bc_force", "the load on '" + load.group + "' cannot act: that group has no extent.");
  std::vector<sinter::Coefficient> force, pattern;
  for (const sinter::Formula& entry : problem_.ramped(load.value, dim)) {
    force.push_back(spread(problem_.fields.parse(text(entry, " / ", measure))));
    pattern.emplace_back(is_zero(load.value.formulas.at(pattern.size())) ? 0.0 : 1.0);
  }
  sinter::Form alone(space);
  alone.add({physics::DeadLoad{}, pattern}, region);
  if (!std::ranges::all_of(load.value.formulas, is_zero) && free_forces(alone) == 0)
    options.reject("bc_force",
                   "the load on '" + load.group + "' cannot act: a support holds all of that group in its direction.");
  form.add({physics::DeadLoad{}, force}, region);
  loads.emplace_back(load.value, region);
}

void Body::check_loads(double time) const {
  const sinter::Space scalar(app_.context(), mesh, {.degree = settings.degree, .q_extra = settings.q_extra});
  scalar.set_time(time);
  for (const auto& [given, region] : loads) {
    for (const sinter::Formula& formula : given.formulas) {
      if (!std::isfinite(sinter::integrate(scalar, {physics::CoefficientChecks{}, {problem_.at_points(formula)}},
                                           nullptr, region)[0]))
        app_.options().reject(given.key, "the formula '" + formula.text() + "' is NaN or infinite in the mesh");
    }
  }
}

void Body::commit() {
  std::vector<int> plastic;
  for (const Piece& piece : pieces) {
    if (piece.material.plastic()) plastic.push_back(piece.term);
  }
  if (!plastic.empty()) form.commit(u, nullptr, plastic);
  if (contacts) contacts->commit(u);
}

void Body::set_yielding(bool yielding) {
  for (const Piece& piece : pieces) {
    if (piece.solid.unyielding) form.set(piece.term, yielding ? piece.solid.stress : *piece.solid.unyielding);
  }
}

std::map<std::string, sinter::PointData> Body::histories() const {
  std::map<std::string, sinter::PointData> all;
  if (contacts) all = contacts->histories();
  for (std::size_t i = 0; i < pieces.size(); i++) {
    if (const auto& history = pieces[i].history)
      all.emplace(text(pieces[i].material.finite_strain() ? "plastic_metric_" : "plastic_strain_", i), *history);
  }
  return all;
}

std::vector<std::vector<sinter::Piece>> Body::energies() const {
  std::vector<std::vector<sinter::Piece>> parts(2);
  for (const Piece& piece : pieces) {
    parts[0].push_back(piece.with(piece.solid.energy));
    if (piece.solid.bulk) parts[1].push_back(piece.with(piece.solid.bulk->energy));
  }
  if (parts[1].empty()) parts.pop_back();
  return parts;
}

Body::Totals Body::totals() const {
  const std::vector<std::vector<sinter::Piece>> parts = energies();
  const std::vector<double> integrals = sinter::integrate(unknowns, parts[0], u);
  return {integrals[0], integrals[1] + (parts.size() == 1 ? 0 : sinter::integrate(unknowns, parts[1], u)[1])};
}

std::vector<sinter::Piece> Body::momenta(bool by_mass) const {
  std::vector<sinter::Piece> all;
  for (const Piece& piece : pieces) {
    const std::vector<sinter::Formula>& density = piece.part.density.formulas;
    std::vector<sinter::Coefficient> list{by_mass ? problem_.weighted(density.empty() ? 1.0 : density[0]) : 1.0};
    if (motion) list.emplace_back(motion->velocity(all.size()));
    // A static body has no velocity.
    list.insert(list.end(), dim, 0.0);
    all.push_back({{physics::Momentum{}, list}, piece.part.group.region, {0}});
  }
  return all;
}

std::vector<sinter::Piece> Body::shown() const {
  std::vector<sinter::Piece> all, of_bulk;
  // The bulk's first result is the stress xx, which is the mean stress.
  for (const Piece& piece : pieces) {
    if (piece.solid.bulk && points) {
      sinter::Particles set = points->sets[all.size()];
      const sinter::Handle<Vec> mean = set.vector("tension");
      sinter::call(VecStrideGather(sinter::sample_particles(unknowns, piece.with(piece.solid.bulk->fields), u), 0, mean,
                                   INSERT_VALUES));
      set.set("tension", mean);
    } else if (piece.solid.bulk) {
      of_bulk.push_back(piece.with(piece.solid.bulk->fields));
    }
    all.push_back(piece.with(piece.solid.fields));
  }
  if (tension && !points) sinter::sample(unknowns, of_bulk, u, {{"tension", tension->space, tension->values}});
  return all;
}

}  // namespace elasticity
