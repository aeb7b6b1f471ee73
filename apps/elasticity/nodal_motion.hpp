#pragma once

#include "motion.hpp"

namespace elasticity {

/// The motion of finite elements, whose state is at their nodes.
class NodalMotion : public Motion {
 public:
  /// Adds its terms to the form, whose first field has those `settings`.
  NodalMotion(const sinter::App& app, const Problem& problem, const sinter::Mesh& mesh, sinter::Form form,
              const sinter::SpaceOptions& settings, std::vector<Mass> masses);

  void start(Vec u, const Solve& solve) override;
  void coast(Vec u, double step) const override;
  [[nodiscard]] std::vector<sinter::NamedField> fields() const override;
  [[nodiscard]] sinter::PointValues velocity(std::size_t /*mass*/) const override {
    return sinter::Given(whole_, state_.velocity);
  }

 private:
  const Alpha::State& state() override { return state_; }
  void find_displacement(Vec u, Vec into) override;
  void set_known(Vec of_inertia, Vec of_velocity) override;
  [[nodiscard]] sinter::PointValues known_inertia(std::size_t /*mass*/) const override {
    return sinter::Given(whole_, of_inertia_);
  }
  [[nodiscard]] std::vector<sinter::Coefficient> known_velocity() const override {
    return {sinter::Given(whole_, of_velocity_), sinter::Given::gradient(whole_, of_velocity_)};
  }
  void find_acceleration(Vec u);

  /// A support that moves has inertia too, so the state's space then has no conditions.
  bool supports_move_;
  sinter::Space whole_;
  Alpha::State state_;
  sinter::Handle<Vec> of_inertia_, of_velocity_;
};

}  // namespace elasticity
