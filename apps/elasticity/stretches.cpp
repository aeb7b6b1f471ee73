#include "stretches.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <sinter/physics/stretch_energy.hpp>

#include "laws.hpp"

namespace elasticity {

sinter::Formula in_stretches(const std::string& energy, std::vector<std::string> names) {
  constexpr std::array invariants{"(lambda1^2+lambda2^2+lambda3^2)",
                                  "((lambda1*lambda2)^2+(lambda2*lambda3)^2+(lambda3*lambda1)^2)",
                                  "(lambda1*lambda2*lambda3)"};
  const auto in_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter > 127; };
  std::string written;
  for (auto start = energy.begin(); start != energy.end();) {
    const auto end = std::max(start + 1, std::find_if_not(start, energy.end(), in_word));
    const std::string word(std::exchange(start, end), end);
    const auto index = static_cast<std::size_t>(std::ranges::find(names, word) - names.begin());
    written += index < invariants.size() ? invariants[index] : word;
  }
  std::ranges::copy(stretch_names, names.begin());
  return sinter::Formula(written, names);
}

bool treats_stretches_alike(const sinter::Potential& energy) {
  // These are in order, and have about the volume of rest, so that a stiff bulk modulus hides nothing.
  std::vector<double> values{0.83, 1.07, 1.126};
  values.insert(values.end(), energy.parameters.begin(), energy.parameters.end());
  const double first = energy.formula(values);
  while (std::next_permutation(values.begin(), values.begin() + 3)) {
    if (std::abs(energy.formula(values) - first) > 1e-8 * std::abs(first)) return false;
  }
  return true;
}

Law stretch_law(const Material& material, double scale, const sinter::Coefficients& inside,
                const sinter::Coefficients& anywhere) {
  using sinter::physics::StretchEnergy;
  return general<StretchEnergy<false>, StretchEnergy<true>>(scale, inside, anywhere, material.potential);
}

}  // namespace elasticity
