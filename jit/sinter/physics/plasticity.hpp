// Von Mises' plasticity. Flow keeps the volume, so these laws have only the deviatoric stress. A body also needs an
// elastic term with the bulk modulus and no shear modulus, which locks unless it is reduced (see Physics::reduced).
#pragma once

#include <sinter/physics/general_solid.hpp>
#include <sinter/physics/principal.hpp>

namespace sinter::physics {

/// The coefficients after a general solid's, whose first two moduli are here the bulk and the shear modulus. After a
/// plastic strain a, the yield stress is yield + hardening a + saturation (1 - exp(-rate a)).
struct PlasticCoefficient : SolidCoefficient {
  static constexpr int yield = SolidCoefficient::count, hardening = yield + 1, saturation = yield + 2, rate = yield + 3,
                       kinematic = yield + 4;
  /// The mean of Cauchy's principal stresses, from the other term. Only the fields read it.
  static constexpr int tension = yield + 5, count = yield + 6;
};

/// A symmetric tensor (xx, yy, zz, xy, yz, xz), and the accumulated plastic strain.
template <class T>
using PlasticHistory = History<T, 7>;

template <class T>
SINTER_POINT Matrix<T, 3> tensor_of(const Vec<T, 7>& six) {
  return {Vec<T, 3>{six[0], six[3], six[5]}, Vec<T, 3>{six[3], six[1], six[4]}, Vec<T, 3>{six[5], six[4], six[2]}};
}

template <class T>
SINTER_POINT Vec<T, 7> packed(const Matrix<T, 3>& a, const T& last) {
  return {a[0][0], a[1][1], a[2][2], a[0][1], a[1][2], a[0][2], last};
}

/// The way back to the yield surface from a trial stress s, less any back stress.
template <class T>
struct RadialReturn {
  /// The plastic strain grows by `flow`, and its tensor by `direction` times s.
  T flow, direction;
  /// The consistent tangent is `shear` times the deviator of the strain, less the square of `loss` times s.
  T shear, loss;

  SINTER_POINT RadialReturn(const T& s_squared, const T& past, const T* coefficient) {
    using At = PlasticCoefficient;
    const T mu = coefficient[At::moduli + 1], rate = coefficient[At::rate];
    const T unsaturated = coefficient[At::saturation] * sinter::exp(-rate * past);
    const T radius =
        coefficient[At::yield] + coefficient[At::hardening] * past + coefficient[At::saturation] - unsaturated;
    // A point that has just flowed lies on the surface to rounding. It counts as elastic, in case it unloads.
    const auto flows = 1.5 * s_squared > (1.0 + 1e-10) * radius * radius;
    const T mises = sinter::sqrt(select(flows, 1.5 * s_squared, radius * radius));
    const T excess = select(flows, mises - radius, T(0.0));
    const T linear = 3.0 * mu + coefficient[At::hardening] + coefficient[At::kinematic];
    T stiffness = linear;
    flow = 0.0;
    // The equation is convex, so Newton's method cannot overshoot.
    SINTER_ROLLED
    for (int step = 0; step < 8; step++) {
      const T decay = sinter::expm1(-rate * flow);
      stiffness = linear + rate * unsaturated * (1.0 + decay);
      flow += (excess - linear * flow + unsaturated * decay) / stiffness;
    }
    direction = 1.5 * flow / mises;
    shear = 2.0 * mu * (1.0 - 2.0 * mu * direction);
    loss = select(flows, 3.0 * mu / mises * sinter::sqrt(sinter::abs(1.0 / stiffness - flow / mises)), T(0.0));
  }
};

template <class T>
struct PlasticStep {
  /// Kirchhoff's, which at small strain is just the stress.
  Matrix<T, 3> stress;
  PlasticHistory<T> next;
};

/// At small strain. The history's tensor is the plastic strain.
struct SmallPlasticity {
  static constexpr bool finite_strain = false;
  static constexpr int kept = 7;

