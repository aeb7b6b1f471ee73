#include "io/file_field.hpp"

#include <cmath>
#include <numeric>

#include "basis/equispaced.hpp"
#include "basis/matrix.hpp"
#include "mesh/hilbert.hpp"

namespace sinter::petsc {
namespace {

/// Corners of two cells are the same if they differ by at most this share of their size, as those of text files do.
constexpr double same_place = 1e-6;
/// A node is looked for this share of the way to its cell's centre, so that it gets the value of its own side of a
/// jump.
constexpr double inwards = 1e-4;
/// Two meshes approximate a curved boundary differently, so a node may be this share of a cell outside the file's.
constexpr double reach = 0.25;

/// Draft::nodes_of knows only the degrees of mesh files.
std::span<const read::Index> nodes_of(const read::Draft& draft, read::Index element) {
  const auto end =
      element + 1 < std::ssize(draft.elements) ? draft.elements[element + 1].first : std::ssize(draft.connectivity);
  return std::span(draft.connectivity).first(end).subspan(draft.elements[element].first);
}

/// In the order of `lattice(shape, 1)`.
const std::vector<int>& corner_nodes(Shape shape, int degree) {
  static std::map<std::pair<Shape, int>, std::vector<int>> known;
  std::vector<int>& corners = known[{shape, degree}];
  if (!corners.empty()) return corners;
  const CellNodes nodes(shape, degree);
  for (const auto& [i, j, k] : lattice(shape, 1)) corners.push_back(nodes.index({i * degree, j * degree, k * degree}));
  return corners;
}

}  // namespace

FileField::FileField(const read::Draft& draft, const read::DataArray& array, int component, const Mesh& mesh)
    : draft_(draft), array_(array), component_(component), mesh_(mesh) {
  const auto has_value = [&](std::int64_t place) {
    const std::int64_t index = place * array.components + component;
    return place < 0 || (index < std::ssize(array.values) && std::isfinite(array.values[index]));
  };
  std::vector<read::Index> found;
  std::vector<BoundingBox> boxes;
  std::vector<double> centres;
  for (read::Index e = 0; e < std::ssize(draft.elements); e++) {
    const read::Element& element = draft.elements[e];
    if (dimension(element.shape) != mesh.dim ||
        !(array.on_elements ? has_value(e) : std::ranges::all_of(nodes_of(draft, e), has_value)))
      continue;
    BoundingBox& box = boxes.emplace_back();
    for (const read::Index node : nodes_of(draft, e)) {
      if (node >= 0) box.include(point_at(draft.points[node], 0, mesh.space_dim));
    }
    found.push_back(e);
    for (int d = 0; d < mesh.space_dim; d++) centres.push_back((box.low[d] + box.high[d]) / 2);
    if (!array.on_elements) degree_ = std::max<int>(degree_, element.degree);
  }
  check(!found.empty(), "it has values in no cells of {} dimensions", mesh.dim);
  for (const CellBlock& block : mesh.blocks) degree_ = std::min(degree_, max_degree(block.shape));
  const std::vector<std::int32_t> order = hilbert_order(centres, mesh.space_dim);
  for (const std::int32_t i : order) elements_.push_back(found[i]);
  tree_ = box_tree(order.size(),
                   [&](std::int64_t i) { return boxes[order[i]].widened(reach * boxes[order[i]].longest_side()); });
  places_.emplace(mesh, degree_);
}

const FileField::Kind& FileField::kind_of(const read::Element& element) {
  const auto [known, is_new] = kinds_.try_emplace({element.shape, element.degree, element.serendipity});
  if (!is_new) return known->second;
  const std::vector<Lattice> all = lattice(element.shape, element.degree);
  std::vector<Lattice> given;
  for (std::size_t i = 0; i < all.size(); i++) {
    if (draft_.connectivity[element.first + i] >= 0) given.push_back(all[i]);
  }
  return known->second = {from_equispaced(element.shape, element.degree, given),
                          lagrange(element.shape, element.degree, quadrature(element.shape, 1))};
}

std::vector<double> FileField::coordinates_of(read::Index element) {
  std::vector<double> given;
  for (const read::Index node : nodes_of(draft_, element)) {
    if (node >= 0)
      given.insert(given.end(), draft_.points[node].begin(), draft_.points[node].begin() + mesh_.space_dim);
  }
  const Kind& kind = kind_of(draft_.elements[element]);
  return multiply(kind.conversion, kind.basis.cell_nodes(), given);
}

std::vector<double> FileField::values_of(read::Index element) {
  const Kind& kind = kind_of(draft_.elements[element]);
  const auto value = [&](std::int64_t place) { return array_.values[place * array_.components + component_]; };
  if (array_.on_elements) return std::vector<double>(kind.basis.cell_nodes(), value(element));
  std::vector<double> given;
  for (const read::Index node : nodes_of(draft_, element)) {
    if (node >= 0) given.push_back(value(node));
  }
  return multiply(kind.conversion, kind.basis.cell_nodes(), given);
}

bool FileField::copy_same_cell(Index cell, const BoundingBox& box, std::span<double> values) {
  const Shape shape = mesh_.shape_of(cell);
  const Triple middle = 0.5 * (box.low + box.high);
  std::vector<int> match;
  read::Index same = -1;
  for_each_meeting(tree_, {middle, middle}, [&](std::int64_t leaf) {
    const read::Element& element = draft_.elements[elements_[leaf]];
    if (same >= 0 || element.shape != shape) return;
    const std::vector<int>& theirs = corner_nodes(shape, element.degree);
    match.clear();
    for (const int corner : corner_nodes(shape, mesh_.degree)) {
      const auto found = std::ranges::find_if(theirs, [&](int node) {
        const Triple gap = point_at(draft_.points[draft_.connectivity[element.first + node]], 0, mesh_.space_dim) -
                           point_at(x_, corner, mesh_.space_dim);
        return dot(gap, gap) <= power<2>(same_place * box.longest_side());
      });
      if (found == theirs.end()) return;
      match.push_back(static_cast<int>(found - theirs.begin()));
    }
    same = elements_[leaf];
  });
  if (same < 0) return false;

  const int degree = draft_.elements[same].degree;
  auto sampler = samplers_.find({shape, degree, match});
  if (sampler == samplers_.end()) {
    // The map of degree 1 that takes each corner to its match takes the nodes to the file's reference cell.
    const std::vector<double> corners = lagrange_nodes(shape, 1);
    std::vector<double> images;
    for (const std::int64_t corner : match)
      std::copy_n(&corners[corner * mesh_.dim], mesh_.dim, std::back_inserter(images));
    const Basis linear = lagrange_at(shape, 1, lagrange_nodes(shape, degree_));
    sampler = samplers_
                  .emplace(std::tuple(shape, degree, match),
                           Sampler::at_points(shape, degree, multiply(linear.value, linear.points, images)))
                  .first;
  }
  std::ranges::copy(sampler->second(values_of(same), 1), values.begin());
  return true;
}

double FileField::value_near(const Triple& point, const Triple& centre, double size) {
  const auto locate = [&](read::Index element, const Triple& at) {
    const read::Element& given = draft_.elements[element];
    return locate_in_cell(given.shape, kind_of(given).basis, coordinates_of(element),
                          std::span(at.entry).first(mesh_.space_dim));
  };
  const Triple inside = point + inwards * (centre - point);
  std::optional<Location> best;
  const auto attempt = [&](read::Index element) {
    if (best && best->outside == 0) return;
    std::optional<Location> found = locate(element, inside);
    if (!found || found->outside > (best ? best->outside : reach)) return;
    found->cell = element;
    best = found;
  };
  if (last_ >= 0) attempt(last_);
  for_each_meeting(tree_, BoundingBox{inside, inside}.widened(same_place * size),
                   [&](std::int64_t leaf) { attempt(elements_[leaf]); });
  check(best.has_value(), "it has no value at ({:.6g}, {:.6g}, {:.6g}), which is in this mesh", point[0], point[1],
        point[2]);
  last_ = static_cast<read::Index>(best->cell);
  const std::vector<double> at = locate(last_, point).value_or(*best).reference, nodal = values_of(last_);
  const Basis table = tabulate(kind_of(draft_.elements[last_]).basis, at);
  return std::inner_product(nodal.begin(), nodal.end(), table.value.begin(), 0.0);
}

void FileField::evaluate(Index cell, std::span<double> values) {
  mesh_.cell_coordinates(cell, x_);
  const BoundingBox box = BoundingBox::around(x_, mesh_.space_dim);
  if (copy_same_cell(cell, box, values)) return;
  const std::span<const double> nodes = places_->of(cell);
  Triple centre{};
  for (std::size_t i = 0; i < values.size(); i++)
    centre = centre + point_at(nodes, i, mesh_.space_dim) / static_cast<double>(values.size());
  for (std::size_t i = 0; i < values.size(); i++)
    values[i] = value_near(point_at(nodes, i, mesh_.space_dim), centre, box.longest_side());
}

}  // namespace sinter::petsc
