#include "mesh/read/read.hpp"

#include <algorithm>
#include <fstream>

#include "mesh/read/formats.hpp"
#include "mesh/read/steps.hpp"
#include "mesh/read/text.hpp"
#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter::read {
namespace {

enum class Format { gmsh, exodus, abaqus };

std::optional<Format> format_of(const std::filesystem::path& path) {
  const std::string ending = lower_case(path.extension().string());
  constexpr std::array exodus{".e", ".exo", ".ex2", ".exii", ".exoii", ".g", ".gen"};
  if (ending.starts_with(".msh")) return Format::gmsh;
  if (std::ranges::find(exodus, ending) != exodus.end()) return Format::exodus;
  if (ending == ".inp") return Format::abaqus;
  return {};
}

}  // namespace

Draft draft_of(const std::filesystem::path& path, bool with_data) {
  const std::optional<Format> format = format_of(path);
  check(format.has_value(), "{}: this is not the name of a Gmsh, Exodus II or Abaqus file", path.string());
  check_mesh_file(path);
  if (format == Format::exodus) return read_exodus(path, with_data);
  const std::string contents = contents_of(path);
  return format == Format::gmsh ? read_gmsh(contents, path.string(), with_data) : read_abaqus(contents, path);
}

bool is_known_format(const std::filesystem::path& path) { return format_of(path).has_value(); }

void check_mesh_file(const std::filesystem::path& path) {
  check(std::filesystem::is_regular_file(path), "{}: there is no such mesh file", path.string());
  check(std::ifstream(path).is_open(), "{}: the mesh file cannot be opened for reading", path.string());
  check(std::filesystem::file_size(path) > 0, "{}: the mesh file is empty", path.string());
}

Description read_mesh(const std::filesystem::path& path, const Options& options) {
  return finish(draft_of(path), options);
}

Description finish(Draft draft, const Options& options) {
  Reading reading{.draft = std::move(draft), .options = options};
  choose_cells(reading);
  gather_nodes(reading);
  check_model(reading);
  orient_cells(reading);
  const Adjacency adjacency(reading);
  check_contact(reading, adjacency);
  make_groups(reading, adjacency);
  if (options.periodic) pair_sides(reading, adjacency);
  reading.mesh.notices = std::move(reading.draft.notices);
  return std::move(reading.mesh);
}

}  // namespace sinter::read
