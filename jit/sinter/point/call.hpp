// Finds the arguments of any physics, and calls it on flat arrays.
#pragma once

#include <sinter/point/flat.hpp>

namespace sinter::detail {

template <class P, class At, class... A>
concept TakesSite = requires(const P& p, const At& at, const A&... a) { p(a..., at); };
template <class P, class At, class... A>
concept Callable = TakesSite<P, At, A...> || requires(const P& p, const A&... a) { p(a...); };
template <class P, class At, class... A>
concept Linearizes = requires(const P& p, const At& at, const A&... a) { p.linearize(a..., at); } ||
                     requires(const P& p, const A&... a) { p.linearize(a...); };

/// The parameters of a call operator but its site; or none, if one is of another dimension.
template <int dim, class... Kept>
Types<Kept...> keep(Types<Kept...>* /*kept*/);
template <int dim, class... Kept, class Next, class... Rest>
auto keep(Types<Kept...>* kept, const Next* /*next*/, const Rest*... rest) {
  if constexpr (Flat<Next>::role == Role::numbers) {
    return decltype(keep<dim>(kept, rest...))();
  } else if constexpr (Flat<Next>::role == Role::history || Flat<Next>::dim == dim) {
    return decltype(keep<dim>(static_cast<Types<Kept..., Next>*>(nullptr), rest...))();
  } else {
    return Types<>();
  }
}
template <int dim, class Result, class P, class... A>
auto parameters(Result (P::*)(const A&...) const) {
  return decltype(keep<dim>(static_cast<Types<>*>(nullptr), static_cast<const A*>(nullptr)...))();
}

template <class P, class T, int dim, class At>
auto find_arguments() {
  if constexpr (requires { P::components; }) {
    using Field = State<T, dim, P::components == per_dimension ? dim : P::components>;
    return Either<Callable<P, At, Field>, Types<Field>, Types<>>();
  } else if constexpr (Callable<P, At, State<T, dim>>) {
    return Types<State<T, dim>>();
  } else if constexpr (requires { parameters<dim>(&P::template operator()<T, dim>); }) {
    return decltype(parameters<dim>(&P::template operator()<T, dim>))();
  } else if constexpr (requires { parameters<dim>(&P::template operator()<T, dim, At>); }) {
    return decltype(parameters<dim>(&P::template operator()<T, dim, At>))();
  } else if constexpr (requires { parameters<dim>(&P::template operator()<T>); }) {
    return decltype(parameters<dim>(&P::template operator()<T>))();
  } else {
    return Types<>();
  }
}

/// The Types of the arguments before the site. There are none if the physics does not apply in that dimension.
template <class P, class T, int dim, class Potential>
using ArgumentsOf = decltype(find_arguments<P, T, dim, SiteWith<T, dim, Potential>>());

template <class P, class T, int dim, class Potential>
SINTER_POINT auto invoke(const P& physics, const T* arguments, const SiteWith<T, dim, Potential>& at) {
  return ArgumentsOf<P, T, dim, Potential>::spread(arguments, [&]<class... A>(const A&... a) {
    if constexpr (TakesSite<P, SiteWith<T, dim, Potential>, A...>) {
      return physics(a..., at);
    } else {
      return physics(a...);
    }
  });
}

template <class P, class T, int dim, class Potential>
SINTER_POINT void call(const P& physics, const T* arguments, const SiteWith<T, dim, Potential>& at, T* result) {
  auto flux = detail::invoke(physics, arguments, at);
  Flat<decltype(flux)>::store(flux, result);
}

template <class P, class At, class... A>
concept LinearizesAtSite = requires(const P& p, const At& at, const A&... a) { p.linearize(a..., at); };
template <class P, class At, class... A>
concept HasTangentAtSite = requires(const P& p, const At& at, const A&... a) { p.tangent(a..., at); };

template <class P, class T, int dim, class Potential>
SINTER_POINT auto call_linearize(const P& physics, const T* arguments, const SiteWith<T, dim, Potential>& at) {
  return ArgumentsOf<P, T, dim, Potential>::spread(arguments, [&]<class... A>(const A&... a) {
    if constexpr (LinearizesAtSite<P, SiteWith<T, dim, Potential>, A...>) {
      return physics.linearize(a..., at);
    } else {
      return physics.linearize(a...);
    }
  });
}

template <class P, class T, int n, int dim, class Potential>
SINTER_POINT void call_tangent(const P& physics, const Vec<T, n>& stored, const T* direction,
                               const SiteWith<T, dim, Potential>& at, T* result) {
  auto change = ArgumentsOf<P, T, dim, Potential>::spread(direction, [&]<class... A>(const A&... a) {
    if constexpr (HasTangentAtSite<P, SiteWith<T, dim, Potential>, Vec<T, n>, A...>) {
      return physics.tangent(stored, a..., at);
    } else {
      return physics.tangent(stored, a...);
    }
  });
  Flat<decltype(change)>::store(change, result);
}

}  // namespace sinter::detail
