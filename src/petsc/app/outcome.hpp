// How the ranks of an app end together, whichever of them fail.
#pragma once

#include <mpi.h>

#include <optional>
#include <string>

namespace sinter::app {

/// Each rank calls it once, with its failure if it has one, on a communicator kept for this. One failure is printed.
/// Returns whether there was any; but if some ranks never come, because they wait for one that failed, it aborts.
bool any_failed(MPI_Comm comm, const std::optional<std::string>& failure);

}  // namespace sinter::app
