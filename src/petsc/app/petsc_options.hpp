// Hands settings to PETSc, and finds the keys that nobody reads.
#pragma once

#include "petsc/app/options.hpp"

namespace sinter::app {

/// Checks the values of PETSc's usual options, spells them as PETSc wants, and puts all settings in its database.
/// It may come before PetscInitialize.
void export_settings(Settings& settings);
/// After PetscInitialize: puts the settings back over PETSc's other sources, such as PETSC_OPTIONS, and adds what only
/// those have.
void merge_with_petsc(Settings& settings);

/// Throws for a key that the app did not ask about and that does not look like PETSc's.
void refuse_unknown_keys(const OptionsState& state);
/// Throws for a key that PETSc has not read, and would have if it knew it. Collective.
void refuse_misspelt_keys(const OptionsState& state);
/// The settings that no rank has read, though they do not belong to another type of solver or mesh. Collective.
std::vector<Setting> ignored_settings(const OptionsState& state);
/// If a failure's message is about a type of solver that PETSc lacks, one that gives the place and a suggestion.
std::string explain(const Settings& settings, const std::string& message);

}  // namespace sinter::app
