#pragma once

#include <algorithm>
#include <sinter/plasma.hpp>

namespace sinter::particles {

inline double area_at(const CrossSection& section, double energy) {
  const auto& [kind, threshold, energies, areas] = section;
  if (energy < threshold) return 0;
  const std::size_t above = std::ranges::upper_bound(energies, energy) - energies.begin();
  if (above == 0 || above == energies.size()) return above == 0 ? areas.front() : areas.back();
  const double share = (energy - energies[above - 1]) / (energies[above] - energies[above - 1]);
  return areas[above - 1] + share * (areas[above] - areas[above - 1]);
}

}  // namespace sinter::particles
