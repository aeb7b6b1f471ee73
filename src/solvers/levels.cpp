#include "solvers/levels.hpp"

#include <algorithm>
#include <ranges>

#include "operator/smoothing.hpp"
#include "operator/summation.hpp"
#include "petsc/compat/factorization.hpp"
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

constexpr std::array null_space_accessors{std::pair(&MatGetNullSpace, &MatSetNullSpace),
                                          std::pair(&MatGetTransposeNullSpace, &MatSetTransposeNullSpace),
                                          std::pair(&MatGetNearNullSpace, &MatSetNearNullSpace)};

}  // namespace

std::vector<PetscInt> lower_degrees(int degree) {
  std::vector<PetscInt> degrees;
  while (degree > 1) {
    // From 3 straight to 1, the iterations on unstructured meshes grow with refinement.
    degree = degree == 3 ? 2 : degree / 2;
    degrees.push_back(degree);
  }
  return degrees;
}

Mat jacobian_for(PC pc) {
  Mat applied = nullptr, given = nullptr;
  PCType type = nullptr;
  call(PCGetOperators(pc, &applied, &given));
  call(PCGetType(pc, &type));
  Mat fine = Jacobian::of_square(given) != nullptr ? given : applied;
  check(Jacobian::of_square(fine) != nullptr,
        "-pc_type {} needs the Jacobian of a sinter::Form, whose physics it poses at lower degrees. {}", type,
        Shell::of(fine) != nullptr ? "A matrix from MatCreateCeed has none: give PCMG the levels from "
                                     "CeedOperatorMultigridLevelCreate, or assemble it for another preconditioner"
                                   : "This matrix is not one");
  check(Layers(fine).is_scalar(),
        "-pc_type {} cannot follow MatDiagonalSet, MatDiagonalScale, MatAXPY or MatZeroRows to lower degrees: make "
        "the change in the form or the space",
        type);
  return fine;
}

bool Levels::has_null_spaces(Mat fine) {
  return std::ranges::any_of(null_space_accessors, [&](const auto& accessors) {
    MatNullSpace modes = nullptr;
    call(accessors.first(fine, &modes));
    return modes != nullptr;
  });
}

bool Levels::reach_ancestors(Mat fine) {
  // Of the null spaces, only the constants are known on another mesh.
  for (const auto& [get, set] : null_space_accessors) {
    MatNullSpace modes = nullptr;
    PetscInt count = 0;
    call(get(fine, &modes));
    if (modes != nullptr) call(MatNullSpaceGetVecs(modes, nullptr, &count, nullptr));
    if (count > 0) return false;
  }
  return CoarserForm::exists(*Jacobian::of_square(fine)->linearization);
}

Levels::Levels(Mat fine, std::vector<PetscInt> degrees, bool ancestors, std::int64_t few) {
  levels_.push_back({Jacobian::of_square(fine), share(fine)});
  const auto is_enough = [&] { return levels_.size() > 1 && levels_.back().space().dofs() <= few; };
  std::ranges::sort(degrees, std::greater());
  for (const PetscInt degree : degrees) {
    const Level& above = levels_.back();
    if (degree >= above.space().options.degree) continue;
    if (is_enough() || !add_below(above.jacobian->on(above.space().at_degree(static_cast<int>(degree))))) break;
  }
  while (ancestors && !is_enough() && levels_.back().space().options.degree == 1 &&
         levels_.back().space().has_coarser()) {
    const Jacobian& above = *levels_.back().jacobian;
    const auto form = std::make_shared<CoarserForm>(above.linearization);
    if (!add_below(above.in(form->linearization), form)) break;
  }
  std::ranges::reverse(levels_);
  start_at(0);
}

bool Levels::add_below(const std::shared_ptr<Jacobian>& jacobian, std::shared_ptr<CoarserForm> form) {
  if (jacobian->space()->dofs() == 0) return false;
  Level& above = levels_.back();
  above.transfer = std::make_shared<Transfer>(jacobian->space(), above.jacobian->space());
  levels_.push_back({jacobian.get(), Shell::create_matrix(jacobian), {}, std::move(form)});
  return true;
}

void Levels::expect(Precision precision) {
  // A form on a coarser mesh has no terms until it follows the finer one.
  follow_finest();
  levels_[0].jacobian->expect(Action::coo);
  for (std::size_t i = levels_.size() - 1; i > 0; i--) {
    levels_[i].jacobian->expect(Action::diagonal);
    levels_[i].jacobian->expect(Action::apply, precision);
  }
  for (std::size_t i = 1; i < levels_.size(); i++) levels_[i].transfer->expect(precisions_at(i, precision));
  const Context& context = levels_[0].space().context;
  if (!context.on_device()) return;
  forecast_ = context.engine().kernels().expect([precision] {
    std::vector<runtime::Source> sources = algebra::smoothing_sources(precision);
    sources.push_back(Summation::source());
    return sources;
  });
}

void Levels::follow_finest() const {
  for (const Level& level : levels_ | std::views::reverse) {
    if (level.form) level.form->follow();
  }
}

void Levels::start_at(std::size_t level, MatType type) {
  levels_.erase(levels_.begin(), levels_.begin() + static_cast<std::ptrdiff_t>(level));
  levels_[0].transfer = nullptr;
  sparse_ = levels_[0].jacobian->create_sparse(type);
  passed_ = {};
}

void Levels::add_layers(const Level& level, Mat plain) const {
  const Layers layers(finest().shell);
  // On smooth functions, P^T P is about the ratio of the sizes.
  const double ratio = static_cast<double>(finest().space().numbering.global_size) /
                       static_cast<double>(level.space().numbering.global_size);
  if (layers.scale != 1) call(MatScale(plain, layers.scale));
  if (layers.shift != 0) call(MatShift(plain, layers.shift * ratio));
}

void Levels::refresh_shells() {
  follow_finest();
  for (const Level& level : std::span(levels_).first(levels_.size() - 1)) {
    level.jacobian->touch(level.shell);
    add_layers(level, level.shell);
  }
}

void Levels::assemble_lowest() {
  levels_[0].jacobian->assemble(sparse_);
  add_layers(levels_[0], sparse_);
  pass_modes_down();
  if (passed_[0] != nullptr) raise_diagonal(sparse_, singular_raise);
}

void Levels::pass_modes_down() {
  const Level& fine = levels_.back();
  for (std::size_t kind = 0; kind < null_space_accessors.size(); kind++) {
    const auto [get, set] = null_space_accessors[kind];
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
