// The laws of the solids in <sinter/physics/general_solid.hpp>, whose moduli are coefficients.
//
// In the mixed formulation, a law has only a part of its bulk modulus. The rest acts through a pressure p, which is
// added to Cauchy's stress, and which a constraint ties to J. The two together have the law's own energy. The
// constraint is linear in J, so what cannot be compressed keeps its volume on any mesh.
#pragma once

#include <sinter/physics/materials.hpp>

namespace sinter::physics {

/// The indices of a general solid's coefficients. Those that are the number 0 cost nothing.
struct SolidCoefficient {
  /// 1, or on a body of revolution 2 pi x. There the hoop strain is `hoop` times u_x and `axis` times du_x/dx.
  static constexpr int weight = 0, hoop = 1, axis = 2;
  /// The strain that heat alone would cause; and the same along z, but 0 in plane stress.
  static constexpr int expansion = 3, expansion_across = 4;
  /// The law's three moduli; and one over the bulk modulus that the pressure stands for.
  static constexpr int moduli = 5, compliance = 8, count = 9;
};

/// An equation that is zero when p fits J, its derivatives by the two, and the energy of the pressure.
template <class T>
struct VolumeConstraint {
  T value, by_volume, by_pressure, energy;
};

/// Hooke's law. The moduli are lambda, mu, and 1 for plane stress, where lambda is that of a thin sheet.
struct GradedHooke {
  static constexpr const char* solid_header = "sinter/physics/general_solid.hpp";
  static constexpr bool finite_strain = false, symmetric = true;
  /// The numbers that its tangent stores.
  static constexpr int kept = 1;

  template <class T>
  SINTER_POINT Response<T, 3> respond(const Matrix<T, 3>& h, const auto& at) const {
    const T* moduli = &at.coefficient[SolidCoefficient::moduli];
    const T tension = moduli[0] * trace(h), free_faces = moduli[2] * tension;
    Matrix<T, 3> stress = moduli[1] * (h + transpose(h)) + tension * identity<T, 3>();
    stress[2][2] -= free_faces;
    return {0.5 * dot(stress, h), 1.0 + trace(h) - free_faces / select(moduli[1] > 0.0, 2.0 * moduli[1], T(1.0)),
            stress, stress[2][2]};
  }

  template <class T>
  SINTER_POINT VolumeConstraint<T> constraint(const T& swelling, const T& p, const auto& at) const {
    const T compliance = at.coefficient[SolidCoefficient::compliance];
    return {swelling - compliance * p, T(1.0), -compliance, 0.5 * compliance * p * p};
  }
};

/// A model of <sinter/physics/materials.hpp>, with its moduli in the order of its members.
template <class Model>
struct Graded {
  static constexpr const char* header = "sinter/physics/solid_laws.hpp";
  static constexpr bool symmetric = true;

  SINTER_POINT static unsigned terms(const auto& at) { return Model::terms(at); }

  template <class T>
  SINTER_POINT Energy<T> operator()(const Invariants<T>& strain, const auto& at) const {
    return Model::of(strain, generate<3>([&](int i) { return at.coefficient[SolidCoefficient::moduli + i]; }));
  }

