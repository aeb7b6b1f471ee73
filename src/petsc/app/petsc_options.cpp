#include "petsc/app/petsc_options.hpp"

#include <fmt/ranges.h>
#include <petscsnes.h>

#include <algorithm>
#include <cmath>

#include "petsc/call.hpp"
#include "support/suggest.hpp"

namespace sinter::app {
namespace {

using Words = std::vector<std::string>;

// clang-format off
/// PETSc's usual options, which may follow a prefix. It ignores most of them if they lack their value.
const Words whole_keys = {"ksp_max_it", "snes_max_it", "ksp_gmres_restart", "dm_refine", "dm_refine_pre", "dm_plex_dim",
    "dm_plex_box_faces", "dm_distribute_overlap", "dm_extrude", "pc_mg_levels"};
const Words real_keys = {"ksp_rtol", "ksp_atol", "ksp_divtol", "snes_rtol", "snes_atol", "snes_stol", "dm_plex_box_lower",
    "dm_plex_box_upper", "pc_gamg_threshold"};
const Words name_keys = {"ksp_type", "pc_type", "snes_type", "snes_linesearch_type", "ksp_norm_type", "dm_vec_type",
    "dm_mat_type", "dm_plex_shape", "dm_plex_box_bd", "dm_plex_reorder", "petscpartitioner_type", "pc_factor_mat_solver_type"};
const Words other_keys = {"dm_plex_filename", "dm_plex_simplex", "dm_view", "ksp_view", "snes_view", "log_view", "ksp_monitor",
    "ksp_monitor_true_residual", "snes_monitor", "ksp_converged_reason", "snes_converged_reason", "options_file",
    "options_left", "options_view", "malloc_dump", "use_gpu_aware_mpi"};

/// A key is PETSc's if it starts with one of these words, or has one of the first five further on.
const Words classes = {"ksp", "pc", "snes", "dm", "mat", "vec", "mg", "ts", "is", "sf", "log", "options", "malloc", "memory",
    "info", "petsc", "petscpartitioner", "petscspace", "petscdualspace", "petscfe", "petscds", "viewer", "draw", "device",
    "matptap", "matmatmult", "matstash", "vecscatter", "checkfunctionlist", "objects", "mpidump"};
/// Whether these are read depends on other options and on the number of ranks.
const Words families = {"pc_factor_", "mg_", "sub_", "fieldsplit_", "snes_", "mat", "vec", "sf_", "petsc", "options_", "log_",
    "malloc", "memory_", "device_", "viewer_", "dm_plex_box_", "dm_plex_gmsh_", "dm_distribute", "dm_partition"};
// clang-format on

Words usual_keys() {
  Words keys;
  for (const Words* some : {&whole_keys, &real_keys, &name_keys, &other_keys})
    keys.insert(keys.end(), some->begin(), some->end());
  return keys;
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool is_among(const std::string& key, const Words& keys) {
  return std::ranges::any_of(keys,
                             [&](const std::string& other) { return key == other || key.ends_with("_" + other); });
}

bool is_viewer(const std::string& key) {
  return contains(key, "_view") || contains(key, "_monitor") || key.ends_with("_converged_reason");
}

bool is_petsc_key(const std::string& key) {
  const auto is_inside = [&](const std::string& word) { return contains(key, "_" + word + "_"); };
  return std::ranges::count(classes, key.substr(0, key.find('_'))) > 0 ||
         std::any_of(classes.begin(), classes.begin() + 5, is_inside);
}

/// The registered types of a class of solver.
Words types_of(std::string_view solver) {
  const char** names = nullptr;
  int count = 0;
  call(PetscFunctionListGet(solver == "ksp" ? KSPList : (solver == "pc" ? PCList : SNESList), &names, &count));
  Words types(names, names + count);
  call(PetscFree(names));
  return types;
}

bool is_conditional(const std::string& key) {
  const auto starts = [&](const std::string& start) { return key.starts_with(start); };
  for (const char* solver : {"ksp", "pc"}) {
    for (const std::string& type : types_of(solver)) {
      if (starts(fmt::format("{}_{}_", solver, type))) return true;
    }
  }
  return std::ranges::any_of(families, starts) || is_among(key, usual_keys());
}

bool is_used(const std::string& key) {
  PetscBool used = PETSC_FALSE;
  call(PetscOptionsUsed(nullptr, key.c_str(), &used));
  return used == PETSC_TRUE;
}

void put(const std::string& key, const Setting& setting) {
  const std::string value =
      key.ends_with("_filename") && key.starts_with("dm_") ? setting.path().string() : setting.value;
  call(PetscOptionsSetValue(nullptr, ("-" + key).c_str(), value.empty() ? nullptr : value.c_str()));
}

void normalise(const std::string& key, Setting& setting) {
  const bool whole = is_among(key, whole_keys);
  if (!whole && !is_among(key, real_keys) && !is_among(key, name_keys)) return;
  if (setting.value.empty()) setting.reject("needs a value.");
  Words parts = split(lower_case(setting.value));
  for (std::string& part : parts) {
    // PETSc has words for some numbers, such as `unlimited`.
    if (is_among(key, name_keys) || part == "unlimited" || part.starts_with("petsc_")) continue;
    const double number = to_number(setting, part);
    if (whole && (number != std::round(number) || std::abs(number) > 2e9)) {
      setting.reject(fmt::format("expected a whole number, not {}.", part));
    }
    part = whole ? fmt::format("{:.0f}", number) : fmt::format("{}", number);
  }
  if (parts.size() > 1 && !contains(key, "_box_") && !contains(key, "_threshold")) {
    setting.reject(fmt::format("expected one value, not '{}'.", setting.value));
  }
  setting.value = fmt::format("{}", fmt::join(parts, ","));
}

/// Collective, since some options are read on one rank only.
std::vector<Setting> unread(const OptionsState& state) {
  std::vector<Setting> candidates;
  std::vector<int> used;
  for (const auto& [key, setting] : state.settings.values) {
    if (!is_petsc_key(key) || std::ranges::count(state.known, key) > 0) continue;
    candidates.push_back({key, setting.value, setting.file, setting.line});
    used.push_back(is_used(key) ? 1 : 0);
  }
  MPI_Allreduce(MPI_IN_PLACE, used.data(), static_cast<int>(used.size()), MPI_INT, MPI_MAX, PETSC_COMM_WORLD);
  std::vector<Setting> result;
  for (std::size_t i = 0; i < used.size(); i++) {
    if (used[i] == 0) result.push_back(candidates[i]);
  }
  return result;
}

/// A usual key that differs by a slip of the hand: a letter or two, with the same first and last parts.
std::string near_miss(const std::string& key) {
  for (const std::string& other : usual_keys()) {
    const std::size_t start = std::ranges::mismatch(key, other).in1 - key.begin();
    const std::size_t end = std::mismatch(key.rbegin(), key.rend(), other.rbegin(), other.rend()).first - key.rbegin();
    if (start + end + 2 >= std::max(key.size(), other.size()) && key.size() + 1 >= other.size() &&
        key.size() <= other.size() + 1)
      return other;
  }
  return "";
}

}  // namespace

void export_settings(Settings& settings) {
  // PETSc would take a viewer's yes or no for the name of a file.
  std::erase_if(settings.values,
                [](const auto& pair) { return is_viewer(pair.first) && truth(pair.second.value) == false; });
  for (auto& [key, setting] : settings.values) {
    if (is_viewer(key) && truth(setting.value) == true) setting.value.clear();
    normalise(key, setting);
    put(key, setting);
  }
}

void merge_with_petsc(Settings& settings) {
  for (const auto& [key, setting] : settings.values) {
    if (!is_used(key)) put(key, setting);
  }
  PetscInt count = 0;
  char** names = nullptr;
  char** values = nullptr;
  call(PetscOptionsLeftGet(nullptr, &count, &names, &values));
  for (PetscInt i = 0; i < count; i++) {
    settings.values.try_emplace(lower_case(names[i]),
                                Setting{names[i], values[i] == nullptr ? "" : values[i], {}, 0, true});
  }
  call(PetscOptionsLeftRestore(nullptr, &count, &names, &values));
}

void refuse_unknown_keys(const OptionsState& state) {
  Words choices = usual_keys();
  choices.insert(choices.begin(), state.known.begin(), state.known.end());
  for (const auto& [key, setting] : state.settings.values) {
    const std::string words = key + "_";
    const auto is_under = [&](const std::string& prefix) { return words.starts_with(prefix + "_"); };
    if (std::ranges::count(state.known, key) > 0) {
      PetscBool marked = PETSC_FALSE;  // for -options_left
      call(PetscOptionsHasName(nullptr, nullptr, ("-" + key).c_str(), &marked));
    } else if (!setting.inherited && !is_used(key) && !is_petsc_key(key) && !is_among(key, other_keys) &&
               std::ranges::none_of(state.settings.replaced, is_under)) {
      std::string hint = suggestion(key, choices);
      const auto list = std::ranges::find_if(state.lists, is_under);
      if (list != state.lists.end()) hint += fmt::format(" A name after -{0}_ must be listed in -{0}.", *list);
      setting.reject("unknown option." + (hint.empty() ? " See -help." : hint));
    }
  }
}

void refuse_misspelt_keys(const OptionsState& state) {
  const Words usual = usual_keys();
  for (const Setting& setting : unread(state)) {
    const std::string& key = setting.key;
    if (is_among(key, usual) || state.settings.find(key)->inherited) continue;
    if (const std::string meant = near_miss(key); !meant.empty()) {
      setting.reject(fmt::format("unknown option. Did you mean '{}'?", meant));
    }
    // A solver that has read its options has asked for all but its viewers and those of other types.
    const bool is_solver_key = key.starts_with("ksp_") || key.starts_with("pc_");
    if (is_solver_key && !is_conditional(key) && !is_viewer(key))
      setting.reject("unknown option." + suggestion(key, usual));
  }
}

std::vector<Setting> ignored_settings(const OptionsState& state) {
  std::vector<Setting> settings = unread(state);
  std::erase_if(settings, [&](const Setting& setting) {
    return is_conditional(setting.key) || state.settings.find(setting.key)->inherited;
  });
  return settings;
}

std::string explain(const Settings& settings, const std::string& message) {
  for (const auto& [key, setting] : settings.values) {
    for (const std::string solver : {"ksp", "pc", "snes"}) {
      if (!is_among(key, {solver + "_type"}) || !contains(message, "type " + setting.value)) continue;
      const Words types = types_of(solver);
      if (types.empty() || std::ranges::count(types, setting.value) > 0) continue;
      return fmt::format("{}: PETSc has no such type as '{}'.{}", setting.where(), setting.value,
                         suggestion(setting.value, types));
    }
  }
  return message;
}

}  // namespace sinter::app
