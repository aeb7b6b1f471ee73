#pragma once

#include "problem.hpp"

namespace elasticity {

/// The inertia and the damping of a body, by the generalised-alpha method of Chung and Hulbert.
///
/// It has the form of Arnold and Bruls, in which the forces balance at the end of each step and not within it. Plastic
/// flow, contact and reactions are then those of the state that is reported and saved.
class Motion {
 public:
  struct Mass {
    sinter::Formula density;
    sinter::Region region;
    /// See Solid::damping.
    std::vector<sinter::Coefficient> damping;
    bool finite_strain = false;
  };
  /// By mass, as (x, y, z).
  struct Totals {
    std::array<double, 3> mean_displacement{}, mean_velocity{};
    double kinetic_energy = 0;
  };

  /// Adds its terms to the form, whose first field has those `settings`.
  Motion(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh, sinter::Form form,
         const sinter::SpaceOptions& settings, std::vector<Mass> masses);

  [[nodiscard]] const std::vector<int>& terms() const { return terms_; }
  /// Sets `u` to the state at t = 0, and finds the acceleration there.
  void start(Vec u);
  /// Poses a step from the last committed state.
  void aim(double step);
  /// Moves that state's `u` on at its velocity, as a first guess. It does nothing if supports move.
  void coast(Vec u) const;
  void commit(Vec u);
  /// Poses the forces of the committed state, whose fields may have been replaced.
  void resume();

  /// All of the state but `u`, with the velocity first. This object owns the vectors.
  [[nodiscard]] std::vector<sinter::NamedField> fields() const;
  [[nodiscard]] Totals totals() const;
  [[nodiscard]] std::vector<double> velocity_at(std::span<const double> point) const;

 private:
  /// Sets a vector of `whole_` to the displacement that `u` has at the form's time.
  void widen(Vec u, Vec into) const;
  void find_acceleration(Vec u);
  void set_factors(double of_acceleration, double of_velocity);

  const Problem& problem_;
  const Dynamics& dynamics_;
  sinter::Form form_;
  int dim_;
  std::vector<Mass> masses_;
  /// A support that moves has inertia too, so the state's space then has no conditions.
  bool supports_move_;
  sinter::Space whole_;
  /// The method's own acceleration lags behind the true one.
  sinter::Handle<Vec> displacement_, velocity_, acceleration_, lagging_;
  /// The known fields of physics::Inertia and physics::Viscosity, and the displacement if `lagging_` became zero.
  sinter::Handle<Vec> of_inertia_, of_velocity_, predicted_;
  double alpha_m_, alpha_f_, gamma_, beta_, step_ = 0;
  std::vector<int> terms_;
};

}  // namespace elasticity
