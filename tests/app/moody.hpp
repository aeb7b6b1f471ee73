#pragma once

#include <sinter/point/physics.hpp>
#include <stdexcept>

/// -div grad u + u = 1, for the CPU only, until it is armed.
struct Moody {
  static constexpr const char* header = __FILE__;
  const bool* armed;

  template <class T, int dim>
  sinter::Flux<T, dim> operator()(const sinter::State<T, dim>& u) const {
    if (*armed) throw std::runtime_error("the physics gives up");
    return {.value = u.value - 1.0, .gradient = u.gradient};
  }
};
