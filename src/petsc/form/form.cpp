#include <sinter/form.hpp>

#include "operator/algebra.hpp"
#include "petsc/form/jacobian.hpp"
#include "petsc/form/preconditioner.hpp"
#include "petsc/form/supports.hpp"
#include "petsc/multigrid/modes.hpp"

namespace sinter {
namespace petsc {

class FormState {
 public:
  explicit FormState(const std::shared_ptr<Discretization>& space)
      : space_(space),
        terms_(space, false),
        jacobian_(std::make_shared<Jacobian>(space)),
        matrix_(Shell::create_matrix(jacobian_)) {
    jacobian_->touch(matrix_);
  }

  [[nodiscard]] const std::vector<Term>& terms() const { return terms_.list(); }
  [[nodiscard]] Mat matrix() const { return matrix_; }
  [[nodiscard]] const Layout& layout() const { return space_->layout(); }

  void set(std::size_t number, const Term& term) {
    terms_.set(number, term);
    jacobian_->set(number, term);
    prepared_ = false;
    jacobian_->touch(matrix_);
    // A SNES linearizes before it solves.
    if (serves_ksp_) assemble();
  }

  void linearize(Vec u) {
    jacobian_->linearize(u);
    jacobian_->touch(matrix_);
    assemble();
  }

  void residual(Vec u, Vec f) {
    space_->expand(u, space_->local_in);
    apply(space_->local_in, space_->local_out);
    space_->reduce(space_->local_out, u, f);
  }

  void advance(double time, Vec u, Vec f) {
    // A difference quotient is good enough for a first guess, and needs no kernel of its own.
    constexpr double fraction = 1e-6;
    Vector before(space_->context, space_->numbering.size), &nudged = space_->local_in, &result = space_->local_out;
    linearize(u);
    space_->expand(u, before);
    space_->set_time(time);
    // With no terms, F is u - value at the prescribed entries.
    result.zero();
    space_->reduce(result, u, f);
    call(VecAXPY(u, -1, f));

    space_->expand(u, nudged);
    agree(layout().comm, [&] { algebra::axpby(nudged, 1 - fraction, before, fraction); });
    apply(nudged, result);
    Vector& at_before = nudged;
    apply(before, at_before);
    agree(layout().comm, [&] { algebra::axpby(result, 1 - 1 / fraction, at_before, 1 / fraction); });
    space_->reduce(result, u, f);
  }

  std::vector<std::vector<double>> reactions(Vec u) {
    space_->expand(u, space_->local_in);
    apply(space_->local_in, space_->local_out);
    return sum_by_condition(*space_, space_->local_out);
  }

  /// The matrix that a solver's preconditioner is made from.
  Mat matrix_for(KSP ksp, bool within_snes) {
    jacobian_->prepare(Action::apply);
    Handle<Mat> sparse = jacobian_->create_sparse();
    if (!settle_preconditioner(ksp, sparse)) return matrix_;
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

 private:
  /// The terms of this rank's cells, between local vectors.
  void apply(Vector& in, Vector& out) {
    terms_.follow_time();
    Composite all = terms_.composite(false);
    for (const auto& part : terms_.composite(true).parts) all.parts.push_back(part);
    if (!prepared_) one_a_node_first(layout().comm, [&] { all.prepare(Action::apply); });
    prepared_ = true;

    const Event event(Event::Kind::residual);
    agree(layout().comm, [&] { all.overwrite(Action::apply, &in, &out); });
    Event::count(space_->context, all.flops(Action::apply));
  }

  void assemble() {
    if (sparse_ == nullptr) return;
    jacobian_->assemble(sparse_);
    for (const auto& [get, set] :
         {std::pair(&MatGetNullSpace, &MatSetNullSpace), std::pair(&MatGetNearNullSpace, &MatSetNearNullSpace)}) {
      MatNullSpace modes = nullptr;
      call(get(matrix_, &modes));
      if (modes != nullptr) call(set(sparse_, modes));
    }
  }

  std::shared_ptr<Discretization> space_;
  Terms terms_;
  std::shared_ptr<Jacobian> jacobian_;
  Handle<Mat> matrix_, sparse_;
  bool prepared_ = false, serves_ksp_ = false;
};

namespace {

PetscErrorCode snes_residual(SNES /*snes*/, Vec u, Vec f, void* form) {
  return guard([&] { static_cast<FormState*>(form)->residual(u, f); });
}

PetscErrorCode snes_jacobian(SNES /*snes*/, Vec u, Mat applied, Mat /*preconditioning*/, void* form) {
  return guard([&] {
    auto& state = *static_cast<FormState*>(form);
    state.linearize(u);
    if (applied == state.matrix()) return;
    // With -snes_mf_operator, this moves the base of the differences.
    call(MatAssemblyBegin(applied, MAT_FINAL_ASSEMBLY));
    call(MatAssemblyEnd(applied, MAT_FINAL_ASSEMBLY));
  });
}

}  // namespace
}  // namespace petsc

Form::Form(const Space& space) : state_(std::make_shared<petsc::FormState>(space.discretization())) {}

Form::Form(const Space& space, const Physics& physics) : Form(space) { add(physics); }

int Form::add(const Physics& physics, const Region& region) {
  const std::size_t number = state_->terms().size();
  state_->set(number, {physics, region});
  return static_cast<int>(number);
}

void Form::set(int term, const Physics& physics) {
  check(term >= 0 && term < std::ssize(state_->terms()), "there is no term {} in a form of {} terms", term,
        state_->terms().size());
  state_->set(term, {physics, state_->terms()[term].region});
}

void Form::residual(::Vec u, ::Vec f) const { state_->residual(u, f); }

void Form::linearize(::Vec u) { state_->linearize(u); }

void Form::advance(double time, ::Vec u, ::Vec f) { state_->advance(time, u, f); }

std::vector<std::vector<double>> Form::reactions(::Vec u) const { return state_->reactions(u); }

Mat Form::jacobian() const { return state_->matrix(); }

void Form::attach(KSP ksp) { call(KSPSetOperators(ksp, state_->matrix(), state_->matrix_for(ksp, false))); }

void Form::attach(SNES snes) {
  KSP ksp = nullptr;
  call(SNESGetKSP(snes, &ksp));
  Mat preconditioning = state_->matrix_for(ksp, true);
  petsc::keep_alive(petsc::object(snes), "sinter_form", state_);
  call(SNESSetFunction(snes, state_->layout().create_vector(), petsc::snes_residual, state_.get()));
  call(SNESSetJacobian(snes, state_->matrix(), preconditioning, petsc::snes_jacobian, state_.get()));
}

}  // namespace sinter
