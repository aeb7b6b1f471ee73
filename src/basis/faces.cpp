#include "basis/faces.hpp"

#include <algorithm>
#include <numeric>
#include <sinter/point/tensor.hpp>

#include "support/check.hpp"

namespace sinter {
namespace {

/// An affine map of the lattice, by the images of the corner at the origin and of those at the ends of its axes.
struct CornerMap {
  std::array<Lattice, 4> images;

  [[nodiscard]] Lattice operator()(const Lattice& at, int degree) const {
    Lattice image{};
    for (int d = 0; d < 3; d++) {
      image[d] = degree * images[0][d];
      for (int axis = 0; axis < 3; axis++) image[d] += at[axis] * (images[1 + axis][d] - images[0][d]);
    }
    return image;
  }
};

/// A map of the cell onto itself that takes one face to another.
CornerMap symmetry_between(const ReferenceCell& cell, int from, int to) {
  const auto sorted = [&](const auto& corners, const CornerMap& map) {
    std::vector<Lattice> places;
    places.reserve(corners.size());
    for (const int corner : corners) places.push_back(map(cell.corners[corner], 1));
    std::ranges::sort(places);
    return places;
  };
  const int count = static_cast<int>(cell.corners.size());
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  const CornerMap identity{{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
  for (int choice = 0; choice < count * count * count * count; choice++) {
    CornerMap map{};
    for (int i = 0, rest = choice; i < 4; i++, rest /= count) map.images[i] = cell.corners[rest % count];
    if (sorted(cell.faces[from], map) == sorted(cell.faces[to], identity) && sorted(all, map) == sorted(all, identity))
      return map;
  }
  fail("The faces {} and {} of a {} are not alike", from, to, shape_name(cell.shape));
}

}  // namespace

FaceRule::FaceRule(Shape shape, int face, int points) {
  using Arrow = Vec<int, 3>;
  const ReferenceCell& cell = ReferenceCell::of(shape);
  const std::vector<int>& cycle = cell.faces[face];
  const auto corner = [&](std::size_t i) {
    return generate<3>(
        [&](int d) { return is_tensor(shape) ? 2 * cell.corners[cycle[i]][d] - 1 : cell.corners[cycle[i]][d]; });
  };
  const Arrow origin = corner(0), s = corner(1 % cycle.size()) - origin, t = corner(cycle.size() - 1) - origin;
  const auto add = [&](double along_s, double along_t, double weight) {
    for (int d = 0; d < cell.dim; d++) rule.points.push_back(origin[d] + along_s * s[d] + along_t * t[d]);
    rule.weights.push_back(weight);
  };
  const Arrow out = cell.dim == 1 ? Arrow{origin[0], 0, 0} : cross(s, cell.dim == 3 ? t : Arrow{0, 0, 1});
  normal = {out[0], out[1], out[2]};
  if (cell.dim == 1) {
    add(0, 0, 1);
  } else if (cell.face_shape(face) == Shape::triangle) {
    const Quadrature flat = quadrature(Shape::triangle, points);
    for (std::size_t i = 0; i < flat.weights.size(); i++)
      add(flat.points[2 * i], flat.points[2 * i + 1], flat.weights[i]);
  } else {
    const Quadrature line = gauss(points), across = cell.dim == 3 ? line : Quadrature{{-1}, {2}};
    for (std::size_t j = 0; j < across.weights.size(); j++) {
      for (int i = 0; i < points; i++)
        add((line.points[i] + 1) / 2, (across.points[j] + 1) / 2, line.weights[i] * across.weights[j] / 4);
    }
  }
}

int first_face(Shape shape, Shape of_face) {
  int face = 0;
  while (ReferenceCell::of(shape).face_shape(face) != of_face) face++;
  return face;
}

std::vector<int> nodes_with_face_first(Shape shape, int degree, int face) {
  const ReferenceCell& cell = ReferenceCell::of(shape);
  const CornerMap map = symmetry_between(cell, first_face(shape, cell.face_shape(face)), face);
  const CellNodes nodes(shape, degree);
  std::vector<int> order;
  for (const Lattice& at : lattice(shape, degree)) order.push_back(nodes.index(map(at, degree)));
  return order;
}

}  // namespace sinter