  template <class T>
  SINTER_POINT static PlasticStep<T> step(const Matrix<T, 3>& h, const PlasticHistory<T>& past, const T* coefficient) {
    const Matrix<T, 3> trial = relative_stress(h, past, coefficient);
    const RadialReturn<T> back(dot(trial, trial), past[6], coefficient);
    const Matrix<T, 3> plastic = tensor_of(past) + back.direction * trial;
    return {2.0 * coefficient[PlasticCoefficient::moduli + 1] * (deviator(symmetric(h)) - plastic),
            {packed(plastic, past[6] + back.flow)}};
  }

  template <class T>
  SINTER_POINT static Vec<T, kept> linearize(const Matrix<T, 3>& h, const PlasticHistory<T>& past,
                                             const T* coefficient) {
    const Matrix<T, 3> trial = relative_stress(h, past, coefficient);
    const RadialReturn<T> back(dot(trial, trial), past[6], coefficient);
    return packed(back.loss * trial, back.shear);
  }

  template <class T>
  SINTER_POINT static Matrix<T, 3> change(const Vec<T, kept>& stored, const Matrix<T, 3>& dh) {
    const Matrix<T, 3> normal = tensor_of(stored);
    return stored[6] * deviator(symmetric(dh)) - dot(normal, dh) * normal;
  }

 private:
  /// The trial stress less the back stress.
  template <class T>
  SINTER_POINT static Matrix<T, 3> relative_stress(const Matrix<T, 3>& h, const PlasticHistory<T>& past,
                                                   const T* coefficient) {
    const T twice_mu = 2.0 * coefficient[PlasticCoefficient::moduli + 1];
    return twice_mu * deviator(symmetric(h)) -
           (twice_mu + 2.0 / 3 * coefficient[PlasticCoefficient::kinematic]) * tensor_of(past);
  }
};

/// At finite strain, with Hencky's elastic strain and the exponential map, and with no kinematic hardening. The
/// history's tensor is the inverse of the plastic right Cauchy-Green tensor, less the identity.
struct FinitePlasticity : PrincipalTangent {
  static constexpr bool finite_strain = true;
  static constexpr int kept = size;

  template <class T>
  SINTER_POINT static PlasticStep<T> step(const Matrix<T, 3>& h, const PlasticHistory<T>& past, const T* coefficient) {
    const Spectrum<T> spectrum(trial_metric(h, past));
    const auto stress = [&](const Vec<T, 3>& x) { return Trial<T>(x, past[6], coefficient).stress(); };
    const Trial<T> trial(spectrum.values, past[6], coefficient);
    const Matrix<T, 3> relaxed = spectrum.map([&](const Vec<T, 3>& x) {
      const Trial<T> at(x, past[6], coefficient);
      return generate<3>([&](int i) { return (1.0 + x[i]) * sinter::expm1(-2.0 * at.back.direction * at.elastic[i]); });
    });
    const Matrix<T, 3> back = inverse(identity<T, 3>() + h);
    return {spectrum.map(stress),
            {packed(tensor_of(past) + back * relaxed * transpose(back), past[6] + trial.back.flow)}};
  }

  template <class T>
  SINTER_POINT static Vec<T, kept> linearize(const Matrix<T, 3>& h, const PlasticHistory<T>& past,
                                             const T* coefficient) {
    const Spectrum<T> spectrum(trial_metric(h, past));
    const Trial<T> trial(spectrum.values, past[6], coefficient);
    const T shear = trial.back.shear;
    const Vec<T, 3> normal = trial.back.loss * trial.elastic;
    const Matrix<T, 3> stiffness = generate<3>([&](int i) {
      return generate<3>([&](int j) { return (i == j ? 2.0 / 3 : -1.0 / 3) * shear - normal[i] * normal[j]; });
    });
    return store(spectrum.axes, identity<T, 3>() + h,
                 Principal<T>{trial.strain, trial.stress(), stiffness, {shear, shear, shear}});
  }

