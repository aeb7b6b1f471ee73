#pragma once

#include "coefficients.hpp"

namespace poisson {

/// A problem on its mesh: the equations, their solution, and what is reported of it. All is collective.
class Model {
 public:
  /// u is the problem's initial one.
  Model(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh);

  const sinter::Space space;
  /// The solution is this and the level.
  const sinter::Handle<Vec> u;
  const Coefficients coefficients;
  sinter::Form form;
  std::optional<sinter::Equilibrium> equilibrium;

  [[nodiscard]] double level() const { return level_; }
  void set_level(double level);
  /// The integral of c u - f over the cells, and of h u - g over the faces.
  [[nodiscard]] double loss() const;
  [[nodiscard]] double mean() const;

  void announce() const;
  /// `rate` is du/dt, or null if the problem is steady.
  void report(Vec rate) const;
  /// The two parts of an output file, for which the level must be 0.
  [[nodiscard]] std::vector<sinter::NamedField> solution() const { return {{"u", space, u}}; }
  [[nodiscard]] sinter::DerivedFields flux() const { return {space, fields(), u, {{"flux", 3}}}; }

 private:
  [[nodiscard]] sinter::Physics physics_of(const Part& part) const;
  /// Its entries follow those of `list`.
  [[nodiscard]] sinter::Coefficients with_conductivity(std::vector<sinter::Coefficient> list, const Part& part,
                                                       bool weighted) const;
  [[nodiscard]] std::vector<sinter::Piece> fields() const;
  [[nodiscard]] std::vector<sinter::Piece> energies() const;
  [[nodiscard]] std::vector<sinter::Piece> integrand(const sinter::Formula& formula) const;
  [[nodiscard]] sinter::Formula squared_error(const sinter::Formula& exact) const;
  void forecast_report();
  [[nodiscard]] double integral(const sinter::Formula& formula, int extra_points = 0) const;
  void report_inflows(Vec rate) const;
  void report_error(const sinter::Formula& exact, bool u_is_finite) const;

  const sinter::App& app_;
  const Problem& problem_;
  std::vector<int> penalties_;
  std::vector<std::span<const double>> probe_points_;
  double level_ = 0;
  sinter::Forecast forecast_;
};

}  // namespace poisson
