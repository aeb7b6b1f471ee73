// The tensor algebra of every isotropic energy W(I1, I2, J), in three dimensions and in plane strain.
//
// A model has a `header` that includes this one, and
//   Energy<T> operator()(const Invariants<T>& strain, const auto& at) const;
//   unsigned terms(const auto& at) const;  // the derivatives that may not be zero, as a sum of Term
#pragma once

#include <sinter/physics/solid.hpp>

namespace sinter::physics {

/// The derivatives by I1, I2 and L = ln J.
struct Term {
  static constexpr unsigned w1 = 1, w2 = 2, wl = 4, w11 = 8, w12 = 16, w1l = 32, w22 = 64, w2l = 128, wll = 256;
};

/// A strain, in quantities that vanish with it and so keep their digits when it is tiny.
template <class T>
struct Invariants {
  /// The three invariants of F F^T - I. So I1 = 3 + e1, I2 = 3 + 2 e1 + e2, and J^2 = 1 + e1 + e2 + e3.
  T e1, e2, e3;
  T log_j;
};

template <class T>
struct Energy {
  /// By I1, I2 and L.
  Derivatives<T> w;
  /// 2 W_1 + 4 W_2 + W_L, whose terms cancel at rest.
  T imbalance;
};

template <class Model>
struct Hyperelastic {
  static constexpr const char* header = Model::header;
  static constexpr int components = per_dimension;
  static constexpr bool symmetric = true;
  Model model;

  /// Not finite where J is not positive, whatever the model: that is how a solver learns of it.
  template <class T, int dim>
    requires(dim > 1)
  SINTER_POINT Flux<T, dim, dim> operator()(const State<T, dim, dim>& u, const auto& at) const {
    const Stressed<T, dim> here = stressed(u.gradient, at);
    return {.gradient = here.kirchhoff * cofactor(identity<T, dim>() + u.gradient) / sinter::max(here.j, 0.0)};
  }

  template <class T, int dim>
  SINTER_POINT Response<T, dim> respond(const Matrix<T, dim>& h, const auto& at) const {
    const Stressed<T, dim> here = stressed(h, at);
    return {here.energy.w.value, here.j, here.kirchhoff / here.j, here.spherical / here.j};
  }

  /// The derivatives of W in the order of Term, then F; or F^-T, if that is all that the tangent needs.
  template <class T, int dim>
  SINTER_POINT Vec<T, 9 + dim * dim> linearize(const State<T, dim, dim>& u, const auto& at) const {
    const Stressed<T, dim> here = stressed(u.gradient, at);
    Matrix<T, dim> kept = identity<T, dim>() + u.gradient;
    if (!needs_f(model.terms(at))) kept = cofactor(kept) / here.j;
    const Derivatives<T>& w = here.energy.w;
    return generate<9 + dim * dim>([&](int i) {
      return i < 3 ? w.first[i] : i < 9 ? w.second[i - 3] : kept[(i - 9) / dim][(i - 9) % dim];
    });
  }

