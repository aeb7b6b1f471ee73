// The geometry that particles carry as the points of an integral.
#pragma once

#include <sinter/particles/polynomial.hpp>

namespace sinter::particles {

/// For each particle. A material point's Jacobian leads from its reference cell to the undeformed body.
template <class Geometry>
struct Frame : FrameData {
  static constexpr int dim = Geometry::dim;
  using Point = Vec<double, dim>;

  SINTER_POINT double operator()(long long i) const {
    if (cell[i] < first_cell || cell[i] >= end_cell) return 0;
    Point at = load<dim>(reference, i);
    if (station_count > 0) store(moved, i, at = nearest_station(at));
    const Matrix<double, dim> of_cell = inverse(Map<Geometry>(mesh, cell[i], at).inverse);
    Matrix<double, dim> jacobian = generate<dim>([&](int d) { return stretch[d] * of_cell[d]; });
    if (gradient != nullptr) {
      const auto displaced = generate<dim>([&](int d) { return load<dim>(gradient, i * dim + d); });
      jacobian = inverse(identity<double, dim>() + displaced) * jacobian;
    }
    repeat<dim>([&](int d) { store(jacobians, i * dim + d, transpose(jacobian)[d]); });
    weights[i] = (weight != nullptr ? weight[i] : 1) / sinter::abs(det(jacobian));
    return 0;
  }

 private:
  [[nodiscard]] SINTER_POINT Point nearest_station(const Point& at) const {
    Point nearest = load<dim>(stations, 0);
    for (long long n = 1; n < station_count; n++) {
      const Point other = load<dim>(stations, n);
      if (dot(other - at, other - at) < dot(nearest - at, nearest - at)) nearest = other;
    }
    return nearest;
  }
};

}  // namespace sinter::particles
