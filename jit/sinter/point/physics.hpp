// The contract between physics and kernels, and all that a physics header needs to include.
//
// Physics is a trivially copyable struct. Its members are its parameters, and it has
//   static constexpr const char* header = __FILE__;
//   static constexpr int components = n;     // or per_dimension; leave it out for a scalar field
//   static constexpr bool symmetric = true;  // optional: its Jacobian is symmetric
//   template <class T, int dim> SINTER_POINT Flux<T, dim> operator()(const State<T, dim>& u) const;
// The call may take a `const Site<T, dim>&` as well. An integrand returns a T or a Vec<T, n> in place of a Flux.
//
// Physics of several fields, or with rates or history, has no `components`, since its arguments show them. It takes a
// State for each field, then perhaps a Rate for each of the first fields, then perhaps a History, and then the site. It
// returns `fluxes(...)` of a Flux for each field, and then of the new History.
//
// On faces a gradient is the tangential one, unless the struct has
//   static constexpr bool whole_gradient = true;
//
// The Jacobian comes from dual numbers, unless the struct has both of these, each of which may take the site too:
//   Vec<T, n> linearize(const State<T, dim>& u) const;  // n <= 64
//   Flux<T, dim> tangent(const Vec<T, n>& stored, const State<T, dim>& du) const;
// With more arguments, the first takes them all, and the second a change of each, and returns the change of the result.
// The entries that vary from point to point are then kept in memory, and an apply reads them in place of the state.
//
// Physics that is given a Potential (<sinter/physics.hpp>) takes its site as `const auto& at`, and has
//   Derivatives<T> at.potential(const Vec<T, 3>& variables)
//   unsigned at.potential.nonzero  // a constant in kernels: bit i for first[i], bit 3 + i for second[i]
#pragma once

#include <sinter/point/dual.hpp>
#include <sinter/point/tensor.hpp>

namespace sinter {

/// As `components`: one for each dimension of space.
inline constexpr int per_dimension = -1;
inline constexpr int max_coefficients = 24, max_fields = 8;

/// A field at a point, in physical space: `value[component]`, `gradient[component][direction]`.
template <class T, int dim, int components = 0>
struct State {
  Vec<T, components> value{};
  Matrix<T, components, dim> gradient{};
};
/// A scalar field.
template <class T, int dim>
struct State<T, dim, 0> {
  T value{};
  Vec<T, dim> gradient{};
};

/// The integrand of the weak form is `v . value + grad v : gradient` for a test function v.
template <class T, int dim, int components = 0>
using Flux = State<T, dim, components>;

/// The time derivative of a field.
template <class T, int dim, int components = 0>
struct Rate : State<T, dim, components> {};

/// Numbers that a point keeps from one committed state to the next. They start as zeros.
template <class T, int n>
struct History : Vec<T, n> {};

template <class First, class... More>
struct Fluxes {
  First first;
  Fluxes<More...> more;
};
template <class Last>
struct Fluxes<Last> {
  Last first;
};

template <class First, class... More>
SINTER_POINT Fluxes<First, More...> fluxes(const First& first, const More&... more) {
  if constexpr (sizeof...(More) == 0) {
    return {first};
  } else {
    return {first, sinter::fluxes(more...)};
  }
}

/// Where a point is.
template <class T, int dim>
struct Site {
  Vec<T, dim> x;
  /// The outward unit normal on a face; zero in a cell.
  Vec<T, dim> normal;
  /// The values here of the coefficients that were given with the physics.
  Vec<T, max_coefficients> coefficient;
};

/// A function of three variables at a point.
template <class T>
struct Derivatives {
  T value{};
  Vec<T, 3> first{};
  /// By the variables 00, 01, 02, 11, 12 and 22.
  Vec<T, 6> second{};
};

}  // namespace sinter
