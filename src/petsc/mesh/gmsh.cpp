#include "petsc/mesh/gmsh.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include "petsc/call.hpp"
#include "petsc/mesh/groups.hpp"

namespace sinter::petsc {
namespace {

using Numbers = std::vector<std::int64_t>;

/// The whole numbers at the start of the next line. None at the end of a section.
Numbers next_line(std::istream& file) {
  std::string line;
  std::getline(file >> std::ws, line);
  Numbers numbers;
  char* end = nullptr;
  for (const char* at = line.c_str();; at = end) {
    const std::int64_t number = std::strtoll(at, &end, 10);
    if (end == at) return numbers;
    numbers.push_back(number);
  }
}

/// Calls `visit` with the lines of a section that start with a number. In format 4.1 they come in blocks, and a block
/// of nodes has their coordinates after their numbers. Returns whether the section was as expected.
template <class Visit>
bool for_each_entry(std::istream& file, std::string_view section, bool in_blocks, const Visit& visit) {
  for (std::string line; std::getline(file, line) && !line.starts_with(section);) {
  }
  const Numbers counts = next_line(file);
  if (counts.size() != (in_blocks ? 4 : 1)) return false;
  for (std::int64_t block = 0; block < (in_blocks ? counts[0] : 1); block++) {
    const Numbers start = in_blocks ? next_line(file) : counts;
    if (start.size() != counts.size()) return false;
    for (std::int64_t i = 0; i < start.back(); i++) {
      const Numbers entry = next_line(file);
      if (entry.empty()) return false;
      visit(entry);
    }
    for (std::int64_t i = 0; in_blocks && section == "$Nodes" && i < start.back(); i++) next_line(file);
  }
  std::string end;
  return file >> end && end.starts_with("$End");
}

}  // namespace

std::string gmsh_header(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string header;
  for (std::string line; std::getline(file, line) && !line.starts_with("$Entities") && !line.starts_with("$Nodes");) {
    if (header.empty() && !line.starts_with("$MeshFormat")) break;
    header += line + '\n';
  }
  return header;
}

void check_gmsh_nodes(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string section, version;
  int binary = 1;
  file >> section >> version >> binary;
  const bool in_blocks = version == "4.1";
  if (binary != 0 || (!in_blocks && !version.starts_with('2'))) return;
  // Any other fault is left to PETSc.
  Numbers nodes;
  if (!for_each_entry(file, "$Nodes", in_blocks, [&](const Numbers& node) { nodes.push_back(node[0]); })) return;
  std::ranges::sort(nodes);
  std::string fault;
  const bool whole = for_each_entry(file, "$Elements", in_blocks, [&](const Numbers& element) {
    // In format 2, the third number counts the tags before the nodes.
    const std::size_t first = in_blocks || element.size() < 3 ? 1 : 3 + static_cast<std::size_t>(element[2]);
    for (std::size_t i = first; i < element.size() && fault.empty(); i++) {
      if (!std::ranges::binary_search(nodes, element[i]))
        fault = fmt::format("element {} has the node {}, which the file lacks", element[0], element[i]);
    }
  });
  check(!whole || fault.empty(), "{}: {}", path.string(), fault);
}

void name_groups(DM dm, const std::string& header) {
  const std::size_t section = header.find("$PhysicalNames");
  if (section == std::string::npos) return;
  PetscInt dim = 0;
  call(DMGetDimension(dm, &dim));
  std::istringstream lines(header.substr(section));
  std::string name;
  int count = 0, depth = 0;
  lines >> name >> count;
  for (PetscInt number = 0; lines >> depth >> number >> std::quoted(name, '"', '\0');) {
    if (depth > dim || name.empty()) continue;
    check(name != "depth" && name != "celltype", "the group name '{}' is one that PETSc keeps for itself", name);
    DMLabel numbered = nullptr, named = nullptr;
    call(DMGetLabel(dm, numbered_label(depth, static_cast<int>(dim)), &numbered));
    call(DMCreateLabel(dm, name.c_str()));
    call(DMGetLabel(dm, name.c_str(), &named));
    for (const PetscInt point : labelled_points(dm, numbered, depth, number))
      call(DMLabelSetValue(named, point, number));
  }
}

}  // namespace sinter::petsc
