// The contract between physics and kernels, and all that a physics header needs to include.
//
// Physics is a trivially copyable struct. Its members are its parameters, and it has
//   static constexpr const char* header = __FILE__;
//   static constexpr int components = n;     // or per_dimension; leave it out for a scalar field
//   static constexpr bool symmetric = true;  // optional: its Jacobian is symmetric
//   template <class T, int dim> SINTER_POINT Flux<T, dim> operator()(const State<T, dim>& u) const;
// The call may take a `const Site<T, dim>&` as well. An integrand returns a T or a Vec<T, n> in place of a Flux.
//
// The Jacobian comes from dual numbers, unless the struct has both of these, each of which may take the site too:
//   Vec<T, n> linearize(const State<T, dim>& u) const;  // n <= 64
//   Flux<T, dim> tangent(const Vec<T, n>& stored, const State<T, dim>& du) const;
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
inline constexpr int max_coefficients = 12;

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

/// Where a point is.
template <class T, int dim>
struct Site {
  Vec<T, dim> x;
  /// The outward unit normal on a face; zero in a cell.
  Vec<T, dim> normal;
  /// The values here of the formulas that were given with the physics.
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
