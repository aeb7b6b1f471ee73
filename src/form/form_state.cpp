#include "form/form_state.hpp"

#include "operator/algebra.hpp"
#include "petsc/compat/factorization.hpp"
#include "space/modes.hpp"
#include "space/natural_conditions.hpp"

namespace sinter::petsc {
namespace {

/// Refuses terms that leave out a natural condition of an adopted DM.
void check_conditions(const Discretization& space, const std::vector<Term>& terms, bool jacobian) {
  if (!space.adopted) return;
  std::vector<Region> regions;
  regions.reserve(terms.size());
  for (const Term& term : terms) regions.push_back(term.region);
  require_natural_conditions(space.adopted->dm(), *space.mesh, regions, jacobian);
}

}  // namespace

FormState::FormState(const std::shared_ptr<Discretization>& space)
    : space_(space),
      terms_(space, false),
      jacobian_(std::make_shared<Jacobian>(space)),
      matrix_(Shell::create_matrix(jacobian_)) {
  jacobian_->touch(matrix_);
  jacobian_->check_operators = [own = jacobian_.get()] { check_conditions(*own->space, own->terms().list(), true); };
}

void FormState::set(std::size_t number, const Term& term) {
  terms_.set(number, term);
  jacobian_->set(number, term);
  prepared_ = false;
  jacobian_->touch(matrix_);
  // A SNES linearizes before it solves.
  if (serves_ksp_) assemble();
}

void FormState::linearize(Vec u) {
  jacobian_->linearize(u);
  jacobian_->touch(matrix_);
  assemble();
}

void FormState::residual(Vec u, Vec f) {
  space_->expand(u, space_->local_in);
  apply(space_->local_in, space_->local_out);
  space_->reduce(space_->local_out, u, f);
}

void FormState::advance(double time, Vec u, Vec f) {
  // A difference quotient is good enough for a first guess, and needs no kernel of its own.
  constexpr double fraction = 1e-6;
  MPI_Comm comm = space_->layout().comm;
  Vector before(space_->context, space_->numbering.size), &nudged = space_->local_in, &result = space_->local_out;
  linearize(u);
  space_->expand(u, before);
  space_->set_time(time);
  prescribe(u, f);

  space_->expand(u, nudged);
  agree(comm, [&] { algebra::axpby(nudged, 1 - fraction, before, fraction); });
  apply(nudged, result);
  Vector& at_before = nudged;
  apply(before, at_before);
  agree(comm, [&] { algebra::axpby(result, 1 - 1 / fraction, at_before, 1 / fraction); });
  space_->reduce(result, u, f);
}

void FormState::prescribe(Vec u, Vec work) {
  if (all_reduce(space_->layout().comm, std::ssize(space_->layout().prescribed_indices), MPI_MAX) == 0) return;
  // With no terms, F is u - value at the prescribed entries.
  space_->local_out.zero();
  space_->reduce(space_->local_out, u, work);
  call(VecAXPY(u, -1, work));
}

void FormState::apply(Vector& in, Vector& out, const std::vector<bool>& chosen) {
  MPI_Comm comm = space_->layout().comm;
  terms_.follow_time();
  if (!prepared_) check_conditions(*space_, terms_.list(), false);
  if (!prepared_) one_a_node_first(comm, [&] { terms_.on_all_patches({}).prepare(Action::apply); });
  prepared_ = true;

  const Composite parts = terms_.on_all_patches(chosen);
  const Event event(Event::Kind::residual);
  agree(comm, [&] { parts.overwrite(Action::apply, &in, &out); });
  Event::count(space_->context, parts.flops(Action::apply));
}

Handle<Mat> FormState::create_sparse() {
  jacobian_->prepare(Action::apply);
  return jacobian_->create_sparse();
}

Mat FormState::keep_assembled(Handle<Mat> sparse, bool within_snes) {
  if (sparse_ == nullptr) {
    sparse_ = std::move(sparse);
    call(MatSetNearNullSpace(sparse_, rigid_body_modes(*space_)));
  }
  if (!within_snes) {
    serves_ksp_ = true;
    assemble();
  }
  return sparse_;
}

void FormState::assemble() {
  // A direct solver gives the answer from this matrix, so it may differ from the shell by little more than rounding.
  constexpr double raise = 1e-13;
  if (sparse_ == nullptr) return;
  jacobian_->assemble(sparse_);
  for (const auto& [get, set] :
       {std::pair(&MatGetNullSpace, &MatSetNullSpace), std::pair(&MatGetNearNullSpace, &MatSetNearNullSpace)}) {
    MatNullSpace modes = nullptr;
    call(get(matrix_, &modes));
    if (modes == nullptr) continue;
    call(set(sparse_, modes));
    if (get == &MatGetNullSpace) raise_diagonal(sparse_, raise);
  }
}

}  // namespace sinter::petsc
