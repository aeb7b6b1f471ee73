#pragma once

#include <sinter/physics/solid.hpp>

#include "problem.hpp"

namespace elasticity {

/// A material in its part of the body, as the physics of the equations, of the energy and of the fields to show.
struct Solid {
  sinter::Physics stress, energy, fields;
  /// If the model is the linear one: moduli like its own.
  std::optional<sinter::physics::LinearElastic> linear;
  /// If it is mixed: what stands for the Schur complement of its pressure.
  std::optional<sinter::Physics> schur_complement;
};

/// `cell` is about the size of a cell, and `radius` the largest x.
Solid solid_of(const Problem& problem, const Part& part, const Material& material, double cell, double radius);

}  // namespace elasticity
