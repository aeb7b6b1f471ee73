// Calls any physics on flat arrays, whose layout is [value, then each direction][component].
#pragma once

#include <sinter/point/physics.hpp>

namespace sinter::detail {

template <class P, int dim>
struct Declared {
  static constexpr int components = 0;
};
template <class P, int dim>
  requires requires { P::components; }
struct Declared<P, dim> {
  static constexpr int components = P::components == per_dimension ? dim : P::components;
};

template <class P, class T, int dim>
using StateOf = State<T, dim, Declared<P, dim>::components>;

template <class T, int dim, class Potential>
struct SiteWith : Site<T, dim> {
  Potential potential;
};

template <class P, class U, class At>
concept TakesSite = requires(const P& p, const U& u, const At& at) { p(u, at); };
template <class P, class U, class At>
concept Callable = TakesSite<P, U, At> || requires(const P& p, const U& u) { p(u); };
template <class P, class U, class At>
concept Linearizes = requires(const P& p, const U& u, const At& at) { p.linearize(u, at); } ||
                     requires(const P& p, const U& u) { p.linearize(u); };

template <class P, class U, class At>
SINTER_POINT auto invoke(const P& physics, const U& u, [[maybe_unused]] const At& at) {
  if constexpr (TakesSite<P, U, At>) {
    return physics(u, at);
  } else {
    return physics(u);
  }
}

/// How a state or a result lies in a flat array.
template <class T>
struct Flat {
  static constexpr int components = 1;
  SINTER_POINT static void store(const T& from, T* to) { to[0] = from; }
};
template <class T, int n>
struct Flat<Vec<T, n>> {
  static constexpr int components = n;
  SINTER_POINT static void store(const Vec<T, n>& from, T* to) {
    SINTER_UNROLL
    for (int c = 0; c < n; c++) to[c] = from[c];
  }
};
template <class T, int dim, int n>
struct Flat<State<T, dim, n>> {
  static constexpr int components = n == 0 ? 1 : n;

  template <class S>
  SINTER_POINT static auto& entry(S& state, int row, [[maybe_unused]] int c) {
    if constexpr (n == 0) {
      return row == 0 ? state.value : state.gradient[row - 1];
    } else {
      return row == 0 ? state.value[c] : state.gradient[c][row - 1];
    }
  }
  SINTER_POINT static State<T, dim, n> load(const T* from) {
    State<T, dim, n> state;
    SINTER_UNROLL
    for (int i = 0; i < (1 + dim) * components; i++) entry(state, i / components, i % components) = from[i];
    return state;
  }
  SINTER_POINT static void store(const State<T, dim, n>& from, T* to) {
    SINTER_UNROLL
    for (int i = 0; i < (1 + dim) * components; i++) to[i] = entry(from, i / components, i % components);
  }
};

/// A site in a flat array: x and the normal, three entries each, then the coefficients.
inline constexpr int site_normal = 3, site_coefficients = 6, site_size = site_coefficients + max_coefficients;

template <int dim, class T, class Potential>
SINTER_POINT SiteWith<T, dim, Potential> load_site(const T* site, const Potential& potential) {
  return {{generate<dim>([&](int i) { return site[i]; }), generate<dim>([&](int i) { return site[site_normal + i]; }),
           generate<max_coefficients>([&](int i) { return site[site_coefficients + i]; })},
          potential};
}

/// An integrand leaves the gradient's rows of `result` alone.
template <class P, class T, int dim, class Potential>
SINTER_POINT void call(const P& physics, const T* state, const SiteWith<T, dim, Potential>& at, T* result) {
  auto flux = detail::invoke(physics, Flat<StateOf<P, T, dim>>::load(state), at);
  Flat<decltype(flux)>::store(flux, result);
}

template <class P, class T, int dim, class Potential>
SINTER_POINT auto call_linearize(const P& physics, const T* state, const SiteWith<T, dim, Potential>& at) {
  const auto u = Flat<StateOf<P, T, dim>>::load(state);
  if constexpr (requires { physics.linearize(u, at); }) {
    return physics.linearize(u, at);
  } else {
    return physics.linearize(u);
  }
}

template <class P, class T, int n, int dim, class Potential>
SINTER_POINT void call_tangent(const P& physics, const Vec<T, n>& stored, const T* direction,
                               const SiteWith<T, dim, Potential>& at, T* result) {
  using Layout = Flat<StateOf<P, T, dim>>;
  const auto du = Layout::load(direction);
  if constexpr (requires { physics.tangent(stored, du, at); }) {
    Layout::store(physics.tangent(stored, du, at), result);
  } else {
    Layout::store(physics.tangent(stored, du), result);
  }
}

}  // namespace sinter::detail
