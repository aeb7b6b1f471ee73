#include "points.hpp"

#include <algorithm>
#include <cmath>
#include <sinter/physics/diffusion.hpp>
#include <sinter/physics/solid.hpp>

#include "filling.hpp"
#include "text.hpp"

namespace elasticity {
namespace {

namespace physics = sinter::physics;
using sinter::call, sinter::Formula, sinter::Region;

/// A few points may leave a motion of their cell's nodes almost free. So a cell that they fill to a share f gets this
/// times f (1 - f) of their stiffness. That is little beside their own, however thin the body, and nothing in a full
/// cell.
constexpr double partly_filled = 1e-2;
/// This share of the softest material only keeps the nodes of empty cells from being singular.
constexpr double empty = 1e-9;

/// J, of a displacement gradient.
Formula volume_ratio(int dim) {
  const std::vector<std::string> names{"x", "y", "z", "t", "a", "b", "c", "d", "e", "f", "g", "h", "i"};
  return Formula(dim == 2 ? "(1 + a)*(1 + d) - b*c"
                          : "(1 + a)*((1 + e)*(1 + i) - f*h) - b*(d*(1 + i) - f*g) + c*(d*h - (1 + e)*g)",
                 names);
}

}  // namespace

Points::Points(const sinter::App& app, Problem& problem, const sinter::Mesh& mesh, sinter::Space cells)
    : dim(mesh.dimension()),
      sets(fill_parts(app, problem, mesh, cells)),
      problem_(problem),
      bounds_(mesh.bounds()),
      cells_(std::move(cells)),
      inverse_volume_(cells_.create_vector()),
      filled_(cells_.create_vector()),
      stiffness_(cells_.create_vector()) {
  for (std::size_t i = 0; i < sets.size(); i++) {
    Region& region = problem.parts[i].group.region;
    const std::string name = std::exchange(region, sets[i].region()).group;
    region.group = name;
    volumes_.emplace_back(cells_).add(
        {physics::Diffusion{}, {0.0, 0.0, {volume_ratio(dim), {sets[i].given("displacement_gradient")}}}}, region);
    shares_.push_back(cells_.create_vector());
  }
  sinter::Form(cells_, {physics::Diffusion{}, {0.0, 0.0, 1.0}}).residual(nullptr, inverse_volume_);
  call(VecReciprocal(inverse_volume_));
}

void Points::rest_on(const sinter::MixedSpace& unknowns, const std::vector<sinter::Dirichlet>& supports,
                     std::vector<double> shears) {
  unknowns_ = unknowns;
  shears_ = std::move(shears);
  if (any_moves(supports)) find_sides(supports);
  measure_filling();
}

void Points::find_sides(const std::vector<sinter::Dirichlet>& supports) {
  const sinter::Space space = unknowns_.value()[0];
  for (const sinter::Dirichlet& support : supports) {
    const Region faces = sinter::region_of(space, support.group);
    if (faces.kind != Region::Kind::faces) continue;
    for (int i = 0; i < 2 * dim; i++) {
      const int d = i / 2, end = i % 2;
      const std::vector<int>& held = support.components;
      const std::size_t entry = held.empty() ? d : std::ranges::find(held, d) - held.begin();
      if (!held.empty() && entry == held.size()) continue;
      // The sides differ only in their numbers, so they share a kernel.
      const Formula on_side(text("abs(", d == 0, "*x + ", d == 1, "*y + ", d == 2, "*z - (", bounds_[end][d],
                                 ")) <= ", 1e-9 * (bounds_[1][d] - bounds_[0][d])));
      if (sinter::integrate(space, {physics::Area{}, {on_side}}, nullptr, faces)[0] > 0)
        sides_[end][d] = support.values.empty() ? 0.0 : support.values[entry];
    }
  }
}

double Points::value_at(const Formula& formula, const double* place, double time) const {
  for (int variable = sinter::Coefficient::Scalar::first_entry; variable < problem_.fields.first_own(); variable++) {
    if (formula.uses(variable))
      throw sinter::Error("with -method mpm, a support or an initial velocity cannot use a -field, as '" +
                          formula.text() + "' does.");
  }
  std::vector<double> at(problem_.fields.first_own());
  std::copy_n(place, dim, at.begin());
  at[sinter::Coefficient::Scalar::time] = time;
  return formula(at);
}

/// The mesh follows the supports on its sides. With just one in a direction, it goes along whole.
sinter::Placement Points::placement_at(double time) const {
  sinter::Placement placement;
  for (int d = 0; d < dim; d++) {
    std::array<std::optional<double>, 2> moved;
    for (const int end : {0, 1}) {
      std::array<double, 3> centre{};
      for (int e = 0; e < dim; e++) centre[e] = e == d ? bounds_[end][e] : (bounds_[0][e] + bounds_[1][e]) / 2;
      if (const Side& side = sides_[end][d]) moved[end] = value_at(*side, centre.data(), time);
    }
    const double low = moved[0].value_or(moved[1].value_or(0)),
                 strain = (moved[1].value_or(low) - low) / (bounds_[1][d] - bounds_[0][d]);
    placement.scale[d] = 1 + strain;
    placement.shift[d] = low - strain * bounds_[0][d];
  }
  return placement;
}

void Points::measure_filling() {
  const std::array<double, 3> scale = origin < 0 ? sinter::Placement().scale : placement_at(origin).scale;
  call(VecZeroEntries(filled_));
  call(VecZeroEntries(stiffness_));
  for (std::size_t i = 0; i < sets.size(); i++) {
    volumes_[i].residual(nullptr, shares_[i]);
    call(VecPointwiseMult(shares_[i], shares_[i], inverse_volume_));
    call(VecScale(shares_[i], 1 / (scale[0] * scale[1] * scale[2])));
    call(VecAbs(shares_[i]));
    call(VecAXPY(filled_, 1, shares_[i]));
    call(VecAXPY(stiffness_, shears_[i], shares_[i]));
  }
}

sinter::Coefficient Points::background_shear() const {
  return {Formula(text(partly_filled, "*k*max(0, 1 - f) + ", empty * std::ranges::min(shears_)),
                  {"x", "y", "z", "t", "k", "f"}),
          {sinter::Given(cells_, stiffness_), sinter::Given(cells_, filled_)}};
}

sinter::Coefficient Points::background_compliance(std::size_t part, double factor) const {
  return {Formula(text(factor / shears_[part], "*(", partly_filled, "*f*max(0, 1 - f) + ", empty, ")",
                       problem_.axisymmetric ? "*2*pi*x" : ""),
                  {"x", "y", "z", "t", "f"}),
          {sinter::Given(cells_, shares_[part])}};
}

void Points::begin_step(Vec u, double time) {
  const sinter::MixedSpace& unknowns = unknowns_.value();
  const sinter::Handle<Vec> step = unknowns.part(0, u);
  try {
    for (sinter::Particles& set : sets) set.carry(unknowns[0], step, placement_at(time));
  } catch (const sinter::Error& error) {
    throw sinter::Error(text("the body cannot go on from t = ", std::to_string(time), ", since ", error.what(),
                             ". The mesh must have room for all of its motion."));
  }
  call(VecZeroEntries(step));
  unknowns.set_part(0, step, u);
  unknowns[0].count_from(origin = time);
  measure_filling();
}

void Points::resume() {
  if (origin >= 0) {
    for (sinter::Particles& set : sets) set.set_placement(placement_at(origin));
    unknowns_.value()[0].count_from(origin);
  }
  measure_filling();
}

bool Points::has_fallen(Vec u) const {
  double most = 0, size = 0;
  call(VecNorm(unknowns_.value().part(0, u), NORM_INFINITY, &most));
  for (int d = 0; d < dim; d++) size += bounds_[1][d] - bounds_[0][d];
  return most > 10 * size;
}

}  // namespace elasticity
