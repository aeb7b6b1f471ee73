#include "solvers/balance.hpp"

#include <algorithm>
#include <limits>

#include "form/reactions.hpp"
#include "operator/algebra.hpp"

namespace sinter::petsc {
namespace {

/// Where no forces act but those of rounding, a correction may leave this share of them.
constexpr double share_of_rounding = 1e-6;
/// A body in free flight has no forces but the rounding of its inertia's two parts, so this share of those counts too.
constexpr double share_of_inertia = 1e-5;

double ratio(double part, double whole) { return part == 0 ? 0 : part / whole; }

}  // namespace

Balance::Balance(std::shared_ptr<FormState> form, const std::vector<int>& penalties, const std::vector<int>& inertia)
    : form_(std::move(form)),
      unknowns_(*form_->space),
      space_(unknowns_.first()),
      not_penalty_(form_->size(), true),
      is_inertia_(form_->size()),
      residual_(unknowns_.layout()->create_vector()) {
  for (const auto& entry : form_->linearization->entries())
    of_cells_.push_back(entry.term.region.kind == Region::Kind::cells || entry.term.rule);
  may_be_load_ = of_cells_;
  for (const int term : inertia) {
    check(term >= 0 && term < std::ssize(of_cells_), "the form has no term {}", term);
    is_inertia_[term] = true;
    may_be_load_[term] = false;
  }
  for (const int term : penalties) {
    check(term >= 0 && term < std::ssize(of_cells_) && !of_cells_[term], "the form has no term {} on faces", term);
    not_penalty_[term] = false;
    supports_.emplace_back(form_->term(term).region.group);
  }
  find_supported_entries(penalties.size());
  if (unknowns_.size() == 1) Jacobian::of_square(form_->matrix())->expect(Action::diagonal);
  if (space_.context.on_device()) {
    // Norms on a device take a kernel, which every rank would otherwise compile for itself.
    Vector scratch(space_.context, 1);
    one_a_node_first(space_.layout().comm, [&] { algebra::fill(scratch, 1); });
  }
  std::ranges::copy(space_.options.dirichlet, std::back_inserter(supports_));
}

void Balance::find_supported_entries(std::size_t penalties) {
  const VectorLayout& layout = space_.layout();
  if (all_reduce(layout.comm, std::ssize(layout.prescribed_indices), MPI_MAX) > 0) {
    std::vector<double> marks(space_.numbering.owned_end, 1.0);
    for (const PetscInt entry : layout.prescribed_indices) marks[entry] = 0;
    not_prescribed_ = layout.create_vector();
    space_.set_global(marks, not_prescribed_);
  }
  if (penalties == 0) return;
  const std::vector<int> holder = holders(space_, supports_)[0];
  std::vector<double> marks(space_.numbering.size, 1.0);
  for_each_point(*space_.mesh, space_.numbering.elements, [&](PetscInt point, int count) {
    if (holder[point] >= 0) std::fill_n(&marks[space_.numbering.offsets[point]], count * space_.options.components, 0);
  });
  not_penalized_ = layout.create_vector();
  space_.set_global(marks, not_penalized_);
}

double Balance::magnitude(Vec u) const {
  double most = 0;
  space_.expand(unknowns_.part(0, u), space_.local_in);
  agree(space_.layout().comm, [&] { most = algebra::norm(space_.local_in, algebra::Norm::max); });
  MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_DOUBLE, MPI_MAX, space_.layout().comm);
  return std::max(most, reach_);
}

void Balance::forces(Vec u, Vec correction, const std::vector<bool>& chosen, Vec rate) const {
  const double size = correction != nullptr ? norm_of(unknowns_.part(0, correction), NORM_INFINITY) : 0;
  Locals changes;
  if (size != 0) {
    // The Jacobian has no rows for prescribed values, so a central difference stands in for it. Its step is long enough
    // to drown the rounding, and in a nonlinear form short enough to stay linear.
    const double factor = (form_->is_linear() ? 1 : 1e-6) * magnitude(u) / size;
    const Handle<Vec> moved = unknowns_.layout()->create_vector();
    changes = unknowns_.create_locals();
    for (const double sign : {1.0, -1.0}) {
      call(VecWAXPY(moved, sign * factor, correction, u));
      form_->load(moved);
      form_->apply(chosen);
      agree(unknowns_.comm(), [&] {
        for (std::size_t f = 0; f < changes.size(); f++) {
          if (sign > 0) changes[f]->zero();
          algebra::axpby(*changes[f], sign / (2 * factor), *unknowns_.out()[f], 1);
        }
      });
    }
  }
  form_->load(u, {rate});
  form_->apply(chosen);
  if (size == 0) return;
  agree(unknowns_.comm(), [&] {
    for (std::size_t f = 0; f < changes.size(); f++) algebra::axpby(*unknowns_.out()[f], 1, *changes[f], 1);
  });
}

void Balance::evaluate(Vec u, Vec correction) {
  forces(u, correction, {});
  unknowns_.reduce(u, residual_);
  if (not_prescribed_ != nullptr) {
    Vec first = unknowns_.part(0, residual_);
    call(VecPointwiseMult(first, first, not_prescribed_));
    unknowns_.set_part(0, first, residual_);
  }
  // What no change of u can balance is the caller's to accept or refuse.
  MatNullSpace modes = nullptr;
  call(MatGetNullSpace(form_->matrix(), &modes));
  if (modes != nullptr) call(MatNullSpaceRemove(modes, residual_));
}

