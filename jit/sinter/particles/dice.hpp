// Random numbers that follow from a particle's id and a key alone, and so not from the ranks or the threads.
#pragma once

#include <sinter/particles/mix.hpp>
#include <sinter/point/number.hpp>
#include <sinter/point/tensor.hpp>

namespace sinter::particles {

/// For a particle that is made during a run. It lies above those of `fill`, and a double still holds it exactly.
SINTER_POINT long long new_id(unsigned long long parent, unsigned long long key) {
  return static_cast<long long>((mix(mix(parent) ^ key) >> 12U) | (1ULL << 52U));
}

class Dice {
 public:
  SINTER_POINT Dice(long long id, unsigned long long key) : state_(mix(static_cast<unsigned long long>(id) ^ key)) {}

  /// Strictly between 0 and 1.
  SINTER_POINT double uniform() {
    state_ += 0x9e3779b97f4a7c15;
    return (static_cast<double>(static_cast<long long>(mix(state_) >> 12U)) + 0.5) * 0x1p-52;
  }
  /// Three standard normal numbers, by the method of Box and Muller.
  SINTER_POINT Vec<double, 3> normals() {
    const double first = radius(), angle = turn(), second = radius();
    return {first * sinter::cos(angle), first * sinter::sin(angle), second * sinter::cos(turn())};
  }
  /// A unit vector, any one as likely as another.
  SINTER_POINT Vec<double, 3> direction() {
    const double height = 2 * uniform() - 1, width = sinter::sqrt(1 - height * height), angle = turn();
    return {width * sinter::cos(angle), width * sinter::sin(angle), height};
  }

 private:
  SINTER_POINT double radius() { return sinter::sqrt(-2 * sinter::log(uniform())); }
  SINTER_POINT double turn() { return 6.283185307179586 * uniform(); }

  unsigned long long state_;
};

}  // namespace sinter::particles
