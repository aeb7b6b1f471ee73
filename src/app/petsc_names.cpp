#include "app/petsc_names.hpp"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <functional>
#include <regex>
#include <vector>

#include "support/suggest.hpp"

namespace sinter::app {
namespace {

using Words = std::vector<std::string>;
constexpr std::size_t npos = std::string::npos;

// clang-format off
/// How the options start that the type of an object decides on: first those that a nested solver may have too.
const Words solver_classes = {"ksp_", "pc_", "snes_", "mat_", "matmatmult_", "matptap_", "matproduct_", "matstash_", "npc_", "sub_"};
const Words other_classes = {"dm_", "vec", "is_", "sf_", "petscsf_", "petscpartitioner_", "partition_", "viewer_", "draw_",
    "device_", "fas_"};
/// PetscFinalize reads these.
const Words closing_options = {"options_", "log_", "malloc_", "memory_view", "objects_dump", "citations", "get_total_flops",
    "mpidump", "nox"};
/// Words in the options of packages that PETSc may be built without.
const Words packages = {"gpu", "cuda", "cusparse", "hip", "hipsparse", "sycl", "kokkos", "hypre", "ml", "hpddm", "amgx", "mumps",
    "superlu", "cholmod", "umfpack", "klu", "pastix", "strumpack", "mkl", "parmetis", "ptscotch"};
/// A case for a GPU may have these, which a PETSc without one lacks.
const Words gpu_options = {"use_gpu_aware_mpi", "device_enable", "device_select", "device_view", "matptap_backend_cpu",
    "matmatmult_backend_cpu", "mat_product_algorithm_backend_cpu"};
// clang-format on

/// Longer text is no name of an option.
constexpr std::size_t max_name = 250;

bool starts_with_any(const std::string& key, const Words& starts) {
  return std::ranges::any_of(starts, [&](const std::string& start) { return key.starts_with(start); });
}

/// The length of the prefix that a type of solver gives to a solver inside it, if the key starts with one, or else 0.
std::size_t nested_prefix(const std::string& key) {
  static const std::regex prefix(
      "(mg|fas)_(levels_(\\d+_)?(up_)?|coarse_|fine_)|sub_(\\d+_)?|npc_|redundant_|telescope_|(pc_gamg_|ksp_)?esteig_|"
      "fieldsplit_((?!(ksp|pc|mat|mg|sub|redundant|fieldsplit)_)[a-z0-9]+_)*|pc_bddc_(dirichlet|neumann|coarse)_(l\\d+_"
      ")?|"
      "pc_gamg_(?=mat_)|snes_(?=ksp_ew_)");
  std::smatch match;
  const bool found =
      key.size() <= max_name && std::regex_search(key, match, prefix, std::regex_constants::match_continuous);
  return found ? match.length() : 0;
}

/// Calls `visit` with the end of each string in a piece of memory, as far back as it could be a name. The linker lets a
/// string share the end of a longer one. The gaps between a program's constants would alarm AddressSanitizer.
[[gnu::no_sanitize_address]] void for_each_name(const char* memory, std::size_t size,
                                                const std::function<void(std::string)>& visit) {
  std::size_t start = 0;
  for (std::size_t i = 0; i < size; i++) {
    const char c = memory[i];
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    if (is_letter || (c >= '0' && c <= '9') || c == '_' || c == '%') continue;
    if (c == '\0' && i > start + 1 && i < start + max_name && (memory[start] == '-' || memory[i - 1] == '_')) {
      std::string text;
      for (std::size_t j = start; j < i; j++) text += char{memory[j]};
      visit(std::move(text));
    }
    start = c == '-' ? i : i + 1;
  }
}

/// Does that for the constants of PETSc, Sinter and the program, whose name here is empty.
int scan_library(dl_phdr_info* library, std::size_t /*size*/, void* visit) {
  const std::string name = std::filesystem::path(library->dlpi_name).filename();
  if (!name.empty() && name.find("petsc") == npos && name.find("slepc") == npos && !name.starts_with("libsinter"))
    return 0;
  for (int i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) & segment = library->dlpi_phdr[i];
    // Some linkers put constants with the code, and then no segment comes after it that is only read.
    const bool constants_follow = i + 1 < library->dlpi_phnum && library->dlpi_phdr[i + 1].p_type == PT_LOAD &&
                                  library->dlpi_phdr[i + 1].p_flags == PF_R;
    const bool holds_constants = segment.p_flags == PF_R || (segment.p_flags == (PF_R | PF_X) && !constants_follow);
    if (segment.p_type != PT_LOAD || !holds_constants) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    for_each_name(reinterpret_cast<const char*>(library->dlpi_addr + segment.p_vaddr), segment.p_filesz,
                  *static_cast<const std::function<void(std::string)>*>(visit));
  }
  return 0;
}

}  // namespace