double Balance::sum_of_local_forces() const {
  double sum = 0;
  agree(space_.layout().comm, [&] { sum = algebra::norm(space_.local_out, algebra::Norm::one); });
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, space_.layout().comm);
  return sum;
}

double Balance::sum_without_penalties(Vec nodal) const {
  if (not_penalized_ == nullptr) return norm_of(nodal, NORM_1);
  const Handle<Vec> kept = space_.layout().create_vector();
  call(VecPointwiseMult(kept, nodal, not_penalized_));
  return norm_of(kept, NORM_1);
}

Handle<Vec> Balance::diagonal() const {
  Handle<Vec> entries = space_.layout().create_vector();
  if (unknowns_.size() == 1) {
    call(MatGetDiagonal(form_->matrix(), entries));
  } else {
    Jacobian::of_square(form_->matrix())
        ->block(std::vector{0}, std::vector{0})
        ->run(Action::diagonal, nullptr, entries);
  }
  return entries;
}

double Balance::imbalance(Vec u, Vec correction, double tolerance) {
  evaluate(u, correction);
  const double others = unknowns_.size() > 1 ? imbalance_of_other_fields(u) : 0;
  const double first = imbalance_of_forces(u, correction, tolerance);
  return std::isnan(others) || others > first ? others : first;
}

double Balance::imbalance_of_other_fields(Vec u) {
  // With random signs, the terms of an equation do not cancel, so a product has the size of those terms.
  const Handle<Vec> rough = unknowns_.layout()->create_vector(), product = unknowns_.layout()->create_vector();
  call(VecSetRandom(rough, nullptr));
  call(VecShift(rough, -0.5));
  call(VecPointwiseMult(rough, rough, u));
  // A body that cannot be compressed may stay where it is under any load. Its pressure then gives the scale.
  call(MatMult(form_->matrix(), rough, product));
  const Handle<Vec> step = diagonal();
  call(VecReciprocal(step));
  call(VecPointwiseMult(step, step, unknowns_.part(0, product)));
  reach_ = norm_of(step, NORM_INFINITY);
  unknowns_.set_part(0, step, rough);
  call(MatMult(form_->matrix(), rough, product));
  double most = 0;
  for (int f = 1; f < unknowns_.size(); f++) {
    const double share =
        ratio(norm_of(unknowns_.part(f, residual_), NORM_1), norm_of(unknowns_.part(f, product, 1), NORM_1));
    most = std::isnan(share) || share > most ? share : most;
  }
  return most;
}

double Balance::imbalance_of_forces(Vec u, Vec correction, double tolerance) {
  const double unbalanced = sum_without_penalties(unknowns_.part(0, residual_));

  // The cells' forces cancel inside the body. What is left passes through its surface, whatever the condition there.
  if (std::ranges::count(of_cells_, false) > 0) forces(u, correction, of_cells_);
  double acting = sum_of_local_forces();
  if (correction == nullptr && unbalanced <= tolerance * acting) return ratio(unbalanced, acting);

  const bool has_inertia = std::ranges::count(is_inertia_, true) > 0;
  if (has_inertia) {
    forces(u, correction, is_inertia_);
    acting += sum_of_local_forces();
  }
  // Loads within the body may balance each other, and leave nothing for the surface.
  for (const auto& local : unknowns_.in()) local->zero();
  form_->apply(may_be_load_);
  acting += sum_of_local_forces();
  if (has_inertia) {
    form_->apply(is_inertia_);
    acting += share_of_inertia * sum_of_local_forces();
  }
  if (correction == nullptr) return ratio(unbalanced, acting);

  // The rounding of u strains a stiff part, and those forces must not pass for ones that act. If no others are left, as
  // in a rigid motion, the imbalance must be far under them, and too small to move even the softest node.
  const Handle<Vec> stiffness = diagonal();
  const double size = magnitude(u);
  call(VecAbs(stiffness));
  if (not_prescribed_ != nullptr) call(VecPointwiseMult(stiffness, stiffness, not_prescribed_));
  const double rounding = std::numeric_limits<double>::epsilon() * size * sum_without_penalties(stiffness);
  call(VecReciprocal(stiffness));
  const double softest = 1 / norm_of(stiffness, NORM_INFINITY);
  return ratio(unbalanced,
               std::max(acting - rounding, std::min(share_of_rounding * rounding / tolerance, softest * size)));
}

double Balance::jacobi_step(Vec u) const {
  const Handle<Vec> step = diagonal();
  // Unlike VecPointwiseDivide, which makes 1 of 0 / 0, this leaves out a node that has no stiffness.
  call(VecReciprocal(step));
  call(VecPointwiseMult(step, unknowns_.part(0, residual_), step));
  return ratio(norm_of(step, NORM_INFINITY), magnitude(u));
}

std::vector<std::vector<double>> Balance::reactions(Vec u, Vec correction, Vec rate) const {
  if (supports_.empty()) return {};
  forces(u, correction, not_penalty_, rate);
  return petsc::reactions(*form_, 0, supports_);
}

}  // namespace sinter::petsc
