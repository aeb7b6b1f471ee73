// How the arguments and the results of physics lie in flat arrays: one after the other, and each as [value, then each
// direction][component].
#pragma once

#include <sinter/point/physics.hpp>

namespace sinter::detail {

/// `numbers` are the results of an integrand, which have no gradient.
enum class Role { numbers, field, rate, history };

/// A list of such types, none of them Fluxes.
template <class... Parts>
struct Types;

template <class T>
struct Flat {
  static constexpr Role role = Role::numbers;
  static constexpr int dim = 0, components = 1, size = 1;
  SINTER_POINT static void store(const T& from, T* to) { to[0] = from; }
};
template <class T, int n>
struct Flat<Vec<T, n>> {
  static constexpr Role role = Role::numbers;
  static constexpr int dim = 0, components = n, size = n;
  SINTER_POINT static void store(const Vec<T, n>& from, T* to) { SINTER_FOR(c, n, to[c] = from[c]); }
};
template <class T, int n>
struct Flat<History<T, n>> : Flat<Vec<T, n>> {
  static constexpr Role role = Role::history;
  SINTER_POINT static History<T, n> load(const T* from) {
    return {generate<n>([&](int c) { return from[c]; })};
  }
};
template <class T, int directions, int n>
struct Flat<State<T, directions, n>> {
  static constexpr Role role = Role::field;
  static constexpr int dim = directions, components = n == 0 ? 1 : n, size = (1 + dim) * components;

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
    SINTER_FOR(i, size, entry(state, i / components, i % components) = from[i]);
    return state;
  }
  SINTER_POINT static void store(const State<T, dim, n>& from, T* to) {
    SINTER_FOR(i, size, to[i] = entry(from, i / components, i % components));
  }
};
template <class T, int directions, int n>
struct Flat<Rate<T, directions, n>> : Flat<State<T, directions, n>> {
  static constexpr Role role = Role::rate;
  SINTER_POINT static Rate<T, directions, n> load(const T* from) { return {Flat<State<T, directions, n>>::load(from)}; }
};
template <class First, class... More>
struct Flat<Fluxes<First, More...>> {
  static constexpr int size = (Flat<First>::size + ... + Flat<More>::size);
  SINTER_POINT static void store(const Fluxes<First, More...>& from, auto* to) {
    Flat<First>::store(from.first, to);
    if constexpr (sizeof...(More) > 0) Flat<Fluxes<More...>>::store(from.more, to + Flat<First>::size);
  }
};

template <>
struct Types<> {
  static constexpr int size = 0;
  SINTER_POINT static auto spread(const auto* /*flat*/, const auto& f, const auto&... loaded) { return f(loaded...); }
};
template <class First, class... More>
struct Types<First, More...> {
  static constexpr int size = Flat<First>::size + Types<More...>::size;
  /// Calls `f` with each of them, from a flat array.
  SINTER_POINT static auto spread(const auto* flat, const auto& f, const auto&... loaded) {
    return Types<More...>::spread(flat + Flat<First>::size, f, loaded..., Flat<First>::load(flat));
  }
};

/// A site in a flat array: x and the normal, three entries each, then the coefficients.
inline constexpr int site_normal = 3, site_coefficients = 6, site_size = site_coefficients + max_coefficients;

template <class T, int dim, class Potential>
struct SiteWith : Site<T, dim> {
  Potential potential;
};

template <int dim, class T, class Potential>
SINTER_POINT SiteWith<T, dim, Potential> load_site(const T* site, const Potential& potential) {
  return {{generate<dim>([&](int i) { return site[i]; }), generate<dim>([&](int i) { return site[site_normal + i]; }),
           generate<max_coefficients>([&](int i) { return site[site_coefficients + i]; })},
          potential};
}

}  // namespace sinter::detail
