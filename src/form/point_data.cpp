#include <sinter/data.hpp>
#include <sinter/physics/integrands.hpp>

#include "form/term.hpp"

namespace sinter {

void PointData::interpolate(const Coefficients& formulas) const {
  petsc::PointStore& store = *store_;
  check(std::ssize(formulas) == store.components, "there are {} formulas for {} components", formulas.size(),
        store.components);
  const petsc::Unknowns space({store.space});
  // The one point of the lowest rule is the centre.
  const petsc::Tables centres(1), &at = store.tables() ? *store.tables() : centres;
  const petsc::Domain& domain = space.domains->of(store.places.region, store.places.whole_gradient);
  // The integrand takes no notice of its field, so the term need not have the space's components.
  const auto scalars = std::make_shared<petsc::Discretization>(
      store.space->context, store.space->mesh, SpaceOptions{.degree = 0, .discontinuous = true},
      petsc::StorageTypes{space.layout()->vector_type, space.layout()->matrix_type});
  scalars->set_time(store.space->time());
  const petsc::Unknowns cells({scalars});
  Vector values(store.space->context, store.local->size());
  values.zero();
  for (int c = 0; c < store.components; c++) {
    Coefficients one;
    one.push_back(formulas[c]);
    const petsc::Term term(cells, {physics::FirstCoefficient(), one}, store.places.region, {});
    term.refresh();
    petsc::one_a_node_first(space.comm(), [&] {
      for (const petsc::Batch& batch : domain) {
        spec::Restriction component = *store.on(batch, at).restriction;
        component.components = 1;
        for (std::int32_t& offset : component.offsets) offset += c;
        petsc::Pose posed("point data", cells, term, {}, batch, at);
        posed.integral.test = {{std::make_shared<const spec::Restriction>(std::move(component)), nullptr}};
        std::shared_ptr<Operator> made;
        posed.update(made, petsc::recompute);
        if (made) made->run(Action::apply, nullptr, &values);
      }
    });
  }
  store.assign(values);
}

}  // namespace sinter
