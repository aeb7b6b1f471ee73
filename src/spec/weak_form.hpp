#pragma once

#include "spec/operator.hpp"

namespace sinter::spec {

struct Element {
  std::shared_ptr<const Restriction> restriction;
  std::shared_ptr<const Basis> basis;
};

/// An integral of physics over cells, or over faces, which are cells of one dimension less. All bases are at the same
/// quadrature points.
struct Integral {
  /// Indices of the operator's passive vectors. The state is needed only if `reads_state`.
  static constexpr int coordinates_array = 0, state_array = 1;

  std::string name;
  Physics physics;
  /// The derivative at `state` in the direction of the active input, in place of the physics at the active input.
  bool tangent = false;
  double time = 0;

  /// Its components are the dimensions of space. Cells may be mirrored. A face's normal is t0 x t1 of its tangents in
  /// 3D, and (t_y, -t_x) in 2D. The end of a line has a basis of dimension 0, whose one row of "gradient" points out.
  Element coordinates;
  Element trial, state;
  /// As many components as the physics has results. Degree 0 gives each cell's integral. With no basis, the results
  /// are stored at the points, unweighted.
  Element test;
  /// In place of the quadrature points. Each then weighs as much as the cell's map stretches there.
  std::optional<Points> points;
};

/// The operator, with just the fields that the physics turns out to read and write. It may have no input or no output.
Operator weak_form(const Integral& integral);

/// Whether the tangent depends on the state: false for linear and affine physics.
bool reads_state(const Physics& physics, int space_dim);

}  // namespace sinter::spec
