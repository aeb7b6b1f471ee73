// Integrands at particles. All is collective.
#pragma once

#include "form/term.hpp"

namespace sinter::petsc {

/// The operators of `evaluate_at_particles`. This alone is not collective.
Composite pose_at_particles(Unknowns& space, const Term& term, const Domain& domain);
/// Overwrites a vector with the results of a term on particles, as [particle][result]. A null `u` is as for
/// Form::residual.
void evaluate_at_particles(Unknowns& space, const Term& term, Vec u, Vector& results);
Vector results_at_particles(Unknowns& space, const Term& term, Vec u);

/// A field itself, or its gradient, at the points of a rule.
Vector field_at_particles(const Space& space, Vec u, const std::shared_ptr<particles::Rule>& rule, bool gradient);

/// For so many numbers at each particle, of the type of a space's own.
Handle<Vec> create_particle_vector(const Discretization& space, const particles::Cloud& cloud, int components);

}  // namespace sinter::petsc
