// Files of particles. They are copied from the device a stretch at a time.
#pragma once

#include <sinter/sample.hpp>

#include "io/relay.hpp"
#include "particles/cloud.hpp"

namespace sinter::petsc {

/// Numbers in the backend's memory, as [particle][width].
SpreadArray rows_of(const particles::Cloud& cloud, const double* values, int width);

/// For pieces that are all on material points. Collective.
void write_material_points(const DerivedFields& derived, const std::filesystem::path& path);

}  // namespace sinter::petsc