 private:
  /// From the eigenvalues of `trial_metric`.
  template <class T>
  struct Trial {
    /// The logarithmic strains without their mean, and the stresses if nothing flowed.
    Vec<T, 3> strain, elastic;
    RadialReturn<T> back;

    SINTER_POINT Trial(const Vec<T, 3>& x, const T& past, const T* coefficient)
        : strain(without_mean(generate<3>([&](int i) { return 0.5 * sinter::log1p(x[i]); }))),
          elastic(2.0 * coefficient[PlasticCoefficient::moduli + 1] * strain),
          back(dot(elastic, elastic), past, coefficient) {}

    [[nodiscard]] SINTER_POINT Vec<T, 3> stress() const { return back.shear * strain; }
  };

  template <class T>
  SINTER_POINT static Vec<T, 3> without_mean(const Vec<T, 3>& v) {
    return generate<3>([&](int i) { return v[i] - (v[0] + v[1] + v[2]) / 3.0; });
  }

  /// The elastic left Cauchy-Green tensor if nothing flows, less the identity, so that a small strain keeps its digits.
  template <class T>
  SINTER_POINT static Matrix<T, 3> trial_metric(const Matrix<T, 3>& h, const PlasticHistory<T>& past) {
    const Matrix<T, 3> f = identity<T, 3>() + h;
    return h + transpose(h) + h * transpose(h) + f * tensor_of(past) * transpose(f);
  }
};

/// One of those laws in a body. Its energy is the elastic one, which lacks that of the volume if `tension` is 0.
template <class Law, SolidPart part>
struct PlasticSolid {
  static constexpr const char* header = "sinter/physics/plasticity.hpp";
  static constexpr bool symmetric = true;

  template <class T, int dim>
    requires(dim > 1)
  SINTER_POINT auto operator()(const State<T, dim, dim>& u, const PlasticHistory<T>& past,
                               const Site<T, dim>& at) const {
    using At = PlasticCoefficient;
    const SolidPoint<Law, T, dim> point(at);
    const Matrix<T, 3> h = point.elastic(u), f = Law::finite_strain ? identity<T, 3>() + h : identity<T, 3>();
    const PlasticStep<T> step = Law::step(h, past, at.coefficient.entry);
    if constexpr (part == SolidPart::equations) {
      // It is not finite where a cell has inverted, which is how a solver learns of that.
      return fluxes(point.flux(Law::finite_strain ? step.stress * cofactor(f) / sinter::max(det(f), 0.0) : step.stress),
                    step.next);
    } else {
      const T tension = at.coefficient[At::tension];
      const T energy = dot(step.stress, step.stress) / (4.0 * at.coefficient[At::moduli + 1]) +
                       0.5 * power<2>(det(f) * tension) / at.coefficient[At::moduli];
      const Matrix<T, 3> stress = step.stress / det(f) + tension * identity<T, 3>();
      return point.template results<part>(
          {energy, Law::finite_strain ? det(f) : 1.0 + trace(h), stress, stress[2][2], step.next[6]}, u);
    }
  }

  template <class T, int dim>
    requires(part == SolidPart::equations)
  SINTER_POINT Vec<T, Law::kept> linearize(const State<T, dim, dim>& u, const PlasticHistory<T>& past,
                                           const Site<T, dim>& at) const {
    return Law::linearize(SolidPoint<Law, T, dim>(at).elastic(u), past, at.coefficient.entry);
  }

  template <class T, int dim>
  SINTER_POINT auto tangent(const Vec<T, Law::kept>& stored, const State<T, dim, dim>& du,
                            const PlasticHistory<T>& /*none*/, const Site<T, dim>& at) const {
    const SolidPoint<Law, T, dim> point(at);
    return fluxes(point.flux(Law::change(stored, point.change(du))), PlasticHistory<T>{});
  }
};

}  // namespace sinter::physics
