#include <cmath>
#include <sinter/particles/mix.hpp>
#include <sinter/plasma.hpp>

#include "particles/cloud.hpp"
#include "particles/cross_section.hpp"

namespace sinter {
namespace {

using particles::Cloud;
using particles::CollideData;
using Kind = CrossSection::Kind;

void check_table(const CrossSection& section) {
  const auto is_bad = [](double number) { return !(number >= 0) || !std::isfinite(number); };
  check(!section.energies.empty() && section.energies.size() == section.areas.size() &&
            std::ranges::is_sorted(section.energies) && std::ranges::none_of(section.energies, is_bad) &&
            std::ranges::none_of(section.areas, is_bad) && !is_bad(section.threshold),
        "a cross section needs an area for each of some rising energies, and no number that is negative");
  check(section.threshold == 0 || section.kind == Kind::excitation || section.kind == Kind::ionization,
        "an elastic collision cannot have a threshold");
}

/// Sets the bounds on the frequency. `to_square` turns an energy into the square of a speed.
void find_bounds(const Collisions::Options& options, double to_square, CollideData& job) {
  std::vector<double> energies{0};
  for (const CrossSection& section : options.cross_sections) {
    std::ranges::copy(section.energies, std::back_inserter(energies));
    energies.push_back(section.threshold);
  }
  std::ranges::sort(energies);
  for (std::size_t i = 0; i < energies.size(); i++) {
    // Within an interval each area is linear. Its ends are taken from both sides, since a table may jump.
    const double low = energies[i], high = energies[std::min(i + 1, energies.size() - 1)];
    job.last = 0;
    for (const CrossSection& section : options.cross_sections) {
      job.last += options.gas_density * std::max(particles::area_at(section, std::nextafter(low, HUGE_VAL)),
                                                 particles::area_at(section, std::nextafter(high, low)));
    }
    job.greatest = std::max(job.greatest, job.last);
    job.top_frequency = std::max(job.top_frequency, job.last * std::sqrt(high * to_square));
  }
}

CollideData::Set set_of(Cloud& cloud, std::int64_t first) {
  return {reinterpret_cast<long long*>(cloud.columns[Cloud::id].values.data()),
          cloud.cell.data(),
          cloud.columns[Cloud::position].values.data(),
          cloud.columns[Cloud::reference].values.data(),
          cloud.column("velocity", 0, true).values.data(),
          cloud.column("weight").values.data(),
          first};
}

}  // namespace

struct Collisions::State {
  std::shared_ptr<Cloud> cloud, ions;
  std::uint64_t seed;
  runtime::Kernel* kernel;
  particles::Array<CollideData::Process> processes;
  particles::Array<double> table;
  particles::Array<int> parents;
  /// What is the same in each step.
  CollideData job;
};

Collisions::Collisions(const Particles& particles, const Options& options) {
  Cloud& cloud = *particles.cloud();
  cloud.check_kinetic("a collision");
  check(options.mass > 0 && options.gas_mass > 0 && options.gas_density >= 0 && options.gas_temperature >= 0,
        "collisions need positive masses, and a density and a temperature that are not negative");
  const std::shared_ptr<Cloud> ions = options.ions ? options.ions->cloud() : nullptr;
  if (std::ranges::count(options.cross_sections, Kind::ionization, &CrossSection::kind) > 0) {
    check(ions && ions.get() != &cloud && ions->shared_mesh == cloud.shared_mesh &&
              &ions->context.engine() == &cloud.context.engine(),
          "an ionisation needs another set of particles for its ions, on the same mesh and context");
    ions->check_kinetic("an ion");
  }
  const double gas_share = options.gas_mass / (options.mass + options.gas_mass);
  const double to_square = 2 * options.energy_unit / (gas_share * options.mass);
  std::vector<CollideData::Process> processes;
  std::vector<double> table;
  for (const CrossSection& section : options.cross_sections) {
    using enum CollideData::Process::Kind;
    check_table(section);
    const std::int64_t first = std::ssize(table) / 2;
    processes.push_back({section.kind == Kind::backward     ? backward
                         : section.kind == Kind::ionization ? ionizing
                                                            : isotropic,
                         first, first + std::ssize(section.energies), section.threshold * to_square});
    for (std::size_t i = 0; i < section.energies.size(); i++)
      table.insert(table.end(), {section.energies[i] * to_square, section.areas[i] * options.gas_density});
  }
  CollideData job{.dim = cloud.mesh.dim,
                  .process_count = std::ssize(processes),
                  .gas_share = gas_share,
                  .thermal_speed = std::sqrt(options.gas_temperature / options.gas_mass)};
  find_bounds(options, to_square, job);
  state_ = std::make_shared<State>(State{particles.cloud(),
                                         ions,
                                         options.seed,
                                         &cloud.launcher.kernel(cloud.launcher.source("collide", "Collide")),
                                         {cloud.context, processes},
                                         {cloud.context, table},
                                         particles::Array<int>(cloud.context),
                                         job});
}

std::int64_t Collisions::collide(double duration, std::int64_t step) {
  using particles::Counter;
  Cloud& cloud = *state_->cloud;
  CollideData job = state_->job;
  job.own = set_of(cloud, 0);
  job.parents = state_->parents.reserve(state_->ions ? cloud.size : 0);
  job.counters = cloud.counters().data();
  job.key = particles::mix(particles::mix(state_->seed) + step);
  job.processes = state_->processes.data();
  job.table = state_->table.data();
  job.step = duration;
  cloud.counters().zero(0, Counter::size);
  cloud.launcher.run(*state_->kernel, cloud.size, job);
  const std::vector<int> counters = cloud.counters().get(Counter::size);
  const int births = counters[Counter::births];
  std::array<std::int64_t, 2> all{counters[Counter::collisions], births};
  MPI_Allreduce(MPI_IN_PLACE, all.data(), all.size(), MPI_INT64_T, MPI_SUM, cloud.mesh.comm());
  if (all[1] == 0) return all[0];

  Cloud& ions = *state_->ions;
  job.gives_birth = 1;
  job.own = set_of(cloud, cloud.append(births));
  job.ions = set_of(ions, ions.append(births));
  cloud.launcher.run(*state_->kernel, births, job);
  cloud.regroup(0);
  ions.regroup(0);
  return all[0];
}

}  // namespace sinter
