// Solids in three dimensions, and in the plane. The unknown is the displacement, on the undeformed mesh.
#pragma once

#include <sinter/point/physics.hpp>

namespace sinter::physics {

/// A solid at a point.
template <class T, int dim>
struct Response {
  /// For each unit of undeformed volume.
  T energy;
  T volume_ratio;
  /// Cauchy's; and in the plane, its entry zz.
  Matrix<T, dim> stress;
  T across;
  T plastic_strain = 0.0;
};

/// Hooke's law, with Lame's parameters.
struct LinearElastic {
  static constexpr const char* header = "sinter/physics/solid.hpp";
  static constexpr int components = per_dimension;
  static constexpr bool symmetric = true;
  double lambda = 0, mu = 0;
  /// In the plane, the strain zz over the sum of the other two: 0 for plane strain.
  double thinning = 0;

  static LinearElastic plane_stress(double lambda, double mu) { return {lambda, mu, -lambda / (lambda + 2 * mu)}; }

  template <class T, int dim>
    requires(dim > 1)
  SINTER_POINT Flux<T, dim, dim> operator()(const State<T, dim, dim>& u, const Site<T, dim>& at) const {
    return {.gradient = respond(u.gradient, at).stress};
  }

  template <class T, int dim>
  SINTER_POINT Response<T, dim> respond(const Matrix<T, dim>& h, const auto& /*at*/) const {
    const T dilation = dim == 3 ? trace(h) : (1 + thinning) * trace(h), tension = lambda * dilation;
    Matrix<T, dim> stress = mu * (h + transpose(h));
    SINTER_UNROLL
    for (int i = 0; i < dim; i++) stress[i][i] += tension;
    return {0.5 * dot(stress, h), 1.0 + dilation, stress, (lambda + (lambda + 2 * mu) * thinning) * trace(h)};
  }
};

/// A force for each unit of undeformed volume or area, with the coefficients {x, y, z}.
struct DeadLoad {
  static constexpr const char* header = "sinter/physics/solid.hpp";
  static constexpr int components = per_dimension;
  static constexpr bool symmetric = true;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim, dim> operator()(const State<T, dim, dim>& /*u*/, const Site<T, dim>& at) const {
    return {.value = generate<dim>([&](int i) { return -at.coefficient[i]; })};
  }
};

/// The coefficient {p} pushes on faces: on the deformed ones if it `follows`, else on the undeformed ones. On a
/// body of revolution it is {2 pi x p, 2 pi p}, since a ring grows with its radius.
template <bool follows>
struct Pressure {
  static constexpr const char* header = "sinter/physics/solid.hpp";
  static constexpr int components = per_dimension;
  static constexpr bool symmetric = !follows;

  template <class T, int dim>
  SINTER_POINT Flux<T, dim, dim> operator()(const State<T, dim, dim>& u, const Site<T, dim>& at) const {
    if constexpr (follows) {
      // Nanson's formula. It needs no derivative along the normal, which a face lacks.
      const T pressure = at.coefficient[0] + at.coefficient[1] * u.value[0];
      return {.value = pressure * (cofactor(identity<T, dim>() + u.gradient) * at.normal)};
    } else {
      return {.value = at.coefficient[0] * at.normal};
    }
  }
};

/// The integrand a, with the coefficient {a}, on a space of displacements.
struct Area {
  static constexpr const char* header = "sinter/physics/solid.hpp";
  static constexpr int components = per_dimension;

  template <class T, int dim>
  SINTER_POINT T operator()(const State<T, dim, dim>& /*u*/, const Site<T, dim>& at) const {
    return at.coefficient[0];
  }
};

/// The integrands 1 and the strain energy.
template <class Solid>
struct StrainEnergy {
  static constexpr const char* header = Solid::header;
  static constexpr int components = per_dimension;
  Solid solid;

  template <class T, int dim>
    requires(dim > 1)
  SINTER_POINT Vec<T, 2> operator()(const State<T, dim, dim>& u, const auto& at) const {
    return {T(1.0), solid.respond(u.gradient, at).energy};
  }
};

/// How far a linear solid has turned. The integrands are 1, the square of the angle, 1 where the angle is over `limit`,
/// and the work of the stress on the strain of second order in the angle, which the law leaves out.
struct Turning {
  static constexpr const char* header = "sinter/physics/solid.hpp";
  static constexpr int components = per_dimension;
  LinearElastic solid;
  double limit = 0;

  template <class T, int dim>
    requires(dim > 1)
  SINTER_POINT Vec<T, 4> operator()(const State<T, dim, dim>& u, const Site<T, dim>& at) const {
    const Matrix<T, dim> spin = 0.5 * (u.gradient - transpose(u.gradient)), strain = 0.5 * (transpose(spin) * spin);
    return {T(1.0), trace(strain), select(trace(strain) > limit * limit, T(1.0), T(0.0)),
            dot(solid.respond(u.gradient, at).stress, strain)};
  }
};

/// Cauchy's stress (xx, yy, zz, xy, yz, xz), von Mises' stress, J, the energy density, the plastic strain and the
/// displacement (x, y, z).
template <class T, int dim, int components>
SINTER_POINT Vec<T, 13> solid_fields(const Response<T, dim>& response, const Vec<T, components>& u) {
  const Matrix<T, dim>& s = response.stress;
  const T zero = 0.0, zz = dim == 3 ? s[dim - 1][dim - 1] : response.across;
  const T yz = dim == 3 ? s[1][dim - 1] : zero, xz = dim == 3 ? s[0][dim - 1] : zero;
  const T normal = power<2>(s[0][0] - s[1][1]) + power<2>(s[1][1] - zz) + power<2>(zz - s[0][0]);
  const T mises = sinter::sqrt(0.5 * normal + 3.0 * (s[0][1] * s[0][1] + yz * yz + xz * xz));
  return {s[0][0],
          s[1][1],
          zz,
          s[0][1],
          yz,
          xz,
          mises,
          response.volume_ratio,
          response.energy,
          response.plastic_strain,
          u[0],
          u[1],
          components == 3 ? u[components - 1] : zero};
}

/// Those as an integrand.
template <class Solid>
struct SolidFields {
  static constexpr const char* header = Solid::header;
  static constexpr int components = per_dimension;
  Solid solid;

  template <class T, int dim>
    requires(dim > 1)
  SINTER_POINT Vec<T, 13> operator()(const State<T, dim, dim>& u, const auto& at) const {
    return solid_fields(solid.respond(u.gradient, at), u.value);
  }
};

}  // namespace sinter::physics
