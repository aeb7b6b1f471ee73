#pragma once

#include <sinter/point/physics.hpp>

namespace sinter::bench {

/// -div(2 sym(grad u)) + grad p, and -div u.
struct Stokes {
  static constexpr const char* header = __FILE__;

  template <class T, int dim>
  SINTER_POINT auto operator()(const State<T, dim, dim>& u, const State<T, dim>& p) const {
    return fluxes(Flux<T, dim, dim>{.gradient = u.gradient + transpose(u.gradient) - p.value * identity<T, dim>()},
                  Flux<T, dim>{.value = -trace(u.gradient)});
  }
};

}  // namespace sinter::bench
