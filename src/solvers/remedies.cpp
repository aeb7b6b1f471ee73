// What a Cycle changes into when a solve goes badly.
#include <algorithm>
#include <cmath>

#include "operator/engine.hpp"
#include "solvers/cycle.hpp"

namespace sinter::petsc {
namespace {

/// With the matrix and the indices, a factor of this size takes a few gigabytes.
constexpr double most_entries = 5e8;
/// The unknowns that a usual cycle gets through in a second, on one core and on one GPU.
constexpr double host_rate = 3e6, device_rate = 1e9;
/// A level that is larger than this is not even gathered for an estimate.
constexpr std::int64_t most_to_estimate = 30000;
/// A factorisation is worth so much more time than the iterations that it saves, since those tend to slow down. After a
/// breakdown, a shorter step of Newton's method is often the better cure.
constexpr double seconds_for_a_stall = 3, seconds_for_a_breakdown = 0.2;
/// More smoothing is worth a new start only for a solve of more cycles than this.
constexpr double many_cycles = 150;
/// Where the host would make GAMG's levels for a device, that takes longer than so many cycles.
constexpr double endless_cycles = 1500;
/// The share of a correction's energy that rounding may have.
constexpr double tolerable_rounding = 1e-5;

/// Whether a coarser mesh's rule may miss a part of a coefficient or of the state.
bool varies_within_cells(const Linearization& form) {
  return std::ranges::any_of(form.entries(), [](const Linearization::Entry& entry) {
    const Coefficients& all = entry.term.physics.data().coefficients;
    bool varies = entry.dependence.state;
    for (std::size_t i = 0; i < all.size(); i++)
      varies = varies || ((entry.dependence.coefficients >> i & 1U) != 0 && !all[i].formula.constant());
    return varies;
  });
}

}  // namespace

bool Cycle::coarser_meshes_may_mislead() const {
  return levels_.coarser_meshes() > 0 && varies_within_cells(*levels_.finest().jacobian->linearization) &&
         std::isfinite(stages_.back().smoother.largest_eigenvalue());
}

/// The cycle is linear, so two scales of one load give results that differ by their rounding alone.
bool Cycle::rounds_too_much(Vec load) {
  if (load_ == nullptr || std::exchange(checked_rounding_, true)) return false;
  const VectorLayout& layout = levels_.finest().space().layout();
  const Handle<Vec> first = layout.create_vector(), second = layout.create_vector();
  double energy = 0, of_rounding = 0;
  apply(load, first, false, 1);
  apply(load, second, false, 1.37);
  call(VecDot(first, load, &energy));
  call(VecAXPY(second, -1, first));
  call(MatMult(levels_.finest().shell, second, first));
  call(VecDot(first, second, &of_rounding));
  return !(std::abs(of_rounding) <= tolerable_rounding * std::abs(energy));
}

double Cycle::seconds_a_cycle(int steps) const {
  const Discretization& finest = levels_.finest().space();
  const double rate = size_of(finest.layout().comm) * (finest.context.on_device() ? device_rate : host_rate);
  return static_cast<double>(finest.dofs()) / rate * steps / usual_steps;
}

bool Cycle::is_quick_to_factor(const Discretization& level) const {
  // Algebraic multigrid does badly on thin cells, and would cost about as many more.
  constexpr int cycles = 40;
  const Factorization cost = Factorization::of_plate(level);
  return cost.entries <= most_entries &&
         cost.flops <= cycles * seconds_a_cycle(usual_steps) * Factorization::rate(size_of(level.layout().comm));
}

std::optional<Cycle::Design> Cycle::with_factorization(const Trouble& trouble) {
  const Discretization &finest = levels_.finest().space(), &lowest = levels_[0].space();
  const int ranks = size_of(finest.layout().comm);
  const double seconds = trouble.cycles * seconds_a_cycle(design_.steps);
  const double spare = trouble.kind == Trouble::Kind::stall ? seconds_for_a_stall : seconds_for_a_breakdown;
  if (!lowest_ && !design_.lines && lowest.dofs() <= most_to_estimate)
    lowest_ = Factorization::estimate(levels_.matrix(0));
  std::optional<Design> found;
  for (std::size_t i = std::max<std::size_t>(levels_.coarser_meshes(), design_.is_direct() ? 1 : 0); i < levels_.size();
       i++) {
    const double ratio = static_cast<double>(levels_[i].space().numbering.global_size) /
                         static_cast<double>(lowest.numbering.global_size);
    // The lowest level of a thin body may be a single layer, which says little of how the finer ones are cut.
    const Factorization cost = lowest_ && !design_.lines ? lowest_->scaled(ratio, finest.mesh->dim)
                                                         : Factorization::of_plate(levels_[i].space());
    // Only a factorisation of the whole matrix is sure to help.
    const double worth = i + 1 == levels_.size() ? seconds + spare : seconds / 4;
    if (cost.entries <= most_entries && cost.flops <= worth * Factorization::rate(ranks)) {
      found = design_;
      found->lowest = i;
      found->bottom = Bottom::Method::direct;
    }
  }
  return found;
}

bool Cycle::find_remedy(const Trouble& trouble) {
  using enum Trouble::Kind;
  Design design = design_;
  if (kept_bottom_) {
    design.keeps_old_values = false;
    remedy_ = design;
    return true;
  }
  remedy_ = trouble.kind != not_finite ? with_factorization(trouble) : std::nullopt;
  if (remedy_) return true;
  const bool host_makes_levels =
      Bottom::matrix_type(levels_[levels_.coarser_meshes()].space(), Bottom::Method::algebraic) != nullptr &&
      levels_.finest().space().context.on_device();
  // A coarser mesh's functions cannot follow a thin gap or layer, which algebraic multigrid may find.
  const bool misses_detail = design_.bottom == Bottom::Method::galerkin && trouble.kind == stall;
  if ((misses_detail || coarser_meshes_may_mislead()) &&
      (!host_makes_levels || trouble.kind != stall || trouble.cycles > endless_cycles)) {
    design.lowest = levels_.coarser_meshes();
    design.bottom = Bottom::Method::algebraic;
  } else if (std::isfinite(stages_.empty() ? NAN : stages_.back().smoother.safest_load()) &&
             rounds_too_much(trouble.load)) {
    design.precision = Precision::full;
  } else if (kept_bounds_) {
    design.keeps_old_values = false;
  } else if (trouble.cycles > many_cycles && !stages_.empty() && !settings_.steps && 2 * design.steps <= most_steps) {
    design.steps = most_steps;
  } else {
    return false;
  }
  remedy_ = design;
  return true;
}

void Cycle::take_remedy() {
  const Design before = design_, after = remedy_.value();
  redesign(after);
  const Discretization& space = levels_[0].space();
  std::string change;
  if (after.is_direct() && (after.lowest > 0 || !before.is_direct())) {
    change = levels_.size() == 1
                 ? "a direct solver takes its place"
                 : fmt::format("a direct solver takes its place from degree {} down", space.options.degree);
  } else if (after.lowest > 0 || after.bottom != before.bottom) {
    change = "algebraic multigrid takes the place of the coarser meshes";
  } else if (after.precision != before.precision) {
    change = "it goes on in double precision";
  } else if (after.steps != before.steps) {
    change = fmt::format("it goes on with {} steps of smoothing", after.steps);
  }
  if (!change.empty() && rank_in(space.layout().comm) == 0)
    space.context.engine().notice("Multigrid converges slowly or not at all on this problem, so " + change + ".");
}

}  // namespace sinter::petsc
