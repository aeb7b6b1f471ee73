// A typed energy of the principal stretches, such as Ogden's, as the law of a general solid. Its Potential has all
// three variables logarithmic, and must treat them alike.
#pragma once

#include <sinter/physics/general_solid.hpp>
#include <sinter/physics/principal.hpp>

namespace sinter::physics {

/// If it is `split`, a pressure stands for a part of it, as in SplitEnergy.
template <bool split>
struct StretchEnergy {
  static constexpr const char* solid_header = "sinter/physics/stretch_energy.hpp";
  static constexpr bool finite_strain = true, symmetric = !split;
  static constexpr int kept = PrincipalTangent::size;

  template <class T>
  SINTER_POINT Response<T, 3> respond(const Matrix<T, 3>& h, const auto& at) const {
    const Spectrum<T> spectrum = spectrum_of(h);
    const T j = 1.0 + swelling(h);
    // It is not finite where a cell has inverted, which the stretches do not show.
    const Matrix<T, 3> stress =
        spectrum.map([&](const Vec<T, 3>& x) { return energy(strains(x), at).first; }) / sinter::max(j, 0.0);
    return {energy(strains(spectrum.values), at).value, j, stress, stress[2][2]};
  }

  template <class T>
  SINTER_POINT Flux<T, 3, 3> operator()(const State<T, 3, 3>& u, const auto& at) const {
    return {.gradient = respond(u.gradient, at).stress * cofactor(identity<T, 3>() + u.gradient)};
  }

  template <class T>
  SINTER_POINT Vec<T, kept> linearize(const State<T, 3, 3>& u, const auto& at) const {
    const Spectrum<T> spectrum = spectrum_of(u.gradient);
    const Vec<T, 3> strain = strains(spectrum.values);
    const Derivatives<T> w = energy(strain, at);
    const Vec<T, 6>& s = w.second;
    const Matrix<T, 3> d{Vec<T, 3>{s[0], s[1], s[2]}, Vec<T, 3>{s[1], s[3], s[4]}, Vec<T, 3>{s[2], s[4], s[5]}};
    const Vec<T, 3> shear = generate<3>([&](int p) {
      const int q = (p + 1) % 3;
      const auto apart = power<2>(strain[p] - strain[q]) > 1e-10;
      return select(apart, (w.first[p] - w.first[q]) / select(apart, strain[p] - strain[q], T(1.0)),
                    0.5 * (d[p][p] + d[q][q]) - d[p][q]);
    });
    return PrincipalTangent::store(spectrum.axes, identity<T, 3>() + u.gradient,
                                   Principal<T>{strain, w.first, d, shear});
  }

  template <class T>
  SINTER_POINT Flux<T, 3, 3> tangent(const Vec<T, kept>& stored, const State<T, 3, 3>& du, const auto& /*at*/) const {
    return {.gradient = PrincipalTangent::change(stored, du.gradient)};
  }

  template <int dim, class T>
  SINTER_POINT Matrix<T, 3> inverse_transpose(const Vec<T, kept>& stored, const auto& /*at*/) const {
    return PrincipalTangent::inverse_transpose(stored);
  }

  template <class T>
  SINTER_POINT static void add_pressure(Vec<T, kept>& stored, const T& pj) {
    PrincipalTangent::add_pressure(stored, pj);
  }

  template <class T>
  SINTER_POINT static T swelling(const Matrix<T, 3>& h) {
    return Hyperelastic<TypedEnergy>::swelling(h);
  }

  template <class T>
  SINTER_POINT VolumeConstraint<T> constraint(const T& swelling, const T& p, const auto& at) const {
    return split_constraint(of_pressure(sinter::log1p(swelling), at), swelling, p, at);
  }

 private:
  template <class T>
  SINTER_POINT static Spectrum<T> spectrum_of(const Matrix<T, 3>& h) {
    return Spectrum<T>(h + transpose(h) + h * transpose(h));
  }

  template <class T>
  SINTER_POINT static Vec<T, 3> strains(const Vec<T, 3>& x) {
    return generate<3>([&](int i) { return 0.5 * sinter::log1p(x[i]); });
  }

  template <class T>
  SINTER_POINT static Derivatives<T> energy(const Vec<T, 3>& strain, const auto& at) {
    const Derivatives<T> w = at.potential(strain);
    if constexpr (split) {
      const Vec<T, 3> part = of_pressure(strain[0] + strain[1] + strain[2], at);
      return {w.value - part[0], generate<3>([&](int i) { return w.first[i] - part[1]; }),
              generate<6>([&](int i) { return w.second[i] - part[2]; })};
    } else {
      return w;
    }
  }

  /// That part of the energy, and its two derivatives by L.
  template <class T>
  SINTER_POINT static Vec<T, 3> of_pressure(const T& log_j, const auto& at) {
    const T third = log_j / 3.0, bulk = at.coefficient[SolidCoefficient::moduli];
    const Derivatives<T> w = at.potential(Vec<T, 3>{third, third, third});
    return {w.value - 0.5 * bulk * log_j * log_j, w.first[0] - bulk * log_j,
            (w.second[0] + 2.0 * w.second[1]) / 3.0 - bulk};
  }
};

}  // namespace sinter::physics
