#include "mesh/locator.hpp"

#include <bit>
#include <cmath>

#include "mesh/cell_map.hpp"
#include "mesh/mesh.hpp"

namespace sinter::petsc {
namespace {

/// How far a cell's box reaches past its nodes, as a share of its longest side. A curved cell bulges between them.
constexpr double curved_margin = 0.25, straight_margin = 1e-6;
/// Cells whose distances from a point differ by less than this share of their width both have it.
constexpr double tie = 1e-7;

float rounded(double x, float towards) {
  constexpr double largest = std::numeric_limits<float>::max();
  const auto near = static_cast<float>(std::clamp(x, -largest, largest));
  return (towards > 0 ? near < x : near > x) ? std::nextafter(near, towards) : near;
}

/// Newton's method from the middle, for the point where the map with the nodes `x` is zero.
template <unsigned set>
std::optional<Location> newton(const kernel::Outline<set>& outline, const Basis& basis, std::span<const double> x,
                               double size) {
  using Reference = typename kernel::Outline<set>::Point;
  constexpr int dim = kernel::Outline<set>::dim, most_iterations = 30;
  // The map may fold far outside the cell. A pyramid's has a pole just outside.
  const bool pyramid = outline.is(kernel::Shapes::pyramid);
  const double enlarged = pyramid ? 1 : 1.5;
  const Reference centre = outline.centre();
  Reference base = centre;
  // At a corner of 180 degrees the Jacobian is singular, so the steps only halve while the gap closes to rounding.
  std::optional<Location> reached;
  for (int iteration = 0; iteration < most_iterations; iteration++) {
    const Basis table = tabulate(basis, base.entry);
    const Triple gap = position_at(table, 0, x), step = inverse(jacobian_at(table, 0, x)) * gap;
    if (!reached && dot(gap, gap) < 1e-26 * size * size)
      reached = Location{0, {base.entry, base.entry + dim}, std::max(0.0, outline.outside(base) / outline.width())};
    if (!std::isfinite(dot(step, step))) break;
    const Reference at = generate<dim>([&](int d) { return base[d] - step[d]; });
    const Reference next = centre + enlarged * (outline.clamped(centre + (at - centre) / enlarged) - centre);
    if (dot(next - base, next - base) < 1e-20) {
      const double aside = std::hypot(dim < 2 ? step[1] : 0.0, dim < 3 ? step[2] : 0.0) / size;
      const double outside = std::max({0.0, outline.outside(at) / outline.width(), aside});
      const Reference& found = pyramid && outside > tie ? next : at;
      return Location{0, {found.entry, found.entry + dim}, outside};
    }
    base = next;
  }
  return reached;
}

}  // namespace

std::optional<Location> locate_in_cell(Shape shape, const Basis& basis, std::vector<double> x,
                                       std::span<const double> point) {
  // Far from the origin, rounding would otherwise keep the steps from shrinking.
  for (std::size_t i = 0; i < x.size(); i++) x[i] -= point[i % point.size()];
  const double size = BoundingBox::around(x, static_cast<int>(point.size())).longest_side();
  return with_outline(shape, [&](const auto& outline) { return newton(outline, basis, x, size); });
}

Locator::Locator(const Mesh& mesh)
    : mesh_(mesh), leaves_(static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(mesh.cells()))) {
  BoundingBox own;
  agree(mesh.comm(), [&] {
    for (const CellBlock& block : mesh.blocks)
      bases_.push_back(lagrange(block.shape, mesh.degree, quadrature(block.shape, 1)));
    if (mesh.cells() > 0) origin_ = point_at(mesh.coordinates, 0, mesh.space_dim);
    tree_.resize(4 * leaves_ * mesh.space_dim);
    std::vector<double> x;
    for (std::int64_t cell = 0; cell < leaves_; cell++) {
      BoundingBox around;
      if (cell < mesh.cells()) {
        mesh.cell_coordinates(cell, x);
        around = BoundingBox::around(x, mesh.space_dim);
        around = around.widened((mesh.degree > 1 ? curved_margin : straight_margin) * around.longest_side());
      }
      own.include(around);
      set_box(leaves_ + cell, {around.low - origin_, around.high - origin_});
    }
    for (std::int64_t node = leaves_ - 1; node > 0; node--) {
      BoundingBox both = box(2 * node);
      both.include(box(2 * node + 1));
      set_box(node, both);
    }
  });
  rank_boxes_ = all_boxes(mesh.comm(), own);
  for (const BoundingBox& each : rank_boxes_) whole_.include(each);
}

const Locator& Locator::of(const Mesh& mesh) {
  if (!mesh.locator_) mesh.locator_ = std::make_shared<const Locator>(Locator(mesh));
  return *mesh.locator_;
}

BoundingBox Locator::box(std::int64_t node) const {
  const int dim = mesh_.space_dim;
  BoundingBox result{{}, {}};
  for (int d = 0; d < dim; d++) {
    result.low[d] = tree_[2 * node * dim + d];
    result.high[d] = tree_[(2 * node + 1) * dim + d];
  }
  return result;
}

void Locator::set_box(std::int64_t node, const BoundingBox& box) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const int dim = mesh_.space_dim;
  for (int d = 0; d < dim; d++) {
    tree_[2 * node * dim + d] = rounded(box.low[d], -infinity);
    tree_[(2 * node + 1) * dim + d] = rounded(box.high[d], infinity);
  }
}

std::optional<Location> Locator::invert(std::int64_t cell, std::span<const double> point) const {
  std::vector<double> x;
  mesh_.cell_coordinates(cell, x);
  std::optional<Location> found =
      locate_in_cell(mesh_.shape_of(cell), bases_[mesh_.block_of(cell)], std::move(x), point);
  if (found) found->cell = cell;
  return found;
}

std::vector<Location> Locator::find(std::span<const double> point, double reach) const {
  // Beside a corner of a slanted cell, a step in each reference direction adds up to several times the cell's size.
  constexpr double steps = 8;
  const Triple offset = point_at(point, 0, mesh_.space_dim) - origin_;
  std::vector<Location> found;
  double least = reach;
  for (std::vector<std::int64_t> nodes{1}; !nodes.empty();) {
    const std::int64_t node = nodes.back();
    nodes.pop_back();
    const BoundingBox around = box(node);
    const bool empty = around.low[0] > around.high[0];
    if (empty || !around.widened(steps * reach * around.longest_side()).meets({offset, offset})) continue;
    if (node < leaves_) {
      nodes.insert(nodes.end(), {2 * node + 1, 2 * node});
    } else if (const std::optional<Location> location = invert(node - leaves_, point)) {
      least = std::min(least, found.emplace_back(*location).outside);
    }
  }
  MPI_Allreduce(MPI_IN_PLACE, &least, 1, MPI_DOUBLE, MPI_MIN, mesh_.comm());
  std::erase_if(found, [&](const Location& location) { return location.outside > least + tie; });
  return found;
}

}  // namespace sinter::petsc
