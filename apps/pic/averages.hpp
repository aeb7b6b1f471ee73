// What a run measures besides its energies: the currents to its walls, its species' motion, and its fields at probes.
#pragma once

#include "field.hpp"

namespace pic {

/// Sums over the steps from -average_from on, which checkpoints keep. Without that option, the currents are averaged
/// over the whole run, and the rest is that of the last step. All but the accessors is collective.
class Averages {
 public:
  /// It must come before `state` is loaded, and `begin` after that.
  Averages(const sinter::App& app, const Problem& problem, const Field& field, sinter::Checkpoint& state);
  /// Throws an Error if the checkpoint lacks steps that the averages need.
  void begin(int step);

  /// These two surround a step's push, which gives each species' kinetic energy. The last step only has a kick.
  void before_push(int step, bool last);
  void after_push(int step, bool last, const std::vector<double>& energies);
  /// Takes what the walls have absorbed and injected during a step.
  void take_walls(int step, const std::vector<double>& injected);

  /// Of the floating electrodes.
  [[nodiscard]] const std::vector<double>& charges() const { return state_.numbers.at("floating_charges"); }
  /// Whether the fields have been summed over any step.
  [[nodiscard]] bool has_fields() const { return problem_.average_from && samples() > 0; }
  /// The mean of the potential, and of what a species has deposited.
  [[nodiscard]] sinter::Handle<Vec> potential() const { return mean_of(0); }
  [[nodiscard]] sinter::Handle<Vec> weights(std::size_t species) const { return mean_of(1 + species); }
  void report() const;

 private:
  /// The sums of a species: its weight twice a step, that times its velocity, and its energy twice.
  static constexpr int weight = 0, momentum = 1, energy = 4, width = 5;

  [[nodiscard]] double samples() const { return state_.numbers.at("window")[1]; }
  [[nodiscard]] Vec present(std::size_t field) const;
  [[nodiscard]] sinter::Handle<Vec> mean_of(std::size_t field) const;
  /// Where a step's motion is added, or null if it is not wanted.
  [[nodiscard]] std::vector<double>* motion_at(int step, bool last);
  void add_motion(std::vector<double>& sums) const;
  void report_probes() const;

  const sinter::App& app_;
  const Problem& problem_;
  const Field& field_;
  sinter::Checkpoint& state_;
  /// Of the potential, and then of each species' weights.
  std::vector<sinter::Handle<Vec>> sums_;
  /// As [collector][species], what the particles had counted at the last step.
  std::vector<double> collected_;
  std::vector<double> last_motion_;
};

}  // namespace pic
