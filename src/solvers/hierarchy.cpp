#include "solvers/hierarchy.hpp"

#include <algorithm>

#include "petsc/compat/factorization.hpp"
#include "solvers/transfer.hpp"
#include "space/modes.hpp"

namespace sinter::petsc {
namespace {

/// The same functions on a space of another degree. Null for null `modes`.
Handle<MatNullSpace> interpolated(MatNullSpace modes, const std::shared_ptr<Discretization>& from,
                                  const std::shared_ptr<Discretization>& to) {
  if (modes == nullptr) return {};
  if (from == to) return share(modes);
  PetscBool has_constant = PETSC_FALSE;
  PetscInt count = 0;
  const Vec* given = nullptr;
  call(MatNullSpaceGetVecs(modes, &has_constant, &count, &given));
  std::vector<Handle<Vec>> vectors;
  if (count > 0) {
    Transfer transfer(from, to);
    for (PetscInt i = 0; i < count; i++)
      transfer.interpolate(given[i], vectors.emplace_back(to->layout().create_vector()));
  }
  return span_of(to->layout().comm, has_constant, vectors);
}

/// The share by which the diagonal of a singular coarse matrix is raised.
constexpr double singular_raise = 1e-10;

}  // namespace

Hierarchy::Hierarchy(Mat fine, std::vector<PetscInt> degrees) {
  levels_.push_back({Jacobian::of_square(fine), share(fine), {}});
  std::ranges::sort(degrees, std::greater());
  for (const PetscInt degree : degrees) {
    const std::shared_ptr<Discretization> above = levels_.back().jacobian->space();
    if (degree >= above->options.degree) continue;
    const std::shared_ptr<Discretization> space = above->at_degree(static_cast<int>(degree));
    if (space->dofs() == 0) break;
    levels_.back().prolongation = Transfer::create_matrix(std::make_shared<Transfer>(space, above));
    const auto jacobian = levels_.back().jacobian->on(space);
    levels_.push_back({jacobian.get(), Shell::create_matrix(jacobian), {}});
  }
  std::ranges::reverse(levels_);
  sparse_ = levels_[0].jacobian->create_sparse();
}

void Hierarchy::refresh() {
  const Jacobian& fine = *levels_.back().jacobian;
  const Layers layers(levels_.back().shell);
  check(layers.is_scalar(),
        "-pc_type pmg cannot follow MatDiagonalSet, MatDiagonalScale, MatAXPY or MatZeroRows to lower degrees: make "
        "the change in the form or the space");
  for (std::size_t i = 0; i < levels_.size(); i++) {
    Jacobian& jacobian = *levels_[i].jacobian;
    if (&jacobian != &fine) {
      jacobian.touch(levels_[i].shell);
    } else if (i > 0) {
      continue;
    }
    if (i == 0) jacobian.assemble(sparse_);
    if (layers.scale != 1) call(MatScale(matrix(i), layers.scale));
    // On smooth functions, P^T P is about the ratio of the sizes.
    const double ratio = static_cast<double>(fine.space()->numbering.global_size) /
                         static_cast<double>(jacobian.space()->numbering.global_size);
    if (layers.shift != 0) call(MatShift(matrix(i), layers.shift * ratio));
  }
  pass_modes_down();
  if (passed_[0] != nullptr) raise_diagonal(sparse_, singular_raise);
}

void Hierarchy::pass_modes_down() {
  constexpr std::array accessors{std::pair(&MatGetNullSpace, &MatSetNullSpace),
                                 std::pair(&MatGetTransposeNullSpace, &MatSetTransposeNullSpace),
                                 std::pair(&MatGetNearNullSpace, &MatSetNearNullSpace)};
  const Level& fine = levels_.back();
  for (std::size_t kind = 0; kind < accessors.size(); kind++) {
    const auto [get, set] = accessors[kind];
    MatNullSpace modes = nullptr;
    call(get(fine.shell, &modes));
    if (modes == passed_[kind]) continue;
    // Only algebraic multigrid has a use for the near null space.
    const std::size_t end = get == &MatGetNearNullSpace ? 1 : std::max<std::size_t>(levels_.size() - 1, 1);
    for (std::size_t i = 0; i < end; i++)
      call(set(matrix(i), interpolated(modes, fine.jacobian->space(), levels_[i].jacobian->space())));
    passed_[kind] = modes != nullptr ? share(modes) : Handle<MatNullSpace>();
  }
  MatNullSpace near = nullptr;
  call(MatGetNearNullSpace(sparse_, &near));
  if (near == nullptr) call(MatSetNearNullSpace(sparse_, rigid_body_modes(*levels_[0].jacobian->space())));
}

}  // namespace sinter::petsc
