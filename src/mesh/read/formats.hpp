// The readers. Each only takes its format apart; `finish` in steps.hpp checks the mesh.
#pragma once

#include <filesystem>
#include <string_view>

#include "mesh/read/draft.hpp"

namespace sinter::read {

/// Formats 2, 4.0 and 4.1, as text or binary. The name is for messages.
Draft read_gmsh(std::string_view contents, const std::string& name, bool with_data = false);

Draft read_exodus(const std::filesystem::path& path, bool with_data = false);

/// The files that it includes are found from `path`.
Draft read_abaqus(std::string_view contents, const std::filesystem::path& path);

/// By the reader that the name's ending says.
Draft draft_of(const std::filesystem::path& path, bool with_data = false);

}  // namespace sinter::read
