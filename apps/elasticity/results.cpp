#include "results.hpp"

#include <algorithm>
#include <map>

namespace elasticity {
namespace {

using sinter::Probe;

// Among the results of physics::SolidFields.
constexpr int von_mises_at = 6, displacement_at = 9;
constexpr std::array stress_at{0, 3, 5, 3, 1, 4, 5, 4, 2};

std::vector<sinter::Piece> integrands(const Body& body) {
  std::vector<sinter::Piece> pieces;
  pieces.reserve(body.pieces.size());
  for (const Body::Piece& piece : body.pieces)
    pieces.push_back({piece.solid.fields, piece.part.group.region, piece.fields});
  return pieces;
}

/// The results of each material that has the probe, by its index in the body's pieces.
std::map<int, std::vector<double>> values_at(const Probe& probe, const Body& body) {
  return sinter::sample_pieces(body.unknowns, integrands(body), body.u, std::span(probe.point).first(body.dim));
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

void report_probe(const sinter::Report& report, const Probe& probe, const Body& body) {
  const std::map<int, std::vector<double>> sides = values_at(probe, body);
  // The mean of two sides would be a stress that exists in neither material, and the higher one is the safer to judge
  // by.
  const std::vector<double>& values =
      std::ranges::max_element(sides, {}, [](const auto& side) { return side.second[von_mises_at]; })->second;
  report.set({"probes", probe.name, "displacement"}, std::span(values).subspan(displacement_at, body.dim));
  report.set({"probes", probe.name, "stress"}, stress_of(values), 3);
  report.set({"probes", probe.name, "von_mises"}, values[von_mises_at]);
  if (sides.size() == 1) return;
  for (const auto& [piece, own] : sides) {
    report.set(side_key(probe, body.pieces[piece], "stress"), stress_of(own), 3);
    report.set(side_key(probe, body.pieces[piece], "von_mises"), own[von_mises_at]);
  }
}

}  // namespace

void check_probes(const sinter::Options& options, const Problem& problem, const Body& body) {
  for (const Probe& probe : problem.probes) {
    (void)probe.in(options, body.dim);
    if (values_at(probe, body).empty()) options.reject("probe_" + probe.name, "that point is outside the mesh.");
  }
}

void announce_state(const sinter::Report& report, const Problem& problem, const Body& body) {
  for (const char* key : {"strain_energy", "max_von_mises"}) report.announce(key);
  for (const sinter::Dirichlet& support : body.settings.dirichlet)
    report.announce({"reactions", support.group}, body.dim);
  for (const Probe& probe : problem.probes) {
    report.announce({"probes", probe.name, "displacement"}, body.dim);
    report.announce({"probes", probe.name, "stress"}, stress_at.size(), 3);
    report.announce({"probes", probe.name, "von_mises"});
    const std::map<int, std::vector<double>> sides = values_at(probe, body);
    if (sides.size() == 1) continue;
    for (const auto& [piece, values] : sides) {
      report.announce(side_key(probe, body.pieces[piece], "stress"), stress_at.size(), 3);
      report.announce(side_key(probe, body.pieces[piece], "von_mises"));
    }
  }
}

void report_state(const sinter::Report& report, const Problem& problem, const Body& body) {
  const Body::Totals totals = body.totals();
  report.set("cells", body.space.cells());
  report.set("dofs", body.unknowns.dofs());
  report.set("volume", totals.volume);
  report.set("strain_energy", totals.energy);
  report.set("max_von_mises", sinter::peaks(body.unknowns, integrands(body), body.u)[von_mises_at]);

  const std::vector<std::vector<double>> reactions = body.reactions();
  std::map<std::string, std::vector<double>> by_group;
  for (std::size_t i = 0; i < reactions.size(); i++) {
    std::vector<double>& sum = by_group.try_emplace(body.settings.dirichlet[i].group, body.dim).first->second;
    for (int d = 0; d < body.dim; d++) sum[d] += reactions[i][d];
  }
  for (const auto& [group, force] : by_group) report.set({"reactions", group}, force);

  for (const Probe& probe : problem.probes) report_probe(report, probe, body);
}

sinter::DerivedFields stress_fields(const Body& body) {
  return {body.unknowns, integrands(body), body.u, {{"stress", 6}, {"von_mises"}, {"J"}, {"energy_density"}}};
}

}  // namespace elasticity
