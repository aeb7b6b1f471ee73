#include "averages.hpp"

#include <algorithm>
#include <sinter/physics/integrands.hpp>

#include "density.hpp"
#include "support.hpp"

namespace pic {
namespace {

using sinter::call;
using sinter::Handle;

std::vector<double> value_at(const sinter::Space& space, Vec u, std::span<const double> point) {
  return sinter::sample(space, {{sinter::physics::Itself<0, false>{}}}, u, point);
}

}  // namespace

Averages::Averages(const sinter::App& app, const Problem& problem, const Field& field, sinter::Checkpoint& state)
    : app_(app), problem_(problem), field_(field), state_(state), last_motion_(problem.species.size() * width) {
  for (std::size_t i = 0; i <= problem.species.size() && problem.average_from; i++) {
    const std::string name = i == 0 ? "sum_of_potential" : "sum_of_weights_" + problem.species[i - 1].name;
    state.fields.push_back({name, field.space(), sums_.emplace_back(field.space().create_vector())});
    state.optional_fields.push_back(name);
  }
  const sinter::Report& report = app.report();
  for (const sinter::Probe& probe : problem.probes) {
    if (value_at(field.space(), nullptr, probe.in(app.options(), field.dimension())).empty())
      app.options().reject("probe_" + probe.name, "that point is outside the mesh.");
    report.announce({"probes", probe.name, "potential"});
    for (const Species& species : problem.species) report.announce({"probes", probe.name, "density", species.name});
  }
  for (const Species& species : problem.species) {
    for (const std::string& group : problem.collectors) report.announce({"currents", group, species.name});
    for (const char* key : {"particles", "mean_density", "mean_energy"})
      report.announce({"species", species.name, key});
    report.announce({"species", species.name, "mean_velocity"}, 3);
  }
}

void Averages::begin(int step) {
  // The sums go on only if they are of the same things, in the same order.
  std::string layout = text("from ", problem_.average_from.value_or(-1), " degree ", problem_.space.degree);
  for (const Species& species : problem_.species) layout += ' ' + species.name;
  for (const std::string& group : problem_.collectors) layout += '\n' + lower_case(group);
  collected_.assign(problem_.collectors.size() * problem_.species.size(), 0);
  state_.numbers["floating_charges"].resize(problem_.floating.size());
  if (state_.texts["averages"] == layout) return;
  if (problem_.average_from.value_or(step) < step) {
    app_.options().reject("average_from", text("the checkpoint is at t = ", step * problem_.dt,
                                               ", and lacks these averages of the time before that"));
  }
  state_.texts["averages"] = layout;
  state_.numbers["window"] = {1.0 * problem_.average_from.value_or(step), 0};
  state_.numbers["collected"] = collected_;
  state_.numbers["motion"] = last_motion_;
  for (Vec sum : sums_) call(VecZeroEntries(sum));
}

std::vector<double>* Averages::motion_at(int step, bool last) {
  if (last) return &last_motion_;
  return problem_.average_from && step >= *problem_.average_from ? &state_.numbers["motion"] : nullptr;
}

/// Velocities lie half a step before and after each time, so both are added.
void Averages::add_motion(std::vector<double>& sums) const {
  for (std::size_t s = 0; s < problem_.species.size(); s++) {
    const sinter::Particles& set = state_.particles.at(problem_.species[s].name);
    sums[s * width + weight] += set.sum("weight");
    for (int d = 0; d < 3; d++) sums[s * width + momentum + d] += set.sum("velocity", d, "weight");
  }
}

void Averages::before_push(int step, bool last) {
  std::vector<double>* sums = motion_at(step, last);
  if (sums == nullptr) return;
  add_motion(*sums);
  for (std::size_t i = 0; i < sums_.size() && !last; i++) call(VecAXPY(sums_[i], 1, present(i)));
}

void Averages::after_push(int step, bool last, const std::vector<double>& energies) {
  std::vector<double>* sums = motion_at(step, last);
  if (sums == nullptr) return;
  add_motion(*sums);
  for (std::size_t s = 0; s < energies.size(); s++) (*sums)[s * width + energy] += 2 * energies[s];
}

void Averages::take_walls(int step, const std::vector<double>& injected) {
  std::vector<double>&charges = state_.numbers["floating_charges"], &window = state_.numbers["window"];
  const auto charge = [&](const std::string& group, double amount) {
    const auto found = std::ranges::find(problem_.floating, lower_case(group), lower_case);
    if (found != problem_.floating.end()) charges[found - problem_.floating.begin()] += amount;
  };
  const bool counts = step >= window[0];
  for (std::size_t i = 0; i < collected_.size(); i++) {
    const std::string& group = problem_.collectors[i / problem_.species.size()];
    const Species& species = problem_.species[i % problem_.species.size()];
    const double total = state_.particles.at(species.name).collected(group);
    const double amount = species.charge * (total - std::exchange(collected_[i], total));
    charge(group, amount);
    if (counts) state_.numbers["collected"][i] += amount;
  }
  for (std::size_t i = 0; i < injected.size(); i++)
    charge(problem_.injections[i].group, -problem_.species[problem_.injections[i].species].charge * injected[i]);
  if (counts) window[1]++;
}

Vec Averages::present(std::size_t field) const { return field == 0 ? field_.potential() : field_.weights(field - 1); }

Handle<Vec> Averages::mean_of(std::size_t field) const {
  Handle<Vec> mean = field_.space().create_vector();
  call(has_fields() ? VecAXPY(mean, 1 / samples(), sums_[field]) : VecCopy(present(field), mean));
  return mean;
}

void Averages::report() const {
  const sinter::Report& report = app_.report();
  const std::vector<double>& motion = has_fields() ? state_.numbers.at("motion") : last_motion_;
  const std::size_t count = problem_.species.size();
  for (std::size_t s = 0; s < count; s++) {
    const std::string& name = problem_.species[s].name;
    const double* sums = &motion[s * width];
    const double each = sums[weight] > 0 ? 1 / sums[weight] : 0;
    report.set({"species", name, "particles"}, state_.particles.at(name).count());
    report.set({"species", name, "mean_density"},
               sums[weight] / (2 * (has_fields() ? samples() : 1) * field_.volume()));
    report.set({"species", name, "mean_velocity"},
               std::array{each * sums[momentum], each * sums[momentum + 1], each * sums[momentum + 2]});
    report.set({"species", name, "mean_energy"}, each * sums[energy] / problem_.units.elementary_charge);
  }
  for (std::size_t i = 0; i < collected_.size(); i++) {
    report.set({"currents", problem_.collectors[i / count], problem_.species[i % count].name},
               state_.numbers.at("collected")[i] / (std::max(samples(), 1.0) * problem_.dt));
  }
  if (!problem_.probes.empty()) report_probes();
}

void Averages::report_probes() const {
  const Density density(field_.space());
  for (std::size_t i = 0; i <= problem_.species.size(); i++) {
    const Handle<Vec> values = i == 0 ? potential() : density.of(weights(i - 1));
    for (const sinter::Probe& probe : problem_.probes) {
      using Key = sinter::Report::Key;
      app_.report().set(i == 0 ? Key{"probes", probe.name, "potential"}
                               : Key{"probes", probe.name, "density", problem_.species[i - 1].name},
                        value_at(field_.space(), values, probe.in(app_.options(), field_.dimension())).at(0));
    }
  }
}

}  // namespace pic
