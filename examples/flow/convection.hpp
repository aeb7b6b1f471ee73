// dT/dt + w . grad T = div(diffusivity grad T), with the coefficients {w}
#include <sinter/point/physics.hpp>

struct Convection {
  static constexpr const char* header = __FILE__;
  double diffusivity = 1;

  template <class T, int dim>
  SINTER_POINT sinter::Flux<T, dim> operator()(const sinter::State<T, dim>& heat, const sinter::Rate<T, dim>& rate,
                                               const sinter::Site<T, dim>& at) const {
    const auto wind = sinter::generate<dim>([&](int d) { return at.coefficient[d]; });
    return {.value = rate.value + dot(wind, heat.gradient), .gradient = diffusivity * heat.gradient};
  }
};
