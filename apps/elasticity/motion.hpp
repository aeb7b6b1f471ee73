#pragma once

#include "alpha.hpp"
#include "problem.hpp"

namespace elasticity {

/// The inertia and the damping of a body, and its steps in time. A derived class says where the state is kept.
class Motion {
 public:
  struct Mass {
    sinter::Formula density;
    sinter::Region region;
    /// See Solid::damping.
    std::vector<sinter::Coefficient> damping;
    bool finite_strain = false;
  };
  /// Solves the form's equations for its unknowns, and returns why it failed, or nothing.
  using Solve = std::function<std::string()>;

  Motion(const Motion&) = delete;
  Motion& operator=(const Motion&) = delete;
  virtual ~Motion() = default;

  [[nodiscard]] const std::vector<int>& terms() const { return terms_; }
  /// Sets `u` to the state at t = 0, and finds the acceleration there.
  virtual void start(Vec u, const Solve& solve) = 0;
  /// Poses a step from the last state, and keeps its end if `solve` finds that in `u`.
  std::string step(Vec u, double from, double to, const Solve& solve);
  /// Within that, moves `u` on at the last velocity as a first guess, if that can be done.
  virtual void coast(Vec /*u*/, double /*step*/) const {}
  /// Poses the forces of the last state, which a checkpoint may have replaced.
  void resume();

  /// All of the state that is on the mesh, but `u`, with the velocity first. This object owns the vectors.
  [[nodiscard]] virtual std::vector<sinter::NamedField> fields() const { return {}; }
  /// Of one of the masses.
  [[nodiscard]] virtual sinter::PointValues velocity(std::size_t mass) const = 0;

 protected:
  Motion(const sinter::App& app, const Problem& problem, sinter::Form form, std::vector<Mass> masses);

  /// The last state, and the way back.
  virtual const Alpha::State& state() = 0;
  virtual void keep_state() {}
  /// Sets a vector like the state's to the displacement that `u` has at the form's time.
  virtual void find_displacement(Vec u, Vec into) = 0;
  /// Gives physics::Inertia and physics::Viscosity their known fields, which these coefficients then read.
  virtual void set_known(Vec of_inertia, Vec of_velocity) = 0;
  [[nodiscard]] virtual sinter::PointValues known_inertia(std::size_t mass) const = 0;
  [[nodiscard]] virtual std::vector<sinter::Coefficient> known_velocity() const { return {}; }

  /// The first call adds the terms.
  void set_factors(double of_acceleration, double of_velocity);
  /// For an acceleration and a velocity that are each a factor times the displacement, plus a vector.
  void pose(double of_acceleration, Vec acceleration, double of_velocity, Vec velocity);
  /// Of the options' initial state, at the nodes of the form's first field.
  [[nodiscard]] sinter::Handle<Vec> at_nodes(const Given& given) const;

  const Problem& problem_;
  const Dynamics& dynamics_;
  sinter::Form form_;
  std::vector<Mass> masses_;

 private:
  Alpha alpha_;
  std::vector<int> terms_;
  std::array<double, 2> factors_{};
};

}  // namespace elasticity
