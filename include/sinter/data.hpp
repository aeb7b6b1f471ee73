// Coefficients whose values are in vectors. New values compile and rebuild nothing.
#pragma once

#include <memory>
#include <sinter/coefficient.hpp>
#include <sinter/space.hpp>

namespace sinter {

namespace petsc {
class PointStore;
}

/// Numbers for each cell or face of a region, or for each of their quadrature points. Copies share everything, and
/// every member is collective.
class PointData {
 public:
  /// They start as zeros.
  static PointData on_cells(const Space& space, int components = 1, const Region& region = {});
  /// At the points of the space's rule. A term that reads them is integrated by that rule, on all levels of multigrid.
  static PointData at_points(const Space& space, int components = 1, const Region& region = {});

  /// As [cell][point][component], over the cells that the rank owns, in the order of their numbers in the space's DM.
  /// The data own the vector, and the caller may change its values.
  [[nodiscard]] ::Vec values() const;
  /// Data of their own at the same places, with the same values.
  [[nodiscard]] PointData copy() const;
  /// Sets the values from a formula for each component: at the points, or at the centres of the cells.
  void interpolate(const Coefficients& formulas) const;

  /// For Sinter's own layers.
  [[nodiscard]] const std::shared_ptr<petsc::PointStore>& store() const { return store_; }
  explicit PointData(std::shared_ptr<petsc::PointStore> made) : store_(std::move(made)) {}

 private:
  std::shared_ptr<petsc::PointStore> store_;
};

/// The values of a vector as coefficients, one for each component. It shares in owning the vector, and a form takes up
/// new values in it whenever it evaluates its residual or is linearised. Not collective.
struct Given : PointValues {
  /// `u` is a global vector of any space on the form's mesh. The field has that space's Dirichlet values.
  Given(const Space& space, ::Vec u);
  explicit Given(const PointData& data);
  /// That field's gradient, as [component][direction].
  static Given gradient(const Space& space, ::Vec u);
};

}  // namespace sinter
