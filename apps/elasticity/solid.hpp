#pragma once

#include <sinter/physics/solid.hpp>

#include "problem.hpp"

namespace elasticity {

/// The physics of the equations, of the energy and of the fields to show.
struct Law {
  sinter::Physics stress, energy, fields;
};

/// A material in its part of the body.
struct Solid : Law {
  /// If the model is for small strain: moduli like its own.
  std::optional<sinter::physics::LinearElastic> linear;
  /// If it is mixed: what stands for the Schur complement of its pressure.
  std::optional<sinter::Physics> schur_complement;
  /// And the pressure that its unknown is a share of.
  double pressure_scale = 0;
  /// If it is plastic, that law has only the deviator. These are the rest, and the deviator's equations with no flow.
  std::optional<Law> bulk;
  std::optional<sinter::Physics> unyielding;
  /// The first coefficients of physics::Viscosity.
  std::vector<sinter::Coefficient> damping;
};

/// `cell` is about the size of a cell, and `radius` the largest x. The fields of a plastic material read its mean
/// stress from `tension`.
Solid solid_of(const Problem& problem, const Part& part, const Material& material, double cell, double radius,
               const sinter::Coefficient& tension);

/// Hooke's law with just a shear modulus.
sinter::Physics shearing(const Problem& problem, const sinter::Coefficient& modulus);

}  // namespace elasticity
