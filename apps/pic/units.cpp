#include "units.hpp"

#include <cmath>
#include <iostream>

#include "plasma.hpp"
#include "support.hpp"

namespace pic {

Units::Units(const sinter::Options& options)
    : si(options.choice("units", "Of all numbers", {"normalised", "si", "normalized"}) == "si") {
  if (!si) return;
  // CODATA 2018.
  permittivity = 8.8541878128e-12;
  elementary_charge = 1.602176634e-19;
  electron_mass = 9.1093837015e-31;
}

void Units::check(const sinter::Options& options, const Problem& problem) const {
  if (options.has("units")) return;
  const auto refuse = [&](const std::string& key, double value) {
    options.reject(key,
                   text(value, " seems to be in SI units, but the default ones are normalised, with a permittivity",
                        " of 1. Give -units si, or -units normalised to run these numbers as they are."));
  };
  for (const Species& species : problem.species) {
    const std::string prefix = "species_" + species.name;
    const double density = species.density.constant().value_or(0);
    if (species.charge != 0 && std::abs(species.charge) < 1e-16) refuse(prefix + "_charge", species.charge);
    if (species.mass < 1e-20) refuse(prefix + "_mass", species.mass);
    // With an electron's charge and mass left at 1, such a step would not see the plasma frequency.
    if (problem.dt < 1e-7 && density > 1e9 && density * std::pow(species.charge * problem.dt, 2) / species.mass < 1e-5)
      refuse(prefix + "_density", density);
  }
}

double Units::gas_temperature(const sinter::Options& options) const {
  constexpr const char* key = "gas_temperature";
  constexpr double boltzmann = 1.380649e-23;
  // No gas is neutral at so many eV.
  constexpr double most_electronvolts = 20;
  std::string given =
      sinter::CaseRecord::spelling(options.string(key, "Its temperature. In SI, it may end in K or eV", "0"));
  const bool kelvin = si && given.ends_with('k'), electronvolts = si && given.ends_with("ev");
  given.resize(given.size() - (kelvin ? 1 : electronvolts ? 2 : 0));
  double value = -1;
  try {
    value = sinter::Formula(given, {}).constant().value_or(-1);
  } catch (const sinter::Error& error) {
    options.reject(key, error.what());
  }
  if (!(value >= 0) || !std::isfinite(value)) options.reject(key, "it must be finite, and cannot be negative");
  if (kelvin) return value * boltzmann;
  if (!si || electronvolts || value < most_electronvolts) return value * elementary_charge;
  if (PetscGlobalRank == 0) std::cerr << text("Note: -gas_temperature ", value, " is taken to be in kelvin.\n");
  return value * boltzmann;
}

}  // namespace pic
