// A material as the options state it.
#pragma once

#include <functional>
#include <optional>
#include <sinter/app.hpp>
#include <sinter/physics.hpp>
#include <string>
#include <vector>

namespace elasticity {

struct Material {
  enum class Model { linear, neo_hookean, isochoric, mooney_rivlin, energy, j2, j2_finite };

  Model model = Model::linear;
  /// The shear modulus at rest, the part of it that is Mooney and Rivlin's mu_2, and Poisson's ratio.
  sinter::Formula shear, second_shear, poisson;
  /// Of the model `energy`: a formula of the invariants, or else of the principal stretches.
  sinter::Potential potential;
  bool in_stretches = false;
  /// Of a plastic model, in the order of physics::PlasticCoefficient.
  std::vector<sinter::Formula> plasticity;
  /// Whether the pressure is a field of its own; and whether a reduced rule stands for that, as it does in plasticity.
  bool mixed = false, reduced = false;
  /// Whether Poisson's ratio is 0.5 everywhere.
  bool incompressible = false;
  /// The harmonic mean of the shear modulus.
  double typical_shear = 0;

  [[nodiscard]] bool finite_strain() const { return model != Model::linear && model != Model::j2; }
  [[nodiscard]] bool plastic() const { return !plasticity.empty(); }
};

/// What a material needs to know of its place.
struct Place {
  std::string prefix;
  /// Gives the integrals of physics::CoefficientChecks for a formula.
  std::function<std::vector<double>(const sinter::Formula&)> integrals;
};

/// Lists the keys of a material under -help, and makes them known whether or not its model takes them.
void declare_material(const sinter::Options& options, sinter::InputFields& fields, const std::string& prefix);

/// The material of each place. A key that is absent with the prefix is read without it. Refuses a key with a prefix
/// that its material does not take, and one without that none of them takes. Collective.
std::vector<Material> read_materials(const sinter::App& app, sinter::InputFields& fields,
                                     const std::vector<Place>& places, bool plane_stress, int degree);

}  // namespace elasticity
