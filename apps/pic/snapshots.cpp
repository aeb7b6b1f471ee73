#include "snapshots.hpp"

#include <sinter/physics/integrands.hpp>

#include "support.hpp"

namespace pic {

using sinter::call;

void Snapshots::reserve(const sinter::Options& options, const Problem& problem) {
  if (problem.output.empty()) return;
  options.reserve_series("output");
  for (const Species& species : problem.species) {
    if (problem.output_particles) options.reserve_series("output", "_" + species.name);
  }
}

Snapshots::Snapshots(const Problem& problem, const sinter::Space& space, const sinter::Checkpoint& state)
    : problem_(problem), space_(space), density_(space) {
  const sinter::Output checked(PETSC_COMM_WORLD, problem.output);
  for (const auto& [name, particles] : state.particles)
    species_.try_emplace(name, particles, sinter::Projection(particles, space, {.keep_matrix = false}));
}

double Snapshots::time_of(int step) const { return std::stod(exact(step * problem_.dt)); }

void Snapshots::begin(const std::string& run, std::optional<int> resumed_at) {
  sinter::SeriesOptions options{.digits = 6, .run = run};
  if (resumed_at) options.keep_until = time_of(*resumed_at);
  for (const Species& species : problem_.species) {
    if (problem_.output_particles) options.parts.push_back("_" + species.name);
  }
  series_.emplace(PETSC_COMM_WORLD, problem_.output, options);
  empty_ = series_->empty();
}

bool Snapshots::is_due(int step) const {
  return series_ && (empty_ || step == problem_.steps || step % problem_.output_interval == 0);
}

void Snapshots::write(int step, const Field& field, const Averages& averages) {
  std::vector<sinter::NamedField> fields{{"potential", space_, field.potential()}};
  std::vector<sinter::Handle<Vec>> vectors;
  const auto add_field = [&](const std::string& name, sinter::Handle<Vec> values) -> Vec {
    fields.push_back({name, space_, vectors.emplace_back(std::move(values))});
    return vectors.back();
  };
  if (averages.has_fields()) add_field("mean_potential", averages.potential());
  for (std::size_t s = 0; s < problem_.species.size(); s++) {
    const std::string& name = problem_.species[s].name;
    add_field(name + "_density", density_.of(field.weights(s)));
    if (averages.has_fields()) add_field(name + "_mean_density", density_.of(averages.weights(s)));
    for (int d = 0; d < 3; d++)
      species_.at(name).second.project("velocity", d,
                                       add_field(name + "_velocity_" + "xyz"[d], space_.create_vector()));
  }
  const sinter::Handle<Vec> opposite = space_.create_vector();
  call(VecAXPY(opposite, -1, field.potential()));
  const sinter::DerivedFields derived{
      space_, {{sinter::physics::Itself<0, true>{}}}, opposite, {{"electric_field", field.dimension()}}};
  for (const auto& species : species_) {
    if (!problem_.output_particles) break;
    series_->add("_" + species.first, step, time_of(step),
                 [&](const std::filesystem::path& file) { species.second.first.write(file); });
  }
  series_->add("", step, time_of(step), [&](const std::filesystem::path& file) {
    sinter::Output(PETSC_COMM_WORLD, file).write(fields, derived);
  });
  empty_ = false;
}

}  // namespace pic
