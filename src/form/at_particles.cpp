#include "form/at_particles.hpp"

#include <sinter/physics/integrands.hpp>

#include "operator/engine.hpp"

namespace sinter {
namespace petsc {

Composite pose_at_particles(Unknowns& space, const Term& term, const Domain& domain) {
  Composite all;
  for (const Batch& batch : domain) {
    Pose posed("values at particles", space, term, {space.in(), {}}, batch, *space.tables());
    posed.integral.test = {{term.rule->cloud->at_points(std::ssize(batch.sides), term.results()), nullptr}};
    posed.update(all.parts.emplace_back(), recompute);
  }
  std::erase(all.parts, nullptr);
  return all;
}

void evaluate_at_particles(Unknowns& space, const Term& term, Vec u, Vector& results) {
  term.refresh();
  const Domain& domain = term.domain(*space.domains);
  Composite parts;
  one_a_node_first(space.comm(), [&] {
    parts = pose_at_particles(space, term, domain);
    parts.prepare(Action::apply);
  });
  space.expand(u, space.in());
  agree(space.comm(), [&] {
    parts.overwrite(Action::apply, nullptr, &results);
    // The operators' memory is freed next.
    space.first().context.engine().device().synchronize();
  });
}

Vector results_at_particles(Unknowns& space, const Term& term, Vec u) {
  Vector results(space.first().context, term.rule->cloud->size * term.results());
  evaluate_at_particles(space, term, u, results);
  return results;
}

Vector field_at_particles(const Space& space, Vec u, const std::shared_ptr<particles::Rule>& rule, bool gradient) {
  using physics::Itself;
  Unknowns one({space.discretization()});
  const int components = one.first().options.components;
  check(components == 1 || components == rule->cloud->mesh.dim,
        "particles work with scalars and vectors, not with a space of {} components", components);
  const Physics itself = components == 1 ? (gradient ? Physics(Itself<0, true>()) : Physics(Itself<0, false>()))
                         : gradient      ? Physics(Itself<per_dimension, true>())
                                         : Physics(Itself<per_dimension, false>());
  Term term(one, {itself, {.kind = Region::Kind::particles, .cloud = rule->cloud}});
  term.rule = rule;
  return results_at_particles(one, term, u);
}

Handle<Vec> create_particle_vector(const Discretization& space, const particles::Cloud& cloud, int components) {
  check(cloud.count * components <= PETSC_INT_MAX,
        "{} numbers at each of {} particles are too many for PETSc's indices", components, cloud.count);
  return VectorLayout{.comm = space.layout().comm,
                      .vector_type = space.layout().vector_type,
                      .components = components,
                      .size = static_cast<PetscInt>(cloud.size * components)}
      .create_vector();
}

}  // namespace petsc

Handle<::Vec> sample_particles(const MixedSpace& space, const Piece& piece, ::Vec u) {
  petsc::Unknowns& on = *space.unknowns();
  const petsc::Term term(on, piece);
  check(term.rule != nullptr, "the piece is not on particles");
  Handle<::Vec> results = petsc::create_particle_vector(on.first(), *term.rule->cloud, term.results());
  Vector borrowed(on.first().context, term.rule->cloud->size * term.results());
  petsc::Failure failure;
  petsc::Access out(borrowed, results, petsc::Access::Mode::overwrite, failure);
  failure.raise(on.comm());
  petsc::evaluate_at_particles(on, term, u, borrowed);
  out.close(failure);
  failure.raise(on.comm());
  return results;
}

}  // namespace sinter
