// Models for Hyperelastic. Each one's `of` takes moduli of any type of number, which may vary in space.
#pragma once

#include <sinter/physics/hyperelastic.hpp>

namespace sinter::physics {

/// z - log(1 + z), without the cancellation near 0.
template <class T>
SINTER_POINT T excess_over_log(const T& z, const T& log1p_z) {
  // log(1 + z) = 2 atanh(s)
  const T s = z / (2.0 + z), q = s * s;
  const T series = z * s - 2.0 * s * q * (1.0 / 3 + q * (1.0 / 5 + q * (1.0 / 7 + q * (1.0 / 9 + q * (1.0 / 11)))));
  return select(q < 1e-3, series, z - log1p_z);
}

/// J^2 - 1 - 2 ln J
template <class T>
SINTER_POINT T volume_excess(const Invariants<T>& strain) {
  return excess_over_log(strain.e1 + strain.e2 + strain.e3, 2.0 * strain.log_j);
}

/// I1 - 3 - 2 ln J
template <class T>
SINTER_POINT T stretch_excess(const Invariants<T>& strain) {
  return volume_excess(strain) - strain.e2 - strain.e3;
}

/// W = lambda/2 (ln J)^2 - mu ln J + mu/2 (I1 - 3)
struct NeoHookean {
  static constexpr const char* header = "sinter/physics/materials.hpp";
  double lambda = 0, mu = 0;

  SINTER_POINT static unsigned terms(const auto& /*at*/) { return Term::w1 | Term::wl | Term::wll; }

  template <class T>
  SINTER_POINT Energy<T> operator()(const Invariants<T>& strain, const auto& /*at*/) const {
    return of(strain, Vec<double, 3>{lambda, mu});
  }

  template <class T, class M>
  SINTER_POINT static Energy<T> of(const Invariants<T>& strain, const Vec<M, 3>& moduli) {
    const M &lame = moduli[0], &shear = moduli[1];
    Energy<T> energy{.imbalance = lame * strain.log_j};
    energy.w.value = 0.5 * (energy.imbalance * strain.log_j + shear * stretch_excess(strain));
    energy.w.first[0] = 0.5 * shear;
    energy.w.first[2] = energy.imbalance - shear;
    energy.w.second[5] = lame;
    return energy;
  }
};

/// W = lambda/2 (ln J)^2 - (mu_1 + 2 mu_2) ln J + mu_1/2 (I1 - 3) + mu_2/2 (I2 - 3)
struct MooneyRivlin {
  static constexpr const char* header = "sinter/physics/materials.hpp";
  double lambda = 0, mu_1 = 0, mu_2 = 0;

  SINTER_POINT static unsigned terms(const auto& at) { return NeoHookean::terms(at) | Term::w2; }

  template <class T>
  SINTER_POINT Energy<T> operator()(const Invariants<T>& strain, const auto& /*at*/) const {
    return of(strain, Vec<double, 3>{lambda, mu_1, mu_2});
  }

  template <class T, class M>
  SINTER_POINT static Energy<T> of(const Invariants<T>& strain, const Vec<M, 3>& moduli) {
    Energy<T> energy = NeoHookean::of(strain, Vec<M, 3>{moduli[0], moduli[1] + 2.0 * moduli[2], moduli[2]});
    energy.w.value += 0.5 * moduli[2] * strain.e2;
    energy.w.first[0] = 0.5 * moduli[1];
    energy.w.first[1] = 0.5 * moduli[2];
    return energy;
  }
};

/// W = mu/2 (J^(-2/3) I1 - 3) + kappa/4 (J^2 - 1 - 2 ln J)
struct IsochoricNeoHookean {
  static constexpr const char* header = "sinter/physics/materials.hpp";
  double kappa = 0, mu = 0;

  SINTER_POINT static unsigned terms(const auto& /*at*/) { return Term::w1 | Term::wl | Term::w1l | Term::wll; }

  template <class T>
  SINTER_POINT Energy<T> operator()(const Invariants<T>& strain, const auto& /*at*/) const {
    return of(strain, Vec<double, 3>{kappa, mu});
  }

  template <class T, class M>
  SINTER_POINT static Energy<T> of(const Invariants<T>& strain, const Vec<M, 3>& moduli) {
    const M &bulk = moduli[0], &shear = moduli[1];
    // J^(2/3) - 1 and J^2 - 1
    const T exponent = 2.0 / 3 * strain.log_j, area = sinter::expm1(exponent),
            square = area * (3.0 + area * (3.0 + area));
    const T w1 = 0.5 * shear / (1.0 + area), i1 = 3.0 + strain.e1;
    Energy<T> energy{.imbalance = 0.5 * bulk * square - 2.0 / 3 * w1 * strain.e1};
    energy.w.value =
        w1 * (stretch_excess(strain) - 3.0 * excess_over_log(area, exponent)) + 0.25 * bulk * volume_excess(strain);
    energy.w.first[0] = w1;
    energy.w.first[2] = energy.imbalance - 2.0 * w1;
    energy.w.second[2] = -2.0 / 3 * w1;
    energy.w.second[5] = 4.0 / 9 * w1 * i1 + bulk * (1.0 + square);
    return energy;
  }
};

/// W is the Potential that comes with the physics: a formula in I1, I2 and J, with `logarithmic = {false, false,
/// true}`. It is evaluated about the state of rest, so it keeps its digits at small strain as the other models do.
struct TypedEnergy {
  static constexpr const char* header = "sinter/physics/materials.hpp";

  SINTER_POINT static unsigned terms(const auto& at) { return at.potential.nonzero; }

  template <class T>
  SINTER_POINT Energy<T> operator()(const Invariants<T>& strain, const auto& at) const {
    Derivatives<T> w = at.potential.strain_energy(Vec<T, 3>{stretch_excess(strain), strain.e2, strain.log_j});
    // The imbalance comes in the place of W_L, since it could not be had from W_L without cancellation.
    const T imbalance = w.first[2];
    w.first[2] = (terms(at) & Term::wl) != 0 ? imbalance - 2.0 * w.first[0] - 4.0 * w.first[1] : T(0.0);
    return {w, imbalance};
  }
};

}  // namespace sinter::physics
