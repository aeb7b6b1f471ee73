#pragma once

#include <functional>
#include <map>
#include <optional>

#include "space/domain.hpp"
#include "spec/weak_form.hpp"

namespace sinter::petsc {

/// A choice of points in each kind of batch, and the Lagrange functions there. Nothing here is collective.
class Tables {
 public:
  /// Gauss's rule with so many points a direction, or a rule as exact. Cells that are simplices may have a `given` one.
  explicit Tables(int points, std::optional<Quadrature> given = {}) : points_(points), given_(std::move(given)) {}
  /// Other points, which need no weights: `tabulate` gives the functions of a degree at them, for batches of cells.
  explicit Tables(std::function<Basis(Shape, int degree)> tabulate) : tabulate_(std::move(tabulate)) {}

  /// Zero unless it is a rule.
  [[nodiscard]] int points() const { return points_; }
  [[nodiscard]] bool has_points_of(const Tables& other) const;

  /// Tables that give the same integral of a polynomial over a batch of simplices with fewer points, or else these.
  /// They last as long as these do.
  [[nodiscard]] const Tables& for_polynomial(Shape simplex, int degree) const;

  /// It is the same object at each call.
  [[nodiscard]] std::shared_ptr<const Basis> basis(const Batch& batch, int degree) const;
  [[nodiscard]] spec::Element geometry(const Mesh& mesh, const Batch& batch) const;
  /// As spec::Integral::face_normal.
  [[nodiscard]] static std::array<int, 3> face_normal(const Batch& batch);

 private:
  [[nodiscard]] Basis make(const Batch& batch, int degree) const;

  int points_ = 0;
  std::optional<Quadrature> given_;
  std::function<Basis(Shape, int)> tabulate_;
  mutable std::map<std::tuple<Batch::Kind, Shape, Shape, int>, std::shared_ptr<const Basis>> bases_;
  mutable std::map<std::pair<Shape, int>, std::shared_ptr<const Tables>> fewer_;
};

}  // namespace sinter::petsc
