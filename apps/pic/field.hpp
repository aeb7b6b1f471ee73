// The electric field of the particles and the electrodes.
#pragma once

#include "floating.hpp"
#include "plasma.hpp"

namespace pic {

/// -div grad potential = charge / permittivity. All but the accessors is collective.
class Field {
 public:
  Field(const sinter::Context& context, const sinter::Mesh& mesh, const Problem& problem);

  /// It has no conditions, so its vectors have the electrodes' nodes too.
  [[nodiscard]] const sinter::Space& space() const { return space_; }
  [[nodiscard]] std::int64_t unknowns() const { return inner_.dofs(); }
  [[nodiscard]] int dimension() const { return dimension_; }
  [[nodiscard]] double volume() const { return volume_; }
  [[nodiscard]] std::int64_t iterations() const { return iterations_; }
  /// The weights of a species against each function of the space, as of the last `deposit`.
  [[nodiscard]] Vec weights(std::size_t species) const { return weights_[species]; }
  /// As of the last `solve`.
  [[nodiscard]] Vec potential() const { return whole_potential_; }
  [[nodiscard]] double energy() const { return problem_.units.permittivity * energy_; }

  void deposit(const sinter::Checkpoint& state);
  /// `charges` are those of the floating electrodes. The reason is positive only if the true residual shows that the
  /// charges and the fluxes balance. If the solver claimed so wrongly, this says so on standard error.
  KSPConvergedReason solve(double time, std::vector<double> charges);

 private:
  void solve_grounded(Vec load, Vec potential);
  KSPConvergedReason balance(double time);
  KSPConvergedReason run_solver(Vec load, Vec solution);
  KSPConvergedReason correct();
  double find_residual_and_energy();
  double weighted_norm(Vec nodal, Vec weights);
  [[nodiscard]] std::vector<double> norms() const;

  const Problem& problem_;
  int dimension_;
  /// The second has the electrodes as its conditions.
  sinter::Space space_, inner_;
  sinter::Form form_;
  sinter::Forecast forecast_;
  /// Of the first space. The background is null if there is none.
  sinter::Handle<Vec> whole_potential_, whole_load_, background_;
  std::vector<sinter::Handle<Vec>> weights_;
  /// Of the second.
  sinter::Handle<Vec> potential_, load_, residual_, work_, diagonal_, inverse_diagonal_;
  /// The load of a unit background if there is no electrode, and else the electrodes' residual.
  sinter::Handle<Vec> fixed_;
  sinter::Coefficients load_as_field_, potential_as_field_;
  sinter::Handle<MatNullSpace> constants_;
  sinter::Handle<KSP> ksp_;
  std::optional<Floating> floating_;
  /// Whether there is no electrode, and whether one changes in time.
  bool singular_, driven_ = false;
  double volume_ = 0, electrodes_energy_ = 0, energy_ = 0;
  std::int64_t iterations_ = 0;
};

}  // namespace pic
