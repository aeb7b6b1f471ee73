#pragma once

#include "problem.hpp"

namespace elasticity {

/// The points of the implicit material point method, and the mesh under them. The unknown displacement is that of one
/// step. The points take it up only when the next step begins, so results are those of a state in equilibrium.
class Points {
 public:
  /// Fills the mesh, and makes each part's region its points. `cells` has one unknown a cell.
  Points(const sinter::App& app, Problem& problem, const sinter::Mesh& mesh, sinter::Space cells);

  const int dim;
  /// For each part.
  std::vector<sinter::Particles> sets;
  /// When the unknown displacement was zero. It is negative before the first step.
  double origin = -1;

  /// Says which space carries the points, and what their shear moduli are about.
  void rest_on(const sinter::MixedSpace& unknowns, const std::vector<sinter::Dirichlet>& supports,
               std::vector<double> shears);
  /// The shear modulus that holds the nodes of empty and nearly empty cells during a step.
  [[nodiscard]] sinter::Coefficient background_shear() const;
  /// Likewise a compliance for a part's pressure, times a factor.
  [[nodiscard]] sinter::Coefficient background_compliance(std::size_t part, double factor) const;

  /// Carries the points to the end of a step at that time, and sets the displacement in `u` to zero. Throws an Error if
  /// some leave the mesh.
  void begin_step(Vec u, double time);
  /// Takes up an origin and points that a checkpoint has replaced.
  void resume();
  /// Whether `u` is so large that only the background can be what holds the body.
  [[nodiscard]] bool has_fallen(Vec u) const;

  /// Of a formula of the options, which must have no field.
  [[nodiscard]] double value_at(const sinter::Formula& formula, const double* place, double time) const;

 private:
  /// A side of the box around the mesh, with the displacement across it that a support gives.
  using Side = std::optional<sinter::Formula>;

  void find_sides(const std::vector<sinter::Dirichlet>& supports);
  [[nodiscard]] sinter::Placement placement_at(double time) const;
  void measure_filling();

  const Problem& problem_;
  std::array<std::array<double, 3>, 2> bounds_;
  std::array<std::array<Side, 3>, 2> sides_;
  std::optional<sinter::MixedSpace> unknowns_;
  std::vector<double> shears_;

  sinter::Space cells_;
  /// For each part, a form whose residual is its present volume in each cell, and the share of the cell that this is.
  std::vector<sinter::Form> volumes_;
  std::vector<sinter::Handle<Vec>> shares_;
  /// For each cell: one over its volume, the sum of those shares, and their sum times the shear moduli.
  sinter::Handle<Vec> inverse_volume_, filled_, stiffness_;
};

}  // namespace elasticity
