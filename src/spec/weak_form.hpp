#pragma once

#include "spec/operator.hpp"

namespace sinter::spec {

/// A field on some cells. With no basis, it lies at their points. With no restriction, it is not there.
struct Element {
  std::shared_ptr<const Restriction> restriction;
  std::shared_ptr<const Basis> basis;
  /// As Field::array.
  int array = active;

  [[nodiscard]] Element in(int passive) const { return {restriction, basis, passive}; }
};

/// An integral of physics over cells, or over faces, which are cells of one dimension less. All bases are at the same
/// quadrature points.
struct Integral {
  /// The index of the coordinates among the operator's passive vectors.
  static constexpr int coordinates_array = 0;

  std::string name;
  Physics physics;
  /// The derivative at `state` in the direction `trial`, in place of the physics at `state`.
  bool tangent = false;
  /// These, `face_normal` and `cell_map` are as in a WeakForm.
  int by_source = -1;
  double time = 0, shift = 0;
  std::array<int, 3> face_normal{};
  CellMap cell_map = CellMap::general;

  /// Its components are the dimensions of space. Cells may be mirrored. A face's normal is t0 x t1 of its tangents in
  /// 3D, and (t_y, -t_x) in 2D. The end of a line has a basis of dimension 0, whose one row of "gradient" points out.
  Element coordinates;
  /// For each field of the physics, or else just for the source. A field that has none does not change.
  std::vector<Element> trial;
  /// For each argument of the physics, and for each of `Coefficients::sources`. Only those that are read need be there.
  std::vector<Element> state, data;
  /// For each result that is wanted. Degree 0 gives each cell's integral. With no basis, the results are stored at the
  /// points, unweighted.
  std::vector<Element> test;
  /// In place of the quadrature points. Each then weighs as much as the cell's map stretches there.
  std::optional<Points> points;
  /// Those points may carry their own geometry instead, in elements with no basis.
  struct Carried {
    /// The Jacobian is [reference direction][direction], and the weight is a share of the reference cell.
    Element position, jacobian, weight;
    /// If they are there, the physics gets these added to its first field, which is then a vector. The gradient is
    /// [component][direction].
    Element value, gradient;
  };
  std::optional<Carried> carried;
};

/// The operator, with just the fields that the physics turns out to read and write. It may have no input or no output.
Operator weak_form(const Integral& integral);

/// For a tangent on simplices: the degree of its integrand, if that is a polynomial. It is one if all that the physics
/// reads but for the direction is constant in each cell.
std::optional<int> polynomial_degree(const Operator& op);

/// Throws an Error unless the physics applies in so many dimensions, and has its arguments and results in order.
const detail::PhysicsInstance& instance_of(const Physics& physics, int space_dim);

/// What the tangent of physics by its fields depends on.
struct Dependence {
  /// The first is false for linear and affine physics.
  bool state = false, shift = false, time = false;
  FormUsage::Set coefficients = 0;
};
Dependence dependence_of_tangent(const Physics& physics, int space_dim);

/// Whether the tangent of a field's equation by that field has a gradient or a rate. If not, the field is a
/// constraint's.
bool has_derivatives(const Physics& physics, int space_dim, int field);

}  // namespace sinter::spec
