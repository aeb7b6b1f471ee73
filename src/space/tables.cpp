#include "space/tables.hpp"

#include "basis/faces.hpp"
#include "basis/simplex_rules.hpp"

namespace sinter::petsc {
namespace {

FaceRule face_rule(const Batch& batch, int points) {
  return {batch.cell_shape, first_face(batch.cell_shape, batch.shape), points};
}

}  // namespace

bool Tables::has_points_of(const Tables& other) const {
  const auto given = [](const Tables& tables) { return tables.given_.value_or(Quadrature()).points; };
  return points_ > 0 && points_ == other.points_ && given(*this) == given(other);
}

const Tables& Tables::for_polynomial(Shape simplex, int degree) const {
  if (given_ || degree >= 2 * points_ - 1) return *this;
  const auto [place, is_new] = fewer_.try_emplace({simplex, degree});
  if (is_new) {
    Quadrature rule = simplex_rule(dimension(simplex), degree);
    if (rule.weights.size() < quadrature(simplex, points_).weights.size())
      place->second = std::make_shared<const Tables>(points_, std::move(rule));
  }
  return place->second ? *place->second : *this;
}

Basis Tables::make(const Batch& batch, int degree) const {
  if (tabulate_) return tabulate_(batch.shape, degree);
  if (batch.kind == Batch::Kind::seen_from_cell) {
    const Quadrature rule = face_rule(batch, points_).rule;
    Basis basis = lagrange_at(batch.cell_shape, degree, rule.points);
    basis.rule = rule;
    return basis;
  }
  if (batch.shape == Shape::point) return {.nodes = 1, .points = 1, .value = {1}, .rule = {.weights = {1}}};
  const bool given = given_ && batch.kind == Batch::Kind::cells && is_simplex(batch.shape);
  return lagrange(batch.shape, degree, given ? *given_ : quadrature(batch.shape, points_));
}

std::shared_ptr<const Basis> Tables::basis(const Batch& batch, int degree) const {
  std::shared_ptr<const Basis>& made = bases_[{batch.kind, batch.shape, batch.cell_shape, degree}];
  if (!made) made = std::make_shared<const Basis>(make(batch, degree));
  return made;
}

spec::Element Tables::geometry(const Mesh& mesh, const Batch& batch) const {
  if (batch.shape != Shape::point || batch.kind == Batch::Kind::seen_from_cell)
    return {batch.geometry, basis(batch, mesh.degree)};
  // At the end of a line, the difference of the two nodes points out.
  static const auto end = std::make_shared<const Basis>(
      Basis{.nodes = 2, .points = 1, .value = {1, 0}, .gradient = {1, -1}, .rule = {.weights = {1}}});
  return {batch.geometry, end};
}

std::array<int, 3> Tables::face_normal(const Batch& batch) {
  return batch.kind == Batch::Kind::seen_from_cell ? face_rule(batch, 1).normal : std::array<int, 3>{};
}

}  // namespace sinter::petsc
