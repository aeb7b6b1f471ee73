#include "solvers/cycle.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/stretch.hpp"
#include "operator/engine.hpp"
#include "solvers/line_blocks.hpp"
#include "support/flush_to_zero.hpp"

namespace sinter::petsc {
namespace {

/// Cells that are longer than this many times their width need more smoothing.
constexpr double usual_stretch = 4;
/// A smaller problem gains less from single precision than its kernels take to load.
constexpr std::int64_t least_for_single = 100000;

/// The part of the spectrum that the usual steps leave to the levels below. Above degree 2, skewed cells spread it
/// wider.
constexpr double lower_share = 0.1, high_degree_lower_share = 0.06;

/// Galerkin's levels take as long to make as several cycles. They serve as well while the smoother's scale has changed
/// by less than this, in the root of the mean square and at any node.
constexpr double tolerable_mean_change = 0.015, tolerable_change = 0.3;

/// Each refinement makes some tetrahedra flatter than their parents, and so many more steps make up for that.
int steps_for_refinements(const Mesh& mesh) {
  constexpr int for_each = 2, most = 5;
  int refinements = 0;
  for (const Mesh* level = &mesh; !level->parents.empty(); level = level->coarser.get()) refinements++;
  if (std::ranges::count(mesh.blocks, Shape::tetrahedron, &CellBlock::shape) == 0) return 0;
  return std::min(most, for_each * static_cast<int>(all_reduce(mesh.comm(), refinements, MPI_MAX)));
}

/// Ordered sums, particles and the reference evaluator have only doubles.
bool has_single_kernels(const Linearization& form) {
  const Context& context = form.space->first().context;
  const Resource& resource = context.engine().resource;
  return resource.kind != Resource::Kind::reference && !(resource.deterministic && context.on_device()) &&
         !form.has_particles();
}

/// Whether the terms keep their own points on the lowest level, whose entries are then far fewer to read.
bool keeps_its_points(const Linearization& form) {
  return std::ranges::any_of(form.entries(), [](const Linearization::Entry& entry) {
    return entry.term.rule || (entry.term.region.kind == Region::Kind::cells && entry.term.own_tables());
  });
}

}  // namespace

Cycle::Cycle(Mat fine, Settings settings)
    : settings_(settings),
      symmetric_(is_known_to_be_symmetric(fine)),
      reaches_ancestors_(Levels::reach_ancestors(fine)),
      levels_(fine, lower_degrees(Jacobian::of_square(fine)->space()->options.degree), reaches_ancestors_,
              Bottom::few_unknowns) {
  redesign(first_design());
}

Cycle::Design Cycle::first_design() const {
  const Discretization &finest = levels_.finest().space(), &lowest = levels_[0].space();
  const int for_refinements = usual_steps + steps_for_refinements(*finest.mesh);
  const auto steps_for = [&](double stretch) {
    const double excess = std::clamp(stretch / usual_stretch, 1.0, 1e3);
    return std::clamp<int>(std::lround(usual_steps * std::pow(excess, 0.75)), for_refinements, most_steps);
  };
  const Stretch stretch = stretch_of(*finest.mesh);
  // A step along lines takes about as long as two others.
  const bool lines = 2 * steps_for(stretch.across) <= steps_for(stretch.whole) && symmetric_ && !finest.adopted &&
                     !finest.options.discontinuous && settings_.precision != Precision::single;
  const Precision precision =
      settings_.precision.value_or(finest.dofs() >= least_for_single && !lines ? Precision::single : Precision::full);
  using enum Bottom::Method;
  const bool factors =
      lowest.dofs() <= Bottom::most_to_factor(finest.mesh->dim) || (lines && is_quick_to_factor(lowest));
  const bool goes_on = GalerkinLevels::exist(lowest) && !Levels::has_null_spaces(levels_.finest().shell);
  return {.bottom = factors   ? direct
                    : goes_on ? galerkin
                              : algebraic,
          .precision = has_single_kernels(*levels_.finest().jacobian->linearization) ? precision : Precision::full,
          .steps = settings_.steps.value_or(steps_for(lines ? stretch.across : stretch.whole)),
          .lines = lines};
}

bool Cycle::fits(Mat fine) const {
  return fine == levels_.finest().shell && symmetric_ == is_known_to_be_symmetric(fine) &&
         (!reaches_ancestors_ || Levels::reach_ancestors(fine)) &&
         (design_.bottom != Bottom::Method::galerkin || !Levels::has_null_spaces(fine));
}

void Cycle::redesign(Design design) {
  stages_.clear();
  load_ = {};
  result_ = {};
  assembled_at_ = {};
  if (!bottom_ || design.lowest > 0 || design.bottom != design_.bottom) {
    bottom_.reset();
    lowest_.reset();
    levels_.start_at(design.lowest, Bottom::matrix_type(levels_[design.lowest].space(), design.bottom));
    Mat shell = keeps_its_points(*levels_[0].jacobian->linearization) ? nullptr : static_cast<Mat>(levels_[0].shell);
    bottom_.emplace(levels_[0].space(), levels_.matrix(0), shell, design.bottom, symmetric_, design.lines);
  }
  design_ = design;
  design_.lowest = 0;
  levels_.expect(design_.precision);
}

void Cycle::make_stages() {
  for (std::size_t i = 1; i < levels_.size(); i++) {
    const Discretization& space = levels_[i].space();
    // More steps reach further down.
    const double share = (space.options.degree > 2 ? high_degree_lower_share : lower_share) *
                         std::pow(1.0 * usual_steps / std::max(design_.steps, usual_steps), 2);
    stages_.emplace_back(Smoother(space.context, levels_.matrix(i), design_.precision, design_.steps, share,
                                  design_.lines ? LineBlocks::of(space) : nullptr),
                         levels_.prolongation(i, design_.precision));
  }
  if (stages_.empty() || design_.precision == Precision::full) return;
  load_ = stages_.back().smoother.create_vector();
  result_ = stages_.back().smoother.create_vector();
}

bool Cycle::refresh_stages() {
  const bool single = design_.precision == Precision::single;
  // PETSc adds these to a product in double precision.
  if (const Layers layers(levels_.finest().shell); single && (layers.scale != 1 || layers.shift != 0)) return false;
  if (stages_.empty()) make_stages();
  kept_bounds_ = false;
  // Floats are checked as they will be used.
  [[maybe_unused]] const FlushToZero flush;
  for (Stage& stage : stages_) {
    Smoother& smoother = stage.smoother;
    const bool kept = smoother.refresh(design_.keeps_old_values);
    kept_bounds_ = kept_bounds_ || kept;
    if (!single || kept || !std::isfinite(smoother.safest_load())) continue;
    if (!std::isfinite(smoother.largest_eigenvalue()) || (&stage == &stages_.back() && !smoother.is_faithful()))
      return false;
  }
  return true;
}

bool Cycle::may_keep_bottom() const {
  if (!design_.keeps_old_values || assembled_at_ == nullptr) return false;
  const Handle<Vec> change = stages_.back().smoother.scale();
  call(VecPointwiseDivide(change, change, assembled_at_));
  call(VecShift(change, -1));
  const auto size = static_cast<double>(levels_.finest().space().numbering.global_size);
  return norm_of(change, NORM_2) <= tolerable_mean_change * std::sqrt(size) &&
         norm_of(change, NORM_INFINITY) <= tolerable_change;
}

PCFailedReason Cycle::refresh() {
  levels_.refresh_shells();
  while (!refresh_stages()) {
    design_.precision = Precision::full;
    redesign(design_);
  }
  PCFailedReason reason = PC_NOERROR;
  kept_bottom_ = may_keep_bottom();
  if (!kept_bottom_) {
    assembled_at_ = {};
    levels_.assemble_lowest();
    reason = bottom_.value().refresh();
    if (reason == PC_NOERROR && design_.bottom == Bottom::Method::galerkin && !stages_.empty())
      assembled_at_ = stages_.back().smoother.scale();
  }
  // What PETSc frees on a device comes back only after a wait.
  levels_.finest().space().context.engine().device().synchronize();
  return reason;
}

void Cycle::apply(Vec b, Vec x, bool transpose, double factor) {
  const auto bottom = [&](Vec load, Vec result) { bottom_.value().solve(load, result, transpose, !stages_.empty()); };
  if (load_ == nullptr) return v_cycle(stages_, b, x, transpose, bottom);
  const Smoother& finest = stages_.back().smoother;
  double size = 0;
  call(VecNorm(b, NORM_INFINITY, &size));
  if (size > 0) factor *= finest.safest_load() / size;
  [[maybe_unused]] const FlushToZero flush;
  finest.pack(b, load_, factor);
  v_cycle(stages_, load_, result_, transpose, bottom);
  finest.unpack(result_, x, 1 / factor);
}

std::string Cycle::describe() const {
  std::string text = fmt::format("  {} precision, {} steps of smoothing{}\n", load_ != nullptr ? "single" : "double",
                                 design_.steps, design_.lines ? " along lines" : "");
  for (std::size_t i = levels_.size(); i-- > 0;) {
    const Discretization& space = levels_[i].space();
    text += fmt::format("  {} rows, degree {} on {} cells, ", space.numbering.global_size, space.options.degree,
                        space.mesh->global_cells);
    text += i == 0
                ? bottom_.value().describe()
                : fmt::format("matrix-free, largest eigenvalue {:.3g}\n", stages_[i - 1].smoother.largest_eigenvalue());
  }
  return text;
}

}  // namespace sinter::petsc
