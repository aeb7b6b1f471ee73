#include "mesh/entities.hpp"

#include <algorithm>
#include <numeric>

namespace sinter::petsc {

Orientation CellEntity::orientation(int first, int second) const {
  const std::size_t n = corners.size(), start = std::ranges::find(corners, first) - corners.begin();
  return static_cast<Orientation>(n == 1 || corners[(start + 1) % n] == second ? start : n + start);
}

const CellEntities& CellEntities::of(Shape shape) {
  static const std::vector<CellEntities> all = [] {
    std::vector<CellEntities> made;
    made.reserve(shape_count);
    for (int i = 0; i < shape_count; i++) made.push_back(CellEntities(static_cast<Shape>(i)));
    return made;
  }();
  return all[static_cast<int>(shape)];
}

CellEntities::CellEntities(Shape shape) : reference(ReferenceCell::of(shape)) {
  const auto add = [&](Shape of, std::vector<int> corners) {
    CellEntity entity{of, dimension(of), std::move(corners)};
    for (const int corner : entity.corners) entity.mask |= 1U << corner;
    for (int lower = 0; lower < size(); lower++) {
      if ((all_[lower].mask & ~entity.mask) == 0) entity.boundary.push_back(lower);
    }
    all_.push_back(std::move(entity));
  };
  std::vector<int> corners(reference.corners.size());
  std::iota(corners.begin(), corners.end(), 0);
  if (reference.dim > 0) {
    for (const int corner : corners) add(Shape::point, {corner});
  }
  if (reference.dim > 1) {
    for (const auto& [from, to] : reference.edges) add(Shape::line, {from, to});
  }
  for (int f = 0; reference.dim > 2 && f < faces(); f++) add(reference.face_shape(f), reference.faces[f]);
  add(shape, corners);

  for (int dim = 0; dim < std::ssize(first_); dim++)
    first_[dim] = static_cast<int>(std::ranges::count_if(all_, [&](const CellEntity& e) { return e.dim < dim; }));
  for (unsigned mask = 0; mask <= all_.back().mask; mask++) {
    const auto found = std::ranges::find_if(all_, [&](const CellEntity& e) { return (mask & ~e.mask) == 0; });
    spanning_.push_back(static_cast<int>(found - all_.begin()));
  }
}

EntityNodes::EntityNodes(Shape shape, int degree, bool discontinuous) : CellNodes(shape, degree) {
  const CellEntities& entities = CellEntities::of(shape);
  nodes_.resize(static_cast<std::size_t>(entities.size()) * most_orientations);
  if (discontinuous) {
    carriers_ = {entities.size() - 1};
    for (int node = 0; node < count(); node++) nodes_[carriers_[0] * most_orientations].push_back(node);
    return;
  }
  for (int e = 0; e < entities.size(); e++) {
    const CellEntity& entity = entities[e];
    const int n = static_cast<int>(entity.corners.size());
    const bool whole = e == entities.size() - 1;
    for (int o = 0; o < (whole ? 1 : entity.orientations()); o++) {
      const auto corner = [&](int i) { return entity.corner(static_cast<Orientation>(o), i); };
      const std::span<const int> nodes = whole ? interior() : inside({corner(0), corner(1 % n), corner(n - 1)});
      nodes_[e * most_orientations + o].assign(nodes.begin(), nodes.end());
    }
    if (!on(e, 0).empty()) carriers_.push_back(e);
  }
}

}  // namespace sinter::petsc
