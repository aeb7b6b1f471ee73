// -div(2 viscosity sym(grad u)) + grad p = 0 and div u = 0
#include <sinter/point/physics.hpp>

struct Stokes {
  static constexpr const char* header = __FILE__;
  double viscosity = 1;

  template <class T, int dim>
  SINTER_POINT auto operator()(const sinter::State<T, dim, dim>& u, const sinter::State<T, dim>& p) const {
    const auto stress = 2 * viscosity * sinter::symmetric(u.gradient) - p.value * sinter::identity<T, dim>();
    return fluxes(sinter::Flux<T, dim, dim>{.gradient = stress}, sinter::Flux<T, dim>{.value = -trace(u.gradient)});
  }
};
