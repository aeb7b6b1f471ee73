// Reads back the files that Output writes.
#pragma once

#include <filesystem>

#include "mesh/read/draft.hpp"

namespace sinter::petsc {

/// The cells and the arrays of a .vtu or .vtkhdf file. Not collective.
read::Draft read_grid(const std::filesystem::path& path);
/// Likewise from the text of a .vtu file, whose name is for messages.
read::Draft read_vtu(std::string_view text, const std::string& name);

}  // namespace sinter::petsc
