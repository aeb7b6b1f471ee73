#pragma once

#include <cstdint>
#include <sinter/context.hpp>
#include <string>
#include <vector>

namespace sinter::bench {

struct ParticleStep {
  std::int64_t particles = 0;
  /// The share of them that change cell in a step, and the device's peak memory for each.
  double moved = 0, bytes = 0;
  double seconds = 0, seeding_seconds = 0;
};

/// Throws an Error if a step loses particles or charge. PETSc must have been started.
ParticleStep time_particle_step(const Context& context, int degree, double wanted);

/// Prints a row for each of the cases, named pic:degree. `particles` is a number, or empty for the backend's default.
/// It starts and ends PETSc, so it runs once a process.
void time_particle_steps(const std::string& resource, const std::vector<std::string>& names,
                         const std::string& particles);

/// Without asking MPI to move a GPU's memory.
void start_petsc();

}  // namespace sinter::bench
