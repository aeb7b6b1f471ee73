// A standard linear solid: a spring beside a spring and a dashpot in series. Its history is the dashpot's strain.
#include <sinter/point/physics.hpp>

struct Maxwell {
  static constexpr const char* header = __FILE__;
  static constexpr bool symmetric = true;
  double bulk = 1, lasting_shear = 1, fading_shear = 1, relaxation_time = 1, dt = 1;

  template <class T, int dim>
  SINTER_POINT auto operator()(const sinter::State<T, dim, dim>& u, const sinter::History<T, dim * dim>& past) const {
    const auto strain = sinter::symmetric(u.gradient), shear = deviator(strain);
    sinter::Matrix<T, dim> spring;
    sinter::History<T, dim * dim> next;
    for (int i = 0; i < dim; i++) {
      for (int j = 0; j < dim; j++) {
        // This is a step of backward Euler.
        spring[i][j] = (shear[i][j] - past[i * dim + j]) / (1 + dt / relaxation_time);
        next[i * dim + j] = shear[i][j] - spring[i][j];
      }
    }
    const auto stress =
        bulk * trace(strain) * sinter::identity<T, dim>() + 2 * (lasting_shear * shear + fading_shear * spring);
    return fluxes(sinter::Flux<T, dim, dim>{.gradient = stress}, next);
  }
};
