// A problem's coefficients on its mesh: whether they make sense there, and how large they are.
#pragma once

#include <cmath>

#include "problem.hpp"

namespace poisson {

class Coefficients {
 public:
  /// Throws an Error that names the option if the problem has no meaning on this space. Coefficients that have u are
  /// taken at the state `u`, which must outlive this. Collective, as all members are.
  Coefficients(const sinter::Options& options, const Problem& problem, const sinter::Space& space,
               const sinter::Mesh& mesh, Vec u);

  /// The problem's parts that have cells, and then its faces, without those where u is prescribed.
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  /// The indices of the parts whose Robin coefficient is so large that it holds u as a Dirichlet condition would.
  [[nodiscard]] std::vector<int> penalties() const;
  /// The integral of |c| and |h|: how firmly the level of u is held where it has no Dirichlet condition.
  [[nodiscard]] double absorption() const;
  void forecast_absorption(sinter::Forecast& forecast) const;
  /// About the least flux that a unit difference of u drives across the body.
  [[nodiscard]] double conductance() const;

  /// Throws unless the conductivities and capacities that have u or t are positive at the present state.
  void check_varying() const;
  /// For a load that is not finite.
  [[noreturn]] void name_formula_at_fault() const;
  /// For a problem that nothing holds: throws unless the sources and fluxes cancel. `net` and `magnitude` are the sums
  /// of the load's entries and of their magnitudes.
  void check_that_sources_cancel(const sinter::Context& context, double net, double magnitude) const;

  [[noreturn]] void reject(const Coefficient& coefficient, const std::string& fault) const;

 private:
  /// The results of physics::CoefficientChecks.
  struct Integrals {
    double magnitude, not_positive, value, reciprocal, measure;
  };
  [[nodiscard]] Integrals integrals(const Coefficient& coefficient, const sinter::Region& region,
                                    bool weighted = false) const;
  /// Throws unless it is positive. Returns its harmonic mean.
  double positive_mean(const Part& part, bool of_capacity) const;
  [[nodiscard]] sinter::Survey survey(const Part& part) const;
  void refuse_if_lacking(const Part& part, std::int64_t cells, const std::string& name) const;
  void add_cells(const Part& part);
  void add_faces(Part part);
  void check_supports() const;

  const sinter::Options& options_;
  const Problem& problem_;
  const sinter::Space& space_;
  const sinter::Mesh& mesh_;
  Vec u_;
  std::vector<Part> parts_;
  int dim_;
  /// The longest side of the mesh's box, and the least harmonic mean of k in a part.
  double length_ = 0, conductivity_ = HUGE_VAL;
};

}  // namespace poisson