PetscNames::PetscNames() {
  std::function<void(std::string)> visit = [this](const std::string& text) { add(lower_case(text)); };
  dl_iterate_phdr(scan_library, &visit);
}

void PetscNames::add(std::string text) {
  // PETSc fills in numbers, as in -pc_fieldsplit_%d_fields, and prefixes, as in -%s_patch_local_type.
  if (text.find('%') != npos) {
    static const std::regex number("%l*d"), prefix("%s_?");
    text = std::regex_replace(std::regex_replace(text, number, "#"), prefix, "");
  }
  if (text.starts_with('-')) {
    // A dash and one word may be anything, such as a compiler's flag. PETSc reads such options as it starts or ends.
    if (text.find('_') != npos || starts_with_any(text.substr(1), closing_options)) names_.insert(text.substr(1));
    return;
  }
  // The linker may have merged a prefix with the end of another.
  for (std::size_t start = 0; start < text.size(); start = std::min(text.find('_', start), text.size()) + 1)
    prefixes_.insert(text.substr(start));
}

bool PetscNames::has(const std::string& name) const {
  static const std::regex number("_\\d+(?=_|$)");
  return names_.contains(name) || names_.contains(std::regex_replace(name, number, "_#"));
}

bool PetscNames::some_name_starts(const std::string& start) const {
  const auto next = names_.lower_bound(start);
  return next != names_.end() && next->starts_with(start);
}

bool PetscNames::is_spelt_out(std::string_view prefix) const {
  if (prefix.empty()) return true;
  for (std::size_t end = prefix.size(); end > 0; end--) {
    const std::string_view part = prefix.substr(0, end);
    const bool is_number = part.find_first_not_of("0123456789") == end - 1;
    if (part.ends_with('_') && (is_number || prefixes_.contains(part))) return is_spelt_out(prefix.substr(end));
  }
  return false;
}

bool PetscNames::is_of_absent_package(const std::string& name) const {
  return std::ranges::any_of(packages, [&](const std::string& package) {
    const std::size_t place = (name + "_").find("_" + package + "_");
    if (place == npos) return false;
    return !some_name_starts(name.substr(0, place + 1) + package);
  });
}

PetscNames::Verdict PetscNames::judge(const std::string& key) const {
  if (key.size() > max_name) return Verdict::unknown;
  std::string name = key;
  while (!has(name) && nested_prefix(name) > 0) name.erase(0, nested_prefix(name));
  if (std::ranges::count(gpu_options, name) > 0) return Verdict::optional;
  const bool optional =
      starts_with_any(name, solver_classes) ||
      (name == key && (starts_with_any(name, other_classes) || starts_with_any(name, closing_options)));
  if (has(name)) return optional ? Verdict::optional : Verdict::real;
  if (optional && is_of_absent_package(name)) return Verdict::optional;

  Verdict verdict = Verdict::unknown;
  for (std::size_t end = name.find('_'); end != npos; end = name.find('_', end + 1)) {
    const std::string rest = name.substr(end + 1);
    if (rest.find('_') == npos || !has(rest)) continue;
    // Some preconditioners make up prefixes under their own, as in -pc_bddc_aggregator_0_mat_partitioning_type.
    const std::size_t type_end = name.starts_with("pc_") ? name.find('_', std::strlen("pc_")) : npos;
    const bool is_under_type = type_end < end && some_name_starts(name.substr(0, type_end + 1));
    if (is_under_type || is_spelt_out(std::string_view(name).substr(0, end + 1))) return Verdict::real;
    verdict = Verdict::odd_prefix;
  }
  return verdict;
}

std::set<std::string> PetscNames::near(const std::string& key) const {
  std::size_t length = 0;
  while (const std::size_t more = nested_prefix(key.substr(length))) length += more;
  std::set<std::string> keys;
  for (const std::string& name : names_) {
    if (!starts_like_petsc(name) || name.find_first_of("#%") != npos) continue;
    keys.insert(key.substr(0, length) + name);
    if (!key.ends_with("_" + name)) continue;
    for (const char* prefix : {"mg_levels_", "mg_coarse_", "sub_"}) keys.insert(prefix + name);
  }
  return keys;
}

bool starts_like_petsc(const std::string& key) {
  return nested_prefix(key) > 0 || starts_with_any(key, solver_classes) || starts_with_any(key, other_classes) ||
         starts_with_any(key, closing_options);
}

}  // namespace sinter::app
