#pragma once

#include <string>
#include <vector>

namespace sinter::bench {

/// Prints a row for each of the cases, named pic:degree. `particles` is a number, or empty for the backend's default.
/// Throws an Error if a step loses particles or charge. It starts and ends PETSc, so it runs once a process.
void time_particle_steps(const std::string& resource, const std::vector<std::string>& names,
                         const std::string& particles);

}  // namespace sinter::bench
