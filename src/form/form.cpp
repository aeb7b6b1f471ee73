#include <sinter/form.hpp>

#include "form/form_state.hpp"
#include "form/reactions.hpp"

namespace sinter {

Form::Form(const MixedSpace& space) : state_(std::make_shared<petsc::FormState>(space.unknowns())) {}

Form::Form(const MixedSpace& space, const Physics& physics) : Form(space) { add(physics); }

MixedSpace Form::space() const { return MixedSpace(state_->space); }

int Form::add(const Physics& physics, const Region& region, const std::vector<int>& fields) {
  const std::size_t number = state_->size();
  state_->set(number, {*state_->space, physics, region, fields});
  return static_cast<int>(number);
}

void Form::set(int term, const Physics& physics) {
  const petsc::Term& old = state_->term(term);
  check(old.region.kind != Region::Kind::faces || physics.data().whole_gradient == old.physics.data().whole_gradient,
        "the new physics of term {} must see the same gradient on its faces as the old", term);
  state_->set(term, {*state_->space, physics, old.region, old.fields});
}

bool Form::is_linear() const { return state_->is_linear(); }

void Form::residual(::Vec u, ::Vec f) const { state_->residual(u, {}, f); }

void Form::linearize(::Vec u) { state_->linearize(u); }

void Form::residual(::Vec u, ::Vec rate, ::Vec f) const { state_->residual(u, {rate}, f); }

void Form::linearize(::Vec u, ::Vec rate, double shift) { state_->linearize(u, {rate, shift}); }

void Form::advance(double time, ::Vec u, ::Vec f) { state_->advance(time, u, f); }

std::vector<std::vector<double>> Form::reactions(::Vec u, ::Vec rate, int field) const {
  const Space own = space()[field];
  state_->load(u, {rate});
  state_->apply();
  return petsc::reactions(*state_, field, own.discretization()->options.dirichlet);
}

Mat Form::jacobian() const { return state_->matrix(); }

Mat Form::derivative(const Given& by, ::Vec u, ::Vec rate) {
  return state_->derivative(by.entries.at(0).source, u, {rate});
}

PointData Form::history(int term) const {
  auto store = std::dynamic_pointer_cast<petsc::PointStore>(state_->term(term).history);
  check(store != nullptr, "term {} keeps no history, or keeps it in a field of its particles", term);
  return PointData(std::move(store));
}

void Form::commit(::Vec u, ::Vec rate, const std::vector<int>& terms) { state_->commit(u, {rate}, terms); }

void Form::rollback() { state_->rollback(); }

void Form::approximate_schur_complement(const Form& approximation) {
  const petsc::Unknowns::Fields &all = state_->space->fields, &last = approximation.state_->space->fields;
  check(last.size() < all.size() && std::equal(last.rbegin(), last.rend(), all.rbegin()),
        "a Schur complement must be on the last fields of the form, and not on all");
  state_->linearization->schur_complement = petsc::share(approximation.jacobian());
  state_->linearization->schur_fields = static_cast<int>(last.size());
}

}  // namespace sinter
