// Solids with moduli that vary, with thermal strain, as bodies of revolution, and with a pressure as a second field.
// <sinter/physics/solid_laws.hpp> has the laws, and lists the coefficients.
//
// At finite strain, heat stretches a solid by s = 1 + expansion, and the law sees F / s.
#pragma once

#include <sinter/physics/solid_laws.hpp>

namespace sinter::physics {

/// What a general solid gives: the fluxes of its equations, or the results of StrainEnergy or of SolidFields.
enum class SolidPart { equations, energy, fields };

/// Between the mesh's dimensions and the three of a law.
template <class Law, class T, int dim>
class SolidPoint {
 public:
  using At = SolidCoefficient;

  SINTER_POINT explicit SolidPoint(const Site<T, dim>& at) : coefficient_(at.coefficient.entry) {}

  /// The displacement's gradient, or a change of that, as the law sees it.
  [[nodiscard]] SINTER_POINT Matrix<T, 3> change(const State<T, dim, dim>& u) const {
    Matrix<T, 3> h = generate<3>(
        [&](int i) { return generate<3>([&](int j) { return i < dim && j < dim ? u.gradient[i][j] : T(0.0); }); });
    if constexpr (dim == 2) h[2][2] = coefficient_[At::hoop] * u.value[0] + coefficient_[At::axis] * u.gradient[0][0];
    if constexpr (Law::finite_strain) h = h / stretch();
    return h;
  }
  [[nodiscard]] SINTER_POINT Matrix<T, 3> elastic(const State<T, dim, dim>& u) const {
    Matrix<T, 3> h = change(u);
    SINTER_UNROLL
    for (int i = 0; i < 3; i++) h[i][i] -= coefficient_[i < 2 ? At::expansion : At::expansion_across] / stretch();
    return h;
  }

  /// From the law's first stress of Piola and Kirchhoff.
  [[nodiscard]] SINTER_POINT Flux<T, dim, dim> flux(const Matrix<T, 3>& stress) const {
    const T factor = coefficient_[At::weight] * stretch() * stretch();
    Flux<T, dim, dim> result{
        .gradient = generate<dim>([&](int i) { return generate<dim>([&](int j) { return factor * stress[i][j]; }); })};
    if constexpr (dim == 2) result.value[0] = factor * coefficient_[At::hoop] * stress[2][2];
    return result;
  }
  /// The weight of what is given for each unit of the volume that the law sees.
  [[nodiscard]] SINTER_POINT T volume() const { return coefficient_[At::weight] * power<3>(stretch()); }

  template <SolidPart part>
  [[nodiscard]] SINTER_POINT auto results(Response<T, 3> response, const State<T, dim, dim>& u) const {
    if constexpr (part == SolidPart::energy) {
      return Vec<T, 2>{coefficient_[At::weight], volume() * response.energy};
    } else {
      const T growth = power<3>(stretch());
      response.energy *= growth;
      response.volume_ratio = Law::finite_strain ? growth * response.volume_ratio
                                                 : response.volume_ratio + 3.0 * coefficient_[At::expansion];
      return solid_fields(response, u.value);
    }
  }

 private:
  [[nodiscard]] SINTER_POINT T stretch() const {
    return Law::finite_strain ? 1.0 + coefficient_[At::expansion] : T(1.0);
  }

  const T* coefficient_;
};

/// The displacement is the only field.
template <class Law, SolidPart part>
struct GeneralSolid {
  static constexpr const char* header = Law::solid_header;
  static constexpr int components = per_dimension;
  static constexpr bool symmetric = true;
  Law law;

  template <class T, int dim>
    requires(dim > 1)
  SINTER_POINT auto operator()(const State<T, dim, dim>& u, const auto& at) const {
    const SolidPoint<Law, T, dim> point(at);
    if constexpr (part != SolidPart::equations) {
      return point.template results<part>(law.respond(point.elastic(u), at), u);
    } else if constexpr (Law::finite_strain) {
      return point.flux(law(State<T, 3, 3>{.gradient = point.elastic(u)}, at).gradient);
    } else {
      return point.flux(law.respond(point.elastic(u), at).stress);
    }
  }

