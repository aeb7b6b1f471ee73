#include "results.hpp"

#include <algorithm>
#include <map>
#include <sinter/physics/motion.hpp>

namespace elasticity {
namespace {

using sinter::Probe;

// Among the results of physics::SolidFields.
constexpr int von_mises_at = 6, plastic_strain_at = 9, displacement_at = 10;
constexpr std::array stress_at{0, 3, 5, 3, 1, 4, 5, 4, 2};

/// The results of each material that has the probe, by its index in the body's pieces.
std::map<int, std::vector<double>> values_at(const Probe& probe, const Body& body,
                                             const std::vector<sinter::Piece>& shown) {
  return sinter::sample_pieces(body.unknowns, shown, body.u, std::span(probe.point).first(body.dim));
}

/// The key of a value on one side of a bond. The cells of no group of -material are "default".
sinter::Report::Key side_key(const Probe& probe, const Body::Piece& piece, const char* value) {
  const std::string& group = piece.part.group.region.group;
  return {"probes", probe.name, "materials", group.empty() ? "default" : group, value};
}

std::array<double, stress_at.size()> stress_of(const std::vector<double>& values) {
  std::array<double, stress_at.size()> stress{};
  for (std::size_t i = 0; i < stress.size(); i++) stress[i] = values[stress_at[i]];
  return stress;
}

/// A material point is never just at a probe.
std::vector<sinter::Piece> displacement_near(const Probe& probe, const Body& body) {
  sinter::physics::DisplacementNear near;
  std::copy_n(probe.point.begin(), body.dim, near.place.entry);
  std::vector<sinter::Piece> pieces;
  pieces.reserve(body.pieces.size());
  for (const Body::Piece& piece : body.pieces) pieces.push_back({near, piece.part.group.region, {0}});
  return pieces;
}

void report_probe(const sinter::Report& report, const Probe& probe, const Body& body,
                  const std::vector<sinter::Piece>& shown) {
  const std::map<int, std::vector<double>> sides = values_at(probe, body, shown);
  // The mean of two sides would be a stress that exists in neither material, and the higher one is the safer to judge
  // by.
  const std::vector<double>& values =
      std::ranges::max_element(sides, {}, [](const auto& side) { return side.second[von_mises_at]; })->second;
  const std::span displacement = std::span(values).subspan(displacement_at, body.dim);
  report.set({"probes", probe.name, "displacement"},
             body.points ? values_at(probe, body, displacement_near(probe, body)).rbegin()->second : displacement);
  report.set({"probes", probe.name, "stress"}, stress_of(values), 3);
  report.set({"probes", probe.name, "von_mises"}, values[von_mises_at]);
  if (body.tension) report.set({"probes", probe.name, "plastic_strain"}, std::max(0.0, values[plastic_strain_at]));
  if (sides.size() == 1) return;
  for (const auto& [piece, own] : sides) {
    report.set(side_key(probe, body.pieces[piece], "stress"), stress_of(own), 3);
    report.set(side_key(probe, body.pieces[piece], "von_mises"), own[von_mises_at]);
  }
}

void report_contacts(const sinter::Report& report, const Problem& problem, const Body& body, const Contacts& contacts) {
  const sinter::NamedField pressure = contacts.pressure();
  report.set("max_contact_pressure", pressure.space.extremes(pressure.values)[1]);
  const std::vector<std::array<double, 3>> forces = contacts.forces(body.u);
  for (std::size_t i = 0; i < forces.size(); i++)
    report.set({"contacts", problem.contacts[i].group, "force"}, std::span(forces[i]).first(body.dim));
}

void report_means(const sinter::Report& report, const Problem& problem, const Body& body) {
  // Among the results of physics::Momentum.
  constexpr int moved_at = 1, velocity_at = 4, energy_at = 7;
  std::vector<double> sums = sinter::integrate(body.unknowns, body.momenta(true), body.u);
  // Parts that are all of no weight have their mean by volume.
  if (sums[0] == 0) sums = sinter::integrate(body.unknowns, body.momenta(false), body.u);
  for (int i = moved_at; i < energy_at; i++) sums[i] /= sums[0];
  report.set("mean_displacement", std::span(sums).subspan(moved_at, body.dim));
  if (!body.motion) return;
  report.set("kinetic_energy", sums[energy_at]);
  report.set("mean_velocity", std::span(sums).subspan(velocity_at, body.dim));
  for (const Probe& probe : problem.probes) {
    const std::vector<double> values = values_at(probe, body, body.momenta(false)).rbegin()->second;
    report.set({"probes", probe.name, "velocity"}, std::span(values).subspan(velocity_at, body.dim));
  }
}

}  // namespace

void check_probes(const sinter::Options& options, const Problem& problem, const Body& body) {
  if (problem.probes.empty()) return;
  const std::vector<sinter::Piece> shown = body.shown();
  for (const Probe& probe : problem.probes) {
    (void)probe.in(options, body.dim);
    if (values_at(probe, body, shown).empty())
      options.reject("probe_" + probe.name,
                     body.points ? "that point is outside the body." : "that point is outside the mesh.");
  }
}

void announce_state(const sinter::Report& report, const Problem& problem, const Body& body) {
  for (const char* key : {"strain_energy", "max_von_mises"}) report.announce(key);
  if (body.tension) report.announce("max_plastic_strain");
  if (body.points) report.announce("points");
  if (body.motion || body.points) report.announce("mean_displacement", body.dim);
  if (body.motion) {
    report.announce("kinetic_energy");
    report.announce("mean_velocity", body.dim);
    for (const Probe& probe : problem.probes) report.announce({"probes", probe.name, "velocity"}, body.dim);
  }
  if (body.contacts) report.announce("max_contact_pressure");
  for (const Contact& contact : problem.contacts) report.announce({"contacts", contact.group, "force"}, body.dim);
  for (const sinter::Dirichlet& support : body.settings.dirichlet)
    report.announce({"reactions", support.group}, body.dim);
  if (problem.probes.empty()) return;
  const std::vector<sinter::Piece> shown = body.shown();
  for (const Probe& probe : problem.probes) {
    report.announce({"probes", probe.name, "displacement"}, body.dim);
    report.announce({"probes", probe.name, "stress"}, stress_at.size(), 3);
    report.announce({"probes", probe.name, "von_mises"});
    if (body.tension) report.announce({"probes", probe.name, "plastic_strain"});
    const std::map<int, std::vector<double>> sides = values_at(probe, body, shown);
    if (sides.size() == 1) continue;
    for (const auto& [piece, values] : sides) {
      report.announce(side_key(probe, body.pieces[piece], "stress"), stress_at.size(), 3);
      report.announce(side_key(probe, body.pieces[piece], "von_mises"));
    }
  }
}

sinter::Forecast forecast_state(const Problem& problem, const Body& body) {
  sinter::Forecast forecast;
  for (const std::vector<sinter::Piece>& pieces : body.energies()) forecast.integral(body.unknowns, pieces);
  if (body.motion || body.points) forecast.integral(body.unknowns, body.momenta(true));
  std::vector<sinter::Piece> fields;
  fields.reserve(body.pieces.size());
  for (const Body::Piece& piece : body.pieces) fields.push_back(piece.with(piece.solid.fields));
  forecast.peaks(body.unknowns, fields);
  if (body.points && !problem.probes.empty()) forecast.peaks(body.unknowns, displacement_near(problem.probes[0], body));
  return forecast;
}

void report_state(const sinter::Report& report, const Problem& problem, const Body& body) {
  const Body::Totals totals = body.totals();
  report.set("cells", body.space.cells());
  report.set("dofs", body.unknowns.dofs());
  report.set("volume", totals.volume);
  report.set("strain_energy", totals.energy);
  const std::vector<sinter::Piece> shown = body.shown();
  const std::vector<double> peaks = sinter::peaks(body.unknowns, shown, body.u);
  report.set("max_von_mises", peaks[von_mises_at]);
  if (body.tension) report.set("max_plastic_strain", peaks[plastic_strain_at]);
  if (body.points) {
    std::int64_t count = 0;
    for (const sinter::Particles& set : body.points->sets) count += set.count();
    report.set("points", count);
  }
  if (body.motion || body.points) report_means(report, problem, body);
  if (body.contacts) report_contacts(report, problem, body, *body.contacts);

  const std::vector<std::vector<double>> reactions = body.reactions();
  std::map<std::string, std::vector<double>> by_group;
  for (std::size_t i = 0; i < reactions.size(); i++) {
    std::vector<double>& sum = by_group.try_emplace(body.settings.dirichlet[i].group, body.dim).first->second;
    for (int d = 0; d < body.dim; d++) sum[d] += reactions[i][d];
  }
  for (const auto& [group, force] : by_group) report.set({"reactions", group}, force);

  for (const Probe& probe : problem.probes) report_probe(report, probe, body, shown);
}

sinter::DerivedFields stress_fields(const Body& body) {
  sinter::DerivedFields derived{
      body.unknowns, body.shown(), body.u, {{"stress", 6}, {"von_mises"}, {"J"}, {"energy_density"}}};
  if (body.tension) derived.fields.push_back({"plastic_strain"});
  return derived;
}

}  // namespace elasticity