  /// P is the sum of W_i A_i, with A_1 = 2 F, A_2 = 2 (I1 F - F F^T F) and A_L = F^-T. The tests of `terms` are settled
  /// when a kernel is compiled.
  template <class T, int dim>
  SINTER_POINT Flux<T, dim, dim> tangent(const Vec<T, 9 + dim * dim>& stored, const State<T, dim, dim>& du,
                                         const auto& at) const {
    const unsigned terms = model.terms(at);
    const Matrix<T, dim>& df = du.gradient;
    const Matrix<T, dim> f = kept_in<dim>(stored), g = inverse_transpose<dim>(stored, at), b = f * transpose(f);
    const T i1 = dim == 3 ? trace(b) : trace(b) + 1.0;
    const Matrix<T, dim> half_a2 = i1 * f - b * f;
    const T di1 = 2.0 * dot(f, df), di2 = 2.0 * dot(half_a2, df), dl = dot(g, df);

    // The change of a first derivative, from where its three second ones are stored.
    const auto change = [&](int by_i1, int by_i2, int by_l) {
      T sum = 0.0;
      if ((terms >> by_i1 & 1U) != 0) sum += stored[by_i1] * di1;
      if ((terms >> by_i2 & 1U) != 0) sum += stored[by_i2] * di2;
      if ((terms >> by_l & 1U) != 0) sum += stored[by_l] * dl;
      return sum;
    };
    Matrix<T, dim> dp = (2.0 * stored[0]) * df + change(5, 7, 8) * g - stored[2] * (g * (transpose(df) * g));
    if ((terms & (Term::w11 | Term::w12 | Term::w1l)) != 0) dp = dp + (2.0 * change(3, 4, 5)) * f;
    if ((terms & (Term::w12 | Term::w22 | Term::w2l)) != 0) dp = dp + (2.0 * change(4, 6, 7)) * half_a2;
    if ((terms & Term::w2) != 0) {
      const Matrix<T, dim> half_db = df * transpose(f);
      dp = dp + (2.0 * stored[1]) * (di1 * f + i1 * df - (half_db + transpose(half_db)) * f - b * df);
    }
    return {.gradient = dp};
  }

  /// F^-T, from what `linearize` gave.
  template <int dim, class T>
  SINTER_POINT Matrix<T, dim> inverse_transpose(const Vec<T, 9 + dim * dim>& stored, const auto& at) const {
    const Matrix<T, dim> kept = kept_in<dim>(stored);
    return needs_f(model.terms(at)) ? cofactor(kept) / det(kept) : kept;
  }

  /// J - 1, which keeps its digits at a tiny strain.
  template <class T, int dim>
  SINTER_POINT static T swelling(const Matrix<T, dim>& h) {
    const Vec<T, 2> higher = higher_invariants(h);
    return trace(h) + higher[0] + higher[1];
  }

 private:
  template <int dim, class T>
  SINTER_POINT static Matrix<T, dim> kept_in(const Vec<T, 9 + dim * dim>& stored) {
    return generate<dim>([&](int i) { return generate<dim>([&](int j) { return stored[9 + i * dim + j]; }); });
  }

  template <class T, int dim>
  struct Stressed {
    T j;
    Energy<T> energy;
    /// J times Cauchy's stress, and its part that is a multiple of the identity.
    Matrix<T, dim> kirchhoff;
    T spherical;
  };

  SINTER_POINT static bool needs_f(unsigned terms) { return (terms & ~(Term::w1 | Term::wl | Term::wll)) != 0; }

  /// The second and the third invariant of a matrix, which in the plane stands for one with zeros around it.
  template <class T, int dim>
  SINTER_POINT static Vec<T, 2> higher_invariants(const Matrix<T, dim>& a) {
    if constexpr (dim == 3) {
      return {trace(cofactor(a)), det(a)};
    } else {
      return {det(a), T(0.0)};
    }
  }

  template <class T, int dim>
  SINTER_POINT Stressed<T, dim> stressed(const Matrix<T, dim>& h, const auto& at) const {
    const Matrix<T, dim> e = h + transpose(h) + h * transpose(h);
    const Vec<T, 2> of_e = higher_invariants(e);
    const T growth = swelling(h), e1 = trace(e);
    const Energy<T> energy = model(Invariants<T>{e1, of_e[0], of_e[1], sinter::log1p(growth)}, at);
    T spherical = energy.imbalance;
    Matrix<T, dim> kirchhoff = (2.0 * energy.w.first[0]) * e;
    if ((model.terms(at) & Term::w2) != 0) {
      const T twice_w2 = 2.0 * energy.w.first[1];
      spherical += twice_w2 * e1;
      kirchhoff = kirchhoff + twice_w2 * ((1.0 + e1) * e - e * e);
    }
    SINTER_UNROLL
    for (int i = 0; i < dim; i++) kirchhoff[i][i] += spherical;
    return {1.0 + growth, energy, kirchhoff, spherical};
  }
};

}  // namespace sinter::physics
