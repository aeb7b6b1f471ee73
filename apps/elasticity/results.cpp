#include "results.hpp"

#include <map>

namespace elasticity {
namespace {

// Among the results of physics::SolidFields.
constexpr int von_mises_at = 6, displacement_at = 9;
constexpr std::array stress_at{0, 3, 5, 3, 1, 4, 5, 4, 2};

std::vector<sinter::Piece> integrands(const Body& body) {
  std::vector<sinter::Piece> pieces;
  pieces.reserve(body.pieces.size());
  for (const auto& [material, part] : body.pieces) pieces.push_back({material.fields, part.group.region});
  return pieces;
}

std::vector<double> values_at(const Probe& probe, const Body& body) {
  return sinter::sample(body.space, integrands(body), body.u, std::span(probe.point).first(body.dim));
}

}  // namespace

void check_probes(const sinter::Options& options, const Problem& problem, const Body& body) {
  for (const Probe& probe : problem.probes) {
    if (std::ssize(probe.point) != body.dim && (probe.point.size() != 3 || probe.point[2] != 0))
      options.reject("probe_" + probe.name, "expected " + std::to_string(body.dim) + " coordinates.");
    if (values_at(probe, body).empty()) options.reject("probe_" + probe.name, "that point is outside the mesh.");
  }
}

void report_state(const sinter::Report& report, const Problem& problem, const Body& body) {
  const Body::Totals totals = body.totals();
  report.set("cells", body.space.cells());
  report.set("dofs", body.space.dofs());
  report.set("volume", totals.volume);
  report.set("strain_energy", totals.energy);

  const std::vector<std::vector<double>> reactions = body.form.reactions(body.u);
  std::map<std::string, std::vector<double>> by_group;
  for (std::size_t i = 0; i < reactions.size(); i++) {
    std::vector<double>& sum = by_group.try_emplace(body.settings.dirichlet[i].group, body.dim).first->second;
    for (int d = 0; d < body.dim; d++) sum[d] += reactions[i][d];
  }
  for (const auto& [group, force] : by_group) report.set({"reactions", group}, force);

  for (const Probe& probe : problem.probes) {
    const std::vector<double> values = values_at(probe, body);
    std::array<double, stress_at.size()> stress{};
    for (std::size_t i = 0; i < stress.size(); i++) stress[i] = values[stress_at[i]];
    report.set({"probes", probe.name, "displacement"}, std::span(values).subspan(displacement_at, body.dim));
    report.set({"probes", probe.name, "stress"}, stress, 3);
    report.set({"probes", probe.name, "von_mises"}, values[von_mises_at]);
  }
}

Fields::Fields(const sinter::Context& context, const Body& body)
    : body_(body),
      tensors_(context, body.mesh, {.degree = body.settings.degree, .components = 6}),
      scalars_(context, body.mesh, {.degree = body.settings.degree}),
      stress_(tensors_.create_vector()),
      von_mises_(scalars_.create_vector()),
      j_(scalars_.create_vector()),
      energy_(scalars_.create_vector()) {}

std::vector<sinter::NamedField> Fields::update() const {
  std::vector<sinter::NamedField> fields{{"stress", tensors_, stress_},
                                         {"von_mises", scalars_, von_mises_},
                                         {"J", scalars_, j_},
                                         {"energy_density", scalars_, energy_}};
  sinter::sample(body_.space, integrands(body_), body_.u, fields);
  fields.insert(fields.begin(), {"displacement", body_.space, body_.u});
  return fields;
}

}  // namespace elasticity
