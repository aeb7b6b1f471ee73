#include "form/parent_means.hpp"

#include <sinter/physics/integrands.hpp>

#include "operator/algebra.hpp"

namespace sinter::petsc {

ParentMeans::ParentMeans(const Unknowns& finer, const Unknowns& coarser, const std::vector<Index>& parents,
                         const Term& term)
    : finer_(finer),
      store_(std::make_shared<PointStore>(
          coarser.fields[0], 1,
          PointStore::Places(coarser.first(), term.region.kind == Region::Kind::cells ? term.region : Region(), false,
                             nullptr, 1))),
      inverse_measures_(finer.first().context, store_->local->size()),
      means_(finer.first().context, store_->local->size()) {
  const Domain& domain = term.domain(*finer.domains);
  agree(finer.comm(), [&] {
    for (const Batch& batch : domain) {
      spec::Restriction made{.cells = std::ssize(batch.sides), .nodes = 1, .components = 1, .size = means_.size()};
      for (const Side side : batch.sides) made.offsets.push_back(store_->first_entry({parents[side.cell]}));
      targets_.push_back(std::make_shared<const spec::Restriction>(std::move(made)));
    }
  });
  Composite of_measures;
  integrate(term, Coefficient(1.0).scalars[0], of_measures, inverse_measures_);
  agree(finer.comm(), [&] { algebra::reciprocal(inverse_measures_, 0); });
}

void ParentMeans::integrate(const Term& term, const Coefficient::Scalar& coefficient, Composite& operators,
                            Vector& sums) const {
  Coefficients alone;
  alone.push_back(coefficient);
  Term integrand = term;
  integrand.physics = {physics::FirstCoefficient{}, alone};
  integrand.model = &spec::instance_of(integrand.physics, finer_.first().mesh->space_dim);
  integrand.sources = alone.sources();
  const std::shared_ptr<const Tables> own = term.own_tables();
  const Tables& at = own ? *own : *finer_.tables();
  const Domain& domain = term.domain(*finer_.domains);
  one_a_node_first(finer_.comm(), [&] {
    operators.parts.resize(domain.size());
    for (std::size_t i = 0; i < domain.size(); i++) {
      Pose posed("mean over parents", finer_, integrand, {}, domain[i], at);
      posed.integral.test = {{targets_[i], at.basis(domain[i], 0)}};
      posed.update(operators.parts[i], recompute);
    }
    operators.prepare(Action::apply);
  });
  agree(finer_.comm(), [&] {
    sums.zero();
    operators.run(Action::apply, nullptr, &sums);
  });
}

void ParentMeans::follow(const Term& term, const Coefficient::Scalar& coefficient) {
  integrate(term, coefficient, operators_, means_);
  agree(finer_.comm(), [&] { algebra::multiply(means_, means_, inverse_measures_); });
  store_->assign(means_);
  store_->refresh();
}

}  // namespace sinter::petsc
