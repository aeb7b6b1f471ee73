#include "form/form_state.hpp"

#include <algorithm>

#include "operator/algebra.hpp"

namespace sinter::petsc {
namespace {

using detail::Role;

/// Throws unless the physics returns a flux for each of its fields, and then its history if it has one.
void check_results(const Term& term) {
  std::vector<detail::PhysicsPart> wanted = term.model->arguments;
  std::erase_if(wanted, [](const detail::PhysicsPart& part) { return part.role == Role::rate; });
  const std::vector<detail::PhysicsPart>& results = term.model->results;
  const char* header = term.physics.data().header;
  check(results.size() == wanted.size(), "the physics of {} has {} results, but needs one for each State and History",
        header, results.size());
  for (std::size_t i = 0; i < wanted.size(); i++) {
    check(results[i].components == wanted[i].components &&
              (results[i].role == Role::history) == (wanted[i].role == Role::history),
          "the physics of {} gives {} components, but the space has {}", header, results[i].components,
          wanted[i].components);
  }
}

void add_to(Composite& sum, const std::vector<std::shared_ptr<Operator>>& operators) {
  std::ranges::copy_if(operators, std::back_inserter(sum.parts), [](const auto& part) { return part != nullptr; });
}

}  // namespace

FormState::FormState(const std::shared_ptr<Unknowns>& unknowns)
    : space(unknowns),
      linearization(std::make_shared<Linearization>(space, false)),
      locals_{space->in(), {}},
      jacobian_(Jacobian::of_form(linearization)),
      matrix_(Shell::create_matrix(jacobian_)) {
  jacobian_->touch(matrix_);
}

const Term& FormState::term(int number) const {
  check(number >= 0 && number < std::ssize(parts_), "there is no term {} in a form of {} terms", number, size());
  return linearization->entries()[number].term;
}

bool FormState::has_history() const {
  return std::ranges::any_of(parts_, [](const Part& part) { return part.next != nullptr; });
}

void FormState::pose(std::size_t number, const Term& term, Part& part) {
  const Domain& domain = term.domain(*space->domains);
  const std::shared_ptr<const Tables> own = term.own_tables();
  const Tables& at = own ? *own : *space->tables();
  const std::string name = fmt::format("residual of term {}", number);
  part.residuals.resize(domain.size());
  part.updates.resize(term.history ? domain.size() : 0);
  part.time = space->first().time();
  if (std::exchange(part.points_version, term.points_version()) != term.points_version()) can_roll_back_ = false;
  for (const auto& vector : {part.next, part.previous}) {
    if (vector && vector->size() != term.history->local->size())
      *vector = Vector(vector->context(), term.history->local->size());
  }
  agree(space->comm(), [&] {
    for (std::size_t i = 0; i < domain.size(); i++) {
      Pose posed(name.c_str(), *space, term, locals_, domain[i], at);
      std::vector<spec::Element>& test = posed.integral.test;
      for (const int field : term.fields)
        test.push_back(posed.in(space->fields[field]->on(domain[i], at), space->out()[field]));
      posed.update(part.residuals[i], recompute);
      if (!term.history) continue;
      test.assign(term.fields.size(), {});
      test.push_back(posed.in(term.history->on(domain[i], at), part.next));
      posed.update(part.updates[i], recompute);
    }
  });
}

void FormState::set(std::size_t number, Term term) {
  check_results(term);
  if (term.reads_rates() && locals_.rates.empty()) locals_.rates = space->create_locals();
  Part part;
  if (number < size()) part = {parts_[number].residuals, parts_[number].updates, 0, parts_[number].points_version};
  if (term.model->count(Role::history) > 0) {
    const int components = term.model->arguments.back().components;
    if (number < size() && parts_[number].next && this->term(number).history->components == components) {
      term.history = this->term(number).history;
      part.next = parts_[number].next;
      part.previous = parts_[number].previous;
    } else {
      const std::shared_ptr<const Tables> own = term.own_tables();
      if (!term.rule) {
        term.history = std::make_shared<PointStore>(
            space->fields[0], components,
            PointStore::Places(space->first(), term.region, term.physics.data().whole_gradient,
                               own ? own : space->tables(), components));
      }
      part.next = std::make_shared<Vector>(space->first().context, 0);
      part.previous = std::make_shared<Vector>(space->first().context, 0);
    }
  }
  if (term.rule) term.refresh();
  pose(number, term, part);
  for (const auto& residual : part.residuals) {
    if (residual) residual->expect(Action::apply);
  }
  linearization->set(number, term);
  parts_.resize(std::max(size(), number + 1));
  parts_[number] = std::move(part);
  prepared_ = false;
  // A SNES linearizes before it solves.
  jacobian_changed(serves_ksp_);
}

void FormState::jacobian_changed(bool assemble) {
  jacobian_->touch(matrix_);
  assembled_ = assemble;
  if (assemble && sparse_ != nullptr) copy_entries(matrix_, sparse_);
}

void FormState::linearize(Vec u, const Rates& rates, bool if_changed) {
  const Layers layers(matrix_);
  const bool as_it_was = assembled_ && layers.is_scalar() && layers.scale == 1 && layers.shift == 0;
  if (linearization->move_to(u, rates) || !if_changed || !as_it_was) jacobian_changed(true);
}

void FormState::load(Vec u, const Rates& rates) {
  expand(*space, u, rates, locals_);
  if (linearization->refresh_data()) jacobian_changed(serves_ksp_);
  for (std::size_t number = 0; number < size(); number++) {
    const Term& each = term(static_cast<int>(number));
    const auto has_time = [](const auto& coefficient) { return coefficient.formula.uses(Coefficient::Scalar::time); };
    if (parts_[number].points_version != each.points_version() ||
        (parts_[number].time != space->first().time() &&
         std::ranges::any_of(each.physics.data().coefficients, has_time)))
      pose(number, each, parts_[number]);
  }
}

void FormState::residual(Vec u, const Rates& rates, Vec f) {
  load(u, rates);
  apply();
  if (rates.values == nullptr) return space->reduce(u, f);
  // The prescribed entries need the rates of their values, even if no term does.
  if (locals_.rates.empty()) space->expand_rates(rates.values, space->in(), rates.step);
  space->reduce(rates.values, f, true);
}

void FormState::advance(double time, Vec u, Vec f) {
  // A difference quotient is good enough for a first guess, and needs no kernel of its own.
  constexpr double fraction = 1e-6;
  const Locals before = space->create_locals(), at_before = space->create_locals();
  const auto combine = [&](const Locals& y, double a, const Locals& x, double b) {
    agree(space->comm(), [&] {
      for (std::size_t i = 0; i < y.size(); i++) {
        if (b == 0) y[i]->zero();
        algebra::axpby(*y[i], a, *x[i], b);
      }
    });
  };
  linearize(u);
  space->expand(u, before);
  space->set_time(time);
  prescribe(u);

  load(u);
  combine(at_before, 1, space->in(), 0);
  combine(space->in(), 1, before, 0);
  combine(before, fraction, at_before, 1 - fraction);
  apply();
  combine(at_before, 1, space->out(), 0);
  combine(space->in(), 1, before, 0);
  apply();
  combine(space->out(), 1 - 1 / fraction, at_before, 1 / fraction);
  space->reduce(u, f);
}

void FormState::prescribe(Vec u) {
  if (all_reduce(space->comm(), std::ssize(space->layout()->prescribed_indices), MPI_MAX) == 0) return;
  // With no terms, F is u - value at the prescribed entries.
  for (const auto& out : space->out()) out->zero();
  const Handle<Vec> work = space->layout()->create_vector();
  space->reduce(u, work);
  call(VecAXPY(u, -1, work));
}

void FormState::apply(const std::vector<bool>& chosen) {
  Composite all, sum;
  for (std::size_t number = 0; number < size(); number++) {
    if (!prepared_) add_to(all, parts_[number].residuals);
    if (chosen.empty() || chosen.at(number)) add_to(sum, parts_[number].residuals);
  }
  if (!prepared_) linearization->check_conditions(false);
  if (!prepared_) one_a_node_first(space->comm(), [&] { all.prepare(Action::apply); });
  prepared_ = true;

  const Event event(Event::Kind::residual);
  agree(space->comm(), [&] {
    for (const auto& out : space->out()) out->zero();
    sum.run(Action::apply, nullptr, nullptr);
  });
  Event::count(space->first().context, sum.flops(Action::apply));
}

Mat FormState::derivative(const std::shared_ptr<detail::DataSource>& source, Vec u, const Rates& rates) {
  const auto reads = [&](const Linearization::Entry& entry) {
    return std::ranges::count(entry.term.sources, source) > 0;
  };
  check(std::ranges::any_of(linearization->entries(), reads),
        "no term of the form reads the vector of that derivative");
  Derivative& known = derivatives_[source.get()];
  if (!known.at) {
    known.at = std::make_shared<Linearization>(space, true);
    known.matrix = Shell::create_matrix(Jacobian::by_source(known.at, source));
  }
  for (std::size_t number = 0; number < size(); number++) {
    const Linearization::Entry& entry = linearization->entries()[number];
    if (entry.version > known.version) known.at->set(number, entry.term);
  }
  known.version = linearization->version();
  known.at->move_to(u, rates);
  Shell::of(known.matrix)->touch(known.matrix);
  return known.matrix;
}

void FormState::commit(Vec u, const Rates& rates, const std::vector<int>& terms) {
  for (const int number : terms) check(term(number).history != nullptr, "term {} keeps no history", number);
  const auto is_chosen = [&](int number) { return terms.empty() || std::ranges::count(terms, number) > 0; };
  load(u, rates);
  Composite updates;
  for (int number = 0; number < std::ssize(parts_); number++) {
    if (is_chosen(number)) add_to(updates, parts_[number].updates);
  }
  one_a_node_first(space->comm(), [&] { updates.prepare(Action::apply); });
  agree(space->comm(), [&] {
    for (const Part& part : parts_) {
      if (part.next) part.next->zero();
    }
    updates.run(Action::apply, nullptr, nullptr);
  });
  for (int number = 0; number < std::ssize(parts_); number++) {
    if (!parts_[number].next) continue;
    agree(space->comm(), [&] {
      parts_[number].previous->copy_from(Memory::device, term(number).history->local->read(Memory::device));
    });
    if (is_chosen(number)) term(number).history->assign(*parts_[number].next);
  }
  can_roll_back_ = true;
}

void FormState::rollback() {
  check(std::exchange(can_roll_back_, false) && !linearization->particles_have_moved(),
        "there is no commit to undo: a form keeps only the history before the last, and until its particles move");
  for (int number = 0; number < std::ssize(parts_); number++) {
    if (parts_[number].next) term(number).history->assign(*parts_[number].previous);
  }
}

Handle<Mat> FormState::create_sparse() {
  // The kernel is compiled when it is first needed, beside those of the preconditioner.
  jacobian_->expect(Action::apply);
  return jacobian_->create_sparse();
}

Mat FormState::keep_assembled(Handle<Mat> sparse, bool within_snes) {
  if (sparse_ == nullptr) sparse_ = std::move(sparse);
  serves_ksp_ = serves_ksp_ || !within_snes;
  assembled_ = !within_snes;
  if (assembled_) copy_entries(matrix_, sparse_);
  return sparse_;
}

}  // namespace sinter::petsc
