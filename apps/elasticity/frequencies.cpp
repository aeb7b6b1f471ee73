#include "frequencies.hpp"

#include <cmath>
#include <numbers>
#include <sinter/physics/motion.hpp>

#include "text.hpp"

namespace elasticity {

namespace physics = sinter::physics;

double shift_for(const Body& body) {
  // A free beam or plate of thickness t and length L has at least 40 (mu / rho) t^2 / L^4.
  constexpr double factor = 20;
  double volume = 0, slowness = 0, diagonal = 0;
  for (const Body::Piece& piece : body.pieces) {
    const auto integral = [&](const sinter::Coefficient& coefficient) {
      return sinter::integrate(body.space, {physics::Area{}, {coefficient}}, nullptr, piece.part.group.region)[0];
    };
    const double own = integral(1.0);
    volume += own;
    if (own > 0)
      slowness = std::max(slowness, integral(body.problem().at_points(piece.part.density.formulas.at(0))) / own /
                                        piece.material.typical_shear);
  }
  const auto [low, high] = body.mesh.bounds();
  for (int d = 0; d < body.dim; d++) diagonal += (high[d] - low[d]) * (high[d] - low[d]);
  const double area = sinter::integrate(body.space, {physics::Area{}, {1.0}}, nullptr, sinter::Region::faces())[0];
  // A ring also turns inside out, at a frequency that goes by its radius.
  if (body.problem().axisymmetric) diagonal += 4 * high[0] * high[0];
  const double thickness = std::min(2 * volume / area, std::sqrt(diagonal) / 4);
  return factor * std::pow(thickness / diagonal, 2) / slowness;
}

Frequencies::Frequencies(const sinter::App& app, const Problem& problem, Body& body, KSP ksp) : app_(app), body_(body) {
  sinter::Form mass(body.unknowns);
  body.add_mass(mass, 1);
  on_account_of(app.options(), "num_modes", [&] { eigenproblem_.emplace(ksp, mass, problem.modes); });
  app.report().announce("frequencies", problem.modes);
}

std::int64_t Frequencies::find() {
  double moved = 0;
  sinter::call(VecNorm(body_.u, NORM_INFINITY, &moved));
  if (body_.shift > 0 && moved > 0) body_.check_held();
  sinter::Eigenproblem::Result found;
  try {
    found = eigenproblem_.value().solve();
  } catch (const sinter::Error& error) {
    const bool skew = std::string(error.what()).find("symmetric") != std::string::npos;
    throw sinter::Error(text(
        "there are no modes, since ", error.what(),
        skew ? ". Friction that slides makes it so, and so does a pressure on a surface whose edge is free." : "."));
  }
  // Rounding leaves a rigid motion a tiny eigenvalue of either sign.
  constexpr double rounding = 1e-4;
  if (found.values[0] < (1 - rounding) * body_.shift)
    throw sinter::Error("there are no modes, since the equilibrium is not stable.");
  std::vector<double> frequencies;
  for (std::size_t i = 0; i < found.values.size(); i++) {
    frequencies.push_back(std::sqrt(std::max(0.0, found.values[i] - body_.shift)) / (2 * std::numbers::pi));
    shapes_.push_back(body_.unknowns.part(0, found.vectors[i]));
  }
  app_.report().set("frequencies", frequencies);
  return found.krylov_iterations;
}

std::vector<sinter::NamedField> Frequencies::shapes() const {
  sinter::SpaceOptions still = body_.settings;
  for (sinter::Dirichlet& support : still.dirichlet) support.values.clear();
  const sinter::Space space =
      any_moves(body_.settings.dirichlet) ? sinter::Space(app_.context(), body_.mesh, still) : body_.space;
  std::vector<sinter::NamedField> fields;
  fields.reserve(shapes_.size());
  for (const sinter::Handle<Vec>& shape : shapes_) fields.push_back({text("mode_", fields.size() + 1), space, shape});
  return fields;
}

}  // namespace elasticity