  template <class T, int dim>
    requires(Law::finite_strain && part == SolidPart::equations)
  SINTER_POINT Vec<T, Law::kept> linearize(const State<T, dim, dim>& u, const auto& at) const {
    return law.linearize(State<T, 3, 3>{.gradient = SolidPoint<Law, T, dim>(at).elastic(u)}, at);
  }

  template <class T, int dim>
  SINTER_POINT Flux<T, dim, dim> tangent(const Vec<T, Law::kept>& stored, const State<T, dim, dim>& du,
                                         const auto& at) const {
    const SolidPoint<Law, T, dim> point(at);
    return point.flux(law.tangent(stored, State<T, 3, 3>{.gradient = point.change(du)}, at).gradient);
  }
};

/// The second field is the pressure over `scale`, and positive in tension.
template <class Law, SolidPart part>
struct MixedSolid {
  static constexpr const char* header = Law::solid_header;
  static constexpr bool symmetric = Law::symmetric;
  /// With a shear modulus over a cell's size, both fields are lengths, and both equations are forces.
  double scale = 1;
  Law law;

  template <class T, int dim, class At>
  SINTER_POINT auto operator()(const State<T, dim, dim>& u, const State<T, dim>& q, const At& at) const {
    const SolidPoint<Law, T, dim> point(at);
    const Matrix<T, 3> h = point.elastic(u);
    const T p = scale * q.value;
    const VolumeConstraint<T> constraint = law.constraint(swelling(h), p, at);
    Response<T, 3> response = law.respond(h, at);
    response.stress = response.stress + p * identity<T, 3>();
    if constexpr (part == SolidPart::equations) {
      Matrix<T, 3> stress = response.stress;
      if constexpr (Law::finite_strain) stress = stress * cofactor(identity<T, 3>() + h);
      return fluxes(point.flux(stress), Flux<T, dim>{.value = scale * point.volume() * constraint.value});
    } else {
      response.energy += constraint.energy;
      return point.template results<part>(response, u);
    }
  }

  /// The law's own entries, with the pressure in them; then J, and the constraint's derivatives by L
  /// and p.
  template <class T, int dim>
    requires(Law::finite_strain && part == SolidPart::equations)
  SINTER_POINT Vec<T, Law::kept + 3> linearize(const State<T, dim, dim>& u, const State<T, dim>& q,
                                               const auto& at) const {
    const Matrix<T, 3> h = SolidPoint<Law, T, dim>(at).elastic(u);
    const VolumeConstraint<T> constraint = law.constraint(swelling(h), scale * q.value, at);
    Vec<T, Law::kept> own = law.linearize(State<T, 3, 3>{.gradient = h}, at);
    const T j = 1.0 + swelling(h);
    Law::add_pressure(own, scale * q.value * j);
    const Vec<T, 3> more{j, j * constraint.by_volume, constraint.by_pressure};
    return generate<Law::kept + 3>([&](int i) { return i < Law::kept ? own[i] : more[i - Law::kept]; });
  }

  template <class T, int dim>
  SINTER_POINT auto tangent(const Vec<T, Law::kept + 3>& stored, const State<T, dim, dim>& du, const State<T, dim>& dq,
                            const auto& at) const {
    const SolidPoint<Law, T, dim> point(at);
    const Vec<T, Law::kept> own = generate<Law::kept>([&](int i) { return stored[i]; });
    const Matrix<T, 3> dh = point.change(du), g = law.template inverse_transpose<3>(own, at);
    const T dp = scale * dq.value, *more = &stored[Law::kept];
    return fluxes(point.flux(law.tangent(own, State<T, 3, 3>{.gradient = dh}, at).gradient + (more[0] * dp) * g),
                  Flux<T, dim>{.value = scale * point.volume() * (more[1] * dot(g, dh) + more[2] * dp)});
  }

 private:
  /// J - 1, or its linear part.
  template <class T>
  SINTER_POINT static T swelling(const Matrix<T, 3>& h) {
    if constexpr (Law::finite_strain) {
      return Law::swelling(h);
    } else {
      return trace(h);
    }
  }
};

}  // namespace sinter::physics
