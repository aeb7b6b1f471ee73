// -div(kappa grad u) + sigma u^3 = f
#include <sinter/point/physics.hpp>

struct Reaction {
  static constexpr const char* header = __FILE__;
  double kappa = 1, sigma = 0;

  template <class T, int dim>
  SINTER_POINT sinter::Flux<T, dim> operator()(const sinter::State<T, dim>& u, const sinter::Site<T, dim>& at) const {
    return {.value = sigma * u.value * u.value * u.value - at.coefficient[0], .gradient = kappa * u.gradient};
  }
};
