#pragma once

#include <sinter/app.hpp>

namespace pic {

struct Problem;

/// Normalised units, in which all of these are 1, or SI.
struct Units {
  explicit Units(const sinter::Options& options);

  /// Throws an Error if -units is not given, and the numbers can only be SI.
  void check(const sinter::Options& options, const Problem& problem) const;
  /// The energy of -gas_temperature, which may end in K or eV.
  [[nodiscard]] double gas_temperature(const sinter::Options& options) const;

  bool si;
  /// An electron has minus that charge. Temperatures and cross sections count energy in that charge times one volt.
  double permittivity = 1, elementary_charge = 1, electron_mass = 1;
};

}  // namespace pic
