#pragma once

#include "motion.hpp"
#include "points.hpp"

namespace elasticity {

/// The motion of material points. Each has a velocity and an acceleration of its own, and the mesh keeps neither.
class PointMotion : public Motion {
 public:
  /// Adds its terms to the form. There is a mass for each set of points.
  PointMotion(const sinter::App& app, const Problem& problem, sinter::Form form, Points& points,
              std::vector<Mass> masses);

  void start(Vec u, const Solve& solve) override;
  [[nodiscard]] sinter::PointValues velocity(std::size_t mass) const override {
    return points_.sets[mass].given("velocity");
  }

 private:
  const Alpha::State& state() override;
  void keep_state() override;
  void find_displacement(Vec u, Vec into) override;
  void set_known(Vec of_inertia, Vec /*of_velocity*/) override { put("inertia", of_inertia); }
  [[nodiscard]] sinter::PointValues known_inertia(std::size_t mass) const override {
    return points_.sets[mass].given("inertia");
  }

  /// A field of all sets as one nested vector, and the way back.
  [[nodiscard]] sinter::Handle<Vec> get(const std::string& field) const;
  void put(const std::string& field, Vec nested);
  /// Of the unknowns alone, which count from the start of the step.
  [[nodiscard]] sinter::Handle<Vec> motion_in(Vec u);
  void set_initial_velocity();

  const sinter::Options& options_;
  Points& points_;
  Alpha::State state_;
};

}  // namespace elasticity