  template <class T>
  SINTER_POINT VolumeConstraint<T> constraint(const T& swelling, const T& p, const auto& at) const {
    const T compliance = at.coefficient[SolidCoefficient::compliance], z = compliance * p;
    if constexpr (is_same<Model, IsochoricNeoHookean>) {
      // Here z = (J - 1/J) / 2, and the energy is (J^2 - 1 - 2 ln J) / (4 compliance).
      const T root = sinter::sqrt(1.0 + z * z), fitting = z + z * z / (1.0 + root), square = fitting * (2.0 + fitting);
      const T share = select(z * z < 1e-30, T(2.0), excess_over_log(square, 2.0 * sinter::log1p(fitting)) / (z * z));
      return {swelling - fitting, T(1.0), -compliance * (1.0 + fitting) / root, 0.25 * z * p * share};
    } else {
      // Here z = L / J, and the energy is L^2 / (2 compliance). The start is of second order, and Newton's method
      // doubles that.
      T log_j = z / (1.0 - z);
      SINTER_UNROLL
      for (int step = 0; step < 3; step++) {
        const T guess = z * sinter::exp(log_j);
        log_j -= (log_j - guess) / (1.0 - guess);
      }
      const T fitting = sinter::expm1(log_j), square = power<2>(1.0 + fitting);
      return {swelling - fitting, T(1.0), -compliance * square / (1.0 - log_j), 0.5 * z * p * square};
    }
  }
};

/// A typed energy as it is. It has no moduli.
struct WholeEnergy : TypedEnergy {
  static constexpr bool symmetric = true;
};

/// For a pressure that stands for a part of an energy: `part` has that, and its two derivatives by L.
template <class T>
SINTER_POINT VolumeConstraint<T> split_constraint(const Vec<T, 3>& part, const T& swelling, const T& p,
                                                  const auto& at) {
  const T compliance = at.coefficient[SolidCoefficient::compliance], j = 1.0 + swelling;
  const T pressure = part[1] / j, stiffness = (part[2] - part[1]) / (j * j);
  // The energy is taken where J fits p, by one step of Newton's method.
  return {compliance * (pressure - p), compliance * stiffness, -compliance,
          part[0] + 0.5 * (p * p - pressure * pressure) / stiffness};
}

/// A typed energy in the mixed formulation. The pressure stands for what the energy is under a pure change of volume,
/// less the first modulus times L^2 / 2.
struct SplitEnergy {
  static constexpr const char* header = "sinter/physics/solid_laws.hpp";
  static constexpr bool symmetric = false;

  SINTER_POINT static unsigned terms(const auto& at) { return TypedEnergy::terms(at) | Term::wl | Term::wll; }

  template <class T>
  SINTER_POINT Energy<T> operator()(const Invariants<T>& strain, const auto& at) const {
    Energy<T> energy = TypedEnergy()(strain, at);
    const Vec<T, 3> part = of_pressure(strain.log_j, at);
    energy.w.value -= part[0];
    energy.imbalance -= part[1];
    energy.w.first[2] = energy.imbalance - 2.0 * energy.w.first[0] - 4.0 * energy.w.first[1];
    energy.w.second[5] -= part[2];
    return energy;
  }

  template <class T>
  SINTER_POINT VolumeConstraint<T> constraint(const T& swelling, const T& p, const auto& at) const {
    return split_constraint(of_pressure(sinter::log1p(swelling), at), swelling, p, at);
  }

 private:
  /// That part of the energy, and its two derivatives by L.
  template <class T>
  SINTER_POINT static Vec<T, 3> of_pressure(const T& log_j, const auto& at) {
    const T e = sinter::expm1(2.0 / 3 * log_j), kept = at.coefficient[SolidCoefficient::moduli];
    const Energy<T> pure = TypedEnergy()(Invariants<T>{3.0 * e, 3.0 * e * e, e * e * e, log_j}, at);
    const Derivatives<T>& w = pure.w;
    // The derivatives of I1 and I2 by L.
    const T a = 2.0 * (1.0 + e), b = a * a;
    const T slope = pure.imbalance + 2.0 * e * w.first[0] + 4.0 * e * (2.0 + e) * w.first[1];
    const T curvature = a * (a * w.second[0] + 2.0 * (b * w.second[1] + w.second[2]) + 2.0 / 3 * w.first[0]) +
                        b * (b * w.second[3] + 2.0 * w.second[4] + 4.0 / 3 * w.first[1]) + w.second[5];
    return {w.value - 0.5 * kept * log_j * log_j, slope - kept * log_j, curvature - kept};
  }
};

/// One of those models as a law.
template <class Model>
struct FiniteLaw : Hyperelastic<Model> {
  static constexpr const char* solid_header = "sinter/physics/general_solid.hpp";
  static constexpr bool finite_strain = true, symmetric = Model::symmetric;
  static constexpr int kept = 18;

  /// Adds the energy p J to what `linearize` gave: to its two derivatives by L.
  template <class T>
  SINTER_POINT static void add_pressure(Vec<T, kept>& stored, const T& pj) {
    stored[2] += pj;
    stored[8] += pj;
  }

  template <class T>
  SINTER_POINT VolumeConstraint<T> constraint(const T& swelling, const T& p, const auto& at) const {
    return this->model.constraint(swelling, p, at);
  }
};

}  // namespace sinter::physics
